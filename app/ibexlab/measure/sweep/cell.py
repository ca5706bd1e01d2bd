"""Verifying and timing one cell."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ibexlab.base import cache
from ibexlab.base.errors import CancelledError
from ibexlab.chip.memory_map import Observation
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.upstream.manifest import self_check_caveat
from ibexlab.experiment.vectors.cases import Case
from ibexlab.measure.energy import Counters
from ibexlab.measure.parity import difference
from ibexlab.measure.provenance import run_seed
from ibexlab.measure.random_cases import random_cases, reference_case
from ibexlab.measure.result import Finding, RunResult
from ibexlab.measure.session import Session
from ibexlab.measure.sweep.measurement import Measurement
from ibexlab.measure.verification import Failure, Verification
from ibexlab.measure.verify import NoVerdictError, run_cases, verify
from ibexlab.measure.windows import opened_as_named
from ibexlab.targets import Target
from ibexlab.targets.observers import InstructionCounts, instruction_counts
from ibexlab.toolchain.illegal import is_of_an_extension
from ibexlab.toolchain.program import Program

RANDOM_CHECKS = 4
"""Inputs on which a cell must match its reference, besides the timed one and their forgeries."""

_TIMED = "the timed input"


@dataclass(frozen=True)
class VectorCheck:
    file: Path
    given: Inputs
    """What fills the fields that the file lacks."""


def checks_for(session: Session, inputs: Inputs) -> list[Case]:
    """All that a cell is verified on, with the reference's answers; none without a reference."""
    if session.reference is None:
        return []
    timed = reference_case(_TIMED, inputs, session.reference, run_seed(session.options.seed, 0))
    return [timed, *random_cases(session, {}, range(RANDOM_CHECKS), first_run=1)]


def measure_cell(
    session: Session,
    inputs: Inputs,
    checks: list[Case],
    window: str | None,
    rtl: Target | None,
    vectors: VectorCheck | None = None,
) -> Measurement:
    """With `rtl`, the cell is timed there too. The two must agree, and the RTL's run is kept."""
    result, seen = _timed(session, inputs)
    if rtl and result.status == "ok":  # a timeout could take the RTL a minute to reach
        modelled, (result, truly_seen) = result, _timed(session.on(rtl), inputs)
        if found := difference(modelled, result) or "Their counters differ." * (seen != truly_seen):
            cause = f"The model and the RTL disagree, which is a bug in Ibex Lab. {found}"
            return Measurement(
                "error", Finding(cause, "Report it, and use --target rtl.").to_json()
            )
        result = replace(result, warnings=modelled.warnings)  # only it sees a broken convention
    program = session.program
    facts = Measurement(
        "ok",
        inputs={name: value.hex() for name, value in inputs.items()},
        input_bytes=len(inputs[program.interface.primary]),
        code_bytes=program.code_bytes,
        data_bytes=program.data_bytes,
        warnings=[warning.message for warning in result.warnings],
        provenance=result.provenance.to_json(),
        output_hash=cache.digest(result.fields.values()) if result.output else None,
    )
    if result.status != "ok":
        return _failed(facts, Failure(_TIMED, None, result))

    if checks:
        checked = run_cases(session, checks, Verification(""))
        if not checked.complete:
            raise CancelledError
        if checked.failures:
            return _failed(facts, checked.failures[0])
        if checked.no_verdict:
            return replace(facts, status="error", error=checked.no_verdict.to_json())
        facts = replace(
            facts,
            verified=True,
            compared_runs=checked.passed,
            compared_bytes=checked.compared_bytes,
            rejected=checked.rejected,
            warnings=[warning.message for warning in (*checked.gaps, *result.warnings)],
        )
    if vectors and (facts := _with_vectors(facts, session, vectors)).status != "ok":
        return facts
    facts = _with_counts(facts, result, window, session)
    return facts if facts.status != "ok" or seen is None else _with_counters(facts, seen, program)


def _with_vectors(facts: Measurement, session: Session, vectors: VectorCheck) -> Measurement:
    """Where the file gives no verdict, the cell is not verified, whatever its reference says."""
    name = vectors.file.name
    try:
        checked = verify(session, vectors=vectors.file, fields=vectors.given, jobs=1)
    except NoVerdictError as error:
        counts = {"file": str(vectors.file), "passed": 0, "skipped": error.verification.skipped}
        warning = f"The unverified cells were not checked against {name}. {error.cause}"
        return replace(facts, verified=False, vectors=counts, warnings=[*facts.warnings, warning])
    if not checked.complete:
        raise CancelledError
    counts = {"file": str(vectors.file), "passed": checked.passed, "skipped": checked.skipped}
    if checked.failures:
        first = checked.failures[0]
        failed = _failed(facts, replace(first, record=f"{first.record} of {name}"))
        return replace(failed, verified=False, vectors=counts)
    chosen = session.configuration
    caveat = self_check_caveat(chosen.experiment.manifest, chosen.settings.reference)
    answered = Finding(*caveat).message if caveat and checked.from_file else None
    warnings = [text for text in facts.warnings if text != answered]
    return replace(
        facts,
        verified=True,
        vectors=counts,
        compared_runs=facts.compared_runs + checked.passed,
        compared_bytes=facts.compared_bytes + checked.compared_bytes,
        rejected=facts.rejected + checked.rejected,
        warnings=list(dict.fromkeys([*warnings, *(gap.message for gap in checked.gaps)])),
    )


def _timed(session: Session, inputs: Inputs) -> tuple[RunResult, list[InstructionCounts] | None]:
    """The run, and what each instruction did in it, unless the target is a board."""
    runner, seen = session.runner(), None
    if session.target.observable:
        with session.target.observing(Observation.PROFILE) as observed:
            result = runner.run_one(inputs, None, session.progress)
            seen = list(instruction_counts(observed()))
    else:
        result = runner.run_one(inputs, None, session.progress)
    if result.status == "stopped":
        raise CancelledError
    return result, seen


def _with_counters(
    facts: Measurement, seen: Sequence[InstructionCounts], program: Program
) -> Measurement:
    if facts.window is not None:
        index = {found["name"]: at for at, found in enumerate(facts.windows)}[facts.window]
        seen = [each for each in seen if each.window == index]
    lengths = {i.address: i.fetched_bytes // i.executions for i in seen if i.executions}
    candidates = seen if "+" in (facts.provenance or {})["core"] else ()  # the plain core has none
    extended = (i for i in candidates if is_of_an_extension(program.word_at(i.address)))
    return replace(
        facts,
        extension_instructions=sum(each.executions for each in extended),
        counters=Counters.total(map(Counters.of, seen)).to_json(),
        reached_instructions=len(lengths),
        reached_code_bytes=sum(lengths.values()),
    )


def _failed(facts: Measurement, failure: Failure) -> Measurement:
    wrong = failure.result
    cause = f"On {failure.record}: {failure.message}"
    finding = replace(wrong.error or Finding(""), cause=cause, remedy="")
    status = "mismatch" if wrong.status == "ok" else wrong.status
    point = failure.point
    run = {
        "inputs": {name: value.hex() for name, value in point.inputs.items()},
        "run_seed": f"{point.run_seed:016x}",
        "expected": None if point.expected is None else point.expected.hex(),
    }
    return replace(facts, status=status, error=finding.to_json(), failed_run=run)


def _with_counts(
    facts: Measurement, result: RunResult, window: str | None, session: Session
) -> Measurement:
    by_name = {found.name: found.cycles for found in result.windows}
    if window is not None and window.isdecimal() and 1 <= int(window) <= len(result.windows):
        window = result.windows[int(window) - 1].name
    cycles = result.cycles if window is None else by_name.get(window)
    if result.cycles is None or cycles is None:
        reason = result.not_measured or f"the program did not open the window {window}"
        if not result.not_measured and result.window_count > len(result.windows):
            reason = f"the window {window} is not among the first {len(result.windows)}"
        error = Finding(f"Not measured: {reason}.").to_json()
        return replace(facts, status="unmeasured", verified=False, error=error)

    settings = session.configuration.settings
    # A key schedule, say, has no cost per byte of data.
    size = facts.input_bytes if settings.main_window in (None, window) else None
    may_repeat = window is not None and not opened_as_named(result, session.program.interface)
    warnings = facts.warnings
    if may_repeat:
        size, warnings = None, [*warnings, _repeat_warning(str(window))]
    block_bytes = settings.block_bytes
    return replace(
        facts,
        cycles=result.cycles,
        windows=[asdict(found) for found in result.windows],
        window=window,
        window_may_repeat=may_repeat,
        measured_cycles=cycles,
        cycles_per_block=cycles / -(-size // block_bytes) if size and block_bytes else None,
        cycles_per_byte=cycles / size if size else None,
        stack_bytes=result.stack_bytes,
        warnings=warnings,
    )


def _repeat_warning(window: str) -> str:
    return (
        f"The program opens more or fewer windows than the manifest names, so {window} may be "
        "other work or a part of it, and those cells have no cost per block or byte, and no "
        "change. To count all openings, choose no window and leave main_window out of "
        "experiment.toml. Or name each opening in windows, in a [[case]] where they differ."
    )
