"""The chip, wherever it runs, behind one interface."""

from __future__ import annotations

import pkgutil
from pathlib import Path

from ibexlab.base.arguments import file_or_none
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.targets.address import DEFAULT_TARGET, REFERENCE_TARGET, Address
from ibexlab.targets.link import Link
from ibexlab.targets.target import Target

__all__ = [
    "DEFAULT_TARGET",
    "REFERENCE_TARGET",
    "SIMULATOR",
    "Target",
    "connect",
    "is_exclusive",
    "observer_of",
]

SIMULATOR = DEFAULT_TARGET  # the first release's name


def connect(
    address: str = DEFAULT_TARGET,
    *,
    core: str | Core = "ibex",
    waves: Path | None = None,
    progress: Progress | None = None,
) -> Target:
    """Open a connection to a chip. Close it, or use it in a `with` statement.

    Args:
        address: "sim" for the model where it is exact and else the RTL, "model" or "rtl" for only
            that one, "serial:PORT" or "pynq:HOST".
        core: The core to simulate. A board has the one in its bitstream.
        waves: A .vcd or .fst file in which the simulator records its first run.
        progress: Gets the steps and notes of the work, and any question for a password.
    """
    parsed, waves = Address.parse(address), file_or_none("waves", waves)
    if waves is not None and not parsed.kind.observable:
        raise InputError("Only the simulator can record waves.", "Leave out --target or --waves.")
    opener = pkgutil.resolve_name(parsed.kind.opener)

    def open_link(core: Core, progress: Progress) -> Link:
        link: Link = (
            opener(parsed.place, progress) if parsed.place else opener(core, waves, progress)
        )
        return link

    return Target(address, open_link(Core.parse(core), progress or Progress()), open_link)


def is_exclusive(target: str | Target) -> bool:
    """Whether work must take turns on it. If not, each worker can have a copy of its own."""
    return (
        Address.parse(target).kind.exclusive if isinstance(target, str) else not target.observable
    )


def observer_of(target: str | Target) -> str:
    """The address of the simulator on which to repeat what ran on `target`, and watch it."""
    if isinstance(target, str):
        return str(Address.parse(target).observer)
    return target.address if target.observable else DEFAULT_TARGET
