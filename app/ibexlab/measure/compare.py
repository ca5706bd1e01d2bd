"""Comparing an output with what was expected."""

from __future__ import annotations

from dataclasses import replace

from ibexlab.measure.result import Comparison, Finding, RunResult

REFERENCE = "the reference"


def differing_bytes(output: bytes, expected: bytes) -> list[int]:
    """The offsets at which the two differ, including those that only one of them has."""
    shared = min(len(output), len(expected))
    wrong = [offset for offset in range(shared) if output[offset] != expected[offset]]
    return wrong + list(range(shared, max(len(output), len(expected))))


def compare(result: RunResult, expected: bytes | None, source: str) -> RunResult:
    """`result` with a verdict. An `expected` of None demands that the program rejects its input."""
    earlier, warnings = result.comparison, result.warnings
    if earlier and earlier.source == REFERENCE != source and not earlier.match:
        # The user's own expectation decides, but the disagreement must not go unsaid.
        warnings = (*warnings, Finding(earlier.summary))
    return replace(result, comparison=_judge(result, expected, source), warnings=warnings)


def _judge(result: RunResult, expected: bytes | None, source: str) -> Comparison:
    def verdict(match: bool, summary: str, offset: int | None = None) -> Comparison:
        return Comparison(source, expected, match, summary, offset)

    if expected is None:
        if result.rejected:
            return verdict(True, f"The program rejects the input, as {source} demands.")
        return verdict(False, f"The program must reject this input, says {source}, but did not.")
    if result.status != "ok":
        return verdict(False, f"The run did not end well, but {source} expects an output.")
    output = result.output
    if output == expected == b"":
        return verdict(True, f"No byte was compared: the output is empty, as is {source}.")
    if output == expected:
        return verdict(True, f"All {len(output)} bytes match {source}.")

    pairs = enumerate(zip(output, expected, strict=False))
    first = next((offset for offset, (got, wanted) in pairs if got != wanted), None)
    faults = []
    if len(output) != len(expected):
        faults.append(f"The output has {len(output)} bytes, and {source} has {len(expected)}.")
    if first is not None:
        faults.append(
            f"The first wrong byte is at offset {first}: {output[first]:02x}, "
            f"where {source} has {expected[first]:02x}."
        )
    offset = min(len(output), len(expected)) if first is None else first
    return verdict(False, " ".join(faults), offset)
