"""Oscilloscopes behind one small interface, to which a lab can add its own.

A package adds a driver with an entry point in the group `ibexlab.scopes` that names a subclass of
Scope. `--scope NAME:ADDRESS` then opens it.
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points

from ibexlab.errors import InputError, ToolError
from ibexlab.experiment.manifest import suggest
from ibexlab.traces.plan import PROBE
from ibexlab.traces.scopes.scope import MissedTriggerError, Scope, ScopeError, Span, Waveform

__all__ = ["MissedTriggerError", "Scope", "ScopeError", "Span", "Waveform", "drivers", "open_scope"]

_GROUP = "ibexlab.scopes"
_BUILT_IN: dict[str, str] = {}


def drivers() -> dict[str, EntryPoint]:
    """By name. None is imported before it is used."""
    built_in = [EntryPoint(name, where, _GROUP) for name, where in _BUILT_IN.items()]
    return {entry.name: entry for entry in [*entry_points(group=_GROUP), *built_in]}


def open_scope(name_and_address: str, options: Mapping[str, str]) -> Scope:
    name, _, address = name_and_address.partition(":")
    known = drivers()
    if name not in known:
        raise InputError(f"There is no scope called {name!r}.", suggest(name, [PROBE, *known]))
    try:
        driver: type[Scope] = known[name].load()
    except (ImportError, AttributeError) as error:
        raise ToolError(
            f"The driver {name} does not load: {error}.", "Install it again."
        ) from error
    return driver(address, options)
