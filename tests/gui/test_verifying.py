"""The Verify page, on the simulator."""

import pytest
from PySide6.QtCore import Qt

from gui.driver import INVERT, PATIENCE_MS, column_of

TRAPS_ON_EE = INVERT.replace("    Trigger(1);", "    if (PROACT_IN[0] == 0xee) __builtin_trap();")


@pytest.mark.slow
def test_random_inputs_pass_go_out_of_date_and_can_be_stopped(launch):
    user = launch("aes")
    user.pick(user.window.parameters.lists["KEYSIZE"], "192")
    page = user.turn_to("Verify")
    user.fill(page.form.boxes["random"], "12")
    user.fill(page.session.boxes["seed"], "7")
    user.run()
    assert "12 random inputs, seed 7" in user.shown()
    assert user.run_copied_command() == page.result.to_json() | {"error": None}

    user.fill(page.form.boxes["random"], "10000000")
    assert "Out of date" in user.shown()
    assert "none failed" not in user.shown()
    user.click(user.window.header.run)
    user.wait(lambda: "of 10,000,000" in user.shown(), PATIENCE_MS)
    user.do(page.progress.stop)
    assert "The rest are unchecked" in user.shown()


@pytest.mark.slow
def test_a_dropped_file_shows_each_failure_with_its_line(launch, make_experiment, tmp_path):
    user = launch(make_experiment({"main.c": TRAPS_ON_EE}))
    page = user.turn_to("Verify")
    assert "Random inputs need a reference" in user.shown()
    user.turn_to("Run")
    vectors = tmp_path / "<b>vectors.csv"
    vectors.write_text(f"input,output\n0011,ffee\n1234,ed00\nee,11\n{'00' * 2000},00\n")
    user.drop(vectors)
    assert "need a reference" not in user.shown()
    user.run()
    assert "2 of 3 runs failed" in user.verdict() and "skipped\n1" in user.shown()
    assert "1 because" in user.shown()
    assert column_of(page.view.tables["Failures"], "line") == ["3", "4"]
    assert user.marked_bytes(page.bytes) == ["cb"]
    assert "12 34" in page.bytes.toPlainText()
    user.follow_link("vectors.csv:3")
    assert (user.window.editors.document.path, user.editor.line) == (vectors, 3)
    user.qtbot.keyClick(page.view.tables["Failures"], Qt.Key.Key_Down)
    user.follow_link("main.c:2")
    assert (user.window.editors.document.path.name, user.editor.line) == ("main.c", 2)
    assert user.run_copied_command()["failed"] == 2

    vectors.write_text(f"input,output\n{'00' * 2000},00\n")
    user.see("<b>vectors.csv has changed")
    user.run()
    assert "No record of <b>vectors.csv can be run" in user.shown()
    assert "Out of date" not in user.shown()


def test_a_missing_file_is_explained(launch, make_experiment, choose_file, tmp_path):
    user = launch(make_experiment({"main.c": INVERT}))
    user.turn_to("Verify")
    choose_file(tmp_path / "gone.rsp")
    user.follow_link("Choose a vector file")
    user.run()
    assert "Cannot read" in user.shown()


def test_the_parameters_that_a_file_fits_are_one_click_away(launch, tmp_path):
    user = launch("aes")
    page = user.turn_to("Verify")
    vectors = tmp_path / "aes.vec"
    vectors.write_text(  # FIPS 197, appendix C.2
        f"[AES-192]\nKey = {bytes(range(24)).hex()}\n"
        "In = 00112233445566778899aabbccddeeff\nOut = dda97ca4864cdfe06eaf70a0ec0d7191\n"
    )
    user.drop(vectors)
    user.run()
    assert "The file fits KEYSIZE=192 (1 record)" in user.shown()
    user.follow_link("Verify with KEYSIZE=192")
    user.wait(lambda: "1 run passed" in user.shown(), PATIENCE_MS)
    assert user.window.parameters.lists["KEYSIZE"].currentText() == "192"
    assert page.result.ok
