"""Verifying and timing one cell."""

from __future__ import annotations

from dataclasses import asdict, replace

from ibexlab.errors import CancelledError
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.manifest import Settings
from ibexlab.measure.result import Finding, RunResult
from ibexlab.measure.session import Session
from ibexlab.measure.sweep.rows import Measurement
from ibexlab.measure.verify import Failure, verify_random

RANDOM_CHECKS = 4
"""Inputs on which a cell must match its reference, besides the one that is timed."""


def measure_cell(session: Session, inputs: Inputs, window: str | None) -> Measurement:
    result = session.run(fields=inputs)
    if result.status == "stopped":
        raise CancelledError
    failure = None if result.passed else Failure("the timed input", None, result)
    if failure is None and session.reference is not None:
        verification = verify_random(session, RANDOM_CHECKS, {})
        if not verification.complete:
            raise CancelledError
        failure = next(iter(verification.failures), None)

    program = session.program
    facts = Measurement(
        "ok",
        input_bytes=len(inputs[program.interface.primary]),
        code_bytes=program.code_bytes,
        data_bytes=program.data_bytes,
        provenance=result.provenance.to_json(),
    )
    if failure:
        wrong = failure.result
        finding = replace(
            wrong.error or Finding(""), cause=f"On {failure.record}: {failure.message}", remedy=""
        )
        status = "mismatch" if wrong.status == "ok" else wrong.status
        return replace(facts, status=status, error=finding.to_json())
    return _with_counts(facts, result, window, session.configuration.settings)


def _with_counts(
    facts: Measurement, result: RunResult, window: str | None, settings: Settings
) -> Measurement:
    by_name = {found.name: found.cycles for found in result.windows}
    if window is not None and window.isdecimal() and 1 <= int(window) <= len(result.windows):
        window = result.windows[int(window) - 1].name
    cycles = result.cycles if window is None else by_name.get(window)
    if result.cycles is None or cycles is None:
        reason = result.not_measured or f"the program did not open the window {window}"
        if not result.not_measured and result.window_count > len(result.windows):
            reason = f"the window {window} is not among the first {len(result.windows)}"
        return replace(
            facts, status="unmeasured", error=Finding(f"Not measured: {reason}.").to_json()
        )
    # A key schedule, say, has no cost per byte of data.
    size = facts.input_bytes if settings.main_window in (None, window) else None
    block_bytes = settings.block_bytes
    return replace(
        facts,
        verified=result.match is True,
        cycles=result.cycles,
        windows=[asdict(found) for found in result.windows],
        window=window,
        measured_cycles=cycles,
        cycles_per_block=cycles / -(-size // block_bytes) if size and block_bytes else None,
        cycles_per_byte=cycles / size if size else None,
        stack_bytes=result.stack_bytes,
        warnings=[warning.message for warning in result.warnings],
    )
