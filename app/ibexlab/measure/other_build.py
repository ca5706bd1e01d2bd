"""The options that name a build to compare with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from ibexlab.base.errors import InputError
from ibexlab.base.options import ListOption, MappingOption, Option
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.measure.options import ONE_A_LINE
from ibexlab.measure.profile import profile
from ibexlab.measure.profile_result import Profile
from ibexlab.measure.session import Session


def other_build(
    experiment: str | Experiment,
    setup: Mapping[str, Any],
    progress: Progress,
    against: Annotated[
        str | None,
        Option("Compare with another folder or ELF.", label="Other experiment", metavar="EXP"),
    ] = None,
    against_set: Annotated[
        Mapping[str, Any] | None,
        MappingOption("Compare with another parameter.", label="Other parameters"),
    ] = None,
    against_flags: Annotated[
        Sequence[str],
        ListOption(
            "Compare with other compiler flags.",
            label="Other flags",
            metavar="FLAGS",
            item=ONE_A_LINE,
        ),
    ] = (),
) -> Session:
    """The session of `experiment` and `setup`, but for what the options change."""
    setup = dict(setup)
    parameters, flags = setup.get("parameters", {}), setup.get("flags", ())
    if against:  # it keeps the choices that it knows, so that like is compared with like
        other = open_experiment(against)
        known = {name.lower() for name in other.manifest.parameters}
        parameters = {name: value for name, value in parameters.items() if name.lower() in known}
        if other.prebuilt:
            flags, setup["compiler"] = (), None
    setup |= {"parameters": {**parameters, **(against_set or {})}, "flags": against_flags or flags}
    return Session(against or experiment, **setup, progress=progress)


def profile_to_compare(session: Session, **given: Any) -> Profile:
    """Raises InputError if its run goes wrong, since its cycles would then mean nothing."""
    if not (found := profile(session, **given)).ok:
        raise InputError(f"The build to compare with gives no valid count. {found.verdict}")
    return found
