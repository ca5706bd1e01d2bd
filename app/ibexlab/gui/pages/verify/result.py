"""A verification's result: the counts, why records were skipped, and each failure."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QSizePolicy, QWidget

from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.page import link_to_source
from ibexlab.gui.theme import Tone
from ibexlab.gui.widgets.basics import column, count, frame, label, row, set_tone
from ibexlab.gui.widgets.hex_view import HexView
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.origin_badge import OriginBadge
from ibexlab.gui.widgets.table import Entry, Heading, Table
from ibexlab.measure.verify import Failure, Verification

_MAX_REASONS = 6
_HEADINGS = (Heading("failed record"), Heading("line", numeric=True), Heading("cause"))
_TONES: dict[str, Tone] = {"passed": "good", "failed": "bad", "skipped": "warning"}


def verdict(verification: Verification) -> tuple[Tone, str, str]:
    """A tone, a headline and the explanation."""
    passed, failed = verification.passed, verification.failed
    if failed:
        headline = f"✗ {failed:,} of {count(passed + failed, 'run')} failed"
        headline += "." if verification.complete else " before it was stopped."
        listed = len(verification.failures)
        return "bad", headline, f"The first {listed} are listed." if listed < failed else ""
    if not verification.complete:
        return "warning", f"Stopped after {count(passed, 'run')}.", "The rest are unchecked."
    if not passed:
        return "bad", "No record can be run.", "Choose other parameters, or another file."
    return "good", f"✓ {count(passed, 'run')} passed, and none failed.", ""


def _row(failure: Failure) -> list[Entry]:
    result, comparison = failure.result, failure.result.comparison
    offset = comparison.first_difference if comparison else None
    cause = failure.message if offset is None or result.error else f"wrong from byte {offset:,}"
    return [Entry(failure.record), Entry(str(failure.line or "")), Entry(cause)]


class VerificationView(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._verification = Verification("")
        self._vectors: Path | None = None

        self.verdict = Notice()
        self.counts = {name: label(role="tally") for name in _TONES}
        self.origin = OriginBadge()
        self._facts = label(role="muted", wrap=True)
        self._reasons = label(wrap=True)
        tallies = row(*self.counts.values(), None, spacing=20)
        source = row(self._facts, self.origin)
        source.setStretch(0, 1)
        card = column(tallies, source, self._reasons, spacing=2, margins=(12, 8))

        self.failures = Table("Failures")
        self.failures.setProperty("role", "card")
        self.failures.horizontalHeader().setStretchLastSection(True)
        self.failures.chosen.connect(self._show_failure)
        self.cause = Notice()
        self.bytes = HexView()
        self.bytes.setAccessibleName("Inputs and output of the failure")
        self._details = frame(details := column())
        for part, stretch in (self.failures, 2), (self.cause, 0), (self.bytes, 3):
            details.addWidget(part, stretch)
        for box in self.failures, self.bytes:
            box.setMinimumHeight(4 * box.fontMetrics().lineSpacing() + 12)
            box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)

        self.setLayout(layout := column(self.verdict, frame(card, "card")))
        layout.addWidget(self._details, 1)
        layout.addStretch(0)

    def show_verification(self, verification: Verification, vectors: Path | None) -> None:
        self._verification, self._vectors = verification, vectors
        self.verdict.say(*verdict(verification))
        facts = [vectors.name if vectors else verification.source]
        if verification.rejected:
            facts.append(f"{verification.rejected:,} rightly rejected")
        self.origin.setVisible(verification.provenance is not None)
        if origin := verification.provenance:
            self.origin.show_origin(simulated=origin.simulated)
        self._facts.setText(" · ".join(facts))
        self._list_reasons(verification.skip_reasons.most_common())
        self._details.setVisible(bool(verification.failures))
        self.failures.show_rows(_HEADINGS, [_row(each) for each in verification.failures])
        self.failures.setColumnHidden(1, vectors is None)
        self.failures.selectRow(0)

    def set_current(self, current: bool) -> None:
        """An old failure still helps while it is being fixed; an old pass vouches for nothing."""
        self.verdict.setVisible(current)
        for name, tally in self.counts.items():
            number = getattr(self._verification, name)
            tally.setText(f"{number:,} {name}")
            set_tone(tally, _TONES[name] if number and current else "neutral")

    def _list_reasons(self, reasons: Sequence[tuple[str, int]]) -> None:
        lines = [f"{number:,} skipped because {why}." for why, number in reasons[:_MAX_REASONS]]
        if rest := sum(number for _, number in reasons[_MAX_REASONS:]):
            lines.append(f"{rest:,} skipped for other reasons.")
        self._reasons.setText("\n".join(lines))
        self._reasons.setVisible(bool(lines))

    def _show_failure(self, index: int) -> None:
        failure = self._verification.failures[index]
        result, comparison = failure.result, failure.result.comparison
        links = dict(link_to_source(self._workbench, self._vectors, failure.line))
        if result.error:
            links |= link_to_source(self._workbench, result.error.file, result.error.line)
        self.cause.say("neutral", failure.record, failure.message, links)
        if comparison and result.status == "ok":
            focus = comparison.first_difference or 0
            self.bytes.show_bytes(result.fields, comparison.expected, focus, result.inputs)
        else:
            self.bytes.show_bytes({}, inputs=result.inputs)
