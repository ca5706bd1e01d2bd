"""Checking a program against a file of vectors, or against its reference on random inputs."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ibexlab import limits
from ibexlab.errors import CancelledError, InputError
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.hexdata import Data
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.vectors.cases import Case, Skipped, read_cases
from ibexlab.experiment.vectors.names import JOINED
from ibexlab.measure.compare import compare
from ibexlab.measure.parity import with_parity
from ibexlab.measure.provenance import Provenance
from ibexlab.measure.reports.verification import verification_report
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.presentation import Block, Presentable

DEFAULT_RANDOM_RUNS = 100
MAX_FAILURES_KEPT = 100

_VECTOR = "the vector"
_ALSO_SIMULATED = ", also against the simulator"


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
        if error and not (rejection_due and self.result.status == "failed"):
            return error.message
        return comparison.summary if comparison else ""

    def to_json(self) -> dict[str, Any]:
        run = self.result.to_json()
        kept = ("status", "exit_code", "output", "expected", "first_difference", "run_seed")
        return {
            "record": self.record,
            "line": self.line,
            "message": self.message,
            "inputs": {name: value.hex() for name, value in self.result.inputs.items()},
            **{key: run[key] for key in kept},
        }


@dataclass
class Verification(Presentable):
    """How many records or random inputs passed, failed and were skipped."""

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

    @property
    def skipped(self) -> int:
        return self.skip_reasons.total()

    @property
    def ok(self) -> bool:
        return self.complete and self.passed > 0 and not self.failed

    def present(self) -> Iterator[Block]:
        return verification_report(self)

    def to_json(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "passed": self.passed,
            "failed": self.failed,
            "rejected": self.rejected,
            "skipped": self.skipped,
            "skip_reasons": dict(self.skip_reasons),
            "failures": [failure.to_json() for failure in self.failures],
            "complete": self.complete,
            "provenance": self.provenance and self.provenance.to_json(),
        }


class NothingToRunError(InputError):
    """No record of a vector file suits the program."""

    def __init__(self, verification: Verification, file: Path) -> None:
        reasons = verification.skip_reasons.most_common()
        why = "; ".join(f"{count} because {reason}" for reason, count in reasons)
        super().__init__(
            f"No record of {file.name} can be run: skipped {why}."
            if reasons
            else f"{file.name} holds no records.",
            "Choose parameters that suit the file, or another file.",
            file=file,
        )
        self.verification = verification


def verify(
    session: Session,
    *,
    vectors: Path | None = None,
    random: int | None = None,
    input: Data | None = None,
    fields: Mapping[str, Data] | None = None,
    parity: bool = False,
) -> Verification:
    """Run the records of `vectors`, or else `random` seeded inputs.

    `input` and `fields` hold fields fixed, or fill those that the file lacks. With `parity`, each
    run must also give the output and cycles that the simulator gives. When the work is cancelled,
    what has been run so far is returned.
    """
    given = session.program.interface.checked(fields, input)
    if vectors is None:
        count = DEFAULT_RANDOM_RUNS if random is None else random
        outcome = verify_random(session, count, given, parity=parity)
        if outcome.ok and outcome.rejected == outcome.passed:
            raise InputError(
                "Program and reference reject every input, so no output was compared.",
                'Name a generator of valid inputs in experiment.toml: generator = "FILE.py:NAME".',
            )
        return outcome
    if random is not None:
        raise InputError("Both vectors and random inputs are asked for.", "Choose one.")

    session.progress.step(f"Reading {vectors.name}")
    entries = read_cases(vectors, session.configuration, session.program.interface, given)
    reasons = Counter(entry.reason for entry in entries if isinstance(entry, Skipped))
    verification = Verification(str(vectors) + _ALSO_SIMULATED * parity, skip_reasons=reasons)
    cases = [entry for entry in entries if isinstance(entry, Case)]
    if not cases:
        raise NothingToRunError(verification, vectors)
    return _run_cases(session, cases, len(cases), verification, parity)


def verify_random(
    session: Session, count: int, given: Inputs, *, parity: bool = False
) -> Verification:
    limits.RANDOM_INPUTS.check(count)
    if session.reference is None and not parity:
        raise InputError(
            f"{session.configuration.experiment.name} has no reference to compare with.",
            'Give a file of vectors, or add reference = "host" or reference = "FILE.py:FUNCTION" '
            "to experiment.toml.",
        )
    if session.reference is None and session.target.observable:
        raise InputError(
            "Without a reference, the simulator would only be compared with itself.",
            "Choose a board as the target.",
        )
    seed = session.options.seed
    maker = InputMaker(session.configuration, session.program.interface, seed)
    cases = (Case(f"input {index}", None, maker.random(index, given)) for index in range(count))
    source = f"{count:,} random inputs, seed {seed}"
    if parity:
        source += _ALSO_SIMULATED if session.reference else ", only against the simulator"
    return _run_cases(session, cases, count, Verification(source), parity)


def _run_cases(
    session: Session, cases: Iterable[Case], count: int, verification: Verification, parity: bool
) -> Verification:
    progress = session.progress
    verification.provenance = session.runner().provenance
    try:
        for done, (case, judged) in enumerate(_judged_runs(session, cases, parity), 1):
            if judged.match:
                verification.passed += 1
                verification.rejected += judged.status == "failed"
            else:
                verification.failed += 1
                if len(verification.failures) < MAX_FAILURES_KEPT:
                    verification.failures.append(Failure(case.label, case.line, judged))
            progress.step("Verifying", done, count)
    except CancelledError:
        verification.complete = False
    return verification


def _judged_runs(
    session: Session, cases: Iterable[Case], parity: bool
) -> Iterator[tuple[Case, RunResult]]:
    with contextlib.ExitStack() as stack:
        sessions = [session, stack.enter_context(session.on_simulator())] if parity else [session]
        to_judge, *to_run = itertools.tee(cases, 1 + len(sessions))
        streams = [
            each.runner().run((case.inputs for case in copy), session.progress.quiet())
            for each, copy in zip(sessions, to_run, strict=True)
        ]
        for case, results in zip(to_judge, zip(*streams, strict=True), strict=True):
            if any(result.status == "stopped" for result in results):
                raise CancelledError
            judged = _judge(session, case, results[0])
            yield case, with_parity(judged, results[1]) if parity else judged


def _judge(session: Session, case: Case, result: RunResult) -> RunResult:
    if case.must_fail:
        judged = compare(result, None, _VECTOR)
        if judged.comparison and judged.match and case.exit_code not in (None, result.exit_code):
            summary = f"The exit code is {result.exit_code}, and {_VECTOR} has {case.exit_code}."
            return replace(
                judged, comparison=replace(judged.comparison, match=False, summary=summary)
            )
        return judged
    if case.expected is None:
        return session.check(result)
    if JOINED in case.expected:
        return compare(result, case.expected[JOINED], _VECTOR)
    # A field that the record does not give cannot be wrong.
    expected = (case.expected.get(name, value) for name, value in result.fields.items())
    return compare(result, b"".join(expected), _VECTOR)
