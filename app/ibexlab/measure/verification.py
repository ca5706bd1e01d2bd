"""The result of a verification: its counts, what they rest on, and its failures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ibexlab.base.presentation import (
    Block,
    Facts,
    Message,
    Place,
    Result,
    Table,
    Text,
    Tone,
    count,
    hex_text,
    number,
)
from ibexlab.base.run_point import RunPoint
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.vectors.fitting import Fit
from ibexlab.measure.compare import REFERENCE
from ibexlab.measure.explanation import WrongNote
from ibexlab.measure.provenance import Provenance, given_facts
from ibexlab.measure.result import Finding, RunResult

FITS_SHOWN = 4
_REASONS_SHOWN = 8
_FAILURES_SHOWN = 3
_INPUT_BYTES_SHOWN = 128


@dataclass(frozen=True)
class Failure:
    record: str
    line: int | None
    """In the vector file."""
    result: RunResult

    @property
    def message(self) -> str:
        error, comparison = self.result.error, self.result.comparison
        rejection_due = comparison is not None and comparison.expected is None
        if error and not (rejection_due and self.result.rejected):
            return error.message
        return comparison.summary if comparison else ""

    @property
    def point(self) -> RunPoint:
        """The first wrong note, or where the run broke off, or else its start."""
        return self._with_answer(self.result.explanation.point or self.result.point())

    def _with_answer(self, point: RunPoint) -> RunPoint:
        comparison = self.result.comparison
        from_file = comparison and comparison.source != REFERENCE
        return replace(point, expected=comparison.expected) if comparison and from_file else point

    @property
    def explanation(self) -> Message | None:
        """All that its replay has shown, in one message."""
        found = self.result.explanation
        parts = list(found.remarks)
        if found.call_stack:
            stack = Message(Tone.QUIET, "The call stack is:", "\n".join(map(str, found.call_stack)))
            parts.insert(bool(found.first_wrong_note), stack)
        if not parts:
            return None
        first, *rest = parts
        detail = "\n".join(filter(None, [first.detail, *rest]))
        point = first.point and self._with_answer(first.point)
        return Message(first.tone, f"{self.record}: {first.headline}", detail, first.places, point)

    def to_json(self) -> dict[str, Any]:
        brief = replace(self.result.explanation, notes=())
        run = replace(self.result, explanation=brief).to_json()
        kept = ("status", "exit_code", "output", "expected", "first_difference", "run_seed")
        return {
            "record": self.record,
            "line": self.line,
            "message": self.message,
            "inputs": {name: value.hex() for name, value in self.result.inputs.items()},
            **{key: run[key] for key in kept},
            **{key: run[key] for key in ("first_wrong_note", "call_stack", "explanation")},
        }

    def rows(self) -> Iterator[tuple[str, object]]:
        result = self.result
        line = f", line {self.line}" if self.line else ""
        yield "FAILED", Text(self.record + line, Tone.BAD)
        for name, value in result.inputs.items():
            yield f"  {name}", hex_text(value, most=_INPUT_BYTES_SHOWN)
        if result.status == "ok" and result.comparison and result.comparison.expected is not None:
            yield "  output", hex_text(result.output, result.comparison.expected)
            yield "  expected", hex_text(result.comparison.expected, result.output)
        yield "", self.message
        yield from ((name and f"  {name}", value) for name, value in result.explanation.rows())


@dataclass
class Verification(Result):
    """How many records or random inputs passed, failed and were skipped, and on what evidence."""

    source: str
    """The vector file, or a description of the random inputs."""
    passed: int = 0
    failed: int = 0
    rejected: int = 0
    """How many of those that passed did so by being rejected."""
    skip_reasons: Counter[str] = field(default_factory=Counter)
    failures: list[Failure] = field(default_factory=list)
    """The first hundred."""
    complete: bool = True
    """False if it was stopped."""
    provenance: Provenance | None = None
    compared_bytes: int = 0
    """The bytes of output that were compared with an answer, in all runs together."""
    lengths: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Of each input of variable length: the shortest and longest in the runs that ended well."""
    from_file: int = 0
    """The runs whose answer stood in the vector file."""
    from_reference: int = 0
    """The runs whose answer the experiment's reference gave."""
    reference: str | None = None
    """As the manifest names it."""
    given: Inputs = field(default_factory=dict)
    """The fields that the user has fixed."""
    warnings: tuple[Finding, ...] = ()
    """Those of the runs."""
    gaps: tuple[Finding, ...] = ()
    """What the runs leave open, such as an output that none of them compared."""
    file: Path | None = None
    """The vector file."""
    no_verdict: Finding | None = None
    """Why the runs that passed show nothing, if that is so."""
    fits: list[Fit] = field(default_factory=list)
    """Other parameters, which suit records that the chosen ones do not."""

    @property
    def skipped(self) -> int:
        return self.skip_reasons.total()

    @property
    def ok(self) -> bool:
        return self.complete and self.passed > 0 and not self.failed and not self.no_verdict

    @property
    def first_wrong_note(self) -> WrongNote | None:
        """That of the first failure which has one."""
        return next(filter(None, (each.result.first_wrong_note for each in self.failures)), None)

    @property
    def evidence(self) -> str:
        """What was compared with what, in words."""
        answers = [
            f"{self.from_file:,} from the file" if self.from_file else "",
            f"{self.from_reference:,} from {self.reference}" if self.from_reference else "",
        ]
        origins = " and ".join(filter(None, answers)) or "those of the simulator"
        return f"{self.compared_bytes:,} bytes of output, and the exit codes; answers: {origins}"

    @property
    def advice(self) -> str:
        """The other parameters that the file fits, in words."""
        if not self.fits:
            return ""
        named = [f"{fit} ({count(fit.records, 'record')})" for fit in self.fits[:FITS_SHOWN]]
        more = f"; and {len(self.fits) - FITS_SHOWN} more" * (len(self.fits) > FITS_SHOWN)
        return f"The file {'also ' * (self.passed > self.rejected)}fits {'; '.join(named)}{more}."

    @property
    def verdict(self) -> Message:
        runs = count(self.passed + self.failed, "run")
        if self.failed:
            ending = "." if self.complete else " before it was stopped."
            return Message(Tone.BAD, f"{self.failed:,} of {runs} failed{ending}", self.advice)
        if self.no_verdict:
            return self.no_verdict.as_message(Tone.BAD)
        if not self.complete:
            return Message(Tone.WARNING, f"Stopped after {runs}.", "The rest are unchecked.")
        return Message(Tone.GOOD, f"{runs} passed, and none failed.", self.advice)

    def remarks(self) -> Iterator[Message]:
        return (warning.as_message() for warning in (*self.gaps, *self.warnings))

    def tables(self) -> dict[str, Table]:
        rows = [(each.record, number(each.line, ""), each.message) for each in self.failures]
        places = [Place(self.file, each.line) for each in self.failures] if self.file else []
        points = [each.point for each in self.failures]
        table = Table(["failed record", "line", "cause"], rows, places, points)
        return {"Failures": table} if rows else {}

    def settings(self) -> list[tuple[str, str]]:
        return [*given_facts(self.given), *(self.provenance.facts() if self.provenance else ())]

    def counts(self) -> Iterator[tuple[str, object]]:
        """What was checked, against what, and how it went."""
        yield "checked", self.source + ("" if self.complete else ", until stopped")
        if self.passed or self.failed:
            yield "compared", self.evidence
        if self.lengths:
            spans = (f"{name} {low:,} to {high:,}" for name, (low, high) in self.lengths.items())
            yield "lengths", f"{', '.join(spans)} bytes"
        rejected = f", of which {self.rejected:,} rightly rejected" if self.rejected else ""
        yield "passed", Text(f"{self.passed:,}{rejected}", Tone.GOOD if self.ok else Tone.PLAIN)
        yield "failed", Text(f"{self.failed:,}", Tone.BAD if self.failed else Tone.PLAIN)
        yield "skipped", f"{self.skipped:,}"
        yield from (("", why) for why in self.why_skipped())

    def why_skipped(self) -> Iterator[str]:
        """The commonest reasons, each with its count of records."""
        reasons = self.skip_reasons.most_common()
        yield from (f"{records:,} because {why}" for why, records in reasons[:_REASONS_SHOWN])
        if rest := sum(records for _, records in reasons[_REASONS_SHOWN:]):
            yield f"{rest:,} for other reasons"

    def present(self) -> Iterator[Block]:
        yield self.verdict
        for failure in self.failures[:_FAILURES_SHOWN]:
            debug = [("debug", failure.point)] * (failure is self.failures[0])
            yield from ("", Facts([*failure.rows(), *debug]))
        warnings = (("warning", remark) for remark in self.remarks())
        yield from ("", Facts([*self.counts(), *warnings, *self.settings()]))

    def to_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "source": self.source,
            "passed": self.passed,
            "failed": self.failed,
            "rejected": self.rejected,
            "skipped": self.skipped,
            "skip_reasons": dict(self.skip_reasons),
            "fits": [fit.to_json() for fit in self.fits],
            "compared_bytes": self.compared_bytes,
            "lengths": {name: list(span) for name, span in self.lengths.items()},
            "from_file": self.from_file,
            "from_reference": self.from_reference,
            "reference": self.reference,
            "given": {name: value.hex() for name, value in self.given.items()},
            "first_wrong_note": (wrong := self.first_wrong_note) and wrong.to_json(),
            "failures": [failure.to_json() for failure in self.failures],
            "warnings": [warning.to_json() for warning in (*self.gaps, *self.warnings)],
            "error": self.no_verdict and self.no_verdict.to_json(),
            "complete": self.complete,
            "provenance": self.provenance and self.provenance.to_json(),
        }
