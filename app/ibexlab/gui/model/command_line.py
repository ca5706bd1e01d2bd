"""What the window is set to, as arguments of the command line."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Mapping

from ibexlab.experiment.hexdata import file_of
from ibexlab.experiment.parameters import defaults
from ibexlab.gui.model.choices import whole_number
from ibexlab.gui.model.state import PLAIN_CORE, State

Option = tuple[str, str | int | None]
"""A name without its dashes, and a value. True makes it a switch, and None leaves it out."""


def command_line(command: str, state: State, options: Iterable[Option], *switches: str) -> str:
    """For a POSIX shell, in any folder. The options that all commands have are added."""
    shared: list[Option] = [
        ("seed", whole_number(state.stimulus.seed, "seed")),
        ("max-cycles", whole_number(state.stimulus.max_cycles, "cycle limit")),
        ("target", state.address if state.on_board else None),
    ]
    words = [*_words([*options, *shared]), *switches, *["--secure-send"] * state.secure_send]
    return plain_command(command, experiment_word(state), *words)


def build_command(state: State) -> str:
    return plain_command("build", experiment_word(state), *_words(build_options(state)))


def _words(options: Iterable[Option]) -> Iterator[str]:
    for name, value in options:
        if value is True:
            yield f"--{name}"
        elif str(value).startswith("-"):  # apart, it would be taken for an option
            yield f"--{name}={value}"
        elif value is not None:
            yield from (f"--{name}", str(value))


def experiment_word(state: State) -> str:
    experiment = state.experiment
    assert experiment is not None
    return experiment.name if experiment.bundled else str(experiment.path)


def build_options(state: State) -> Iterator[Option]:
    assert state.experiment is not None
    default = defaults(state.experiment.manifest)
    for name, value in state.recipe.parameters.items():
        if value != default.get(name):
            yield "set", f"{name}={value}"
    yield "flags", state.recipe.flags.strip() or None
    yield "core", None if state.recipe.core == PLAIN_CORE else state.recipe.core


def input_options(state: State, fields: Mapping[str, str]) -> Iterator[Option]:
    primary = state.interface.primary if state.interface else None
    for name, text in fields.items():
        yield ("input", data(text)) if name == primary else ("field", f"{name}={data(text)}")


def data(text: str) -> str:
    """Hex as it is, and a file by its full name."""
    return f"@{file.absolute()}" if (file := file_of(text)) else text


def plain_command(*words: str) -> str:
    """One that needs no experiment."""
    return shlex.join(["ibexlab", *words])


def extended(line: str, *words: str) -> str:
    return f"{line} {shlex.join(words)}"
