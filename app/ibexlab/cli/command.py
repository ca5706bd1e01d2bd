"""What all commands share: groups of options, progress, Ctrl-C, and text or JSON output."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import inspect
import json
import signal
import sys
import typing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated, Any

import typer

from ibexlab.cli import console
from ibexlab.errors import CancelledError
from ibexlab.presentation import Block
from ibexlab.progress import Progress

_Json = Annotated[bool, typer.Option("--json", help="Print one JSON object, also on failure.")]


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


def verdict(passed: bool) -> ExitStatus:
    return ExitStatus.SUCCESS if passed else ExitStatus.NEGATIVE


def command(function: Callable[..., Report]) -> Callable[..., int]:
    """Turn a function that returns a Report into one that Typer can read.

    A parameter whose type is a dataclass becomes one option a field, a parameter called
    `progress` gets the terminal's, and --json is added.
    """
    hints = typing.get_type_hints(function, include_extras=True)
    own = inspect.signature(function).parameters
    groups = {name: hints[name] for name in own if dataclasses.is_dataclass(hints[name])}
    options = [_option("as_json", _Json, False)]
    for name, parameter in reversed(list(own.items())):
        if name in groups:
            group_hints = typing.get_type_hints(groups[name], include_extras=True)
            members = inspect.signature(groups[name]).parameters.values()
            options[:0] = [_option(m.name, group_hints[m.name], m.default) for m in members]
        elif name != "progress":
            options.insert(0, _option(name, hints[name], parameter.default))

    @functools.wraps(function)
    def invoke(*, as_json: bool, **values: Any) -> int:
        for name, group in groups.items():
            members = {field.name: values.pop(field.name) for field in dataclasses.fields(group)}
            values[name] = group(**members)
        # A reference may print, and standard output is for the report alone.
        with console.showing_progress() as progress, contextlib.redirect_stdout(sys.stderr):
            if "progress" in own:
                values["progress"] = progress
            with cancel_on(signal.SIGINT, progress):
                report = function(**values)
        if as_json:
            print(json.dumps(report.json, allow_nan=False))
        else:
            console.print_report(report.text())
        return report.status

    invoke.__signature__ = inspect.Signature(options)  # type: ignore[attr-defined]
    invoke.__annotations__ = {option.name: option.annotation for option in options}
    return invoke


def _option(name: str, annotation: object, default: object) -> inspect.Parameter:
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
