"""The Library page: the kept results of all experiments, one on show or two overlaid."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QMenu, QSplitter

from ibexlab import library
from ibexlab.base import typesetting
from ibexlab.base.errors import IbexLabError
from ibexlab.base.presentation import Table, Tone, count
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.job import Context, Job
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.library.entry_list import EntryList
from ibexlab.gui.pages.library.note_box import NoteBox
from ibexlab.gui.pages.page import Page
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    action,
    button,
    column,
    frame,
    line_edit,
    menu_button,
    row,
    scrolling,
    tooltip,
)
from ibexlab.gui.widgets.invitation import Invitation
from ibexlab.gui.widgets.notice import Links, Notice, marked
from ibexlab.library import store
from ibexlab.library.entry import NO_COMMAND, Entry, matching
from ibexlab.library.overlaying import one_or_both

_REPORTING = "Writing the report"
_PROVENANCE = "Provenance"
_GROWTH_MS = 2000
_INTRODUCTION = (
    "Your results gather here",
    "Every campaign, analysis, sweep and timing session is kept, also those from the command line "
    "and from Python. You can give each a note, overlay two, and write a report.",
)


def _content(ids: Sequence[int]) -> ResultContent:
    content = ResultContent.of(stored := one_or_both(ids))
    if len(ids) == 2:
        return content
    commands = [("to repeat it", line) for line in store.get(*ids).commands or [NO_COMMAND]]
    origin = Table(("what", "value"), [*commands, *stored.origin])
    return replace(content, tables={**content.tables, _PROVENANCE: origin})


def _write(ids: Sequence[int], file: Path, overlay: bool, context: Context) -> int:
    return len(library.report(ids, file, overlay=overlay, progress=context.progress))


class _Halves(QSplitter):
    def sizeHint(self) -> QSize:
        """Below a notice, the page would rather scroll than give it less than this."""
        return self.minimumSizeHint()


class LibraryPage(Page):
    title, verb = "Library", "Report"
    wide, uses_parameters = True, False

    open_requested = Signal(Path)
    resume_requested = Signal(Path)
    """These two are for the Traces page, with a campaign's folder."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        workbench.glossary.add_command("library", "the Library page")
        self._entries: Sequence[Entry] = ()
        self._shown: object = None
        self._overlaid: list[int] = []
        self._lister = LatestAnswer(self, self._show_no_library)
        self._loader = LatestAnswer(self, self._show_refusal)
        self._growth = QTimer(self, singleShot=True, interval=_GROWTH_MS)

        self.search = line_edit("Find", "Find", "By experiment, setting, verdict, note or folder")
        self.search.setClearButtonEnabled(True)
        self.open = button("Open", self._open, tip="The campaign, on the Traces page")
        self.resume = button("Resume", self._resume, tip="Capture the traces that it lacks")
        self.locate = button("Locate…", self._locate, tip="Say where the campaign is now")
        self.report = button("Report…", self.go, tip="One HTML file of the chosen results (F5)")
        self.remove = button("Remove", self._ask_to_remove, tip="Campaigns' folders stay")
        self.list, self.note = EntryList(), NoteBox(workbench)
        self.copy = button("Copy its command", self._copy, "link")
        formats = QMenu(self)
        for suffix, each in typesetting.FORMATS.items():
            formats.addAction(action(self, f"{each.name}…", partial(self._export, suffix)))
        self.export_button = menu_button("Export tables", formats, "link")
        self.notice, self.refusal, self.view = Notice(), Notice(), ResultView(workbench)
        # Beside the plot: above it, they would leave a strip of it on a laptop's screen.
        self.remarks = scrolling(frame(column(self.view.remarks, None, margins=(0, 4))))
        self.view.tabs.addTab(self.remarks, "Remarks")
        self._invitation = Invitation(*_INTRODUCTION)

        (hint := ElidedLabel()).setText("Ctrl+click overlays two")
        buttons = self.open, self.resume, self.locate, self.report, self.remove
        self.view.footer.addWidget(self.copy)
        self.view.footer.addWidget(self.export_button)
        detail = column(self.refusal, (self.view, 1), spacing=6)
        detail.addStretch(0)
        self._halves = _Halves(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._halves.setProperty("role", "gap")
        self._halves.addWidget(self.list)
        self._halves.addWidget(frame(detail))
        self._halves.setSizes([2400, 7600])  # above any minimum, so that only the ratio counts
        self._controls = frame(row((self.search, 2), (self.note, 3), hint, *buttons))
        parts = self._controls, JobProgress(workbench, _REPORTING), self.notice
        self.setLayout(column(*parts, (self._halves, 1), (self._invitation, 1), margins=(14, 10)))
        self._show_entries([])

        self.search.textChanged.connect(self._filter)
        self.list.choice_changed.connect(self._show_choice)
        self.list.doubleClicked.connect(self.open.click)
        for cause in self._growth.timeout, self.note.saved, workbench.measured:
            cause.connect(self._refresh)
        workbench.changed.connect(self._draw)

    def go(self) -> None:
        if not (ids := self._ids):
            self.notice.say(Tone.WARNING, "There is nothing to report.", "Choose a result first.")
            return
        self.note.save()
        kind = "HTML (*.html)"
        if file := dialogs.ask_destination(self, "Write a report", self._name, kind, ".html"):
            self.workbench.echo(partial(self.command_line, file))
            job = Job(_REPORTING, partial(_write, ids, file, ids == self._overlaid))
            self.workbench.submit(job, partial(self._confirm, file))

    def command_line(self, file: Path | None = None) -> str:
        if not (ids := self._ids):
            return plain_command("library")
        overlay = ["--overlay"] * (ids == self._overlaid)
        return plain_command("report", *map(str, ids), *overlay, "--out", str(file or self._name))

    def showEvent(self, event: QShowEvent) -> None:
        self._shown = None  # its sources may have been edited meanwhile
        self._refresh()

    def event(self, event: QEvent) -> bool:
        """The user may come back from a terminal or a file manager."""
        if event.type() == QEvent.Type.WindowActivate:
            self._refresh()
        return super().event(event)

    @property
    def _ids(self) -> list[int]:
        return [each.id for each in self.list.choice]

    @property
    def _name(self) -> Path:
        return Path(f"report-{'-'.join(map(str, self._ids[:4]))}.html")

    @property
    def _one(self) -> Entry | None:
        return self.list.choice[0] if len(self._ids) == 1 else None

    def _refresh(self) -> None:
        if self.isVisible():
            self._lister.ask(store.entries, self._show_entries)

    def _show_entries(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        for part in self._controls, self._halves:
            part.setVisible(bool(entries))
        self._invitation.setVisible(not entries)
        self._filter()
        self._show_choice()
        if any(each.state and each.state.status == "capturing" for each in entries):
            self._growth.start()

    def _show_no_library(self, error: Exception) -> None:
        self._show_entries([])
        self._invitation.hide()
        self.workbench.report(error)

    def _filter(self) -> None:
        text = self.search.text()
        self.list.show_entries(matching(self._entries, text) if text.strip() else self._entries)

    def _show_choice(self) -> None:
        choice, one = self.list.choice, self._one
        self.note.show_entry(one)
        self.copy.setVisible(bool(one and one.commands))
        self.copy.setToolTip(tooltip("\n".join(one.commands) if one else ""))
        self._draw(self.workbench.state)
        shown = [(each.id, each.summary, each.state, each.folder) for each in choice]
        if shown == self._shown:  # as when only a note has changed
            return
        self._shown, self._overlaid = shown, []
        if len(choice) in (1, 2):
            self.view.plot.make_canvas()
            self._loader.ask(partial(_content, self._ids), partial(self._show_content, self._ids))
            return
        self._loader.forget()
        many = (
            f"{count(len(choice), 'result')} are chosen.",
            "A report takes all. Two are overlaid.",
        )
        none = ("No result is chosen." if self.list.table.rows else "No result has those words.",)
        self._show_instead(Tone.PLAIN, *(many if choice else none))

    def _show_content(self, ids: list[int], content: ResultContent) -> None:
        if ids == self._ids:
            self._overlaid = ids if len(ids) == 2 else []
            self.refusal.hide()
            if list(content.tables) != list(self.view.tables):  # or Provenance would stay in front
                self.view.show_content(ResultContent(content.verdict))
            self.view.clear()
            self.view.show_content(content)
            self._arrange_tabs(content)
            self.export_button.setVisible(bool(content.tables.keys() - {_PROVENANCE}))
            self.view.show()

    def _arrange_tabs(self, content: ResultContent) -> None:
        """Remarks are always in front, since they may be warnings."""
        tabs = self.view.tabs
        tabs.setTabVisible(0, bool(content.remarks))
        if content.remarks or tabs.currentWidget() is self.remarks:
            tabs.setCurrentIndex(0 if content.remarks else 1)
        if self._overlaid and (table := self.view.tables.get("Differences")):
            for side in 1, 2:  # or a long text of the first would push the second out of view
                table.horizontalHeader().setSectionResizeMode(side, QHeaderView.ResizeMode.Stretch)

    def _show_refusal(self, error: Exception) -> None:
        if isinstance(error, IbexLabError):
            self._show_instead(Tone.WARNING, error.cause, error.remedy)
        else:
            self.view.hide()
            self.workbench.report(error)

    def _show_instead(self, tone: Tone, *sentences: str) -> None:
        self.view.hide()
        title, *rest = map(self.workbench.glossary.translate, sentences)
        self.refusal.say(tone, title, " ".join(rest))

    def _draw(self, state: State) -> None:
        one = self._one
        self.open.setVisible(bool(one and one.folder and not one.missing))
        self.resume.setVisible(bool(one and (one.campaign or one).resume_command))
        self.locate.setVisible(bool(one and one.missing))
        for control in self.open, self.resume, self.export_button:
            control.setEnabled(state.idle)
        self.report.setEnabled(state.idle and bool(self._ids))
        self.remove.setEnabled(bool(self._ids))

    def _copy(self) -> None:
        if one := self._one:
            QApplication.clipboard().setText("\n".join(one.commands))
            self.view.confirm("Copied.")

    def _export(self, suffix: str) -> None:
        ids, kind = self._ids, f"{typesetting.FORMATS[suffix].name} (*{suffix})"
        start = Path(f"tables-{'-'.join(map(str, ids))}{suffix}")
        if file := dialogs.ask_destination(self, "Export tables", start, kind, suffix):
            words = "library", *map(str, ids), "--out", str(file)
            self.workbench.echo(partial(plain_command, *words))
            confirm = partial(self.view.confirm, f"Exported to {file}.")
            self.workbench.export(file, lambda: one_or_both(ids).save_tables(file), confirm)

    def _open(self) -> None:
        if (one := self._one) and one.folder and not one.missing:
            self.open_requested.emit(one.folder)

    def _resume(self) -> None:
        if one := self._one:
            self.resume_requested.emit(one.folder)

    def _locate(self) -> None:
        if (one := self._one) and (folder := dialogs.ask_folder(self, "Locate the campaign")):
            self._change(
                partial(store.relocate, one.id, folder), [one.id], "--moved-to", str(folder)
            )

    def _ask_to_remove(self) -> None:
        def remove() -> None:
            for id in sorted(ids, reverse=True):  # an analysis before its campaign
                store.remove(id)

        ids = self._ids
        gone = [each for each in self._entries if {each.id, (each.campaign or each).id} & set(ids)]
        what = gone[0].title if len(gone) == 1 else count(len(gone), "result")
        more = "A campaign's analyses go with it, and its folder stays. " * any(
            e.folder for e in gone
        )
        answers: Links = {
            "Remove for good": partial(self._change, remove, ids, "--remove"),
            "Keep": self.notice.hide,
        }
        self.notice.say(
            Tone.WARNING, f"Remove {what}?", f"{more}Figures, tables and notes are lost.", answers
        )

    def _change(self, change: Callable[[], None], ids: Sequence[int], *words: str) -> None:
        self.notice.hide()
        self.workbench.dismiss_error()
        self.workbench.echo(partial(plain_command, "library", *map(str, ids), *words))
        try:
            change()
        except IbexLabError as error:
            self.workbench.report(error)
        self._refresh()

    def _confirm(self, file: Path, results: int) -> None:
        self.workbench.logged.emit(said := f"Wrote {count(results, 'result')} to {file}.")
        links = {
            "Open it": lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(file)),
            "Dismiss": self.notice.hide,
        }
        self.notice.say(Tone.GOOD, marked(Tone.GOOD, said), links=links)
