"""The Traces page, on the simulated probe."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from calling import ibexlab
from campaigns import add_toy_analysis, assembly
from gui.driver import INVERT, PATIENCE_MS, column_of, pixel_of
from ibexlab.traces.analysis import ANALYSES
from ibexlab.traces.store import Campaign


@pytest.mark.slow
def test_a_leak_leads_to_its_line_also_after_an_edit(
    launch, make_experiment, choose_file, tmp_path
):
    folder = make_experiment({"main.c": INVERT})
    user = launch(folder)
    page = user.turn_to("Traces")
    form, campaign, view, source = (
        page.form,
        page.campaign,
        page.campaign.view,
        page.campaign.source,
    )
    user.fill(form.traces, "200")
    user.fill(form.boxes["noise"], "<b>")
    user.do(page.check_button)
    assert "“Noise” takes a number, not '<b>'" in user.shown()
    user.fill(form.boxes["noise"], "0.5")
    user.fill(form.boxes["weights"], "store=3")
    user.fill(form.boxes["out"], str(twin := tmp_path / "from the shell"))
    user.do(page.check_button)
    assert "200 traces: about" in user.shown()
    assert "has no reference" in user.shown()
    assert page.view.plot.isVisible() and not twin.exists()
    assert user.run_copied_command()["traces"] == 200

    user.run()
    assert "never overwritten" in user.shown()
    user.fill(form.boxes["out"], "")
    user.run()
    assert "✗ A first-order leak" in user.shown()
    assert "Simulated and uncalibrated" in user.shown()
    rows = np.arange(200)
    ours = Campaign(campaign.campaign.folder)
    assert np.array_equal(ours.values("traces", rows), Campaign(twin).values("traces", rows))
    leaks = view.tables["Leaks"]
    user.see(column_of(leaks, "source")[0].split()[0])
    user.click_row(leaks, 0)
    assert user.window.editors.document.path == folder / "main.c", "never the campaign's copy"
    second, viewport = int(column_of(leaks, "sample")[1]), view.plot.canvas.view.viewport()
    peak = pixel_of(view.plot, second, view.plot.figure.series[0].y[second])
    user.qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=peak)
    user.see(f"Sample {second}, cycle {second} ·")
    assert (leaks.currentIndex().row(), view.plot.canvas.marker.value()) == (1, second)
    user.do(source.split)
    assert "t without noise: " in user.shown()
    line = source.code.line
    user.click(source.edit)
    assert (user.window.editors.document.path, user.editor.line) == (folder / "main.c", line)

    user.click(user.window.page_area.editor_button)
    (folder / "main.c").write_text("\n\n" + INVERT)
    user.qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=viewport.rect().center())
    user.see("the campaign's own copy")
    assert source.code.toPlainText() == INVERT and source.code.isReadOnly()
    assert not source.edit.isVisible()

    user.qtbot.keyClick(campaign.form.boxes["pairs"], Qt.Key.Key_Space)
    user.fill(campaign.form.boxes["samples"], "10:")
    user.do(campaign.analyse)
    assert "second-order" in user.shown()
    assert f"max |t| {user.run_copied_command(last=True)['max_t']:,.1f}" in user.shown()
    choose_file(exported := tmp_path / "traces.npz")
    campaign.formats.actions()[-1].trigger()
    user.wait(lambda: user.state.idle)
    assert len(np.load(exported)["traces"]) == 200
    assert user.run_copied_command(last=True)["verdict"] in user.shown()


@pytest.mark.slow
def test_closing_keeps_a_campaign_which_then_opens_and_resumes(launch, make_experiment, tmp_path):
    user = launch(make_experiment({"main.c": INVERT}))
    page = user.turn_to("Traces")
    user.fill(page.form.traces, "1000000")
    user.fill(page.form.boxes["out"], str(folder := tmp_path / "campaign"))
    user.click(page.capture_button)
    user.wait(page.campaign.view.plot.isVisible, PATIENCE_MS)
    assert not user.state.at_rest
    user.window.close()
    user.wait(user.window.isHidden)
    kept = Campaign(folder).rows
    assert kept == page.campaign.campaign.rows > 0

    user = launch("aes")
    page = user.turn_to("Traces")
    user.drop(folder)
    user.wait(lambda: user.state.idle)
    assert f"Stopped: {kept:,} of 1,000,000 traces" in user.shown()
    user.fill(page.campaign.total, str(kept + 50))
    user.do(page.campaign.resume)
    assert Campaign(folder).rows == kept + 50
    assert page.campaign.resume.text() == "Extend to"


OWN_ATTACK = """from ibexlab.traces.analysis.ciphers.aes import SBOX
open({ran!r}, "w").close()
def byte(rows, part):
    return rows["data"][:, part]
def sbox(rows, part, guess):
    return SBOX[byte(rows, part) ^ guess]
"""


@pytest.mark.slow
def test_cpa_finds_the_key_and_snr_its_bytes(launch, choose_file, tmp_path):
    user = launch("aes")
    page = user.turn_to("Traces")
    user.pick(page.form.boxes["kind"], "random")
    user.fill(page.form.traces, "600")
    user.fill(page.form.boxes["noise"], "0")
    user.fill(page.form.boxes["cycles"], ":900")
    user.run()
    user.turn_to("Run")
    user.choose("Analyse the campaign")
    user.wait(lambda: user.state.idle)
    assert page.isVisible()
    assert len(column_of(page.campaign.view.tables["Peaks"], "SNR")) == 16
    user.pick(page.campaign.analysis, "Correlation (CPA)")
    user.do(page.campaign.analyse)
    assert "CPA finds the whole key" in user.shown()
    assert page.campaign.view.plot.canvas.figure.series[0].y[-1] == 1

    def choose(text):
        page.campaign.attacks.fill()
        next(each for each in page.campaign.attacks.actions() if each.text() == text).trigger()

    choose_file(file := tmp_path / "mine.py")
    file.write_text("def broken(rows, part, guess:")
    choose("From a Python file…")
    user.see("mine.py:1: SyntaxError")
    file.write_text(OWN_ATTACK.format(ran=str(ran := tmp_path / "ran")))
    choose("From a Python file…")
    boxes = page.campaign.form.boxes
    assert (boxes["attack"].text(), ran.exists()) == (f"{file}:sbox", False)
    user.fill(boxes["parts"], "2")
    user.do(page.campaign.analyse)
    user.see("Its best guess is 0001.")
    choose("aes-last-round")
    assert (boxes["attack"].text(), boxes["parts"].text()) == ("aes-last-round", "")


def test_a_campaign_shows_its_settings_and_warnings_and_no_empty_verdict(launch, make_experiment):
    user = launch(make_experiment({"main.c": INVERT}))
    page = user.turn_to("Traces")
    user.fill(page.form.traces, "4")
    user.fill(page.form.boxes["noise"], "0.25")
    user.run()
    for words in "probe: noise 0.25", "seed 0", "has no reference", "gives no verdict":
        assert words in user.shown()


def capture_masking(launch, traces):
    user = launch("masking")
    page = user.turn_to("Traces")
    user.fill(page.form.traces, str(traces))
    user.run()
    return user, page.campaign


def verdict_of(view):
    return f"{view.verdict.title.text().lstrip('✓✗ ')} {view.verdict.detail.text()}"


def printed(*command):
    return " ".join(ibexlab(*command)[1].split())


@pytest.mark.slow
def test_the_verdict_names_its_build_when_the_window_has_another(launch):
    user, campaign = capture_masking(launch, 100)
    assert "Out of date" not in user.shown()
    user.window.workbench.choose({"VERSION": "repaired"})
    for _ in "as captured", "as analysed afterwards":
        assert campaign.view.verdict.isVisible()
        assert "A first-order leak" in verdict_of(campaign.view)
        assert "masking VERSION=leaking on ibex" in verdict_of(campaign.view)
        assert "Out of date. The parameters have changed" in user.shown()
        user.do(campaign.analyse)

    user.run()
    assert "No first-order leak" in verdict_of(campaign.view)
    assert "VERSION=repaired" in verdict_of(campaign.view)
    assert "Out of date" not in user.shown()


@pytest.mark.slow
def test_the_snr_of_noise_is_set_against_the_ceiling(launch):
    user = launch("masking")
    campaign = (page := user.turn_to("Traces")).campaign
    user.pick(page.form.boxes["kind"], "random")
    user.fill(page.form.boxes["cycles"], ":1")  # before the shares meet
    user.run()
    user.do(campaign.analyse)
    noise = user.run_copied_command(last=True)
    assert noise["floor"] < noise["max_snr"] < noise["ceiling"]
    assert "shows no leak" in verdict_of(campaign.view)
    assert f"peaks of up to {noise['ceiling']:.3f}" in verdict_of(campaign.view)
    assert list(campaign.view.plot.figure.series[1].y) == [noise["ceiling"]]


@pytest.mark.slow
def test_terminal_and_window_give_the_same_verdicts(launch):
    user, campaign = capture_masking(launch, 600)
    folder = campaign.campaign.folder
    resumed = printed("capture", "masking", "--out", folder, "--resume")
    assert resumed.startswith(verdict_of(campaign.view))
    verdicts = set()
    for name, analysis in ANALYSES.items():
        user.pick(campaign.analysis, analysis.title)
        user.do(campaign.analyse)
        assert printed("analyze", folder, name).startswith(verdict_of(campaign.view))
        verdicts.add(verdict_of(campaign.view))
    assert len(verdicts) == len(ANALYSES)


@pytest.mark.slow
def test_a_new_analysis_reaches_the_window(launch, monkeypatch, tmp_path):
    add_toy_analysis(monkeypatch, tmp_path)
    user, campaign = capture_masking(launch, 30)
    user.pick(campaign.analysis, "Highest sample")
    user.fill(campaign.form.boxes["allowed"], "3")
    user.do(campaign.analyse)
    assert "✗ A sample is above 3." in user.shown()
    assert user.state.last_command.endswith("peak --allowed 3")
    assert campaign.view.plot.figure.caption == "of each sample"
    user.see(f"Sample {column_of(campaign.view.tables['Peak'], 'sample')[0]}, cycle")


@pytest.mark.slow
def test_a_function_is_chosen_by_its_name(launch, make_experiment):
    files = assembly("jal t3, leaf\njal t3, leaf\nnop")
    user = launch(make_experiment(files | {"main.S": files["main.S"] + "leaf: nop; jr t3\n"}))
    page = user.turn_to("Traces")
    user.fill(page.form.boxes["function"], "leaf")
    user.fill(page.form.boxes["call"], "2")
    user.do(page.check_button)
    assert "Cycles 7:10 are call 2 of the 2 calls of leaf" in user.shown()
    assert user.run_copied_command()["samples"] == 3


@pytest.mark.slow
def test_a_cause_shows_its_two_lines_and_opens_the_debugger(launch):
    user, campaign = capture_masking(launch, 200)
    user.qtbot.keyClick(campaign.form.boxes["explain"], Qt.Key.Key_Space)
    user.do(campaign.analyse)
    cause = campaign.cause
    assert "an operand after an operand" in user.shown() and "no glitches" in user.shown()
    assert cause.before.geometry().right() < cause.after.geometry().left()
    lines = [card.code.textCursor().block().text() for card in (cause.before, cause.after)]
    assert "xor     share0, share0, share1" in lines[0] and "PROACT_RANDOM share1" in lines[1]
    assert not campaign.source.isVisible()

    user.click(cause.plot)
    assert campaign.view.plot.isVisible() and not cause.isVisible()
    user.click_row(campaign.view.tables["Causes"], 1)
    assert "a result after a result" in user.shown()

    points = []
    user.window.workbench.debug_requested.connect(points.append)
    user.do(cause.debug)
    assert [(point.window, point.cycle) for point in points] == [("refresh", 1)]
    assert not cause.isVisible()
