"""The options that name a build to compare with."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated

from ibexlab.base.options import ListOption, MappingOption, Option
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Values
from ibexlab.cli.options import open_session
from ibexlab.experiment.experiment import open_experiment
from ibexlab.measure.session import Session


def open_other_build(
    experiment: str,
    setup: Values,
    progress: Progress,
    against: Annotated[
        str | None, Option("Compare with another folder or ELF.", metavar="EXP")
    ] = None,
    against_set: Annotated[Values | None, MappingOption("Compare with another parameter.")] = None,
    against_flags: Annotated[
        Sequence[str], ListOption("Compare with other compiler flags.", metavar="FLAGS")
    ] = (),
) -> Session:
    """It is the build of `experiment` and `setup`, but for what the options change."""
    parameters, flags = setup.get("parameters", {}), setup.get("flags", ())
    if against:  # it keeps the choices that it knows, so that like is compared with like
        other = open_experiment(against)
        parameters = {n: v for n, v in parameters.items() if n in other.manifest.parameters}
        if other.prebuilt:
            flags, setup = (), setup | {"compiler": None}
    changes = {"parameters": parameters | (against_set or {}), "flags": against_flags or flags}
    return open_session(against or experiment, setup | changes, progress)


OtherBuild = Annotated[Values, OptionsOf(open_other_build)]
