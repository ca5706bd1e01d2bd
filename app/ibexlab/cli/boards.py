"""`ibexlab selfcheck`, `ibexlab ports` and `ibexlab simulate`."""

from __future__ import annotations

import contextlib
import signal
import sys
from dataclasses import asdict
from typing import Annotated

from ibexlab.base.errors import InputError
from ibexlab.base.options import SwitchOption
from ibexlab.base.presentation import Table
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.cli.command import OptionsOf, Report, Values, cancel_on, command, status_of
from ibexlab.cli.options import ExtensionsOf, named_core
from ibexlab.measure import selfcheck as checking
from ibexlab.measure.checklist import Checklist
from ibexlab.measure.options import CoreName, TargetName
from ibexlab.targets import DEFAULT_TARGET, connect
from ibexlab.targets.serial.emulated import EmulatedBoard
from ibexlab.targets.serial.ports import available_ports


@command
def selfcheck(
    progress: Progress, target: TargetName = DEFAULT_TARGET, core: CoreName = "ibex"
) -> Report:
    with connect(str(target), core=core, progress=progress) as connected:
        connected.require(Core.parse(core), progress)
        checklist = Checklist(checking.selfcheck(connected, progress))
    summary = checklist.to_json() | {"identity": asdict(connected.identity)}
    return Report(summary, checklist.present, status_of(checklist.ok))


@command
def ports() -> Report:
    found = available_ports()
    rows = [(f"serial:{port.device}", port.description) for port in found]
    return Report(
        {"ports": [asdict(port) for port in found]},
        lambda: [Table(["target", "description"], rows) if rows else "No serial ports."],
    )


@command
def simulate(
    how: Annotated[Values, OptionsOf(EmulatedBoard)],
    progress: Progress,
    serial: Annotated[bool, SwitchOption("Offer the chip's UART as a pseudo-terminal.")] = False,
    core: CoreName = "ibex",
    experiment: ExtensionsOf = None,
) -> Report:
    if not serial:
        raise InputError("simulate needs --serial.", "Other commands use the simulator by default.")
    board = EmulatedBoard(named_core(core, experiment), progress, **how)
    with contextlib.closing(board), cancel_on(signal.SIGTERM, progress):
        print(board.port, file=sys.__stdout__, flush=True)  # now, since the report comes at the end
        progress.step(f"Serving {board.port}")
        board.serve(progress)
    return Report({"port": board.port}, list)
