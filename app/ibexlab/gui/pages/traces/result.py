"""A campaign, growing or stored: its plots, what an analysis found, and the lines behind it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from ibexlab.gui.model.capture_choice import STATISTICS, AnalysisChoice
from ibexlab.gui.model.choices import whole_number
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.traces.source import SampleSource
from ibexlab.gui.plots.plot import Plot
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    button,
    column,
    count,
    drop_down,
    frame,
    label,
    line_edit,
    row,
)
from ibexlab.gui.widgets.halves import Halves
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.origin_badge import OriginBadge
from ibexlab.gui.widgets.table import Table
from ibexlab.traces.plan import RANDOM

if TYPE_CHECKING:
    from ibexlab.gui.pages.traces.findings import Findings
    from ibexlab.gui.pages.traces.sheet import Overview


class CampaignView(QWidget):
    wanted = Signal()
    """A job has begun to show a campaign here."""
    resume_requested = Signal()
    analysis_requested = Signal()
    split_requested = Signal(int)
    """At this sample."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.overview: Overview | None = None
        self.findings: Findings | None = None
        self._job: str | None = None

        self.summary, self._caveat = ElidedLabel("strong"), ElidedLabel()
        self.origin = OriginBadge()
        self.subject = ElidedLabel()
        self.subject.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        named = row(self.summary, self.subject, spacing=12)
        named.setStretch(1, 1)
        self.total = line_edit("Traces in all", "", "How many the campaign should have in the end")
        self.total.setMaximumWidth(12 * self.fontMetrics().horizontalAdvance("0"))
        self.resume = button("", self.resume_requested.emit)
        about = row(self.origin, column(named, self._caveat, spacing=0), self.resume, self.total)
        about.setStretch(1, 1)

        self.statistic = drop_down()
        self.statistic.setAccessibleName("Statistic")
        self.statistic.addItems(list(STATISTICS))
        self.samples = line_edit("Samples", "all", "A range, as in 100:600")
        self.by = line_edit("Bytes", "", "The field or range for SNR and CPA, as in data[0:4]")
        self.analyse = button("Analyse", self.analysis_requested.emit)
        titles = label("Samples", "muted"), label("Bytes", "muted")
        asking = row(self.statistic, titles[0], self.samples, titles[1], self.by, self.analyse)
        for index, share in (0, 3), (2, 2), (4, 2):
            asking.setStretch(index, share)
        self._asking = frame(asking)
        self.verdict, self._exported, self.warnings = Notice(), Notice(), Notice()
        self.settings = ElidedLabel()

        self.plot = Plot("Traces", workbench.export)
        self.table = Table("Findings")
        self.table.setProperty("role", "card")
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.source = SampleSource(workbench, self.split_requested.emit)
        details = column(spacing=6)
        details.addWidget(self.table, 4)
        details.addWidget(self.source, 5)
        self._details = frame(details)
        parts = about, self.settings, self._asking, self.warnings, self.verdict, self._exported
        self.setLayout(layout := column(*parts, spacing=6, margins=(0, 2)))
        layout.addWidget(Halves(self.plot, self._details, (5, 4)), 1)

        self.source.shown.connect(self.plot.mark)
        self.source.shown.connect(lambda: self._draw(workbench.state))
        self.plot.clicked.connect(self._show_clicked)
        self.table.chosen.connect(self._show_row)
        self.table.picked.connect(self._show_row)
        self.statistic.currentIndexChanged.connect(lambda: self._draw(workbench.state))
        self.total.returnPressed.connect(self.resume.click)
        for box in self.samples, self.by:
            box.returnPressed.connect(self.analyse.click)
        workbench.changed.connect(self._draw)

    @property
    def choice(self) -> AnalysisChoice:
        statistic = STATISTICS[self.statistic.currentText()]
        by = "" if statistic.name == "ttest" else self.by.text().strip()
        return AnalysisChoice(statistic, self.samples.text().strip(), by)

    def show_overview(self, overview: Overview) -> None:
        campaign = overview.campaign
        if self.overview is None or self.overview.campaign.folder != campaign.folder:
            self._begin(overview)
        self.overview, self.findings = overview, None
        self.summary.setText(overview.summary)
        self.subject.setText(overview.subject)
        self._caveat.setText(campaign.notice)
        # The line may be cut short, so it starts with what the subject does not say.
        self.settings.setText(" · ".join(f"{k}: {v}" for k, v in reversed(campaign.settings())))
        self.show_warnings(overview.warnings)
        self.origin.show_origin(simulated=campaign.simulated)
        unfinished = overview.rows < overview.planned
        self.resume.setText("Resume to" if unfinished else "Extend to")
        self.total.setPlaceholderText(f"{self._default_total():,}")
        self.verdict.hide()
        self.plot.show_figures(overview.figures)
        self._draw(self._workbench.state)

    def show_warnings(self, warnings: Sequence[str]) -> None:
        if warnings:
            self.warnings.say("warning", warnings[0], "\n".join(warnings[1:]))
        else:
            self.warnings.hide()

    def show_no_verdict(self, why: str) -> None:
        self.verdict.say("warning", "The t-test gives no verdict", why)

    def wanted_total(self) -> int:
        typed = whole_number(self.total.text(), "number of traces")
        return self._default_total() if typed is None else typed

    def show_ending(self, ending: str) -> None:
        assert self.overview is not None
        self.total.clear()
        stopped = f"Stopped after {count(self.overview.rows, 'trace')}"
        folder = self.overview.campaign.folder
        if ending == "faults":
            why = f"{folder / 'events.log'} says what happened to each."
            self.verdict.say("bad", f"{stopped}: too many runs in a row went wrong", why)
        elif ending == "stopped":
            links = {"Resume": self.resume.click, "Analyse these": self.analyse.click}
            self.verdict.say("warning", f"{stopped}, which are kept in {folder}", links=links)

    def show_exported(self, text: str) -> None:
        self._exported.say("good", f"✓ {text}")

    def _default_total(self) -> int:
        """What was planned, or twice that once it is reached."""
        assert self.overview is not None
        rows, planned = self.overview.rows, self.overview.planned
        return planned if rows < planned else 2 * rows

    def show_findings(self, findings: Findings) -> None:
        assert self.overview is not None
        self.findings = findings
        titles = {statistic: title for title, statistic in STATISTICS.items()}
        self.statistic.setCurrentText(titles[findings.choice.statistic])
        self.verdict.say(*findings.verdict)
        self.table.show_rows(findings.headings, findings.rows)
        figures = {**self.overview.figures, **findings.figures}
        self.plot.show_figures(figures, next(iter(findings.figures), None))
        self.plot.mark(None)
        self.source.clear()
        self._draw(self._workbench.state)
        if findings.rows:
            self.table.select(0)

    def _begin(self, overview: Overview) -> None:
        stored = overview.campaign.attributes
        self.plot.clear()
        self.source.clear()
        for box in self.total, self.samples, self.by:
            box.clear()
        self.by.setPlaceholderText(stored.primary)
        wanted = "snr" if stored.plan.kind == RANDOM else "ttest"
        self.statistic.setCurrentText(next(t for t, s in STATISTICS.items() if s.name == wanted))

    def _show_clicked(self, x: float) -> None:
        if not (self.plot.figure and self.plot.figure.clock):
            return
        sample, listed = round(x), self.findings.samples if self.findings else ()
        index = next((index for index, its in enumerate(listed) if its[0] == sample), None)
        if index is None:
            self.table.selectionModel().clear()
            self._show_source([sample])
        else:
            self.table.select(index)

    def _show_row(self, index: int) -> None:
        if self.findings:
            self._show_source(self.findings.samples[index])

    def _show_source(self, samples: Sequence[int]) -> None:
        if overview := self.overview:
            splits = overview.probed and overview.campaign.attributes.plan.kind != RANDOM
            self.source.show_samples(overview.campaign, samples, splits=splits)

    def _draw(self, state: State) -> None:
        if state.job and state.job != self._job:
            self._exported.hide()
        self._job = state.job
        for control in self._asking, self.resume, self.total, self.plot.save, self.source.split:
            control.setEnabled(state.idle)
        self.by.setEnabled(self.choice.statistic.name != "ttest")
        self.plot.setVisible(self.plot.figure is not None)
        listed = bool(self.findings and self.findings.rows)
        self.table.setVisible(listed)
        self._details.setVisible(listed or not self.source.empty)
