"""Which of a run's windows the user means."""

from __future__ import annotations

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.chip.memory_map import Chip
from ibexlab.measure.result import RunResult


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
