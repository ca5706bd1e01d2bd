"""What the window is set to, as arguments of the command line."""

from __future__ import annotations

import shlex

from ibexlab.base.options import words_for
from ibexlab.gui.model.state import State
from ibexlab.measure.session import Session


def plain_command(*words: str) -> str:
    """For a POSIX shell, in any folder."""
    return shlex.join(["ibexlab", *words])


def experiment_word(state: State) -> str:
    experiment = state.experiment
    assert experiment is not None
    return experiment.name if experiment.bundled else str(experiment.path)


def build_command(state: State) -> str:
    return plain_command("build", experiment_word(state), *words_for(state.build_values, Session))
