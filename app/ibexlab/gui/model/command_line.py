"""What the window is set to, as arguments of the command line."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping
from typing import Any

from ibexlab.base.options import options_of
from ibexlab.gui.model.state import State
from ibexlab.measure.session import Session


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
