"""What the window is set to, as arguments of the command line."""

from __future__ import annotations

import shlex
from collections.abc import Iterable

from ibexlab.base.options import words_for
from ibexlab.gui.model.state import PLAIN_CORE, Recipe, State
from ibexlab.measure.session import Session


def plain_command(*words: str) -> str:
    """For a POSIX shell, in any folder."""
    return shlex.join(["ibexlab", *words])


def experiment_word(state: State) -> str:
    experiment = state.experiment
    assert experiment is not None
    return experiment.name if experiment.bundled else str(experiment.path)


def build_command(state: State, *more: str) -> str:
    words = words_for(state.build_values, Session)
    return plain_command("build", experiment_word(state), *words, *more)


def extension_words(state: State, cores: Iterable[str]) -> list[str]:
    """For a command without an experiment, if one of `cores` has an extension of the open one."""
    own = state.experiment.manifest.own_extensions if state.experiment else {}
    needed = any(name in own for core in cores for name in core.split("+"))
    return ["--experiment", experiment_word(state)] if needed else []


def core_words(state: State) -> list[str]:
    """The chosen core, for a command without an experiment."""
    name = state.core.name
    return [] if name == PLAIN_CORE else ["--core", name, *extension_words(state, [name])]


def words_against(then: Recipe, now: Recipe) -> list[str]:
    """A command can make an earlier build again only with the same sources, core and compiler."""
    if (then.revision, then.core, then.compiler) != (now.revision, now.core, now.compiler):
        return []
    others = (item for item in then.parameters.items() if item not in now.parameters.items())
    words = [f"--against-set={name}={value}" for name, value in others]
    return words + [f"--against-flags={then.flags}"] * (then.flags != now.flags)
