"""The options of a driver, which arrive as text."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError


class Options:
    """Refuses a name that has no default, since a misspelt option would silently do nothing."""

    def __init__(self, given: Mapping[str, str], defaults: Mapping[str, str]) -> None:
        for name in given:
            if name not in defaults:
                cause = f"This scope has no option called {name!r}."
                raise InputError(cause, suggest(name, list(defaults)))
        self._values = {**defaults, **given}

    def choice(self, name: str, allowed: Collection[str]) -> str:
        text = self._values[name].strip().lower()
        if text not in allowed:
            raise self._refusal(name, f"Allowed: {', '.join(allowed)}.")
        return text

    def number(self, name: str, lowest: float, highest: float) -> float:
        with suppress(ValueError):
            if lowest <= (value := float(self._values[name])) <= highest:
                return value
        raise self._refusal(name, f"Give a number from {lowest:g} to {highest:g}.")

    def _refusal(self, name: str, remedy: str) -> InputError:
        return InputError(f"The scope's {name} cannot be {self._values[name]!r}.", remedy)
