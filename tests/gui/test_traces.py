"""The Traces page, on the simulated probe."""

import numpy as np
from PySide6.QtCore import Qt

from gui.driver import INVERT, PATIENCE_MS, column_of, pixel_of
from ibexlab.traces.store import Campaign


def test_a_leak_leads_to_its_line_also_after_an_edit(
    launch, make_experiment, choose_file, tmp_path
):
    folder = make_experiment({"main.c": INVERT})
    user = launch(folder)
    page = user.turn_to("Traces")
    form, view, source = page.form, page.view, page.view.source
    user.fill(form.traces, "200")
    user.fill(form.noise, "<b>")
    user.do(page.setup.check)
    assert "The noise '<b>' is not a number" in user.shown()
    user.fill(form.noise, "0.5")
    user.fill(form.weights["store"], "3")
    user.fill(form.folder, str(twin := tmp_path / "from the shell"))
    user.do(page.setup.check)
    assert "200 traces: about" in user.shown()
    assert "has no reference" in user.shown()
    assert page.setup.plot.isVisible() and not twin.exists()
    assert user.run_copied_command()["traces"] == 200

    user.run()
    assert "never overwritten" in user.shown()
    user.fill(form.folder, "")
    user.run()
    assert "✗ A first-order leak" in user.shown()
    assert "Simulated and uncalibrated" in user.shown()
    rows = np.arange(200)
    ours = Campaign(view.overview.campaign.folder)
    assert np.array_equal(ours.values("traces", rows), Campaign(twin).values("traces", rows))
    user.see(column_of(view.table, "source")[0])
    second, viewport = view.findings.samples[1][0], view.plot.canvas.view.viewport()
    peak = pixel_of(view.plot, second, view.plot.figure.series[0].y[second])
    user.qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=peak)
    user.see(f"Sample {second}, cycle {second} ·")
    assert (view.table.currentIndex().row(), view.plot.canvas.marker.value()) == (1, second)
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

    user.pick(view.statistic, "t-test on pairs")
    user.fill(view.samples, "10:30")
    user.do(view.analyse)
    assert f"max |t| {user.run_copied_command(last=True)['max_t']:,.1f}" in user.shown()
    choose_file(exported := tmp_path / "traces.npz")
    page.formats.actions()[-1].trigger()
    user.wait(lambda: user.state.idle)
    assert len(np.load(exported)["traces"]) == 200


def test_closing_keeps_a_campaign_which_then_opens_and_resumes(launch, make_experiment, tmp_path):
    user = launch(make_experiment({"main.c": INVERT}))
    page = user.turn_to("Traces")
    user.fill(page.form.traces, "1000000")
    user.fill(page.form.folder, str(folder := tmp_path / "campaign"))
    user.click(page.setup.capture)
    user.wait(page.view.plot.isVisible, PATIENCE_MS)
    assert not user.state.idle
    user.window.close()
    user.wait(user.window.isHidden)
    kept = Campaign(folder).rows
    assert kept == page.view.overview.rows > 0

    user = launch("aes")
    page = user.turn_to("Traces")
    user.drop(folder)
    user.wait(lambda: user.state.idle)
    assert f"{kept:,} of 1,000,000 traces" in user.shown()
    user.fill(page.view.total, str(kept + 50))
    user.do(page.view.resume)
    assert Campaign(folder).rows == kept + 50
    assert page.view.resume.text() == "Extend to"


def test_cpa_finds_the_key_and_snr_its_bytes(launch):
    user = launch("aes")
    page = user.turn_to("Traces")
    user.pick(page.form.kind, "Random")
    user.fill(page.form.traces, "600")
    user.fill(page.form.noise, "0")
    user.fill(page.form.cycles, ":900")
    user.run()
    user.turn_to("Run")
    user.choose("Analyse the campaign")
    user.wait(lambda: user.state.idle)
    assert page.isVisible()
    assert len(column_of(page.view.table, "SNR")) == 16
    user.pick(page.view.statistic, "CPA on AES")
    user.do(page.view.analyse)
    assert "CPA on 600 simulated traces finds the whole key" in user.shown()
    assert page.view.plot.canvas.figure.series[0].y[-1] == 1


def test_a_campaign_shows_its_settings_and_warnings_and_no_empty_verdict(launch, make_experiment):
    user = launch(make_experiment({"main.c": INVERT}))
    page = user.turn_to("Traces")
    user.fill(page.form.traces, "4")
    user.fill(page.form.noise, "0.25")
    user.run()
    for words in "probe: noise 0.25", "seed 0", "has no reference", "gives no verdict":
        assert words in user.shown()


def test_a_scope_shows_its_wiring_and_enters_the_command(launch):
    user = launch("aes")
    page = user.turn_to("Traces")
    user.wait(page.form.board.count)
    user.pick(page.form.scope, "rigol")
    user.pick(page.form.board, "ulx3s")
    user.see("J1 gp0")
    user.fill(page.form.scope_options, "chanel=2")
    user.see("no option called 'chanel'")
    user.fill(page.form.scope_options, "channel=3")
    user.see("Channel 3")
    user.fill(page.form.address, "TCPIP::127.0.0.1::5555::SOCKET")
    assert "rigol:TCPIP::127.0.0.1::5555::SOCKET --scope-option channel=3" in page.command_line()
