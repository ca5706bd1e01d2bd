"""The chip, wherever it runs, behind one interface."""

from __future__ import annotations

import functools
from pathlib import Path

from ibexlab.base.arguments import file_or_none, require
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.targets.link import Link
from ibexlab.targets.simulator import SimulatorLink
from ibexlab.targets.target import Target

__all__ = ["SIMULATOR", "Target", "connect"]

SIMULATOR = "sim"


def connect(
    address: str = SIMULATOR,
    *,
    core: str | Core = "ibex",
    waves: Path | None = None,
    progress: Progress | None = None,
) -> Target:
    """Open the target that `--target` names. With `waves`, the simulator records its first run."""
    require("target", address, str, "its name, such as 'sim'")
    open_link = functools.partial(_open_link, address, file_or_none("waves", waves))
    return Target(address, open_link(Core.parse(core), progress or Progress()), open_link)


def _open_link(address: str, waves: Path | None, core: Core, progress: Progress) -> Link:
    if address == SIMULATOR:
        return SimulatorLink(core, waves, progress)
    if waves is not None:
        raise InputError("Only the simulator can record waves.", "Leave out --target or --waves.")
    kind, _, where = address.partition(":")
    if kind == "serial" and where:
        from ibexlab.targets.serial.link import SerialLink

        return SerialLink(where, progress)
    if kind == "pynq" and where:
        from ibexlab.targets.pynq import PynqLink

        return PynqLink(where, progress)
    allowed = "Allowed: sim, serial:PORT, pynq:HOST."
    raise InputError(f"There is no target called {address!r}.", allowed)
