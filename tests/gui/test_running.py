"""From a folder to an output and a cycle count, on the simulator."""

import csv
import time
from dataclasses import replace

import pytest
from PySide6.QtWidgets import QApplication

from gui.driver import INVERT, PATIENCE_MS, column_of
from ibexlab.chip.core import Core
from ibexlab.gui.model.job import Job
from ibexlab.gui.model.state import Stage
from ibexlab.measure.session import Session
from measure.test_call_stack import NESTED
from measure.test_notes import IN_ROUND_3, cipher

ENDLESS = "int main(void) {\n    for (;;) PROACT_OUT[0]++;\n}\n"


@pytest.mark.slow
def test_first_launch_runs_aes_with_one_click(launch):
    user = launch()
    assert user.window.windowTitle() == "aes - Ibex Lab"
    assert "SIMULATED" in user.shown()
    user.run()

    with Session("aes") as session:
        expected = session.run()
    shown = user.shown()
    assert "match the reference" in shown
    assert f"{expected.cycles:,} cycles\n{expected.cycles * 20:,} ns at 50 MHz" in shown
    assert user.page.view.origin.text() == "SIMULATED · MODEL"
    for window in expected.windows:
        assert f"{window.name}\n{window.cycles:,} cycles\n{window.cycles * 20:,} ns" in shown
    assert expected.output[:16].hex(" ") in user.output()
    assert user.stages_done() == set(Stage)


def test_parameters_shape_the_form_and_outdate_the_result(launch):
    user = launch("aes")
    user.run()
    user.pick(user.window.parameters.lists["KEYSIZE"], "256")
    assert len(user.field("key").text) == 64
    assert "The parameters have changed" in user.shown()
    assert "match the reference" not in user.shown()
    assert user.stages_done() == {Stage.CONNECT}
    user.run()
    assert "match the reference" in user.shown()
    assert "Out of date" not in user.shown()


@pytest.mark.slow
def test_each_step_of_the_thesis_by_itself(launch, make_experiment, choose_file, tmp_path):
    user = launch()
    header = user.window.header
    user.do(header.stages[Stage.CONNECT])
    assert user.stages_done() == {Stage.CONNECT}
    choose_file(make_experiment({"main.c": INVERT}))
    user.choose("Open folder…")
    user.do(header.stages[Stage.COMPILE])
    assert user.stages_done() == {Stage.CONNECT, Stage.COMPILE}
    user.pick(header.send_mode, "Secure send")
    user.do(header.stages[Stage.UPLOAD])
    assert user.stages_done() == set(Stage)

    (tmp_path / "entrée 1.txt").write_text("0x00, 0x11,\r\n0x22, 0x33", encoding="utf-16")
    choose_file(tmp_path / "entrée 1.txt")
    user.click(user.page.inputs.rows["input"].browse)
    user.run()
    assert "ff ee dd cc" in user.output()

    choose_file(saved := tmp_path / "output.txt")
    user.do(user.page.save_button)
    assert saved.read_text() == "ffeeddcc\n"
    user.click(user.page.expected_file)
    user.do(user.page.compare_button)
    assert "All 4 bytes match" in user.shown()

    saved.write_text("ff00dd00")
    user.do(user.page.compare_button)
    assert "✗ " in user.page.view.verdict.title.text()
    assert user.marked_bytes() == ["ee", "cc"]

    (tmp_path / "entrée 1.txt").write_text("00")
    user.wait(lambda: "entrée 1.txt has changed" in user.shown())


def test_bad_input_is_explained_in_place(launch, make_experiment):
    user = launch(make_experiment({"main.c": INVERT}))
    user.fill(user.field(), "00 1g")
    assert "column" in user.shown()
    user.run()
    assert user.window.page_area.error.isVisible()
    user.fill(user.field(), "00")
    user.fill(user.page.inputs.options.boxes["seed"], "many")
    user.run()
    assert "“Seed” takes a whole number" in user.shown()
    assert "✗ failed" not in user.shown()
    user.fill(user.page.inputs.options.boxes["seed"], "0x10")
    user.run()
    assert not user.window.page_area.error.isVisible()
    assert user.page.result.provenance.seed == 16


def test_long_input_needs_chunks(launch, make_experiment, tmp_path):
    user = launch(make_experiment({"main.c": INVERT}))
    (tmp_path / "long.bin").write_bytes(bytes(3000))
    user.fill(user.field(), f"@{tmp_path / 'long.bin'}")
    user.run()
    assert "1024" in user.shown() and "3000" in user.shown()
    user.fill(user.page.inputs.options.boxes["chunk"], "1024")
    user.run()
    assert user.page.result.output == b"\xff" * 3000
    assert "sum of 3 runs" in user.shown()


def test_compiler_errors_jump_to_their_line(launch, make_experiment):
    broken = "int helper(void) {\n\n\treturn <b>oops;\n}\n"
    user = launch(make_experiment({"main.c": INVERT, "lib/helper.c": broken}))
    user.run()
    assert (user.window.editors.document.path.name, user.editor.line) == ("helper.c", 3)
    assert user.editor.column == len("\treturn ") and "✗ failed" in user.shown()

    user.window.editors.close_current()
    user.click_row(user.window.messages.problems, 0)
    assert (user.window.editors.document.path.name, user.editor.line) == ("helper.c", 3)
    user.window.editors.close_current()
    user.choose("Next problem")
    assert f"helper.c:{user.editor.line}" == column_of(user.window.messages.problems, "place")[1]


def test_a_trap_links_to_its_line_beside_the_log(launch, make_experiment):
    source = """#include <stdio.h>
        int main(void) {
            printf("<b>before</b>");
            *(volatile int *)0x40000000 = 1;
            return 0;
        }"""
    user = launch(make_experiment({"main.c": source}))
    user.run()
    assert "✗ " in user.shown() and "Not measured" in user.shown()
    assert user.page.output.log.toPlainText() == "<b>before</b>"
    user.editor.go_to(1)
    user.follow_link("main.c:4")
    assert user.editor.line == 4


@pytest.mark.slow
def test_an_endless_loop_ends_at_stop_or_at_the_limit(launch, make_experiment):
    user = launch(make_experiment({"main.c": ENDLESS}))
    limit = user.page.inputs.options.boxes["max_cycles"]
    user.fill(limit, "1,000,000,000,000")
    user.click(user.window.header.run)
    assert "Stop" in user.window.header.run.text() and not limit.isEnabled()
    user.wait(lambda: Stage.UPLOAD in user.stages_done(), PATIENCE_MS)
    user.wait(lambda: "Running" in user.window.status.activity.text())
    user.qtbot.wait(200)
    user.run()
    assert (user.page.result.status, user.page.result.warnings) == ("stopped", ())

    user.fill(limit, "5000")
    user.run()
    assert user.page.result.status == "timeout"
    assert user.editor.line == 2


def test_a_ready_elf_runs(launch, make_experiment):
    elf = Session(make_experiment({"main.c": INVERT})).build().files["program.elf"]
    user = launch(elf)
    user.wait(lambda: user.state.idle)
    user.fill(user.field(), "0f")
    user.run()
    assert user.page.result.output == b"\xf0"


def test_the_change_since_the_previous_build_and_the_history(launch, make_experiment):
    padded = INVERT.replace(
        "Trigger(0);", '__asm__ volatile(".rept 8\\nnop\\n.endr");\nTrigger(0);'
    )
    user = launch(make_experiment({"main.c": f"#ifdef PAD\n{padded}#else\n{INVERT}#endif\n"}))
    messages = user.window.messages
    user.choose("History")
    user.see("No runs yet")
    user.fill(user.window.parameters.flags, "-DPAD")
    user.run()
    slow = user.page.result.cycles
    assert "previous build" not in user.shown()

    user.fill(user.window.parameters.flags, "")
    assert "The compiler flags have changed" in user.shown()
    user.run()
    fast = user.page.result.cycles
    assert f"Since the previous build\n▼ {slow - fast} cycles faster" in user.shown()
    assert "bytes smaller\nData unchanged" in user.shown()
    user.wait(lambda: column_of(messages.history.table, "cycles") == [str(fast), str(slow)])
    assert column_of(messages.history.table, "origin") == ["simulated, model"] * 2

    messages.history.table.setFocus()
    user.choose("Copy")
    copied = list(csv.DictReader(QApplication.clipboard().text().splitlines(), delimiter="\t"))
    assert [row["cycles"] for row in copied] == [str(fast), str(slow)]


@pytest.mark.slow
def test_the_history_brings_back_the_settings_of_a_run(launch):
    user = launch("aes")
    history, seed = user.window.messages.history, user.page.inputs.options.boxes["seed"]
    user.choose("History")
    user.fill(user.field("data"), "ab" * 16)
    user.fill(seed, "7")
    user.window.workbench.set_flags("-Os '-DA=1 + 1'")
    user.run()
    first = user.page.result
    user.window.workbench.set_flags("")
    user.pick(user.window.parameters.lists["KEYSIZE"], "256")
    user.click(user.page.inputs.examples)
    user.fill(seed, "")
    user.run()
    user.wait(lambda: len(column_of(history.table, "cycles")) == 2)
    user.click_row(history.table, 1)
    user.click(history.restore)
    user.run()
    assert (user.page.result.output, user.page.result.provenance) == (
        first.output,
        first.provenance,
    )


def test_a_waveform_is_recorded(launch, make_experiment, choose_file, tmp_path):
    user = launch(make_experiment({"main.c": INVERT}))
    user.fill(user.field(), "0f")
    choose_file(waves := tmp_path / "my run.vcd")
    user.choose("Record a waveform…")
    user.wait(lambda: user.state.idle, PATIENCE_MS)
    assert user.page.result.output == b"\xf0"
    assert " trigger_o " in waves.read_text()
    assert user.state.last_command.endswith(f"--input 0f --waves '{waves}'")


@pytest.mark.slow
def test_the_copied_command_repeats_the_run(launch, make_experiment, tmp_path, monkeypatch):
    source = INVERT.replace("~PROACT_IN[i]", "PROACT_IN[i] + (STEP) + proact_random()")
    user = launch(make_experiment({"main.c": source}, "it's $HOME"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in put.txt").write_text("00 11 22")
    user.fill(user.field(), "@in put.txt")
    user.fill(user.window.parameters.flags, "-Os '-DSTEP=1 + 2'")
    user.fill(user.page.inputs.options.boxes["seed"], "0x10")
    user.run()
    answer, shown = user.run_copied_command(), user.page.result
    assert (answer["output"], answer["cycles"]) == (shown.output.hex(), shown.cycles)
    assert answer["provenance"] == shown.provenance.to_json()


@pytest.mark.slow
def test_the_chosen_core_reaches_the_simulator_and_the_commands(launch, make_experiment):
    user = launch(make_experiment({"main.c": INVERT}))
    user.run()
    user.click((core := user.window.parameters.core).button)
    for name in "zkn", "zks", "xascon", "xaes":  # the core that other tests have built
        core.dialog.ticks[name].click()
    core.dialog.close()
    assert "The core has changed" in user.shown()
    user.run()
    assert "Out of date" not in user.shown()
    assert Core.of(user.state.identity).name == "ibex+zkn+zks+xascon+xaes"
    assert "--core ibex+zkn+zks+xascon+xaes" in user.page.command_line()
    user.window.show_connection()
    assert user.window.connection.bitstreams.command_line().endswith(
        "--core ibex+zkn+zks+xascon+xaes"
    )


def test_a_result_shows_its_own_origin_whatever_the_target(launch, make_experiment):
    user = launch(make_experiment({"main.c": INVERT}))
    user.run()
    result, badge = user.page.result, user.page.view.origin
    of_a_board = replace(result.provenance, simulated=False, engine=None)
    user.page.feed.present(replace(result, provenance=of_a_board))
    user.wait(lambda: badge.text() == "MEASURED")
    assert user.window.header.origin.text() == "SIMULATED"


def test_a_match_does_not_vouch_for_another_expected_output(launch, make_experiment):
    user = launch(make_experiment({"main.c": INVERT}))
    user.fill(user.field(), "0f")
    user.fill(user.page.expected, "f0")
    user.run()
    assert "the expected output." in user.shown() and user.page.result.match
    user.fill(user.page.expected, "f1")
    assert "“Expected” has changed" in user.shown()
    assert not user.page.view.verdict.isVisible()
    user.do(user.page.compare_button)
    assert "✗ " in user.page.view.verdict.title.text() and "Out of date" not in user.shown()


@pytest.mark.slow
def test_the_last_command_repeats_a_build_a_save_and_an_export(
    launch, make_experiment, choose_file, tmp_path
):
    user = launch(make_experiment({"main.c": INVERT}))
    user.fill(user.field(), "0f")
    user.do(user.window.header.stages[Stage.COMPILE])
    assert user.run_copied_command(last=True)["image_hash"] == user.state.program.image_hash

    timing = user.turn_to("Timing")
    user.fill(timing.form.boxes["runs"], "20")
    for page, entry in ("Run", "Save output…"), ("Timing", "Export timed runs…"):
        user.turn_to(page)
        user.run()
        user.window.workbench.set_flags(f"-O0 -D{page}")  # after the result, so not its command's
        choose_file(file := tmp_path / "saved.csv")
        user.choose(entry)
        user.wait(lambda: user.state.idle)
        saved = file.read_bytes()
        file.unlink()
        user.run_copied_command(last=True)
        assert file.read_bytes() == saved and f"-D{page}" not in user.state.last_command


@pytest.mark.slow
def test_a_note_that_explains_a_wait_shows_beside_the_progress(launch):
    def wait(context):
        progress = context.progress
        progress.note("This takes a while.")
        while True:
            progress.check()
            time.sleep(0.01)

    user = launch()
    user.window.workbench.submit(Job("Running", wait))
    user.see("This takes a while.")
    user.do(user.page.progress.stop)
    assert "This takes a while." not in user.shown()


@pytest.mark.slow
def test_a_wrong_note_and_a_call_stack_are_shown(launch, make_experiment):
    user = launch(make_experiment(cipher(IN_ROUND_3)))
    user.run()
    assert 'The first wrong value is "state" in round 3' in user.shown()
    assert column_of(user.page.view.tables["Notes"], "note") == ["mixed", "state"] * 6
    assert user.editor.line == 8

    page = user.turn_to("Verify")
    user.fill(page.form.boxes["random"], "3")
    user.run()
    assert 'The first wrong value is "state" in round 3' in user.shown()

    asked = []
    user.window.workbench.debug_requested.disconnect()
    user.window.workbench.debug_requested.connect(asked.append)
    user.follow_link("Debug from here")
    assert [point.cycle for point in asked] == [page.result.first_wrong_note.cycle]

    user.turn_to("Run")
    user.editor.selectAll()
    user.editor.insertPlainText(NESTED.replace("FAULT", "*p = 0"))
    user.run()
    functions = column_of(user.page.view.tables["Call stack"], "function")
    assert functions == ["inner", "leaf", "passing", "wrapper", "main"]
    assert "Notes" not in user.page.view.tables
