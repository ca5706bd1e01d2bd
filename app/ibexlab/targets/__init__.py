"""The chip, wherever it runs, behind one interface."""

from __future__ import annotations

from pathlib import Path

from ibexlab.chip.core import Core
from ibexlab.errors import InputError
from ibexlab.progress import Progress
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
    progress = progress or Progress()
    wanted = Core.parse(core)
    if address == SIMULATOR:
        return Target(address, SimulatorLink(wanted, waves, progress))
    if waves is not None:
        raise InputError("Only the simulator can record waves.", "Leave out --target or --waves.")
    kind, _, where = address.partition(":")
    if kind == "serial" and where:
        from ibexlab.targets.serial.link import SerialLink

        return Target(address, SerialLink(where, progress))
    if kind == "pynq" and where:
        from ibexlab.targets.pynq import PynqLink

        return Target(address, PynqLink(where, progress))
    allowed = "Allowed: sim, serial:PORT, pynq:HOST."
    raise InputError(f"There is no target called {address!r}.", allowed)
