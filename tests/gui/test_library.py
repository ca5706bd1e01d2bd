"""The Library page, and the offer to resume a campaign."""

from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from campaigns import assert_same_rows
from gui.audit import MARKUP, faults
from gui.driver import PATIENCE_MS, column_of
from ibexlab import library, traces
from ibexlab.gui.pages.traces.page import TracesPage
from ibexlab.library import store
from kept import captured, interrupted, swept, timed


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def add_to_choice(user, table, row):
    centre = table.visualRect(table.model().index(row, 0)).center()
    keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier
    user.qtbot.mouseClick(table.viewport(), *keys, pos=centre)


@pytest.mark.slow
def test_results_gather_get_notes_and_outlive_the_experiment_and_the_window(launch):
    user = launch("timing-leaks")
    user.window.resize(1280, 680)
    user.turn_to("Library")
    user.see("Your results gather here")
    user.fill(user.turn_to("Timing").form.boxes["runs"], "40")
    user.run()
    measured = user.verdict()
    user.window.opener.open("masking")
    swept()
    page = user.turn_to("Library")
    user.wait(lambda: column_of(page.list, "kind") == ["sweep", "timing"])
    user.see("2 cells verified")
    user.fill(page.note, "first")
    user.click_row(page.list, 1)  # before the pause in which a note is saved
    user.see(measured)
    assert page.view.tabs.currentWidget() is page.remarks
    user.click_row(page.list, 0)
    user.wait(lambda: page.view.content.verdict.headline.startswith("2 cells verified"))
    assert page.view.tabs.currentWidget() is not page.view.tables["Provenance"]
    user.click_row(page.list, 1)
    user.wait(lambda: "Difference" in page.view.tables)
    user.click(page.copy)
    assert QApplication.clipboard().text() == "ibexlab time timing-leaks --runs 40"
    user.fill(page.note, MARKUP)
    assert faults(user.window) == []
    user.window.close()

    user = launch()
    page = user.window.page_area.current
    user.wait(lambda: column_of(page.list, "note") == ["first", MARKUP])
    user.fill(page.search, "TIMING-le")
    assert (column_of(page.list, "#"), page.note.text()) == (["1"], MARKUP)
    user.click(page.remove)
    user.follow_link("Remove for good")
    user.see("No result has those words")
    assert [each.note for each in library.entries()] == ["first"]


@pytest.mark.slow
def test_two_are_overlaid_and_reported_and_a_moved_campaign_is_located(launch, choose_file):
    captured("c"), timed(), timed("repaired")
    Path("c").rename("moved")
    user = launch("masking")
    page = user.turn_to("Library")
    user.see("Constant over")
    add_to_choice(user, page.list, 1)
    user.see("#3 timing of timing-leaks and #2 timing of timing-leaks, overlaid.")
    assert [each.name for each in page.view.plot.figure.series] == ["#3 runs", "#2 runs"]
    page.list.horizontalHeader().setSortIndicator(0, Qt.SortOrder.AscendingOrder)
    assert sorted(index.row() for index in page.list.selectionModel().selectedRows()) == [1, 2]

    choose_file(report := Path("both.html").absolute())
    user.run()
    user.see(f"Wrote 2 results to {report}.")
    assert user.state.last_command == f"ibexlab report 3 2 --overlay --out {report}"
    assert "<h2>Overlay</h2>" in report.read_text()
    choose_file(tables := Path("both.md").absolute())
    page.export_button.menu().actions()[0].trigger()
    user.see(f"Exported to {tables}.")
    assert user.state.last_command == f"ibexlab library 3 2 --out {tables}"
    assert tables.read_text().startswith("### Differences")

    user.click_row(page.list, 0)
    user.see("The campaign was moved or deleted.")
    assert (page.open.isVisible(), column_of(page.list, "verdict")[0]) == (
        False,
        page.list.choice[0].verdict.headline,
    )
    choose_file(Path("moved").absolute())
    user.click(page.locate)
    user.wait(lambda: "first-order leak" in column_of(page.list, "verdict")[0])
    add_to_choice(user, page.list, 1)
    user.see("cannot be overlaid")
    assert not page.view.isVisible()
    user.click_row(page.list, 0)
    user.do(page.open)
    assert user.window.page_area.current.campaign.campaign.folder.name == "moved"


@pytest.mark.slow
def test_interrupted_campaigns_are_offered_at_the_next_launch(launch):
    wanted, unwanted = interrupted("wanted"), interrupted("unwanted", 6000)
    user = launch("aes")
    user.window.resize(1280, 680)
    user.see(f"interrupted after {unwanted.state.rows:,} of 6,000 traces")
    assert faults(user.window) == []
    page = user.turn_to("Library")
    user.wait(lambda: page.view.content)
    assert page.height() == page.parentWidget().height()  # it does not scroll
    user.follow_link("Never")
    user.see(f"{wanted.state.rows:,} of 5,000 traces")
    user.follow_link("Not now")
    assert "was interrupted" not in user.shown()
    user.window.close()

    user = launch("masking")
    user.see("of 5,000 traces")
    user.follow_link("Resume")
    user.wait(lambda: library.get(wanted.id).state.status == "complete", PATIENCE_MS)
    user.see("From 5,000 traces")
    assert (library.interrupted(), traces.Campaign("unwanted").rows) == ([], unwanted.state.rows)
    assert_same_rows("wanted", captured("unbroken", 5000).folder)


@pytest.mark.slow
def test_a_campaign_that_was_finished_meanwhile_is_not_extended(launch):
    rows = interrupted("c").state.rows
    user = launch("masking")
    user.see("was interrupted")
    view = user.window.page_area.page(TracesPage).campaign
    traces.resume_capture("c", traces.CaptureOptions(rows + 1, 1))
    user.follow_link("Resume")
    user.wait(lambda: "complete" in getattr(view.result, "ending", ""))
    assert traces.Campaign("c").attributes.planned == rows + 1


def test_a_library_that_is_no_database_is_named_only_on_its_page(launch):
    store.DATABASE.path.parent.mkdir(parents=True)
    store.DATABASE.path.write_text("Not SQLite. " * 100)
    user = launch("timing-leaks")
    user.fill(user.turn_to("Timing").form.boxes["runs"], "40")
    user.run()
    assert (user.verdict().startswith("Not constant"), user.state.error) == (True, None)
    user.turn_to("Library")
    user.see("Cannot use the library")
