"""The report of a verification."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ibexlab.presentation import Block, Facts, Text, Tone, hex_text

if TYPE_CHECKING:
    from ibexlab.measure.verify import Failure, Verification

_FAILURES_SHOWN = 3


def verification_report(outcome: Verification) -> Iterator[Block]:
    yield Facts(_rows(outcome))


def _rows(outcome: Verification) -> Iterator[tuple[str, object]]:
    for failure in outcome.failures[:_FAILURES_SHOWN]:
        yield from _failure_rows(failure)
        yield "", ""
    yield "checked", outcome.source + ("" if outcome.complete else ", until stopped")
    rejected = f", of which {outcome.rejected:,} rightly rejected" if outcome.rejected else ""
    yield (
        "passed",
        Text(f"{outcome.passed:,}{rejected}", Tone.GOOD if outcome.passed else Tone.PLAIN),
    )
    yield "failed", Text(f"{outcome.failed:,}", Tone.BAD if outcome.failed else Tone.PLAIN)
    yield "skipped", f"{outcome.skipped:,}"
    for reason, count in outcome.skip_reasons.most_common():
        yield "", f"{count:,} because {reason}"


def _failure_rows(failure: Failure) -> Iterator[tuple[str, object]]:
    result = failure.result
    line = f", line {failure.line}" if failure.line else ""
    yield "FAILED", Text(failure.record + line, Tone.BAD)
    yield from ((f"  {name}", hex_text(value)) for name, value in result.inputs.items())
    if result.status == "ok" and result.comparison and result.comparison.expected is not None:
        yield "  output", hex_text(result.output, result.comparison.expected)
        yield "  expected", hex_text(result.comparison.expected, result.output)
    yield "", failure.message
