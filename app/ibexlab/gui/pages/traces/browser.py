"""The Browse tab: any rows of the campaign on a large plot, above their inputs and outputs."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QSplitter, QWidget

from ibexlab import traces
from ibexlab.base.errors import IbexLabError
from ibexlab.base.options import options_of
from ibexlab.base.presentation import Table
from ibexlab.base.progress import Progress
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.job import Job
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.links import show_error
from ibexlab.gui.pages.result_view import ResultContent
from ibexlab.gui.pages.traces.work import TRACES_PAGE
from ibexlab.gui.plots.plot import Plot
from ibexlab.gui.widgets.basics import ElidedLabel, button, column, row, set_tone, tab_set, tooltip
from ibexlab.gui.widgets.fold import Fold
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.gui.widgets.origin_badge import OriginBadge
from ibexlab.gui.widgets.table_view import TableView

if TYPE_CHECKING:
    from ibexlab.traces.browsing.result import Browsed
    from ibexlab.traces.store import Campaign

BROWSING = "Browsing"

_ALWAYS_SHOWN = 5  # of the options
_TABLE_LINES = 5
_FIGURES = {"rows": "Traces", "means": "Means", "by": "Means", "spectrum": "Spectrum"}


def _browse(
    campaign: Campaign, values: dict[str, Any], progress: Progress | None
) -> tuple[Browsed, ResultContent]:
    result = traces.browse(campaign, progress=progress, **values)
    return result, ResultContent.of(result)


class Browser(QWidget):
    """New options are a job, which can be stopped. Other rows take no time, and need none."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._campaign: Campaign | None = None
        self._due = False
        self._wanted_figure: str | None = None
        self._options_shown: dict[str, Any] | None = None
        self._answer = LatestAnswer(self, self._refuse)
        self.result: Browsed | None = None
        self.forms: list[OptionForm] = []

        self.earlier = button("◀", partial(self.step, -1), tip="The rows before")
        self.later = button("▶", partial(self.step, 1), tip="The next rows")
        self.earlier.setAccessibleName("The rows before")
        self.later.setAccessibleName("The next rows")
        self.more = Fold()
        self._first_line = row(self.earlier, self.later, (self.more.link, 1), spacing=6)
        self._asking = column(self._first_line, self.more, spacing=4)
        self.notice, self.plot = Notice(), Plot("Traces", workbench.export)
        self.tables = {title: TableView(title) for title in ("Rows", "Went wrong")}
        self.tabs = tab_set("Rows", self.tables)
        self.tabs.setTabBarAutoHide(True)
        self._halves = halves = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        halves.setProperty("role", "gap")
        halves.addWidget(self.plot)
        halves.addWidget(self.tabs)
        halves.setStretchFactor(0, 1)
        self.tabs.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.origin, self.verdict = OriginBadge(), ElidedLabel()
        self.origin.hide()
        footer = row(self.origin, (self.verdict, 1))
        self.setLayout(
            column(self._asking, self.notice, (halves, 1), footer, spacing=4, margins=(0, 4))
        )

        self.tables["Went wrong"].chosen.connect(self._show_wrong_row)
        workbench.changed.connect(self._draw)

    @property
    def boxes(self) -> dict[str, Any]:
        return {name: box for form in self.forms for name, box in form.boxes.items()}

    def show_campaign(self, campaign: Campaign) -> None:
        """It is read only once the tab is in view."""
        before = self._campaign
        if before and (before.folder, before.details) == (campaign.folder, campaign.details):
            return
        self._campaign, self._options_shown, self._due = campaign, None, False
        self._answer.forget()
        if not before or before.folder != campaign.folder:
            self.result = None
            self._clear()
            for form in self.forms:
                form.reset()
        self._due = True
        self._draw(self._workbench.state)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.forms:
            self._make_forms()
        self._draw(self._workbench.state)

    def step(self, direction: int) -> None:
        """By as many rows as are shown, so that overlays are leafed through."""
        from ibexlab.traces.browsing.engine import row_numbers

        assert self._campaign is not None
        box, total = self.boxes["rows"], self._campaign.rows
        try:
            rows = row_numbers(box.text().strip() or "0", total)
        except IbexLabError as error:
            self._refuse(error)
            return
        shift = max(-min(rows), min(direction * len(rows), total - 1 - max(rows)))
        moved = [row + shift for row in rows]
        joined = len(moved) > 1 and moved == list(range(moved[0], moved[0] + len(moved)))
        box.setText(f"{moved[0]}:{moved[-1] + 1}" if joined else ",".join(map(str, moved)))
        self._ask("rows")

    def _make_forms(self) -> None:
        options = list(options_of(traces.browse).values())  # only now, since it loads NumPy
        self._workbench.glossary.add_options(options)
        parts = options[:_ALWAYS_SHOWN], options[_ALWAYS_SHOWN:]
        self.forms = first, others = [OptionForm(part, columns=len(part)) for part in parts]
        self._first_line.insertWidget(2, first, 5)
        self.more.add(others)
        for name, box in self.boxes.items():
            changed = box.clicked if isinstance(box, QCheckBox) else box.returnPressed
            changed.connect(lambda *_, name=name: self._ask(name))

    def _ask(self, changed: str) -> None:
        self._wanted_figure, self._due = _FIGURES.get(changed), True
        self._draw(self._workbench.state)

    def _draw(self, state: State) -> None:
        self.plot.save.setEnabled(state.idle)
        state = state.within(TRACES_PAGE)  # a growing campaign would be read again and again
        if not (self._due and state.idle and self.forms and self.isVisible() and self._campaign):
            return
        self._due, campaign = False, self._campaign
        try:
            values = {name: value for form in self.forms for name, value in form.values().items()}
        except IbexLabError as error:
            self._refuse(error)
            return
        words = [word for form in self.forms for word in form.words()]
        self._workbench.echo(partial(plain_command, "browse", str(campaign.folder), *words))
        self.plot.make_canvas()
        options, work = values | {"rows": None}, partial(_browse, campaign, values)
        show = partial(self._show, options)
        if options == self._options_shown:
            self._answer.ask(partial(work, None), show)
        else:
            self._answer.forget()
            self._workbench.submit(Job(BROWSING, lambda context: work(context.progress)), show)

    def _show(self, options: dict[str, Any], found: tuple[Browsed, ResultContent]) -> None:
        is_first, self._options_shown = self.result is None, options
        self.result, content = found
        self.notice.hide()
        title = self._wanted_figure if self._wanted_figure in content.figures else None
        self.plot.show_figures(content.figures, title)
        self.tables["Rows"].show_table(content.tables["Rows"])
        wrong, view = content.tables.get("Went wrong"), self.tables["Went wrong"]
        if wrong and wrong != view.table:  # else the chosen row would be lost
            view.show_table(wrong)
        self.tabs.setTabVisible(1, wrong is not None)
        self.tabs.tabBar().setVisible(wrong is not None)
        if is_first:
            lines = (_TABLE_LINES + 2 * (wrong is not None)) * self.fontMetrics().lineSpacing()
            self._halves.setSizes([self._halves.height() - lines, lines])
        self.origin.show_origin(simulated=content.simulated, engine=content.engine)
        self.origin.setVisible(content.simulated is not None)
        said = [content.verdict, *content.remarks]
        self.verdict.setText(" ".join(said))
        self.verdict.setToolTip(tooltip("\n".join(said)))
        set_tone(self.verdict, content.verdict.tone)

    def _clear(self) -> None:
        self.plot.clear()
        self.verdict.setText("")
        self.origin.hide()
        for view in self.tables.values():
            view.show_table(Table([], []))

    def _show_wrong_row(self, index: int) -> None:
        if self.result and self.result.troubles.counts:
            self.boxes["rows"].setText(str(list(self.result.troubles.by_row())[index]))
            self._ask("rows")

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, IbexLabError):
            show_error(self._workbench, self.notice, error)
        else:
            self._workbench.report(error)
