"""The Timing page, on the simulator."""

import pytest
from PySide6.QtCore import Qt

from gui.driver import INVERT, PATIENCE_MS, column_of


@pytest.mark.slow
def test_a_leak_leads_to_its_line_and_its_repair_passes(launch, choose_file, tmp_path):
    user = launch("timing-leaks")
    page = user.turn_to("Timing")
    user.fill(page.form.boxes["vary"], "secret[0 : 8], data")
    user.fill(page.form.boxes["runs"], "60")
    user.run()
    assert "✗ Not constant" in user.shown()
    report = user.run_copied_command()
    assert f"min {report['min']} · median {report['median']} · max {report['max']}" in user.shown()
    assert len(user.marked_bytes(page.pair)) == 1

    viewport = page.view.plot.canvas.view.viewport()
    user.qtbot.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=viewport.rect().center())
    place = str(user.window.editors.document.path), user.editor.line
    assert place == (report["divergence"]["file"], report["divergence"]["line"])
    choose_file(runs := tmp_path / "runs.csv")
    user.do(page.export_button)
    assert len(runs.read_text().splitlines()) == 61

    user.pick(user.window.parameters.lists["VERSION"], "repaired")
    assert "Out of date" in user.shown()
    user.fill(page.form.boxes["inputs_file"], str(runs))
    user.run()
    assert "✓ Constant over" in user.shown()
    assert "in runs.csv" in user.shown()
    assert not page.pair.isVisible()


@pytest.mark.slow
def test_secrets_are_followed_to_a_line_and_into_the_debugger(launch):
    user = launch("timing-leaks")
    page = user.turn_to("Timing")
    bar = page.methods.tabBar()
    user.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(1).center())
    user.fill(page.taint.form.boxes["secret"], "nonce")
    user.run()
    assert "no input field called 'nonce'" in user.shown()
    user.fill(page.taint.form.boxes["secret"], "secret[0:4]")
    user.run()
    assert "✗ Secrets can decide the time at 1 place" in user.shown()
    (finding,) = user.run_copied_command()["findings"]
    assert column_of(page.taint.view.tables["Leaks here"], "Count") == [str(finding["count"])]

    user.window.workbench.go_to(page.taint.result.leaks[0].place)
    assert user.editor.gutter.notes[finding["line"]] == "LEAK"
    user.turn_to("Profile")
    user.run()
    assert user.editor.gutter.notes[finding["line"]].isdecimal()
    user.turn_to("Timing")
    assert user.editor.gutter.notes[finding["line"]] == "LEAK"
    page.taint.view.tables["Leaks here"].selectRow(0)
    user.do(page.taint.view.row_link)
    user.wait(lambda: user.editor.gutter.halt_line == finding["line"], PATIENCE_MS)

    user.turn_to("Timing")
    user.pick(user.window.parameters.lists["VERSION"], "repaired")
    assert not user.editor.gutter.notes
    user.run()
    assert "✓ No secret decides the time on this chip" in user.shown()


def test_a_stopped_session_keeps_what_it_has(launch):
    user = launch("aes")
    page = user.turn_to("Timing")
    user.fill(page.form.boxes["runs"], "1000000")
    user.click(user.window.header.run)
    user.wait(page.view.plot.isVisible, PATIENCE_MS)
    assert not user.state.idle
    user.do(page.progress.stop)
    assert f"ended early, after {len(page.result.trials):,} runs" in user.shown()
    assert sum(page.view.plot.canvas.figure.series[0].y) == len(page.result.trials)
    assert column_of(page.view.tables["Spread"], "window") == ["key_schedule", "cipher", "total"]


@pytest.mark.slow
def test_lengths_give_a_fit_and_mistakes_are_explained(launch, make_experiment):
    user = launch(make_experiment({"main.c": INVERT}))
    page = user.turn_to("Timing")
    user.fill(page.form.boxes["vary"], "<b>key")
    user.run()
    assert "'<b>key'" in user.shown()
    user.fill(page.form.boxes["vary"], "")
    user.fill(page.form.boxes["lengths"], "4, 16 64")
    user.fill(page.form.boxes["runs"], "30")
    user.run()
    assert f"{page.result.fit[0]:.2f} cycles a byte" in user.shown()
    assert column_of(page.view.tables["Lengths"], "length") == ["4", "16", "64"]


@pytest.mark.slow
def test_addresses_that_move_are_information(launch, make_experiment):
    lookup = "volatile unsigned char table[256];\n" + INVERT.replace(
        "~PROACT_IN[i]", "table[PROACT_IN[i]]"
    )
    user = launch(make_experiment({"main.c": lookup}))
    page = user.turn_to("Timing")
    user.fill(page.form.boxes["runs"], "10")
    user.run()
    assert "✓ Constant" in user.shown()
    page.view.tabs.setCurrentIndex(2)
    assert "harmless on this chip" in user.shown()
    user.click_row(page.view.tables["Addresses"], 0)
    assert user.editor.line == 5


@pytest.mark.slow
def test_a_pair_that_was_searched_for_and_a_suspect_are_both_shown(launch, make_experiment):
    source = """volatile uint32_t sink;
    int main(void) { Trigger(1); uint32_t x = *(volatile uint32_t *)PROACT_IN, y = x;
        for (int i = 0; i < 3; i++) y = (y ^ y >> 15) * 0x2c1b3c6d + 77;
        if ((y ^ y >> 16) == 0x12345678) sink += x;
        if (x == 0xcafe1234) sink += x;
        Trigger(0); return 0; }"""
    user = launch(make_experiment({"main.c": source}))
    page = user.turn_to("Timing")
    user.fill(page.form.boxes["runs"], "10")
    user.run()
    assert "the RTL confirms it" in user.shown() and page.pair.isVisible()
    page.view.tabs.setCurrentWidget(page.view.tables["Suspects"])
    user.click_row(page.view.tables["Suspects"], 0)
    assert user.editor.line == 4
