"""Importing a file through its dialog, and browsing a campaign."""

import numpy as np
import pytest
from PySide6.QtCore import Qt

from campaigns import UNEQUAL, record
from gui.driver import column_of
from ibexlab.gui.pages.traces.importing import ImportDialog


def browser_of(user, page):
    bar, browser = page.tabs.tabBar(), page.campaign.browser
    place = bar.tabRect(page.tabs.indexOf(browser)).center()
    user.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=place)
    user.see("Row 0 of")
    return browser


def test_the_dialog_offers_the_arrays(launch, tmp_path):
    rng, group = np.random.default_rng(0), np.arange(200) % 2
    power, data = rng.normal(size=(200, 50)), rng.integers(0, 256, (200, 32), np.uint8)
    power[:, 9] += 4 * group
    np.savez(file := tmp_path / "t.npz", power=power, data=data, group=group)
    user = launch("aes")
    page = user.turn_to("Traces")
    assert page.take_file(file)
    user.qtbot.waitUntil(lambda: page.findChild(ImportDialog) is not None, timeout=20_000)
    dialog = page.findChild(ImportDialog)
    assert not dialog.import_button.isEnabled()
    dialog.traces.setCurrentIndex(dialog.traces.findData("power"))
    assert {name: box.text() for name, box in dialog.names.items()} == {"data": "data", "group": ""}
    user.fill(dialog.names["data"], "key[16:40]")
    assert not dialog.import_button.isEnabled()
    dialog.fixed.setCurrentText("where group is 1")
    user.fill(dialog.names["data"], "plaintext[0:16] key[16:32]")
    user.do(dialog.import_button)
    user.see("Imported 200 traces of 50 samples")
    assert not page.campaign.resume.isVisible()
    user.do(page.campaign.analyse)
    user.see("Imported traces have no source")

    browser = browser_of(user, page)
    assert column_of(browser.tables["Rows"], "key") == [data[0, 16:].tobytes().hex()]
    assert not browser.origin.isVisible()


@pytest.mark.slow
def test_rows_are_leafed_through_on_a_large_plot(launch, session_of, tmp_path):
    (inputs := tmp_path / "inputs.txt").write_text("00aabbcc\n02aabbcc\n01aabbcc\n")
    campaign = record(session_of(UNEQUAL), tmp_path / "c", 9, inputs_file=inputs)
    user = launch("aes")
    user.window.resize(1280, 720)
    page = user.turn_to("Traces")
    page.take_file(campaign.folder)
    user.see("Captured 9 traces")
    browser = browser_of(user, page)
    assert browser.plot.height() > 0.55 * browser.height()
    assert [band.name for band in browser.plot.canvas.bands.shown] == ["main"]
    user.click(browser.later)
    user.see("Row 1 of 9")
    assert column_of(browser.tables["Rows"], "data") == ["02aabbcc"]
    user.fill(browser.boxes["rows"], "4:7")
    user.click(browser.later)
    user.see("3 rows of 9")
    assert [line.name for line in browser.plot.figure.series] == ["row 6", "row 7", "row 8"]
    user.fill(browser.boxes["rows"], "9")
    user.click(browser.later)
    user.see("has no row 9")

    browser.tabs.setCurrentIndex(1)
    user.click_row(browser.tables["Went wrong"], 1)
    user.see("Row 5 of 9")
    user.qtbot.keyClick(browser.boxes["means"], Qt.Key.Key_Space)
    user.see("of the first 9 traces")
    report = user.run_copied_command(last=True)
    assert report["means"]["all"]["values"] == browser.plot.figure.series[0].y.tolist()
