"""The command line: options in, a report out. See docs/command-line.md."""

from __future__ import annotations

import importlib
import json
import os
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from ibexlab import paths
from ibexlab.cli import window
from ibexlab.cli.command import ExitStatus
from ibexlab.cli.console import print_error
from ibexlab.errors import CancelledError, IbexLabError, InputError
from ibexlab.measure.result import Finding
from ibexlab.version import VERSION

# Each command's module in this package, and its function.
_COMMANDS = {
    "run": ("running", "run"),
    "build": ("building", "build"),
    "verify": ("verifying", "verify"),
    "sweep": ("sweeping", "sweep"),
    "profile": ("profiling", "profile"),
    "time": ("timing", "time"),
    "capture": ("capturing", "capture"),
    "analyze": ("analyzing", "analyze"),
    "export": ("capturing", "export"),
    "area": ("area", "area"),
    "history": ("sweeping", "history"),
    "selfcheck": ("boards", "selfcheck"),
    "ports": ("boards", "ports"),
    "simulate": ("boards", "simulate"),
    "bitstream": ("bitstreams", "bitstream"),
    "load": ("bitstreams", "load"),
    "list": ("workspace", "list_experiments"),
    "new": ("workspace", "new"),
    "doctor": ("setup", "doctor"),
    "cache": ("setup", "cache"),
    "completion": ("setup", "completion"),
    "desktop": ("setup", "desktop"),
    "gui": ("window", "gui"),
}


def application(arguments: Sequence[str]) -> typer.Typer:
    """With only the command that is asked for: loading the others would slow every start."""
    app = typer.Typer(
        help="Exact cycle counts for cryptographic C and assembly, on a chip with two Ibex cores. "
        "Without a command, opens the window.",
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(invoke_without_command=True)(_start)
    for name in [name for name in arguments[:1] or ["gui"] if name in _COMMANDS] or _COMMANDS:
        module, function = _COMMANDS[name]
        app.command(name)(getattr(importlib.import_module(f"ibexlab.cli.{module}"), function))
    return app


def _start(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> int | None:
    if version:
        print(f"Ibex Lab {VERSION}")
        raise typer.Exit
    return None if context.invoked_subcommand else window.gui()


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        status = application(arguments)(arguments, prog_name="ibexlab", standalone_mode=False)
        sys.stdout.flush()
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = ExitStatus.NEGATIVE
    except typer.TyperException as error:
        failure = InputError(error.format_message(), "See 'ibexlab --help'.")
        status = _fail(failure, arguments)
    except IbexLabError as error:
        status = _fail(error, arguments)
    except Exception as error:  # noqa: BLE001 - a bug, for which a user gets no traceback
        status = _fail(_bug(error), arguments)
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


def _bug(error: Exception) -> IbexLabError:
    details = paths.cache_dir() / "last-error.txt"
    try:
        details.parent.mkdir(parents=True, exist_ok=True)
        details.write_text("".join(traceback.format_exception(error)))
    except OSError:
        return IbexLabError(f"Unexpected {type(error).__name__}: {error}")
    remedy = f"This is a fault of Ibex Lab. Please report it, with {details}."
    return IbexLabError(f"Unexpected {type(error).__name__}: {error}", remedy)
