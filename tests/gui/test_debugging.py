"""The Debug page, through its widgets, with the real GDB."""

import os
import signal

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QScrollArea

import ibexlab
from gui.audit import faults, visible
from gui.debugging import LEFT, SUMS
from gui.driver import ENDLESS, column_of
from ibexlab.debugger.values import Variable
from ibexlab.gui.pages.debug.steps import STEPS
from ibexlab.gui.pages.debug.variables import shown


@pytest.mark.slow
def test_break_watch_step_and_ask_who_wrote_it(sums):
    user, inspector = sums.user, sums.inspector
    user.window.resize(1280, 680)
    sums.set_condition(3, "x == 3")
    sums.start()
    assert (sums.line, sums.variable("x").text(1), sums.variable("total").text(1)) == (
        3,
        "0x3",
        "0x3",
    )
    assert column_of(inspector.stack, "function") == ["add", "twice", "main"]
    assert column_of(inspector.stack, "") == ["inlined", "", ""]
    assert " in sums" in sums.page.position.text()
    assert faults(user.window) == []
    assert not any(area.verticalScrollBar().maximum() for area in visible(user.window, QScrollArea))

    user.click_row(inspector.stack, 2)
    sums.settle()
    assert (sums.line, sums.variable("sum").text(1)) == (14, "0x6")
    sums.enter(inspector.expression, "PROACT_IN[i] + 0x10")
    sums.enter(inspector.expression, "i * 16")
    assert sums.variable("i * 16").text(1) == "0x20  (32)"

    sums.choose_variable("total")
    sums.click(inspector.watch_button)
    sums.step("Continue")
    assert sums.status == "total has changed from 0x3 to 0x6."
    assert sums.variable("total").changed
    sums.step("Continue", "Continue backwards")
    assert sums.status == "total is about to change from 0x6 to 0xa."
    before_the_last = sums.cycle

    sums.step("Continue", "Continue")
    assert "exits with code 0" in sums.status
    sums.choose_variable("total")
    sums.click(inspector.writer_button)
    assert (sums.line, sums.cycle) == (3, before_the_last)
    assert sums.page.instruction.text().startswith("sw ")


@pytest.mark.slow
def test_stepping_to_the_end_gives_the_output_and_cycles_of_a_run(sums):
    result = ibexlab.run(sums.user.state.experiment)
    sums.start()
    lines = []
    while sums.line:
        lines.append(sums.line)
        sums.step("Step over")
    assert lines.count(14) >= 4
    assert set(lines) <= {9, 10, 11, 12, 14, 16, 17, 18, 19}
    sums.step("Continue", "Continue")  # the second must not lose the run
    assert sums.cycle == result.elapsed_cycles
    assert f" {result.cycles} counted" in sums.page.position.text()
    assert sums.field("output", 4) == result.output == bytes([20, 0, 0, 0])

    sums.user.editor.go_to(17)
    sums.user.choose("Run back to the cursor")
    sums.settle()
    assert (sums.line, sums.field("output", 1)) == (17, b"\0")
    sums.step("Continue backwards")
    assert "start of the run" in sums.status
    sums.user.editor.go_to(7)
    sums.user.choose("Run to the cursor")
    sums.settle()
    sums.step("Step out")
    assert (sums.line, sums.status) == (14, "It returned 2.")
    sums.step("Step back into")
    assert column_of(sums.inspector.stack, "function") == ["twice", "main"]
    sums.step("Step back out")
    assert sums.line == 14


def test_keys_step_and_the_timeline_shows_windows_and_calls_and_goes_to_any_cycle(sums):
    result = ibexlab.run(sums.user.state.experiment)
    sums.start()
    sums.user.window.activateWindow()
    sums.user.wait(sums.user.window.isActiveWindow)
    keys, cycles = {step.title: step.keys for step in STEPS}, [sums.cycle]
    for title in "Step over", "Step over", "Continue backwards":
        sums.user.qtbot.keySequence(sums.user.editor, keys[title])
        sums.settle()
        cycles.append(sums.cycle)
    assert cycles[3] < cycles[0] < cycles[1] < cycles[2]

    timeline = sums.page.timeline
    sums.user.wait(lambda: timeline.survey)
    [window] = timeline.survey.windows
    assert (window.name, window.end - window.first) == ("sums", result.cycles)
    calls = [span for span in timeline.survey.calls[1] if span.name == "twice"]
    assert len(calls) == 4
    at = QPoint(int(timeline.x_of(calls[2].end - 2)) + 1, 10)
    sums.user.qtbot.mouseClick(timeline, LEFT, pos=at)
    sums.settle()
    assert calls[2].first <= sums.cycle < calls[2].end
    assert sums.variable("total").text(1) == "0x6"

    sums.user.qtbot.keyClicks(timeline, "+")
    sums.user.wait(lambda: timeline.survey.cycles == timeline.view)
    assert sums.cycle in timeline.view
    sums.enter(sums.page.cycle, str(window.first))
    assert sums.page.position.text().startswith("0 in sums")
    sums.enter(sums.page.cycle, "soon")
    assert "takes a whole number" in sums.status


def test_assembly_with_an_extension_steps_by_instruction(debugging):
    source = ".globl main\nmain: li a1, 0x12\nli a2, 0x34\npackh a3, a1, a2\nli a0, 0\nret\n"
    asm = debugging({"main.S": source})
    asm.user.window.workbench.set_core("ibex+zkn")
    asm.start()
    asm.user.choose("Step by instruction")
    asm.step("Step into", "Step over")
    assert (asm.line, asm.page.instruction.text()) == (4, "packh a3,a1,a2")
    before = asm.cycle
    asm.step("Step over")
    assert (asm.choose_register("a3"), asm.cycle) == (0x3412, before + 1)
    asm.choose_register("a1")
    asm.click(asm.inspector.writer_button)
    assert asm.line == 2
    asm.enter(asm.inspector.address, "800f400")
    asm.click(asm.inspector.writer_button)
    assert (asm.line, asm.status.partition(" since")[0]) == (
        2,
        "No instruction has written 0x800f400",
    )


@pytest.mark.slow
def test_a_build_for_debugging_is_offered_and_says_that_its_cycles_differ(debugging):
    fast = debugging({"main.c": SUMS, "experiment.toml": 'inputs.input.example = "01020304"'})
    fast.click_margin(17)
    fast.start()
    optimised = fast.page.position.text()
    fast.click(fast.page.rebuild)
    slow = ibexlab.run(fast.user.state.experiment, flags="-Og")
    assert fast.line == 17
    assert optimised != fast.page.position.text() == f"outside the windows · {slow.cycles} counted"
    assert "its cycles differ" in fast.user.shown()
    assert "--flags=-Og" in fast.user.state.last_command


def test_a_breakpoint_that_cannot_be_set_moves_or_says_so(sums):
    breakpoints = sums.user.window.workbench.breakpoints
    sums.click_margin(13)
    sums.start()
    assert (sums.line, [each.line for each in breakpoints]) == (14, [14])
    assert "main.c:13 has no code, so its breakpoint has moved to line 14" in sums.status
    sums.click_margin(20)
    assert "No breakpoint at main.c:20. This build has no code there." in sums.status
    sums.set_condition(17, 'nothing == "\\"')
    assert "No breakpoint at main.c:17." in sums.status
    assert [bool(each.problem) for each in breakpoints] == [False, True, True]
    sums.click_margin(14)
    sums.step("Continue")
    assert "exits" in sums.status


def test_an_edit_ends_the_session_and_the_breakpoints_follow_their_lines(sums):
    sums.click_margin(17)
    sums.start()
    gdb = sums.page.debugger.machine.process.processId()
    sums.user.editor.go_to(1)
    sums.user.qtbot.keyClick(sums.user.editor, Qt.Key.Key_Return)
    sums.user.see("The sources have changed, so the session has ended.")
    assert sums.line is None
    with pytest.raises(ProcessLookupError):
        os.kill(gdb, 0)
    sums.start()
    assert sums.line == 18


def test_an_endless_loop_can_be_interrupted(debugging):
    endless = debugging(ENDLESS | {"main.c": "int main(void) {\n    for (;;) {}\n}\n"})
    endless.start()
    started, run = endless.cycle, endless.user.window.header.run
    for move in "Continue", "Step over":
        endless.user.click(endless.page.steps.buttons[move])
        endless.user.wait(lambda: "Interrupt" in run.text())
        endless.click(run)
        assert (endless.status, endless.line) == ("Interrupted.", 2)
        assert endless.cycle > started
        endless.enter(endless.page.cycle, str(started))
        assert endless.cycle == started


@pytest.mark.slow
def test_a_dead_gdb_gives_a_message_and_a_frozen_one_can_be_left(sums):
    sums.start()
    os.kill(sums.page.debugger.machine.process.processId(), signal.SIGKILL)
    sums.user.see("GDB has ended, by signal 9.")
    sums.start()
    os.kill(sums.page.debugger.machine.process.processId(), signal.SIGSTOP)
    sums.user.click(sums.page.steps.buttons["Step over"])
    sums.user.see("Running…")
    sums.user.follow_link("End")
    sums.start()
    assert sums.line == 9


def test_a_core_that_only_the_rtl_runs_is_refused_and_offered_a_waveform(
    sums, choose_file, tmp_path
):
    sums.user.window.workbench.set_core("ibex+vec32")
    sums.start()
    sums.user.see("vec32 holds state")
    choose_file(tmp_path / "run.fst")
    sums.user.follow_link("Record a waveform")
    sums.settle()
    assert (tmp_path / "run.fst").stat().st_size > 1000


@pytest.mark.parametrize(
    ("text", "kind", "decimal"),
    [
        ("0xf2ff", "const int16_t", "  (-3329)"),
        ("0xffffffff", "int", "  (-1)"),
        ("0xff", "int", "  (255)"),
        ("0xf2ff", "uint16_t", "  (62207)"),
        ("0xf2ff", "", ""),
        ("0xd01", "", "  (3329)"),
    ],
)
def test_a_decimal_is_given_only_with_the_right_sign(text, kind, decimal):
    assert shown(Variable("x", "x", text, kind)) == text + decimal
