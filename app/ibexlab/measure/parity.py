"""Whether two targets gave the same for one run."""

from __future__ import annotations

from dataclasses import replace

from ibexlab.measure.compare import differing_bytes
from ibexlab.measure.result import Comparison, RunResult

_SOURCE = "the simulator"


def difference(on_target: RunResult, simulated: RunResult) -> str | None:
    """The first thing in which a run differs from the RTL's, or None."""
    if on_target.status == simulated.status and (
        wrong := differing_bytes(on_target.output, simulated.output)
    ):
        return f"The output differs from the RTL's, first at offset {wrong[0]}."
    for (what, ours), (_, theirs) in zip(_facts(on_target), _facts(simulated), strict=False):
        if ours != theirs:
            return f"The {what} is {ours!r} on the target, and {theirs!r} on the RTL."
    return None


def with_parity(result: RunResult, simulated: RunResult) -> RunResult:
    """`result`, with a difference from the RTL as its verdict."""
    if found := difference(result, simulated):
        comparison = Comparison(_SOURCE, simulated.output, False, found)
        return replace(result, comparison=comparison, error=None)
    if result.comparison:
        return result
    ended = not (result.broke_off or result.overran)  # two equal crashes are no pass
    return replace(result, comparison=Comparison(_SOURCE, simulated.output, ended, "As simulated."))


def _facts(result: RunResult) -> list[tuple[str, object]]:
    return [
        ("status", result.status),
        ("exit code", result.exit_code),
        ("number of windows", result.window_count),
        *((f"cycle count of {window.name}", window.cycles) for window in result.windows),
        ("cycle count", result.cycles),
        ("length of the whole run", result.elapsed_cycles),
        ("log", result.log),
    ]
