"""The sources of a core's co-processors, and of the port that they are on."""

from __future__ import annotations

from pathlib import Path

from ibexlab.base import cache, paths
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core

_FOLDER = paths.HARDWARE / "coprocessors"
PORT = _FOLDER / "ibexlab_coprocessors.sv"
_ASCON = (_FOLDER / "ibexlab_ascon_round.sv", _FOLDER / "ibexlab_unit_asconcore.sv")


def modules(core: Core, progress: Progress) -> list[Path]:
    found = [PORT] if core.coprocessors else []
    if "asconcore" in core.extensions:
        found += _ASCON
    if own := core.own_coprocessor:
        name = f"{own.module}.sv"
        # What the file sets must not hold for the files that are read after it.
        text = f"{own.source}\n`resetall\n"
        found.append(cache.folder_of("units", {name: text}, progress) / name)
    return found


def defines(core: Core) -> list[str]:
    found = ["IBEXLAB_COPROCESSOR"] if core.coprocessors else []
    if "asconcore" in core.extensions:
        found.append("IBEXLAB_ASCON_UNIT")
    if own := core.own_coprocessor:
        found.append(f"IBEXLAB_OWN_UNIT={own.module}")
    return found
