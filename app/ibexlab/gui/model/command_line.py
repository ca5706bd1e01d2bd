"""What the window is set to, as arguments of the command line."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ibexlab.base.options import options_of
from ibexlab.gui.model.state import State
from ibexlab.measure.session import Session

Option = tuple[str, str | int | None]
"""A name without its dashes, and a value. True makes it a switch, and None leaves it out."""


def words_for(values: Mapping[str, Any], *owners: Callable[..., Any]) -> list[str]:
    """The words that give those of `values` which are options of `owners`."""
    options = (each for owner in owners for each in options_of(owner).values())
    given = (option for option in options if option.name in values)
    return [word for option in given for word in option.command_words(values[option.name])]


def plain_command(*words: str) -> str:
    """For a POSIX shell, in any folder."""
    return shlex.join(["ibexlab", *words])


def experiment_word(state: State) -> str:
    experiment = state.experiment
    assert experiment is not None
    return experiment.name if experiment.bundled else str(experiment.path)


def build_command(state: State) -> str:
    return plain_command("build", experiment_word(state), *words_for(state.build_values, Session))


def command_line(command: str, state: State, options: Iterable[Option], *switches: str) -> str:
    """The options that all commands have are added."""
    words = [*_words(options), *switches, *words_for(state.run_values(), Session)]
    return plain_command(command, experiment_word(state), *words)


def _words(options: Iterable[Option]) -> Iterator[str]:
    for name, value in options:
        if value is True:
            yield f"--{name}"
        elif str(value).startswith("-"):  # apart, it would be taken for an option
            yield f"--{name}={value}"
        elif value is not None:
            yield from (f"--{name}", str(value))


def build_options(state: State) -> Iterator[Option]:
    values = state.build_values
    yield from (("set", f"{name}={value}") for name, value in values["parameters"].items())
    yield from (("flags", flags) for flags in values["flags"])
    yield "core", None if values["core"] == "ibex" else values["core"]


def input_options(state: State, fields: Mapping[str, str]) -> Iterator[Option]:
    values = state.input_values(fields)
    yield "input", values["input"]
    yield from (("field", f"{name}={text}") for name, text in values["fields"].items())


def extended(line: str, *words: str) -> str:
    return f"{line} {shlex.join(words)}"
