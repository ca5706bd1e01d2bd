"""Setting up a scope in the window: its controls, the wiring, the preview and saved set-ups."""

import json

import pytest
from PySide6.QtCore import QSettings, Qt

from gui.driver import PATIENCE_MS, pixel_of
from ibexlab import traces
from ibexlab.traces.scopes import attached
from scopes.test_setup import lab_package  # noqa: F401


def choose(launch, scope):
    user = launch("aes")
    page = user.turn_to("Traces")
    user.wait(page.form.board.count)
    user.pick(page.form.scope, scope)
    return user, page, page.form.instrument


@pytest.mark.slow
def test_the_preview_follows_the_knobs_and_a_drag(launch):
    user, page, instrument = choose(launch, "demo")
    user.window.resize(1280, 720)
    view = page.preview

    def until(condition):
        user.wait(lambda: view.seen and condition(view.seen), PATIENCE_MS)

    user.turn(instrument, "gain", "40")
    user.click(page.preview_button)
    until(lambda seen: seen.clipped > 3)
    assert "SIMULATED" in view.origin.text() and "lower the gain" in user.shown()
    assert not page.form.scope.isEnabled() and not page.capture_button.isEnabled()
    assert view.plot.width() * view.plot.height() > 0.45 * page.width() * page.height()

    user.click(view.auto_gain)
    until(lambda seen: len(seen.shots) > 8 and not seen.clipped)
    assert 0.6 < view.seen.peak < 0.9
    assert f"gain={instrument.knobs.boxes['gain'].value():g}" in page.command_line()

    user.turn(instrument, "level", "4")
    user.see("no trigger")
    assert not view.plot.canvas.figure.series, "no old trace passes for a live one"
    user.turn(instrument, "level", "1,65")
    user.turn(instrument, "jitter", "0")
    until(lambda seen: seen.jitter == 0)

    area, left = view.plot.canvas.view.viewport(), Qt.MouseButton.LeftButton
    user.qtbot.mousePress(area, left, pos=pixel_of(view.plot, 2400, 0))
    user.qtbot.mouseMove(area, pixel_of(view.plot, 800, 0))
    user.qtbot.mouseRelease(area, left, pos=pixel_of(view.plot, 800, 0))
    first, end = page.request()["cycles"]
    assert (first, end) == (pytest.approx(200, abs=4), pytest.approx(600, abs=4))
    until(lambda seen: seen.traces and len(seen.traces[0]) == 4 * (end - first))
    user.fill(page.form.boxes["cycles"], "90000:")
    user.see("so there is none from 90,000 on")
    user.fill(page.form.boxes["cycles"], "5:50")
    until(lambda seen: seen.plan.end_cycle == 50)
    user.click(view.whole)
    until(lambda seen: seen.plan.end_cycle is None)

    user.do(page.preview_button)
    user.see("Stopped. The last seen")
    assert user.state.error is None
    user.fill(page.form.traces, "30")
    user.fill(instrument.knobs.boxes["noise"], "7")  # and not entered
    user.run()
    assert "SIMULATED" in page.campaign.view.origin.text()
    assert page.campaign.campaign.attributes.scope["noise"] == "7"


@pytest.mark.slow
def test_a_scope_has_controls_and_a_drawing_of_its_wires(launch, choose_file, tmp_path):
    user, page, instrument = choose(launch, "rigol")
    described = page.wiring.picture.accessibleDescription
    user.pick(page.form.board, "ulx3s")
    user.wait(lambda: "J1 gp0" in described())
    assert page.wiring.isVisible() and page.wiring.picture.renderer().isValid()
    assert not page.form.boxes["scope_options"].isVisible()
    user.pick(instrument.knobs.boxes["channel"], "2")
    user.see("cannot take both")
    user.pick(instrument.knobs.boxes["channel"], "3")
    user.wait(lambda: "Channel 3" in described())
    user.fill(page.form.boxes["address"], "TCPIP::127.0.0.1::5555::SOCKET")
    assert "rigol:TCPIP::127.0.0.1::5555::SOCKET --scope-option channel=3" in page.command_line()
    choose_file(drawn := tmp_path / "wires.svg")
    user.do(page.wiring.save)
    assert "Channel 3" in drawn.read_text()

    request = page.request()
    choose_file(saved := tmp_path / "bench.toml")
    user.choose("Save the set-up for traces…")
    user.wait(lambda: user.state.idle)
    assert traces.SavedSetup.load(saved).board == "ulx3s"
    user.pick(page.form.scope, "demo")
    assert "scope_options" not in page.request(), "those were another driver's"
    choose_file(saved)
    user.choose("Open a set-up for traces…")
    assert page.request() == request
    user.wait(lambda: instrument.knobs and "channel" in instrument.knobs.boxes)
    assert instrument.knobs.boxes["channel"].currentText() == "3"


def test_a_driver_that_declares_nothing_keeps_its_box(lab_package, launch):  # noqa: F811
    user, page, instrument = choose(launch, "mylab")
    user.wait(lambda: "Trigger input" in page.wiring.picture.accessibleDescription())
    assert page.form.boxes["scope_options"].isVisible() and instrument.knobs is None
    user.fill(page.form.boxes["scope_options"], "slot=3")
    assert page.request()["scope_options"] == {"slot": "3"}


@pytest.mark.slow
def test_options_that_an_earlier_launch_kept_as_text_reach_the_knobs(launch, tmp_path):
    folder = str(launch("aes").state.experiment.path)
    boxes = {"Scope": "rigol", "Scope's options": "level=1.2 chanel=3"}
    store = QSettings(str(tmp_path / ".window.ini"), QSettings.Format.IniFormat)
    store.setValue("experiments", json.dumps({folder: {"Traces": boxes}}))
    user = launch("aes")
    form = user.turn_to("Traces").form
    user.see("no option called 'chanel'")
    assert form.boxes["scope_options"].isVisible()
    user.fill(form.boxes["scope_options"], "level=1.2")
    user.wait(lambda: form.instrument.knobs.boxes["level"].value() == 1.2)


def test_a_scope_that_is_found_can_be_chosen(launch, monkeypatch):
    resource = "USB0::6833::1230::DS1::0::INSTR"
    monkeypatch.setattr(attached, "_chipwhisperers", list)
    monkeypatch.setattr(
        attached, "_instruments", lambda: [attached.Attached("rigol", resource, "DS1", "")]
    )
    user, page, instrument = choose(launch, "demo")
    user.click(instrument.find_button)
    user.follow_link("Use rigol DS1")
    assert page.request()["scope"] == f"rigol:{resource}"
