"""Checking a program against a file of vectors, or against its reference on random inputs."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from ibexlab.base import limits
from ibexlab.base.errors import CancelledError, InputError
from ibexlab.base.options import FileOption, IntegerOption, SwitchOption, checked
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.upstream.manifest import kat_file, self_check_caveat
from ibexlab.experiment.vectors.algorithms import Algorithm
from ibexlab.experiment.vectors.cases import Case, Skipped, cases_of, read_file
from ibexlab.experiment.vectors.fitting import agrees, fits
from ibexlab.experiment.vectors.records import FORMATS
from ibexlab.measure.evidence import Evidence
from ibexlab.measure.judging import Judged, judged_runs
from ibexlab.measure.options import AnyPath, Fields, Input, Jobs
from ibexlab.measure.random_cases import RandomCases
from ibexlab.measure.result import Finding, merge_warnings
from ibexlab.measure.session import Session
from ibexlab.measure.verification import Failure, Verification

__all__ = ["Failure", "NoVerdictError", "NothingToRunError", "Verification", "verify"]

DEFAULT_RANDOM_RUNS = 100
MAX_FAILURES_KEPT = 100
MAX_FAILURES_EXPLAINED = 10

_ALSO_SIMULATED = ", also against the RTL"


class NoVerdictError(InputError):
    """Nothing failed, but nothing was compared either."""

    def __init__(self, verification: Verification) -> None:
        why = verification.no_verdict
        assert why is not None
        super().__init__(why.cause, why.remedy, file=why.file)
        self.verification = verification


class NothingToRunError(NoVerdictError):
    """No record of a vector file suits the program."""

    def __init__(self, verification: Verification, file: Path, remedy: str) -> None:
        why = "; ".join(verification.why_skipped())
        verification.no_verdict = Finding(
            f"No record of {file.name} can be run: skipped {why}."
            if why
            else f"{file.name} holds no records.",
            verification.advice or remedy,
            file,
        )
        super().__init__(verification)


@checked
def verify(
    session: Session,
    *,
    vectors: Annotated[
        AnyPath | None, FileOption(f"A file in one of: {', '.join(FORMATS)}.", label="Vector file")
    ] = None,
    random: Annotated[
        int | None,
        IntegerOption(
            "Check this many seeded inputs against the reference.",
            label="Random inputs",
            empty=str(DEFAULT_RANDOM_RUNS),
            limit=limits.RANDOM_INPUTS,
        ),
    ] = None,
    input: Input = None,
    fields: Fields = None,
    parity: Annotated[bool, SwitchOption("Also demand the RTL's output and cycles.")] = False,
    jobs: Jobs = None,
) -> Verification:
    """Run the records of `vectors`, or else `random` seeded inputs.

    `input` and `fields` hold fields fixed, or fill those that the file lacks. When the work is
    cancelled, what has been run so far is returned. Raises NoVerdictError if nothing was compared.
    `jobs` changes no result.
    """
    given = session.program.interface.checked(fields, input)
    if vectors is None and random is None and not given:
        chosen = session.configuration
        vectors = kat_file(chosen.experiment.manifest, chosen.parameters)
    if vectors is None:
        count = DEFAULT_RANDOM_RUNS if random is None else random
        outcome = _verify_random(session, count, given, parity, jobs)
    elif random is None:
        outcome = _verify_file(session, Path(vectors), given, parity, jobs)
    else:
        raise InputError("Both vectors and random inputs are asked for.", "Choose one.")
    if outcome.no_verdict:
        raise NoVerdictError(outcome)
    for position, failure in enumerate(outcome.failures[:MAX_FAILURES_EXPLAINED]):
        if not session.progress.cancelled:
            outcome.failures[position] = replace(failure, result=session.explain(failure.result))
    return outcome


def _verify_file(
    session: Session, vectors: Path, given: Inputs, parity: bool, jobs: int | None
) -> Verification:
    session.progress.step(f"Reading {vectors.name}")
    chosen, interface = session.configuration, session.program.interface
    file = read_file(vectors, chosen, interface)
    entries = cases_of(file, chosen, interface, given)
    reasons = Counter(entry.reason for entry in entries if isinstance(entry, Skipped))
    source = str(vectors) + _ALSO_SIMULATED * parity
    verification = Verification(source, skip_reasons=reasons, given=given, file=vectors)
    cases = [entry for entry in entries if isinstance(entry, Case)]
    if cases:
        run_cases(session, cases, verification, parity=parity, jobs=jobs)

    pairs = list(zip(file.records, entries, strict=True))
    none_right = verification.failed > 0 and verification.passed == verification.rejected
    # If the reference has the file's answers, the fault is the program's, and not the parameters'.
    misfit = none_right and not file.records[0].algorithm and agrees(chosen, cases) is False
    left_over = [record for record, entry in pairs if misfit or isinstance(entry, Skipped)]
    if verification.complete:
        with contextlib.suppress(CancelledError):  # the verdict stands without the advice
            verification.fits = fits(file, left_over, chosen, given, session.progress.check)
    if not cases:
        remedy = "Declare the file's fields as inputs in experiment.toml, or choose another file."
        if chosen.parameters:
            remedy = "Choose parameters that suit the file, or another file."
        raise NothingToRunError(verification, vectors, remedy if file.records else "")

    named = next(record.algorithm for record, entry in pairs if isinstance(entry, Case))
    if named and none_right and not Algorithm(chosen, file).is_known:
        cause = f"The records are for {named}, and the manifest does not name its algorithm."
        remedy = "With vectors.algorithm in experiment.toml, those of any other are skipped."
        verification.gaps += (Finding(cause, remedy),)
    if verification.from_reference and not verification.from_file:
        cause = f"No answer was read from {vectors.name}: it gave only the inputs."
        remedy = 'If it has answers, head their column "expected".'
        verification.gaps += (Finding(cause, remedy),)
    return verification


def _verify_random(
    session: Session, count: int, given: Inputs, parity: bool, jobs: int | None
) -> Verification:
    if session.reference is None and not parity:
        raise InputError(
            f"{session.configuration.experiment.name} has no reference to compare with.",
            'Give a file of vectors, or add reference = "host" or reference = "FILE.py:FUNCTION" '
            "to experiment.toml.",
        )
    if session.reference is None and session.target.is_reference:
        raise InputError(
            "Without a reference, the RTL would only be compared with itself.",
            "Choose the model or a board as the target.",
        )
    source = f"{count:,} random inputs, seed {session.options.seed}"
    if parity:
        source += _ALSO_SIMULATED if session.reference else ", only against the RTL"
    made_by = RandomCases.of(session, given)
    entries = itertools.islice(made_by.with_forgeries(session, range(count)), count)
    batches = judged_runs(session, entries, made_by, parity=parity, jobs=jobs)
    return _count(session, batches, count, Verification(source, given=given))


def run_cases(
    session: Session,
    cases: Sequence[Case],
    verification: Verification,
    *,
    parity: bool = False,
    jobs: int | None = 1,
) -> Verification:
    """Run and judge `cases`, and add them to `verification`."""
    batches = judged_runs(session, cases, None, parity=parity, jobs=jobs)
    return _count(session, batches, len(cases), verification)


def _count(
    session: Session,
    batches: Generator[list[Judged], None, None],
    count: int,
    verification: Verification,
) -> Verification:
    verification.provenance = session.runner().provenance
    verification.reference = session.configuration.settings.reference
    evidence = Evidence(session.program.interface, verification)
    try:
        with contextlib.closing(batches):
            for case, judged, runs in itertools.chain.from_iterable(batches):
                evidence.add(case, judged, runs)
                verification.warnings = merge_warnings(verification.warnings, judged.warnings)
                if judged.match:
                    verification.passed += runs
                    verification.rejected += runs * (judged.status == "failed")
                else:
                    verification.failed += runs
                    if len(verification.failures) < MAX_FAILURES_KEPT:
                        verification.failures.append(Failure(case.label, case.line, judged))
                session.progress.step("Verifying", verification.passed + verification.failed, count)
    except CancelledError:
        verification.complete = False
    if verification.ok:
        verification.no_verdict = evidence.lacking()
        verification.gaps += tuple(evidence.gaps())
        caveat = self_check_caveat(
            session.configuration.experiment.manifest, verification.reference
        )
        if caveat and not verification.from_file:
            verification.gaps += (Finding(*caveat),)
    return verification
