"""A campaign, growing or stored: what can be done with it, and the latest result of that."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QMenu, QWidget

from ibexlab import traces
from ibexlab.base.figure import Figure
from ibexlab.base.options import options_of, words_for
from ibexlab.base.presentation import Result, Tone
from ibexlab.gui.model.command_line import plain_command
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.result_view import ResultContent, ResultFeed, ResultView
from ibexlab.gui.pages.traces import work
from ibexlab.gui.pages.traces.attack_menu import AttackMenu
from ibexlab.gui.pages.traces.browser import BROWSING, Browser
from ibexlab.gui.pages.traces.cause import CauseView
from ibexlab.gui.pages.traces.importing import ImportDialog, survey
from ibexlab.gui.pages.traces.source import SampleSource
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    action,
    button,
    column,
    drop_down,
    frame,
    line_edit,
    menu_button,
    row,
)
from ibexlab.gui.widgets.fold import Fold
from ibexlab.gui.widgets.notice import Notice, mark_outdated
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.measure.session import Session
from ibexlab.traces.analysis import ANALYSES
from ibexlab.traces.plan import RANDOM

if TYPE_CHECKING:
    from ibexlab.traces.importing.source import Source
    from ibexlab.traces.result import CampaignResult
    from ibexlab.traces.store import Campaign

_JOBS = "Opening the campaign", "Resuming", "Analysing", "Exporting traces", "Importing traces"
_OPENING, _RESUMING, _ANALYSING, _EXPORTING, _IMPORTING = _JOBS
_HERE = (work.TRACES_PAGE,)
_OPTIONS_ACROSS = 5
_FORMATS = {".trs": "Riscure TRS", ".h5": "HDF5", ".ets": "ETS, for scared", ".npz": "NumPy NPZ"}


class CampaignView(QWidget):
    wanted = Signal()
    """There is something here that the user should see."""

    def __init__(self, workbench: Workbench, how: OptionForm) -> None:
        """`how` has the options of a capture that hold for a resume too."""
        super().__init__()
        self._workbench, self._how = workbench, how
        self.result: CampaignResult | None = None
        self._captured_in: State | None = None
        self._overview: Mapping[str, Figure] = {}
        """The capture's figures, which stay on offer behind those of an analysis."""
        self._forms: dict[str, OptionForm] = {}
        self._feed: ResultFeed[CampaignResult] = ResultFeed(workbench, self.show_result)
        self.progress = JobProgress(workbench, *_JOBS, BROWSING)
        self.browser = Browser(workbench)
        workbench.glossary.add_command("analyze", "“Analyse” on the Traces page")

        self._open = action(self, "Open a campai&gn…", self._ask_campaign, "Ctrl+Alt+O")
        self.formats = QMenu("Export t&races", self)
        self.int16 = self.formats.addAction("With int16 samples, for SCALib")
        self.with_faults = self.formats.addAction("With the rows whose run went wrong")
        for switch in self.int16, self.with_faults:
            switch.setCheckable(True)
        self.formats.addSeparator()
        for suffix, kind in _FORMATS.items():
            keys = "Ctrl+Shift+G" if suffix == ".trs" else ""
            self.formats.addAction(action(self, f"{kind}…", partial(self._export, suffix), keys))
        self._import = action(self, "&Import traces…", self._ask_file, "Ctrl+Alt+I")
        self._on_campaign = [
            action(self, "&Analyse the campaign", self._analyse, "Ctrl+Shift+A"),
            action(self, "R&esume or extend it", self._resume, "Ctrl+R"),
            self.formats.menuAction(),
        ]
        self.menu_actions = [self._open, self._import, *self._on_campaign]
        self.export = menu_button("Export", self.formats)
        opening = button("Open campaign…", self._open.trigger, "link")
        self.links = frame(
            row(opening, button("Import…", self._import.trigger, "link"), self.export)
        )

        self.analysis = drop_down("Analysis")
        self.analysis.setMinimumContentsLength(max(len(row.title) for row in ANALYSES.values()))
        for name, analysis in ANALYSES.items():
            self.analysis.addItem(analysis.title, name)
        self.analyse, self.resume = button("Analyse", self._analyse), button("", self._resume)
        self.total = line_edit("Traces in all", "", "How many the campaign should have in the end")
        self.total.setMaximumWidth(12 * self.fontMetrics().horizontalAdvance("0"))
        self.more = Fold()
        self.attacks = AttackMenu(self, workbench, lambda: self.campaign)
        self._attack_button = menu_button("Attack", self.attacks)
        choice = self.analysis, self._attack_button, self.analyse
        asking = row(*choice, (self.more.link, 1), self.resume, self.total)
        self._controls = frame(column(asking, self.more, spacing=6))

        self.outdated, self.exported, self.view = Notice(), Notice(), ResultView(workbench)
        self.source = SampleSource(workbench, self._split)
        self.cause = CauseView(workbench)
        self._details = frame(column((self.view.tabs, 4), (self.source, 5), spacing=6))
        self.view.halves.addWidget(self._details)
        self.view.halves.add(self.cause, 9)
        self.setLayout(
            column(self._controls, self.outdated, self.exported, (self.view, 1), spacing=6)
        )

        self.source.shown.connect(self.view.plot.mark)
        self.source.shown.connect(self._details.show)
        self.source.shown.connect(self._show_plot)
        self.cause.plot.clicked.connect(self._show_plot)
        self.view.plot.clicked.connect(self._show_clicked)
        self.view.row_chosen.connect(self._show_row)
        self.analysis.currentIndexChanged.connect(self._show_form)
        self.attacks.chosen.connect(self._take_attack)
        self.total.returnPressed.connect(self._resume)
        workbench.changed.connect(self._draw)
        self._draw(workbench.state)

    @property
    def campaign(self) -> Campaign:
        assert self.result is not None
        return self.result.campaign

    @property
    def form(self) -> OptionForm:
        return self._forms[self.analysis.currentData()]

    def prepare(self) -> None:
        """Make what a first result needs. Beside a capture on all cores, that takes far longer."""
        self.view.plot.make_canvas()
        self.ensurePolished()

    def open(self, folder: Path) -> None:
        if self.result:
            self.wanted.emit()
        self._submit(_OPENING, partial(work.review, folder))

    def resume_in(self, folder: Path) -> None:
        """Open it and resume it, without reading its rows twice."""

        def go_on(unread: CampaignResult) -> None:
            self.show_result(unread, ResultContent.of(unread))
            self.wanted.emit()
            self.total.clear()
            # Once this job has made room. One that is complete by now must not be extended.
            lacking = unread.campaign.rows < unread.campaign.attributes.planned
            QTimer.singleShot(0, self, self._resume if lacking else partial(self.open, folder))

        self._workbench.submit(Job(_OPENING, partial(work.glance, folder), uses=_HERE), go_on)

    def import_file(self, file: Path) -> None:
        self._workbench.submit(
            Job(_IMPORTING, partial(survey, file), uses=_HERE), self._offer_arrays
        )

    def _offer_arrays(self, source: Source) -> None:
        def start() -> None:
            assert dialog.folder is not None
            self._workbench.echo(partial(plain_command, *dialog.words))
            job = partial(work.import_file, source.file, dialog.folder, dialog.values)
            self._submit(_IMPORTING, job)

        dialog = ImportDialog(self, source)
        dialog.accepted.connect(start)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _ask_file(self) -> None:
        if file := dialogs.ask_file(self, "Import traces: TRS, HDF5, ETS, NPZ or ChipWhisperer"):
            self.import_file(file)

    def show_result(
        self, result: CampaignResult, content: ResultContent, captured_in: State | None = None
    ) -> None:
        same = self.result and result.campaign.folder == self.campaign.folder
        self.result, stored = result, result.campaign.attributes
        if new := not same or (captured_in and captured_in is not self._captured_in):
            self._begin(captured_in)
        keeps_line = not (new or content.tables or self.view.tables)  # as during a capture
        if isinstance(result, traces.Captured):
            self._overview = content.figures
        figures = {**content.figures, **self._overview, **content.figures}
        # A row leads to the read-only source here, since an edit would damage the campaign's copy.
        tables = {
            title: replace(table, places=(), points=()) for title, table in content.tables.items()
        }
        self.cause.hide()
        self.view.show_content(replace(content, figures=figures, tables=tables))
        if not isinstance(result, traces.Captured):
            self.view.plot.show_figures(figures, next(iter(figures), None))
        if not keeps_line:
            self.view.plot.mark(None)
            self.source.hide()
            self._details.setVisible(bool(tables))
        if tables and not hasattr(result, "guesses"):  # a key's table needs the source's room
            self.view.tables[first := next(iter(tables))].selectRow(0)
            self._show_row(first, self.view.tables[first].current or 0)
        self.browser.show_campaign(result.campaign)
        for control in self.resume, self.total:
            control.setVisible(not result.campaign.imported)
        unfinished = stored.rows < stored.planned
        self.resume.setText("Resume to" if unfinished else "Extend to")
        self.total.setPlaceholderText(f"{stored.planned if unfinished else 2 * stored.rows:,}")
        self._draw(self._workbench.state)

    def _begin(self, captured_in: State | None) -> None:
        self._captured_in = captured_in
        self._overview = {}
        self.view.clear()
        for form in self._forms.values():
            form.reset()
        has_classes = self.campaign.attributes.kind != RANDOM
        suits = [has_classes or not analysis.needs_classes for analysis in ANALYSES.values()]
        self.analysis.setCurrentIndex(suits.index(True))
        self._show_form()
        self.wanted.emit()

    def _echo(self, *command: str) -> None:
        self.wanted.emit()
        self._workbench.echo(partial(plain_command, *command))

    def _submit(self, title: str, job: Callable[[Context], CampaignResult]) -> None:
        self.prepare()
        self._feed.submit(Job(title, job, uses=_HERE))

    def _show_form(self) -> None:
        name = self.analysis.currentData()
        if name not in self._forms:  # only now, since an analysis's module loads NumPy
            options = options_of(ANALYSES[name].load()).values()
            form = self._forms[name] = OptionForm(options, columns=_OPTIONS_ACROSS)
            self._workbench.glossary.add_options(options)
            self.more.add(form)
            for box in form.boxes.values():
                if hasattr(box, "returnPressed"):
                    box.returnPressed.connect(self._analyse)
        for form in self._forms.values():
            form.setVisible(form is self.form)
        self._attack_button.setVisible("attack" in self.form.boxes)
        self.more.describe()

    def _take_attack(self, name: str, needs_parts: bool) -> None:
        boxes = self.form.boxes
        boxes["attack"].setText(name)
        if not needs_parts:  # it knows these itself, and another attack's would override them
            for option in "parts", "guesses", "truth":
                boxes[option].clear()
        elif not boxes["parts"].text():
            self.more.show()
            self.more.describe()
            boxes["parts"].setFocus()

    def _analyse(self) -> None:
        name, folder = self.analysis.currentData(), self.campaign.folder
        self.wanted.emit()
        self._workbench.echo(
            lambda: plain_command("analyze", str(folder), name, *self.form.words())
        )
        self._submit(_ANALYSING, partial(work.analyze, folder, name, self.form.texts))

    def _resume(self) -> None:
        stored, state = self.campaign.recipe, self._workbench.state
        folder, on_chip = self.campaign.folder, not stored.plan.probed
        total = self.total.text().strip() or self.total.placeholderText()
        link = {"target": state.address, "secure_send": state.secure_send} if on_chip else {}
        words = ["--out", str(folder), "--resume", "--traces", total, *words_for(link, Session)]
        name, typed = stored.provenance.experiment, self._how.texts | {"traces": total}
        self.wanted.emit()
        self._workbench.echo(lambda: plain_command("capture", name, *words, *self._how.words()))
        needs = Needs.TARGET if on_chip else Needs.NOTHING
        job = Job(_RESUMING, partial(work.resume, folder, typed, on_chip), needs)
        self._feed.submit(work.in_background(job, name, stored.plan.scope))
        self.total.clear()

    def _split(self, sample: int) -> None:
        folder, order = self.campaign.folder, getattr(self.result, "order", 1)
        options = f"--split --order {order} --samples {sample}:{sample + 1}".split()
        self._echo("analyze", str(folder), "ttest", *options)
        job = Job(_ANALYSING, partial(work.split, folder, sample, order))
        self._workbench.submit(job, partial(self.source.show_signals, sample))

    def _export(self, suffix: str) -> None:
        def confirm(exported: Result) -> None:
            self.exported.show_message(exported.verdict)
            self._workbench.log(exported.verdict)

        folder, kinds = self.campaign.folder, f"{_FORMATS[suffix]} (*{suffix})"
        start = Path(folder.name + suffix)
        if file := dialogs.ask_destination(self, "Export traces", start, kinds, suffix):
            int16, faults = self.int16.isChecked(), self.with_faults.isChecked()
            flags = ["--int16"] * int16 + ["--with-faults"] * faults
            self._echo("export", str(folder), str(file), *flags)
            write = partial(work.export, folder, file, int16=int16, with_faults=faults)
            job = Job(_EXPORTING, write)
            self._workbench.submit(job, confirm)

    def _ask_campaign(self) -> None:
        if folder := dialogs.ask_folder(self, "Open a campaign", work.campaigns_folder()):
            self.open(folder)

    def _show_clicked(self, x: float) -> None:
        if not (self.view.plot.figure and self.view.plot.figure.clock):
            return
        for table in self.view.tables.values():
            table.selectionModel().clear()
            for index, samples in enumerate(getattr(table.table, "samples", ())):
                if samples[0] == round(x):
                    table.select(index)
                    return
        self.source.show_samples(self.campaign, [round(x)])

    def _show_plot(self) -> None:
        self.cause.hide()
        self.view.plot.show()

    def _show_row(self, title: str, index: int) -> None:
        table = self.view.tables[title].table
        if causes := getattr(table, "causes", None):
            self.source.hide()
            self.view.plot.mark(causes[index].samples[0])
            self.view.plot.hide()  # a laptop's screen has no room for both
            self.cause.show_cause(causes[index])
        elif samples := getattr(table, "samples", None):
            self.source.show_samples(self.campaign, samples[index])

    def _draw(self, state: State) -> None:
        growing, state = work.TRACES_PAGE in state.ongoing, state.within(work.TRACES_PAGE)
        if state.job not in (None, _EXPORTING):
            self.exported.hide()
        for control in (
            self._controls,
            self.source.split,
            self.source.debug,
            self.links,
            *self.cause.links,
        ):
            control.setEnabled(state.idle)
        for each in *self._on_campaign, *self.formats.actions():
            each.setEnabled(state.idle and self.result is not None)
        if self.result and self.campaign.imported:
            self._on_campaign[1].setEnabled(False)
        for each in self._open, self._import:
            each.setEnabled(state.idle)
        self.export.setEnabled(self.result is not None)
        # The verdict stays, since it names its build. This says that the window has another.
        built = (self._captured_in or state).recipe
        changed = state.outdates(replace(state, recipe=built))
        if growing and changed and self._captured_in:
            kept = "The capture goes on with the program that it started with."
            self.outdated.say(Tone.QUIET, f"{changed}. {kept}")
        else:
            mark_outdated(self.outdated, changed if self._captured_in else None)
