"""The words of a command that measures the same again, in any folder."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any

from ibexlab.base.options import words_for
from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.parameters import defaults
from ibexlab.measure.options import DEFAULT_MAX_CYCLES
from ibexlab.measure.session import Session


def experiment_word(experiment: Experiment) -> str:
    return experiment.name if experiment.bundled else str(experiment.path)


def in_full(compiler: str) -> str:
    return os.path.abspath(compiler) if os.sep in compiler else compiler  # noqa: PTH100


def in_hex(fields: Mapping[str, bytes]) -> dict[str, str]:
    """The bytes themselves stand in a command, since a file that held them may change."""
    return {name: value.hex() for name, value in fields.items()}


def session_words(experiment: Experiment, values: Mapping[str, Any]) -> list[str]:
    """`values` are what a Session's options came to. Those that go without saying are left out."""
    parameters, core, compiler = values["parameters"], values["core"], values["compiler"]
    usual = defaults(experiment.manifest)
    chosen = {name: value for name, value in parameters.items() if value != usual.get(name)}
    if experiment.configure(chosen, core=core).parameters != parameters:  # the core picks another
        chosen = parameters
    unasked = experiment.configure(chosen, core=core).settings
    limit = unasked.max_cycles or DEFAULT_MAX_CYCLES
    needed = {
        "parameters": chosen,
        "flags": tuple(values["flags"]),
        "compiler": in_full(compiler) if compiler and compiler != unasked.compiler else None,
        "max_cycles": None if values["max_cycles"] == limit else values["max_cycles"],
    }
    return words_for({**values, **needed}, Session)
