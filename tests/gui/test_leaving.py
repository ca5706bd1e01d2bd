"""What is still there after the window has been closed, terminated or killed."""

import json

import pytest
from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QMessageBox

from gui.driver import ENDLESS, INVERT, PATIENCE_MS
from ibexlab.base import paths

Answer = QMessageBox.StandardButton
WITH_CHOICES = "parameters.N.values = [1, 2, 3]"


@pytest.fixture
def source(make_experiment):
    return make_experiment({"main.c": INVERT, "experiment.toml": WITH_CHOICES}) / "main.c"


def drafts():
    return list(paths.data_dir().glob("drafts/*/*"))


@pytest.mark.slow
def test_a_window_that_never_closed_leaves_its_edits(launch, source):
    crashed = launch(source.parent)
    crashed.append("// mine")
    crashed.wait(drafts)

    user = launch(source.parent)
    assert user.editor.toPlainText() == INVERT + "// mine"
    assert user.state.unsaved and source.read_text() == INVERT
    user.choose("Save")
    assert source.read_text() == INVERT + "// mine"
    assert drafts() == []


@pytest.mark.slow
def test_edits_outlive_a_shutdown_and_a_change_on_disk_meanwhile(launch, source):
    user = launch(source.parent)
    user.append("// mine")
    user.window.closer.shut_down()
    user.wait(user.window.isHidden)
    source.write_text(INVERT + "// theirs")

    user = launch()
    assert user.editor.toPlainText() == INVERT + "// mine"
    user.choose("Save")
    assert source.read_text() == INVERT + "// theirs"
    user.follow_link("Keep mine")
    assert source.read_text() == INVERT + "// mine"


@pytest.mark.slow
def test_discarded_edits_do_not_come_back(launch, source):
    user = launch(source.parent)
    user.append("// mine")
    user.wait(drafts)
    user.on_dialog(lambda box: user.click(box.button(Answer.Discard)))
    user.choose("Quit")
    assert launch().editor.toPlainText() == INVERT


def test_quitting_asks_before_it_stops_a_job(launch, make_experiment):
    user = launch(make_experiment(ENDLESS))
    user.click(user.window.header.run)
    user.on_dialog(lambda box: user.click(box.button(Answer.Cancel)))
    user.choose("Quit")
    assert not user.state.idle and not user.state.stopping
    user.on_dialog(lambda box: user.click(box.button(Answer.Yes)))
    user.choose("Quit")
    user.wait(user.window.isHidden, PATIENCE_MS)


@pytest.mark.slow
def test_each_experiment_comes_back_as_it_was_left(launch, source):
    def commands(user):
        pages = user.window.page_area.pages  # the library is the same for all experiments
        return [page.command_line() for page in pages if page.title != "Library"]

    user = launch(source.parent)
    fresh = commands(user)
    user.pick(user.window.parameters.lists["N"], "3")
    user.fill(user.window.parameters.flags, "-Os")
    user.fill(user.field(), "0102")
    user.fill(user.page.expected, "fefd")
    user.fill(user.turn_to("Verify").form.boxes["vectors"], "/vectors.rsp")
    sweep = user.turn_to("Sweep")
    for widget in (
        sweep.hold,
        *sweep.form.ticks["N"].buttons.values(),
        sweep.form.others.boxes["area"],
    ):
        widget.click()
    user.fill(sweep.form.others.boxes["cores"], "ibex, ibex+zbkb")
    user.pick(sweep.form.others.boxes["baseline"], "core=ibex")
    user.fill(user.turn_to("Timing").form.boxes["lengths"], "1, 2")
    user.fill(user.turn_to("Timing").taint.form.boxes["lengths"], "3")
    traces = user.turn_to("Traces")
    user.wait(traces.form.board.count)
    user.pick(traces.form.scope, "rigol")
    user.choose("Show the editor")
    chosen = commands(user)
    assert all(now != then for now, then in zip(chosen, fresh, strict=True))
    user.window.opener.open(paths.EXPERIMENTS / "present")
    assert "vectors.rsp" not in "".join(commands(user))
    user.window.opener.open(source.parent)
    assert commands(user) == chosen
    user.window.close()

    user = launch()
    area = user.window.page_area
    assert (area.current.title, area.wide) == ("Traces", False)
    user.wait(area.current.form.board.count)
    assert commands(user) == chosen
    assert user.turn_to("Timing").taint.form.boxes["lengths"].text() == "3"


def test_the_boxes_of_the_first_release_come_back(launch, source, tmp_path):
    stored = {
        "run": {"chunk": "", "seed": "3", "limit": "5000"},
        "Verify": {
            "Random inputs": "on",
            "Number of random inputs": "12",
            "Vector file": "off",
            "Path of the vector file": "/unused.rsp",
        },
        "Sweep": {"Sweep": "Custom matrix", "Window": "(default)", "Area of each core": "on"},
    }
    store = QSettings(str(tmp_path / ".window.ini"), QSettings.Format.IniFormat)
    store.setValue("experiments", json.dumps({str(source.parent): stored}))
    user = launch(source.parent)
    assert user.turn_to("Verify").command_line().endswith(" --random 12 --seed 3 --max-cycles 5000")
    assert " --area " in user.turn_to("Sweep").command_line()


def test_the_traces_form_of_the_first_release_comes_back(launch, source, tmp_path):
    boxes = {
        "Plan": "Fixed vs fixed",
        "Scope": "Simulated probe",
        "Weight of registers": "2",
        "Weight of operands": "",
        "Weight of load": " 0.5",
    }
    store = QSettings(str(tmp_path / ".window.ini"), QSettings.Format.IniFormat)
    store.setValue("experiments", json.dumps({str(source.parent): {"Traces": boxes}}))
    request = launch(source.parent).turn_to("Traces").request()
    assert (request["kind"], request["scope"]) == ("fixed-vs-fixed", "sim")
    assert request["weights"] == {"registers": 2, "load": 0.5}


def test_a_damaged_settings_file_gives_the_defaults(launch, tmp_path):
    (tmp_path / ".window.ini").write_bytes(
        b"[General]\nexperiments=[1\nrecent=@Variant(\\0)\ntheme=pink\npage=\xff\n[layout]\nwindow=3"
    )
    assert launch().state.experiment.name == "aes"
