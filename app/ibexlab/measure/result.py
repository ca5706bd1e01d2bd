"""What a run gives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from ibexlab.base.errors import IbexLabError
from ibexlab.base.presentation import (
    Block,
    Facts,
    Message,
    Place,
    Result,
    Table,
    Text,
    Tone,
    hex_text,
    place_json,
)
from ibexlab.base.run_point import RunPoint
from ibexlab.measure.explanation import Explanation, Note, StackFrame, WrongNote
from ibexlab.measure.provenance import Provenance, run_seed

Status = Literal["ok", "failed", "trap", "timeout", "stopped"]

_ABORTED = 134  # the exit code of abort() and of a failed assert()
_UNEXPLAINED = Explanation()


@dataclass(frozen=True, slots=True)
class Window:
    name: str
    cycles: int


@dataclass(frozen=True, slots=True)
class Finding:
    """Why a run did not end well, or a warning about one that did."""

    cause: str
    remedy: str = ""
    file: Path | None = None
    line: int | None = None
    function: str | None = None

    @classmethod
    def of(cls, error: IbexLabError) -> Finding:
        return cls(error.cause, error.remedy, error.file, error.line)

    @property
    def message(self) -> str:
        stop = "." if self.remedy and not self.cause.endswith((".", "?", "!", ":")) else ""
        return f"{self.cause}{stop} {self.remedy}".strip()

    def as_message(self, tone: Tone = Tone.WARNING) -> Message:
        cause = self.message.removesuffix(self.remedy).strip()
        return Message(tone, cause, self.remedy, [Place(self.file, self.line)] if self.file else [])

    def to_json(self) -> dict[str, Any]:
        place = place_json(self.file, self.line)
        return {"message": self.message, **place, "function": self.function}


def merge_warnings(earlier: tuple[Finding, ...], latest: Iterable[Finding]) -> tuple[Finding, ...]:
    """The warnings of many runs: the first of each kind and place, as they differ in counts."""

    def kind(warning: Finding) -> tuple[object, ...]:
        return warning.remedy, warning.file, warning.line or re.sub(r"[\d,]", "", warning.cause)

    for warning in latest:
        if warning not in earlier and kind(warning) not in map(kind, earlier):
            earlier = (*earlier, warning)
    return earlier


@dataclass(frozen=True, slots=True)
class Comparison:
    """An output beside what was expected of it."""

    source: str
    """Where the expectation comes from, such as "the reference"."""
    expected: bytes | None
    """None where the program had to reject its input."""
    match: bool
    summary: str
    first_difference: int | None = None


@dataclass(frozen=True)
class Change:
    """This build less the previous one that passed on the same input."""

    since: str
    """When that one last ran, in ISO 8601."""
    cycles: int
    windows: dict[str, int]
    code_bytes: int
    data_bytes: int


@dataclass(frozen=True, slots=True)
class RunResult(Result):
    """How one run ended, what it gave and how long it took."""

    status: Status
    exit_code: int | None
    """None unless the program came to its own end."""
    inputs: dict[str, bytes]
    fields: dict[str, bytes]
    """The output fields, in order."""
    log: str
    cycles: int | None
    """The sum of all windows. None means not measured: `not_measured` says why."""
    not_measured: str | None
    windows: tuple[Window, ...]
    """The first 16 windows."""
    window_count: int
    elapsed_cycles: int
    """From reset to the end, start-up included. For orientation: publish `cycles`."""
    stack_bytes: int | None
    misaligned: int
    run_seed: int
    provenance: Provenance = field(repr=False)
    comparison: Comparison | None = None
    error: Finding | None = None
    warnings: tuple[Finding, ...] = ()
    disturbed: bool = False
    """Whether the controller woke up inside a window, which a power trace would show."""
    change: Change | None = None
    runs: int = 1
    """More than one where the input was cut into chunks."""
    joined_output: bytes | None = field(default=None, repr=False)
    """For chunks: each run's output in turn, which is not the fields in turn."""
    overran: bool = False
    """Whether the program wrote, or claimed, more than an output holds."""
    explanation: Explanation = field(default=_UNEXPLAINED, repr=False)
    """What a replay has shown. `Session.run` adds it, and `Session.explain` to any other run."""

    @property
    def notes(self) -> tuple[Note, ...]:
        return self.explanation.notes

    @property
    def first_wrong_note(self) -> WrongNote | None:
        return self.explanation.first_wrong_note

    @property
    def call_stack(self) -> tuple[StackFrame, ...]:
        """Of a run that broke off, the innermost frame first."""
        return self.explanation.call_stack

    @property
    def broke_off(self) -> bool:
        """Whether it trapped, aborted or met the cycle limit."""
        return self.status in ("trap", "timeout") or self.exit_code == _ABORTED

    @property
    def output(self) -> bytes:
        return b"".join(self.fields.values()) if self.joined_output is None else self.joined_output

    @property
    def ns(self) -> float | None:
        return None if self.cycles is None else self.cycles * 1e9 / self.provenance.clock_hz

    @property
    def match(self) -> bool | None:
        return None if self.comparison is None else self.comparison.match

    @property
    def passed(self) -> bool:
        return self.status == "ok" and self.match is not False

    @property
    def rejected(self) -> bool:
        """Whether the program refused its input in good order: with a non-zero exit code."""
        return self.status == "failed" and bool(self.exit_code) and not self.overran

    def point(self, cycle: int = 0) -> RunPoint:
        """Where the debugger finds this run again, in a `cycle` from reset."""
        return RunPoint(self.inputs, self.run_seed, cycle, image_hash=self.provenance.image_hash)

    @property
    def verdict(self) -> Message:
        comparison = self.comparison
        if comparison and comparison.match:
            empty = comparison.expected == b""
            return Message(Tone.WARNING if empty else Tone.GOOD, comparison.summary)
        if self.error:
            tone = Tone.WARNING if self.status == "stopped" else Tone.BAD
            return self.error.as_message(tone).leading_to(self.explanation.end)
        if comparison:
            return Message(Tone.BAD, comparison.summary)
        return Message(Tone.PLAIN, "The output was not compared with anything.")

    def remarks(self) -> Iterator[Message]:
        yield from self.explanation.remarks
        yield from (warning.as_message() for warning in self.warnings)

    def tables(self) -> dict[str, Table]:
        return self.explanation.tables()

    def settings(self) -> list[tuple[str, str]]:
        is_first = self.runs > 1 or self.run_seed == run_seed(self.provenance.seed, 0)
        return self.provenance.facts() + [("run seed", f"{self.run_seed:016x}")] * (not is_first)

    def present(self) -> Iterator[Block]:
        yield Facts(_rows(self))
        if excerpt := list(self.explanation.excerpt()):
            yield from ("", *excerpt)

    def to_json(self) -> dict[str, Any]:
        comparison = self.comparison
        expected = comparison.expected if comparison else None
        return {
            "verdict": self.verdict,
            "status": self.status,
            "exit_code": self.exit_code,
            "log": self.log,
            "output": self.output.hex(),
            "fields": {name: value.hex() for name, value in self.fields.items()},
            "cycles": self.cycles,
            "ns": self.ns,
            "not_measured": self.not_measured,
            "windows": [asdict(window) for window in self.windows],
            "window_count": self.window_count,
            "match": self.match,
            "expected": None if expected is None else expected.hex(),
            "first_difference": comparison.first_difference if comparison else None,
            "error": self.error.to_json() if self.error else None,
            "warnings": [warning.to_json() for warning in self.warnings],
            **self.explanation.to_json(),
            "stack_bytes": self.stack_bytes,
            "misaligned": self.misaligned,
            "change": asdict(self.change) if self.change else None,
            "runs": self.runs,
            "run_seed": f"{self.run_seed:016x}",
            "provenance": self.provenance.to_json(),
        }


def _rows(result: RunResult) -> Iterator[tuple[str, object]]:
    yield "status", Text(result.status, Tone.GOOD if result.status == "ok" else Tone.BAD)
    if result.error:
        yield "cause", result.error.message
    if result.status in ("ok", "failed"):
        yield from _output_rows(result)
    yield from result.explanation.rows()

    if result.cycles is None:
        yield "cycles", f"not measured: {result.not_measured}"
    else:
        megahertz = result.provenance.clock_hz / 1e6
        yield (
            "cycles",
            Text(f"{result.cycles:,}  ({result.ns:,.0f} ns at {megahertz:g} MHz)", Tone.STRONG),
        )
    if result.window_count > 1:
        yield from ((f"  {window.name}", f"{window.cycles:,}") for window in result.windows)
    if change := result.change:
        sizes = f"{change.code_bytes:+,} bytes of code, {change.data_bytes:+,} of data"
        yield "change", f"{change.cycles:+,} cycles, {sizes}, since the previous build"
    if result.runs > 1:
        yield "chunks", f"{result.runs:,}"
    if result.log:
        yield "log", result.log.rstrip("\n")
    yield from (("note", warning.as_message()) for warning in result.warnings)
    yield from result.settings()
    if point := result.explanation.point:
        yield "debug", point


def _output_rows(result: RunResult) -> Iterator[tuple[str, object]]:
    comparison = result.comparison
    if comparison and not comparison.match and comparison.expected is not None:
        yield "output", hex_text(result.output, comparison.expected)
        yield "expected", hex_text(comparison.expected, result.output)
    else:
        yield from ((name, hex_text(content)) for name, content in result.fields.items())
    if comparison and comparison.match:
        yield "match", result.verdict
    elif comparison:
        yield "MISMATCH", Text(comparison.summary, Tone.BAD)
    elif not result.error:
        yield "checked", result.verdict
