"""`ibexlab selfcheck`, `ibexlab ports` and `ibexlab simulate`."""

from __future__ import annotations

import contextlib
import signal
from dataclasses import asdict
from typing import Annotated

import typer

from ibexlab.chip.core import Core
from ibexlab.cli import console
from ibexlab.cli.command import Report, cancel_on, command, verdict
from ibexlab.cli.options import CoreName, ExtensionsOf, TargetAddress, named_core
from ibexlab.errors import InputError
from ibexlab.measure import selfcheck as checking
from ibexlab.presentation import Table, Text, Tone
from ibexlab.progress import Progress
from ibexlab.targets import SIMULATOR, connect
from ibexlab.targets.serial.emulated import EmulatedBoard
from ibexlab.targets.serial.ports import available_ports


@command
def selfcheck(
    progress: Progress, target: TargetAddress = SIMULATOR, core: CoreName = "ibex"
) -> Report:
    """Check a target's link, memory and timer, and compare it with the simulator."""
    with connect(target, core=core, progress=progress) as connected:
        connected.require(Core.parse(core), progress)
        outcomes = checking.selfcheck(connected, progress)
    ok = all(outcome.ok for outcome in outcomes)
    rows = [
        (
            Text("ok", Tone.GOOD) if found.ok else Text("FAILED", Tone.BAD),
            found.name,
            found.detail,
        )
        for found in outcomes
    ]
    return Report(
        {"ok": ok, "identity": asdict(connected.identity), "checks": list(map(asdict, outcomes))},
        lambda: [Table(["", "check", "found"], rows)],
        verdict(ok),
    )


@command
def ports() -> Report:
    """List the serial ports of this computer."""
    found = available_ports()
    rows = [(f"serial:{port.device}", port.description) for port in found]
    return Report(
        {"ports": [asdict(port) for port in found]},
        lambda: [Table(["target", "description"], rows) if rows else "No serial ports."],
    )


def simulate(
    serial: Annotated[
        bool, typer.Option("--serial", help="Offer the chip's UART as a pseudo-terminal.")
    ] = False,
    core: CoreName = "ibex",
    experiment: ExtensionsOf = None,
    real_rate: Annotated[
        bool,
        typer.Option("--real-rate", help="Clock the bits at the rate that the port is set to."),
    ] = False,
) -> None:
    """Be a board: print a port's path, then serve --target serial:PORT until stopped."""
    if not serial:
        raise InputError("simulate needs --serial.", "Other commands use the simulator by default.")
    with console.showing_progress() as progress, cancel_on(signal.SIGINT, progress):
        board = EmulatedBoard(named_core(core, experiment), progress, real_rate=real_rate)
    with contextlib.closing(board), cancel_on(signal.SIGINT, progress):
        print(board.port, flush=True)
        with cancel_on(signal.SIGTERM, progress):
            board.serve(progress)
