"""A function for each command."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TypedDict, Unpack

from ibexlab.arguments import file_or_none, or_default, require
from ibexlab.chip.core import Core
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.experiment.hexdata import Data
from ibexlab.experiment.parameters import Choices
from ibexlab.gateware.area import Area, areas
from ibexlab.measure import profile as profiling
from ibexlab.measure import selfcheck as checking
from ibexlab.measure import verify as verifying
from ibexlab.measure.profile import Profile
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.measure.sweep.engine import SweepOptions, run_sweeps
from ibexlab.measure.sweep.plan import Plan, named_plans
from ibexlab.measure.sweep.sweeps import Sweeps
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import TimingPlan
from ibexlab.measure.timing.summary import Timing
from ibexlab.measure.verify import Verification
from ibexlab.progress import Progress
from ibexlab.targets import SIMULATOR, Target, connect
from ibexlab.toolchain.program import Program

Where = str | os.PathLike[str] | Experiment


class Options(TypedDict, total=False):
    """The keyword arguments of Session."""

    parameters: Choices
    flags: str | Sequence[str]
    core: str | Core
    target: str | Target
    seed: int
    max_cycles: int | None
    rng: str
    secure_send: bool
    waves: str | os.PathLike[str] | None
    keep_history: bool
    progress: Progress | None


def build(experiment: Where, **options: Unpack[Options]) -> Program:
    """Compile an experiment. Raises BuildError for a mistake in its sources."""
    return Session(experiment, **options).build()


def run(
    experiment: Where,
    input: Data | None = None,
    *,
    fields: Mapping[str, Data] | None = None,
    expect: Data | None = None,
    chunk: int | None = None,
    **options: Unpack[Options],
) -> RunResult:
    """Build, upload and run an experiment once. A trap or a mismatch is a result, not an error."""
    with Session(experiment, **options) as session:
        return session.run(input, fields=fields, expect=expect, chunk=chunk)


def verify(
    experiment: Where,
    *,
    vectors: str | os.PathLike[str] | None = None,
    random: int | None = None,
    fields: Mapping[str, Data] | None = None,
    parity: bool = False,
    **options: Unpack[Options],
) -> Verification:
    """Check an experiment against a vector file, or against its reference on random inputs."""
    with Session(experiment, **options) as session:
        file = file_or_none("vectors", vectors)
        return verifying.verify(session, vectors=file, random=random, fields=fields, parity=parity)


def sweep(
    experiment: Where,
    plan: Plan | str,
    options: SweepOptions | None = None,
    progress: Progress | None = None,
) -> Sweeps:
    """Run a plan, or the manifest's sweeps whose names match a pattern: one result for each."""
    require("plan", plan, Plan | str, 'a Plan({"NAME": [values]}), or the name of a sweep')
    options = or_default("options", options, SweepOptions)
    opened = open_experiment(experiment)
    plans = named_plans(opened, plan) if isinstance(plan, str) else [plan]
    return Sweeps(run_sweeps(opened, plans, options, or_default("progress", progress, Progress)))


def profile(
    experiment: Where,
    input: Data | None = None,
    *,
    fields: Mapping[str, Data] | None = None,
    window: str | int | None = None,
    **options: Unpack[Options],
) -> Profile:
    """Charge every cycle of one run to an instruction, a line and a function."""
    with Session(experiment, **options) as session:
        name = None if window is None else str(window)
        return profiling.profile(session, input, fields=fields, window=name)


def time(experiment: Where, plan: TimingPlan | None = None, **options: Unpack[Options]) -> Timing:
    """Find out whether the cycle count depends on the input, and at which instruction."""
    with Session(experiment, **options) as session:
        return time_runs(session, or_default("plan", plan, TimingPlan))


def area(*cores: str | Core, progress: Progress | None = None) -> list[Area]:
    """The LUTs, flip-flops and gate equivalents of the plain core, and then of each given one."""
    return areas([Core.parse(core) for core in cores], progress or Progress())


def selfcheck(
    target: str = SIMULATOR, *, core: str | Core = "ibex", progress: Progress | None = None
) -> list[checking.Outcome]:
    """Check a target's link, memory and timer, and compare it with the simulator."""
    progress = progress or Progress()
    with connect(target, core=core, progress=progress) as connected:
        return checking.selfcheck(connected, progress)
