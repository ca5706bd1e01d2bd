"""Which of a run's windows the user means."""

from __future__ import annotations

from dataclasses import replace

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.chip.memory_map import Chip
from ibexlab.experiment.interface import Interface
from ibexlab.measure.result import Finding, RunResult


def window_index(result: RunResult, wanted: str) -> int:
    """Counted from 0. `wanted` is a window's name, or its number counted from 1."""
    names = [window.name for window in result.windows]
    if wanted in names:
        return names.index(wanted)
    number = int(wanted) if wanted.isdecimal() else 0
    if 1 <= number <= len(names):
        return number - 1
    if len(names) < number <= result.window_count:
        cause = f"Only the first {Chip.WINDOWS:d} windows are kept apart."
        raise InputError(cause, "Choose one of those, or open fewer in the program.")
    raise InputError(f"The run has no window called {wanted!r}.", suggest(wanted, names))


def opened_as_named(result: RunResult, interface: Interface) -> bool:
    """Names go by the order of opening. With any other count, one may stand for the wrong work."""
    return result.window_count == max(len(interface.windows), 1)


def noting_part_seen(result: RunResult, interface: Interface, index: int) -> RunResult:
    """`result`, with a warning if the window at `index` may not be all that its name says."""
    if opened_as_named(result, interface):
        return result
    window = result.windows[index]
    part = Finding(
        f"This covers only opening {index + 1} of {result.window_count:,} ({window.name}), with "
        f"{window.cycles:,} of the {result.cycles:,} cycles in windows. The manifest names "
        f"{len(interface.windows)}, so the work that you mean may lie in the others.",
        "Open one window around all of it, or name each opening in experiment.toml.",
    )
    return replace(result, warnings=(*result.warnings, part))
