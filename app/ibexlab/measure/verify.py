"""Checking a program against a file of vectors, or against its reference on random inputs."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from ibexlab.base import limits
from ibexlab.base.errors import CancelledError, InputError
from ibexlab.base.options import FileOption, IntegerOption, SwitchOption, checked
from ibexlab.experiment.forgeries import Forger
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.reference import Reference
from ibexlab.experiment.vectors.cases import Case, Skipped, read_cases
from ibexlab.experiment.vectors.names import JOINED
from ibexlab.measure.compare import REFERENCE, compare
from ibexlab.measure.evidence import Evidence
from ibexlab.measure.options import AnyPath, Fields, Input
from ibexlab.measure.parity import with_parity
from ibexlab.measure.result import Finding, RunResult, merge_warnings
from ibexlab.measure.runner import run_seed
from ibexlab.measure.session import Session
from ibexlab.measure.verification import Failure, Verification
from ibexlab.targets import REFERENCE_TARGET

__all__ = ["Failure", "NoVerdictError", "NothingToRunError", "Verification", "verify"]

DEFAULT_RANDOM_RUNS = 100
MAX_FAILURES_KEPT = 100

_VECTOR = "the vector"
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

    def __init__(self, verification: Verification, file: Path) -> None:
        reasons = verification.skip_reasons.most_common()
        why = "; ".join(f"{count} because {reason}" for reason, count in reasons)
        verification.no_verdict = Finding(
            f"No record of {file.name} can be run: skipped {why}."
            if reasons
            else f"{file.name} holds no records.",
            "Choose parameters that suit the file, or another file.",
            file,
        )
        super().__init__(verification)


@checked
def verify(
    session: Session,
    *,
    vectors: Annotated[
        AnyPath | None, FileOption("A NIST .rsp, LWC KAT or CSV file.", label="Vector file")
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
) -> Verification:
    """Run the records of `vectors`, or else `random` seeded inputs.

    `input` and `fields` hold fields fixed, or fill those that the file lacks. When the work is
    cancelled, what has been run so far is returned. Raises NoVerdictError if nothing was compared.
    """
    given = session.program.interface.checked(fields, input)
    if vectors is None:
        count = DEFAULT_RANDOM_RUNS if random is None else random
        outcome = verify_random(session, count, given, parity=parity)
    elif random is None:
        outcome = _verify_file(session, Path(vectors), given, parity)
    else:
        raise InputError("Both vectors and random inputs are asked for.", "Choose one.")
    if outcome.no_verdict:
        raise NoVerdictError(outcome)
    return outcome


def _verify_file(session: Session, vectors: Path, given: Inputs, parity: bool) -> Verification:
    session.progress.step(f"Reading {vectors.name}")
    entries = read_cases(vectors, session.configuration, session.program.interface, given)
    reasons = Counter(entry.reason for entry in entries if isinstance(entry, Skipped))
    source = str(vectors) + _ALSO_SIMULATED * parity
    verification = Verification(source, skip_reasons=reasons, given=given, file=vectors)
    cases = [entry for entry in entries if isinstance(entry, Case)]
    if not cases:
        raise NothingToRunError(verification, vectors)
    run_cases(session, cases, len(cases), verification, parity=parity)
    if verification.from_reference and not verification.from_file:
        cause = f"No answer was read from {vectors.name}: it gave only the inputs."
        remedy = 'If it has answers, head their column "expected".'
        verification.gaps += (Finding(cause, remedy),)
    return verification


def verify_random(
    session: Session, count: int, given: Inputs, *, parity: bool = False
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
    cases = itertools.islice(random_cases(session, given, range(count)), count)
    return run_cases(session, cases, count, Verification(source, given=given), parity=parity)


def random_cases(
    session: Session, given: Inputs, indices: Iterable[int], first_run: int = 0
) -> Iterator[Case]:
    """Seeded inputs with the reference's answers. A forgery follows each one that can be forged.

    An answer may depend on the run's seed, so `first_run` says how many runs come before these.
    """
    seed, interface, reference = session.options.seed, session.program.interface, session.reference
    maker = InputMaker(session.configuration, interface, seed)
    forger = Forger(interface, given, seed)
    runs = itertools.count(first_run)
    run = next(runs)

    def rejects(inputs: Inputs) -> bool:
        session.progress.check()
        return reference is not None and reference(inputs, run_seed(seed, run)) is None

    for index in indices:
        label, inputs = f"input {index}", maker.random(index, given)
        if reference is None:
            yield Case(label, None, inputs)
            continue
        try:
            case = reference_case(label, inputs, reference, run_seed(seed, run))
        except InputError:  # a library may refuse a weak key, such as one of zeros
            inputs = maker.random(index, given, patterns=False)
            case = reference_case(label, inputs, reference, run_seed(seed, run))
        yield case
        run = next(runs)
        if not case.must_fail and (forgery := forger.forge(inputs, rejects)):
            label = f"{label}, with {forgery.change}"
            yield Case(label, None, forgery.inputs, must_fail=True, in_file=False)
            run = next(runs)


def reference_case(label: str, inputs: Inputs, reference: Reference, seed: int) -> Case:
    answer = reference(inputs, seed)
    expected = None if answer is None else {JOINED: answer}
    return Case(label, None, inputs, expected, must_fail=answer is None, in_file=False)


def run_cases(
    session: Session,
    cases: Iterable[Case],
    count: int,
    verification: Verification,
    *,
    parity: bool = False,
) -> Verification:
    """Run and judge `cases`, and add them to `verification`."""
    verification.provenance = session.runner().provenance
    verification.reference = session.configuration.settings.reference
    evidence = Evidence(session.program.interface, verification)
    try:
        for done, (case, judged) in enumerate(_judged_runs(session, cases, parity), 1):
            evidence.add(case, judged)
            verification.warnings = merge_warnings(verification.warnings, judged.warnings)
            if judged.match:
                verification.passed += 1
                verification.rejected += judged.status == "failed"
            else:
                verification.failed += 1
                if len(verification.failures) < MAX_FAILURES_KEPT:
                    verification.failures.append(Failure(case.label, case.line, judged))
            session.progress.step("Verifying", done, count)
    except CancelledError:
        verification.complete = False
    if verification.ok:
        verification.no_verdict = evidence.lacking()
        verification.gaps += tuple(evidence.gaps())
    return verification


def _judged_runs(
    session: Session, cases: Iterable[Case], parity: bool
) -> Iterator[tuple[Case, RunResult]]:
    with contextlib.ExitStack() as stack:
        sessions = [session]
        if parity:
            sessions.append(stack.enter_context(session.on(REFERENCE_TARGET)))
        to_judge, *to_run = itertools.tee(cases, 1 + len(sessions))
        quiet = session.progress.quiet()
        streams = [
            each.runner().minding_leftovers().run((case.inputs for case in copy), quiet)
            for each, copy in zip(sessions, to_run, strict=True)
        ]
        for case, results in zip(to_judge, zip(*streams, strict=True), strict=True):
            if any(result.status == "stopped" for result in results):
                raise CancelledError
            judged = _judge(session, case, results[0])
            yield case, with_parity(judged, results[1]) if parity else judged


def _judge(session: Session, case: Case, result: RunResult) -> RunResult:
    source = _VECTOR if case.in_file else REFERENCE
    if case.must_fail:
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
