"""The command line: options in, a report out. See docs/command-line.md."""

from __future__ import annotations

import importlib
import json
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand, TyperGroup

from ibexlab.base import log
from ibexlab.base.errors import CancelledError, IbexLabError, InputError
from ibexlab.cli import window
from ibexlab.cli.command import ExitStatus, Verbose
from ibexlab.cli.console import print_error
from ibexlab.measure.result import Finding
from ibexlab.version import VERSION

# Each command's module in this package, where its function has the same name, and its summary.
_COMMANDS = {
    "run": ("running", "Build, upload and run an experiment, and show its output and cycles."),
    "build": ("building", "Compile an experiment to an ELF, a listing and VMEM images."),
    "verify": (
        "verifying",
        "Check an experiment against a file of vectors, or against its reference.",
    ),
    "sweep": (
        "sweeping",
        "Verify and time a matrix of parameters, flags, input lengths and cores.",
    ),
    "profile": (
        "profiling",
        "Charge every cycle of the windows to an instruction, a line and a function.",
    ),
    "disassemble": (
        "profiling",
        "List the instructions with their source and cycles, or compare those of two builds.",
    ),
    "time": (
        "timing",
        "Find out whether the cycle count depends on the input, and at which instruction.",
    ),
    "taint": (
        "tainting",
        "Follow the secrets through a program, to each place where they can decide its time.",
    ),
    "debug": ("debugging", "Step through a run with GDB, forwards and backwards."),
    "scopes": ("bench", "List the oscilloscopes' drivers and options, or find those on USB."),
    "wiring": ("bench", "List or draw the wires between a board and an oscilloscope."),
    "preview": ("bench", "Look at a few traces for clipping and jitter, and find the gain."),
    "capture": ("capturing", "Capture power traces, with the simulated probe or an oscilloscope."),
    "analyze": ("analyzing", "Look for leakage in a campaign, with one of several analyses."),
    "browse": ("campaigns", "Show a campaign's rows, means and spectrum, and what went wrong."),
    "import": ("campaigns", "Make a campaign of TRS, HDF5, NPZ or a ChipWhisperer project."),
    "export": ("campaigns", "Export a campaign as Riscure TRS, HDF5, ETS or NPZ."),
    "area": (
        "area",
        "Count each core option's LUTs, flip-flops and gate equivalents, against the plain core.",
    ),
    "history": ("history", "Show the latest runs, of all experiments or of one."),
    "library": (
        "library",
        "List the kept campaigns, sweeps and timings; show one, or overlay two.",
    ),
    "report": ("library", "Write entries of the library as one self-contained HTML file."),
    "selfcheck": (
        "boards",
        "Check a target's link, memory and timer, and compare it with the RTL.",
    ),
    "ports": ("boards", "List the serial ports of this computer."),
    "simulate": (
        "boards",
        "Be a board: print a port's path, then serve --target serial:PORT until stopped.",
    ),
    "bitstream": ("bitstreams", "Build the chip for an FPGA board."),
    "load": ("bitstreams", "Load a bitstream into a board."),
    "list": ("workspace", "List the bundled experiments, or describe one."),
    "new": (
        "workspace",
        "Start an experiment from a C or assembly starter, or from a copy of a bundled one.",
    ),
    "doctor": (
        "setup",
        "Check the tools that Ibex Lab needs, and say how to install what is missing.",
    ),
    "cache": ("setup", "Show the size of the build cache, or make it smaller."),
    "completion": (
        "setup",
        "Print the script that makes a shell complete commands, options and values.",
    ),
    "desktop": ("setup", "Put Ibex Lab into your desktop's menu of applications."),
    "gui": ("window", "Open the window, on an experiment if one is given."),
}


class _PlainSwitches:
    """Typer shows <bool> beside a switch that has no metavar, also beside its own --help."""

    def get_params(self, context: Any) -> Any:
        parameters = super().get_params(context)  # type: ignore[misc]
        for parameter in parameters:
            if getattr(parameter, "is_flag", False):
                parameter.metavar = ""
        return parameters


class _Command(_PlainSwitches, TyperCommand): ...


class _Group(_PlainSwitches, TyperGroup): ...


def application(names: Iterable[str] = _COMMANDS) -> typer.Typer:
    """Only the named commands are loaded, since the others would slow every start."""
    app = typer.Typer(
        help="Exact cycle counts for cryptographic C and assembly, on a chip with two Ibex cores. "
        "Without a command, opens the window.",
        cls=_Group,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_start)
    loaded = [name for name in names if name in _COMMANDS]
    for name in loaded or _COMMANDS:
        module, summary = _COMMANDS[name]
        function = _listed_only
        if loaded:
            attribute = name + "_" * (name in ("list", "import"))
            function = getattr(importlib.import_module(f"ibexlab.cli.{module}"), attribute)
        app.command(name, cls=_Command, help=summary)(function)
    return app


def _listed_only() -> None:
    """Stands for a command in the general help, which needs only its name and summary."""


def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    verbose: Verbose = False,
) -> int | None:
    if version:
        print(f"Ibex Lab {VERSION}")
        raise typer.Exit
    if verbose:
        context.with_resource(log.written_to(sys.stderr))
    return None if context.invoked_subcommand else window.gui()


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    named = [word for word in arguments if not word.startswith("-")][:1]
    try:
        status = application(named)(arguments, prog_name="ibexlab", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = ExitStatus.NEGATIVE
    except typer.TyperException as error:
        remedy = "See 'ibexlab --help'."
        if named and named[0] not in _COMMANDS and Path(named[0]).is_dir():
            remedy = "To open that folder in the window, put 'gui' before it."
        status = _fail(InputError(error.format_message(), remedy), arguments)
    except IbexLabError as error:
        status = _fail(error, arguments)
    except Exception as error:  # noqa: BLE001 - a bug, for which a user gets no traceback
        status = _fail(log.report_bug(error), arguments)
    sys.exit(int(status or 0))


def _fail(error: IbexLabError, arguments: Sequence[str]) -> ExitStatus:
    stopped = isinstance(error, CancelledError)
    if "--json" in arguments:
        finding = Finding.of(error)
        print(json.dumps({"status": "stopped" if stopped else "error", "error": finding.to_json()}))
    print_error(error)
    if stopped:
        return ExitStatus.INTERRUPTED
    return ExitStatus.BAD_INPUT if isinstance(error, InputError) else ExitStatus.UNREACHABLE
