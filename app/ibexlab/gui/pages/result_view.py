"""A view of any Result: its verdict, remarks, figures, tables and settings."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from ibexlab.base.figure import Figure
from ibexlab.base.presentation import Message, Result, Table, Tone, as_text
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.job import Context, Job
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.links import debug_link, links_to, run_link
from ibexlab.gui.pages.row_link import RowLink
from ibexlab.gui.plots.plot import Plot
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    button,
    clear,
    column,
    frame,
    grid,
    label,
    literal,
    row,
    set_tone,
    tab_set,
)
from ibexlab.gui.widgets.halves import Halves
from ibexlab.gui.widgets.notice import Links, Notice
from ibexlab.gui.widgets.origin_badge import OriginBadge
from ibexlab.gui.widgets.table_view import TableView

R = TypeVar("R", bound=Result)
_FEW_REMARKS, _MOST_REMARKS = 3, 200


@dataclass(frozen=True)
class ResultContent:
    """All that a Result says. For a large one that takes time, so another thread asks for it."""

    verdict: Message
    remarks: Sequence[Message] = ()
    tables: Mapping[str, Table] = field(default_factory=dict)
    figures: Mapping[str, Figure] = field(default_factory=dict)
    settings: Sequence[tuple[str, str]] = ()
    simulated: bool | None = None
    engine: str | None = None
    parts: Sequence[ResultContent] = ()
    """Of a result that is a list of results."""

    @classmethod
    def of(cls, result: Result) -> ResultContent:
        origin = getattr(result, "provenance", result)
        return cls(
            result.verdict,
            list(result.remarks()),
            result.tables(),
            result.figures(),
            list(result.settings()),
            getattr(origin, "simulated", None),
            getattr(origin, "engine", None),
            [cls.of(part) for part in result] if isinstance(result, list) else (),
        )


class ResultFeed(LatestAnswer, Generic[R]):
    """Brings results to `show`, each with its content, which another thread has worked out."""

    arrived = Signal()
    """A job has given a result, partial or final, that is about to be shown."""
    finished = Signal(object)
    """The final result is on show."""

    def __init__(self, workbench: Workbench, show: Callable[[R, ResultContent], None]) -> None:
        super().__init__(workbench, workbench.report)
        self._workbench, self._show = workbench, show

    def submit(
        self,
        job: Job[R],
        on_begin: Callable[[State], object] = lambda _: None,
        on_files: Callable[[Collection[Path]], object] = lambda _: None,
    ) -> None:
        def described(context: Context) -> tuple[R, ResultContent]:
            return (result := job.work(context)), ResultContent.of(result)

        whole = Job(job.title, described, job.needs, job.uses, job.background)
        self._workbench.submit(
            whole, lambda done: self.finish(*done), self._preview, on_begin, on_files
        )

    def present(self, result: R, shown: Result | None = None) -> None:
        """Show a result, or `shown` in its name, once another thread has described it."""
        self.ask(partial(ResultContent.of, shown or result), partial(self._show, result))

    def finish(self, result: R, content: ResultContent) -> None:
        self.forget()
        self.arrived.emit()
        self._show(result, content)
        self._workbench.log(content.verdict)
        self._workbench.measured.emit(result)
        self.finished.emit(result)

    def _preview(self, result: R) -> None:
        self.arrived.emit()
        self.present(result)


class FactsView(QWidget):
    """Labels on the left, values on the right."""

    def __init__(self) -> None:
        super().__init__()
        self._grid = grid(stretching=1, across=12, down=2)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self.setLayout(self._grid)

    def show_facts(self, rows: Iterable[tuple[str, object]]) -> None:
        clear(self._grid)
        for index, (name, value) in enumerate(rows):
            text = as_text(value)
            self._grid.addWidget(label(name, "muted"), index, 0, Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(shown := label(text.content, wrap=True), index, 1)
            set_tone(shown, text.tone)


class ResultView(QWidget):
    """A page may add its own widgets: `above` the tables, `beside` them, or as more `tabs`.

    With a `plot_tab`, the figures give way to what is `beside`, and are the second tab.
    """

    row_chosen = Signal(str, int)
    """A table's title, and the index of its current row."""

    def __init__(
        self,
        workbench: Workbench,
        *,
        above: QWidget | None = None,
        beside: QWidget | None = None,
        tabs: Mapping[str, QWidget] | None = None,
        plot_tab: str = "",
    ) -> None:
        super().__init__()
        self._workbench = workbench
        self.content: ResultContent | None = None
        self.leads_to_run = True
        """False if its runs are the Run page's own."""
        self._remarks: Sequence[Message] = ()
        self.verdict = Notice()
        self._notices = column(spacing=6)
        self._all_remarks = button("", self._list_remarks, "link")
        self._all_remarks.setCheckable(True)
        self._all_remarks.hide()

        self.plot = Plot("Figures", workbench.export)
        self.tables: dict[str, TableView] = {}
        self.tabs = tab_set("Tables", tabs or {})
        self.tabs.setTabBarAutoHide(True)
        self._plot_tab = plot_tab
        self.plot.followed.connect(workbench.go_to)
        if plot_tab and beside:
            self.halves = Halves(self.tabs, beside, (6, 4))
            self.tabs.addTab(self.plot, plot_tab)
        else:
            self.halves = Halves(self.plot, self.tabs, (6, 4))
            if beside:
                self.halves.add(beside, 4)

        self.origin, self.settings, self._all_settings = OriginBadge(), ElidedLabel(), FactsView()
        self.settings.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._unfold = unfold = button(
            "Settings", lambda: None, "link", "All that can change a number"
        )
        unfold.setCheckable(True)
        unfold.toggled.connect(self._all_settings.setVisible)
        self._all_settings.hide()
        self._confirmation = label(wrap=True)
        self._confirmation.hide()
        self.run_link = RowLink(
            workbench,
            self.tabs,
            "Run this row",
            "Make the selected row's run on the Run page, with its input, seed and build",
            workbench.run_requested.emit,
            lambda point: self.leads_to_run and not point.stored,
        )
        tip = "Open the debugger at the selected row, with its input and seed"
        debug = workbench.debug_requested.emit
        self.row_link = RowLink(workbench, self.tabs, "Debug this row", tip, debug)
        links = self.run_link, self.row_link, unfold
        self.footer = row(self.origin, (self.settings, 1), *links, spacing=10)

        self.remarks = frame(column(self._notices, row(self._all_remarks, None), spacing=2))
        self.column = layout = column(self.verdict, self.remarks, spacing=6)
        if above:
            layout.addWidget(above)
        layout.addWidget(self.halves, 1)
        layout.addStretch(0)
        layout.addWidget(self._all_settings)
        layout.addWidget(self._confirmation)
        layout.addLayout(self.footer)
        self.setLayout(layout)
        workbench.changed.connect(self._draw)

    def show_content(self, content: ResultContent, links: Links | None = None) -> None:
        """`links` follow the verdict's own."""
        self.content = content
        self._confirmation.hide()
        self.say(self.verdict, content.verdict, links)
        if content.remarks != self._remarks:
            self._remarks = content.remarks
            self._list_remarks()
        self._show_tables(content.tables)
        for link in self.run_link, self.row_link:
            link.draw()
        self.plot.show_figures(content.figures)
        if self._plot_tab:
            self.tabs.setTabVisible(self.tabs.indexOf(self.plot), bool(content.figures))
        else:
            self.plot.setVisible(bool(content.figures))
        self.halves.setVisible(bool(content.figures or content.tables))
        self.origin.show_origin(simulated=content.simulated, engine=content.engine)
        self.origin.setVisible(content.simulated is not None)
        self.settings.setText(" · ".join(f"{name}: {text}" for name, text in content.settings))
        self._all_settings.show_facts(content.settings)
        self._unfold.setVisible(bool(content.settings))

    def say(self, notice: Notice, message: Message, links: Links | None = None) -> None:
        """Show a message in the window's terms, with links to its places."""
        workbench = self._workbench
        all_links = links_to(workbench, message.places)
        all_links |= run_link(workbench, message.point if self.leads_to_run else None)
        all_links |= debug_link(workbench, message.point) | dict(links or {})
        notice.show_message(workbench.glossary.message(message), all_links)

    def confirm(self, text: str) -> None:
        """Say that something was done with the result. The log may be out of view."""
        self._confirmation.setText(f"✓ {text}")
        self._confirmation.show()

    def clear(self) -> None:
        self.content = None
        self.plot.clear()

    def _draw(self, state: State) -> None:
        self.plot.save.setEnabled(state.idle)

    def _list_remarks(self) -> None:
        """Failures come first, and only a few until the user asks, to leave room for the rest."""
        clear(self._notices)
        remarks = sorted(self._remarks, key=lambda remark: remark.tone is not Tone.BAD)
        unfolded = self._all_remarks.isChecked()
        for remark in remarks[: _MOST_REMARKS if unfolded else _FEW_REMARKS]:
            self._notices.addWidget(notice := Notice())
            self.say(notice, remark)
        more = f"Show {len(remarks) - _FEW_REMARKS:,} more"
        self._all_remarks.setText("Show fewer" if unfolded else more)
        self._all_remarks.setVisible(len(remarks) > _FEW_REMARKS)

    def _show_tables(self, tables: Mapping[str, Table]) -> None:
        for title in self.tables.keys() - tables.keys():
            self.tabs.removeTab(self.tabs.indexOf(self.tables[title]))
            self.tables.pop(title).deleteLater()
        for index, (title, table) in enumerate(tables.items()):
            if title not in self.tables:
                view = self.tables[title] = TableView(title)
                view.followed.connect(self._workbench.go_to)
                view.doubleClicked.connect(partial(self._run_row, view))
                view.chosen.connect(partial(self.row_chosen.emit, title))
                self._add_tab(view, title, index)
            self.tables[title].show_table(table)
        self.tabs.setVisible(bool(tables))

    def _run_row(self, view: TableView, *_: object) -> None:
        if not view.table.places:  # else the first click has led to the source
            self.run_link.action.trigger()

    def _add_tab(self, view: TableView, title: str, index: int) -> None:
        if not self._plot_tab:
            self.tabs.addTab(view, literal(title))
            return
        self.tabs.insertTab(index + bool(index), view, literal(title))
        if not index:
            self.tabs.setCurrentIndex(0)
