"""Oscilloscopes behind one small interface, to which a lab can add its own.

A package adds a driver with an entry point in the group `ibexlab.scopes` that names a subclass of
Scope. `--scope NAME:ADDRESS` then opens it.
"""

from __future__ import annotations

from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError, ToolError
from ibexlab.traces.plan import DEMO, PROBE
from ibexlab.traces.scopes.options import parsed
from ibexlab.traces.scopes.scope import Gain, MissedTriggerError, Scope, ScopeError, Span, Waveform

__all__ = [
    "Gain",
    "MissedTriggerError",
    "Scope",
    "ScopeError",
    "Span",
    "Waveform",
    "driver_named",
    "drivers",
    "open_scope",
    "parsed",
]

_GROUP = "ibexlab.scopes"
_BUILT_IN = {
    "chipwhisperer": f"{__name__}.chipwhisperer:ChipWhisperer",
    DEMO: f"{__name__}.demo:DemoScope",
    "keysight": f"{__name__}.keysight:Keysight",
    "lecroy": f"{__name__}.lecroy:LeCroy",
    "rigol": f"{__name__}.rigol:Rigol",
    "tektronix": f"{__name__}.tektronix:Tektronix",
}


def drivers() -> dict[str, EntryPoint]:
    """By name. None is imported before it is used."""
    built_in = [EntryPoint(name, where, _GROUP) for name, where in _BUILT_IN.items()]
    return {entry.name: entry for entry in [*entry_points(group=_GROUP), *built_in]}


def open_scope(name_and_address: str, options: Mapping[str, str]) -> Scope:
    return driver_named(name_and_address)(name_and_address.partition(":")[2], options)


def driver_named(name_and_address: str) -> type[Scope]:
    name = name_and_address.partition(":")[0]
    known = drivers()
    if name not in known:
        raise InputError(f"There is no scope called {name!r}.", suggest(name, [PROBE, *known]))
    try:
        driver = known[name].load()
    except (ImportError, AttributeError) as error:
        raise ToolError(
            f"The driver {name} does not load: {error}.", "Install it again."
        ) from error
    if not (isinstance(driver, type) and issubclass(driver, Scope)):
        raise ToolError(f"The driver {name} is no subclass of Scope.", "Correct its entry point.")
    return driver
