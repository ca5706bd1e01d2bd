"""What all commands share: their options, progress, Ctrl-C, and text or JSON output."""

from __future__ import annotations

import contextlib
import functools
import inspect
import json
import shlex
import signal
import sys
import typing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any

import typer

from ibexlab.base import installation, log
from ibexlab.base.errors import CancelledError
from ibexlab.base.options import ChoiceOption, Option, SwitchOption, options_of
from ibexlab.base.presentation import Block, Result
from ibexlab.base.progress import Progress
from ibexlab.base.run_point import RunPoint
from ibexlab.cli import console

Values = dict[str, Any]
"""The options that were typed, by the names of the parameters that they are for."""

Verbose = Annotated[
    bool, typer.Option("--verbose", help="Log tool calls, requests, frames and scope commands.")
]
_Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, also on failure.")]

_MOST_BYTES_IN_A_COMMAND = 4096


class ExitStatus(IntEnum):
    SUCCESS = 0
    NEGATIVE = 1
    BAD_INPUT = 2
    UNREACHABLE = 3
    INTERRUPTED = 130


@dataclass(frozen=True)
class Report:
    json: dict[str, Any]
    text: Callable[[], Iterable[Block]]
    status: ExitStatus = ExitStatus.SUCCESS
    afterwards: Callable[[], None] = lambda: None
    """Work that needs the terminal to itself, without the spinner."""

    @classmethod
    def of(cls, result: Result, *, passed: bool = True, stopped: bool = False) -> Report:
        status = ExitStatus.INTERRUPTED if stopped else status_of(passed)
        return cls(result.to_json(), result.present, status)


def status_of(passed: bool) -> ExitStatus:
    return ExitStatus.SUCCESS if passed else ExitStatus.NEGATIVE


class OptionsOf:
    """Marks a command's parameter that gets the typed Values for some functions or classes."""

    def __init__(self, *owners: Callable[..., Any], without: Iterable[str] = ()) -> None:
        declared = (item for owner in owners for item in options_of(owner).items())
        self.options = {name: option for name, option in declared if name not in without}


def command(function: Callable[..., Report]) -> Callable[..., int]:
    """Turn a function that returns a Report into one that Typer can read.

    Its parameters are Typer's arguments, our Options, or groups of those marked with OptionsOf.
    One called `progress` gets the terminal's. --json and --verbose are added.
    """
    hints = typing.get_type_hints(function, include_extras=True)
    parameters, own = inspect.signature(function).parameters, options_of(function)
    groups: dict[str, dict[str, Option]] = {}
    offered: list[inspect.Parameter] = []
    for name, parameter in parameters.items():
        marker = getattr(hints[name], "__metadata__", [None])[0]
        if isinstance(marker, OptionsOf):
            groups[name] = marker.options
            offered += map(_for_typer, marker.options.values())
        elif name in own:
            offered.append(_for_typer(own[name]))
        elif name != "progress":
            offered.append(_parameter(name, hints[name], parameter.default))
    offered += [_parameter("as_json", _Json, False), _parameter("verbose", Verbose, False)]

    @functools.wraps(function)
    def invoke(*, as_json: bool, verbose: bool, **typed: Any) -> int:
        grouped = {name: _take(options, typed) for name, options in groups.items()}
        values = _take(own, typed) | grouped | typed
        with contextlib.ExitStack() as stack:
            progress = stack.enter_context(console.showing_progress())
            # A reference may print, and standard output is for the report alone.
            stack.enter_context(contextlib.redirect_stdout(sys.stderr))
            if verbose:
                stack.enter_context(log.written_to(sys.stderr))
            stack.enter_context(cancel_on(signal.SIGINT, progress))
            report = function(**values, **({"progress": progress} if "progress" in hints else {}))
        report.afterwards()
        if as_json:
            print(json.dumps(report.json, allow_nan=False))
        else:
            console.print_report(report.text(), functools.partial(_debug_command, values))
        return report.status

    invoke.__signature__ = inspect.Signature(offered)  # type: ignore[attr-defined]
    invoke.__annotations__ = {parameter.name: parameter.annotation for parameter in offered}
    return invoke


def _debug_command(values: Values, point: RunPoint) -> str:
    """The command that opens a point which the command with these `values` has found."""
    from ibexlab.debugger.start import debug_words

    words = debug_words(point, values.get("experiment", ""), values.get("setup", {}))
    if sum(map(len, point.inputs.values())) > _MOST_BYTES_IN_A_COMMAND:
        return "the input is too long for a command here. The window has a link for it."
    return shlex.join([*installation.command(), "debug", *words])


def _for_typer(option: Option) -> inspect.Parameter:
    """Typer only gathers the words, and gives None for an option that was not typed."""
    flags = option.flag
    kind: Any = list[str] if option.repeats else str
    metavar: str | None = (
        "|".join(option.choices) if isinstance(option, ChoiceOption) else option.metavar
    )
    default = option.empty or "".join(option.spell(option.default) if option.default else ())
    if isinstance(option, SwitchOption):
        flags, kind, metavar = f"{flags}/{option.opposite}".removesuffix("/"), bool, None
        default = ""
    help_text = option.help + f" Default: {default}." * bool(default)
    described = typer.Option(flags, metavar=metavar, help=help_text, show_default=False)
    return _parameter(_key(option), Annotated[kind | None, described], None)


def _take(options: dict[str, Option], typed: dict[str, Any]) -> Values:
    """Remove `options` from what Typer gathered, and return the values of those that were typed."""
    values = {}
    for name, option in options.items():
        words = typed.pop(_key(option))
        if isinstance(words, bool):
            values[name] = words
        elif words is not None and words != []:
            values[name] = option.check(option.parse(words if option.repeats else [words]))
    return values


def _key(option: Option) -> str:
    return "option" + option.flag.replace("-", "_")


def _parameter(name: str, annotation: object, default: object) -> inspect.Parameter:
    kind = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, kind, annotation=annotation, default=default)


@contextlib.contextmanager
def cancel_on(number: signal.Signals, progress: Progress) -> Iterator[None]:
    """The first such signal stops the work in good order; the second gives up on that."""

    def interrupt(*_: object) -> None:
        if progress.cancelled:
            raise KeyboardInterrupt
        progress.cancel()

    previous = signal.signal(number, interrupt)
    try:
        yield
    except KeyboardInterrupt:
        raise CancelledError from None
    finally:
        signal.signal(number, previous)
