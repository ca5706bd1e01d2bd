"""Running cases in batches, here and in worker processes, and judging each run."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections import Counter
from collections.abc import Generator, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ibexlab.base.errors import CancelledError
from ibexlab.experiment.vectors.cases import Case
from ibexlab.experiment.vectors.names import JOINED
from ibexlab.measure.block import Block
from ibexlab.measure.compare import REFERENCE, compare
from ibexlab.measure.parallel import in_parallel
from ibexlab.measure.parity import with_parity
from ibexlab.measure.random_cases import RandomCases
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.targets import REFERENCE_TARGET

_VECTOR = "the vector"
_SECONDS_A_BATCH = 0.05
_LARGEST_BATCH = 2048


class Judged(NamedTuple):
    """A run with its verdict."""

    case: Case
    result: RunResult
    runs: int = 1
    """With the later ones that passed in just the same way."""


class _Batch(NamedTuple):
    first_run: int
    entries: Sequence[Case | int]


class _Outcome(NamedTuple):
    judged: list[Judged]
    seconds_a_run: float
    complete: bool


def judged_runs(
    session: Session,
    entries: Iterable[Case | int],
    source: RandomCases | None,
    *,
    parity: bool,
    jobs: int | None,
) -> Generator[list[Judged], None, None]:
    """Batch by batch, in order. An entry that is a number is an index for `source`.

    The sizes of the batches follow the clock, so nothing in a verification may depend on them.
    """
    size = 1

    def batches() -> Iterator[_Batch]:
        remaining, first_run = iter(entries), 0
        while True:
            taken, due = [], time.monotonic() + _SECONDS_A_BATCH
            for entry in itertools.islice(remaining, size):
                taken.append(entry)
                if time.monotonic() > due:  # making them may have needed a slow reference
                    break
            if not taken:
                return
            yield _Batch(first_run, taken)
            first_run += len(taken)

    with (
        contextlib.closing(_Judge(source, parity)) as judge,
        contextlib.closing(in_parallel(session, judge, batches(), jobs)) as outcomes,
    ):
        for judged, seconds_a_run, complete in outcomes:
            yield judged
            if not complete:
                raise CancelledError
            size = max(1, min(int(_SECONDS_A_BATCH / seconds_a_run), 8 * size, _LARGEST_BATCH))


@dataclass
class _Judge:
    source: RandomCases | None
    parity: bool
    _on_rtl: Session | None = None

    def __reduce__(self) -> tuple[object, ...]:
        return _Judge, (self.source, self.parity)  # each process opens an RTL of its own

    def __call__(self, session: Session, batch: _Batch) -> _Outcome:
        started = time.perf_counter()
        cases = self._cases(session, batch)
        block = _run(session, cases, batch.first_run)
        if self.parity:
            self._on_rtl = self._on_rtl or session.on(REFERENCE_TARGET)
            simulated = _run(self._on_rtl, cases, batch.first_run)
            judged = [
                Judged(case, with_parity(_judge(session, case, ours), theirs))
                for case, ours, theirs in zip(
                    cases, block.results(), simulated.results(), strict=False
                )
            ]
        else:
            judged = [
                Judged(cases[row], _judge(session, cases[row], block.result(row)), runs)
                for row, runs in _distinct_rows(cases, block).items()
            ]
        complete = sum(each.runs for each in judged) == len(cases)
        return _Outcome(judged, (time.perf_counter() - started) / len(cases), complete)

    def _cases(self, session: Session, batch: _Batch) -> list[Case]:
        if self.source:
            return self.source.made(session, batch.entries, batch.first_run)
        return [entry for entry in batch.entries if isinstance(entry, Case)]

    def close(self) -> None:
        if self._on_rtl:
            self._on_rtl.close()


def _run(session: Session, cases: Sequence[Case], first_run: int) -> Block:
    runner, runs = session.runner().minding_leftovers(), range(first_run, first_run + len(cases))
    return runner.run_block(runs, [case.inputs for case in cases], session.progress.quiet())


def _distinct_rows(cases: Sequence[Case], block: Block) -> Counter[int]:
    """The rows that need a full verdict, each with the number of rows that it stands for.

    A row can stand for another of its kind if both gave just what their cases demand. Evidence asks
    whether inputs and outputs vary, so rows that repeat the first are kept apart from the others.
    """
    firsts: dict[Hashable, int] = {}
    rows, first_output = [], None
    for row, (case, kind, outputs) in enumerate(
        zip(cases, block.kinds, block.outputs, strict=False)
    ):
        example, output = block.examples[kind], b"".join(outputs)
        if case.must_fail:
            plain = example.rejected and case.exit_code in (None, example.exit_code)
        elif plain := example.status == "ok" and case.expected == {JOINED: output}:
            first_output = output if first_output is None else first_output
        way = kind, case.in_file, case.inputs == cases[0].inputs, output == first_output
        rows.append(firsts.setdefault(way, row) if plain else row)
    return Counter(rows)


def _judge(session: Session, case: Case, result: RunResult) -> RunResult:
    source = _VECTOR if case.in_file else REFERENCE
    if case.must_fail or (case.may_fail and result.rejected):
        judged = compare(result, None, source)
        if case.exit_code not in (None, result.exit_code):
            return _overruled(
                judged, f"The exit code is {result.exit_code}, and {source} has {case.exit_code}."
            )
        return judged
    if case.expected is None:
        return session.check(result)
    if JOINED in case.expected:
        return compare(result, case.expected[JOINED], source)
    # A field that the record does not give cannot be wrong.
    expected = result.fields | case.expected
    judged = compare(result, b"".join(expected.values()), source)
    for name, value in result.fields.items():  # the same bytes may be cut into other fields
        if len(value) != len(expected[name]):
            summary = f"{name} has {len(value)} bytes, and {source} has {len(expected[name])}."
            return _overruled(judged, summary)
    return judged


def _overruled(judged: RunResult, summary: str) -> RunResult:
    """`judged` as a mismatch, unless it is one already."""
    if not (judged.comparison and judged.match):
        return judged
    return replace(judged, comparison=replace(judged.comparison, match=False, summary=summary))
