"""The Python API: a function for each command, and the names that `import ibexlab` gives.

Those for power traces are in `ibexlab.traces`, since they load NumPy. See docs/api.md.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypedDict, Unpack, cast

from ibexlab.base.arguments import as_path, or_default, require
from ibexlab.base.errors import (
    CancelledError,
    IbexLabError,
    InputError,
    Rejected,
    TargetError,
    ToolError,
)
from ibexlab.base.progress import Progress
from ibexlab.base.run_point import RunPoint
from ibexlab.chip.core import Core
from ibexlab.chip.core_options import CoreOption
from ibexlab.debugger.gdb import TerminalDebugger
from ibexlab.debugger.start import DebugStart
from ibexlab.experiment.cores import described_options
from ibexlab.experiment.expected_notes import note
from ibexlab.experiment.experiment import Experiment, bundled_experiments, open_experiment
from ibexlab.experiment.hexdata import Data
from ibexlab.experiment.parameters import Choices
from ibexlab.experiment.starters import create_experiment
from ibexlab.gateware.area import Area, areas
from ibexlab.gateware.bitstream.build import build_bitstream
from ibexlab.measure import disassembly
from ibexlab.measure import profile as profiling
from ibexlab.measure import selfcheck as checking
from ibexlab.measure import verify as verifying
from ibexlab.measure.disassembly import Disassembly
from ibexlab.measure.options import AnyPath
from ibexlab.measure.profile_comparison import compare_profiles
from ibexlab.measure.profile_result import Profile
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.measure.sweep.engine import SweepOptions, sweep_together
from ibexlab.measure.sweep.plan import Plan, named_plans
from ibexlab.measure.sweep.result import SweepResult
from ibexlab.measure.sweep.sweeps import Sweeps
from ibexlab.measure.taint.engine import follow_secrets
from ibexlab.measure.taint.plan import TaintPlan
from ibexlab.measure.taint.result import Taint
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import TimingPlan
from ibexlab.measure.timing.summary import Timing
from ibexlab.measure.verification import Verification
from ibexlab.targets import DEFAULT_TARGET, Target, connect
from ibexlab.targets.loading import load as load_bitstream
from ibexlab.toolchain.diagnostics import BuildError
from ibexlab.toolchain.program import Program
from ibexlab.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from ibexlab.traces.capture import Captured, CaptureOptions
    from ibexlab.traces.plan import CapturePlan
    from ibexlab.traces.preview import Preview

__all__ = [
    "BuildError",
    "CancelledError",
    "DebugStart",
    "Disassembly",
    "Experiment",
    "IbexLabError",
    "InputError",
    "Plan",
    "Profile",
    "Program",
    "Progress",
    "Rejected",
    "RunPoint",
    "RunResult",
    "Session",
    "SweepOptions",
    "SweepResult",
    "Sweeps",
    "Taint",
    "TaintPlan",
    "Target",
    "TargetError",
    "Timing",
    "TimingPlan",
    "ToolError",
    "Verification",
    "__version__",
    "area",
    "build",
    "build_bitstream",
    "bundled_experiments",
    "compare_profiles",
    "connect",
    "core_options",
    "create_experiment",
    "debug",
    "disassemble",
    "load_bitstream",
    "note",
    "open_experiment",
    "profile",
    "run",
    "selfcheck",
    "sweep",
    "taint",
    "time",
    "verify",
]

Where = AnyPath | Experiment


class Options(TypedDict, total=False):
    """The keyword arguments of Session, which explains them."""

    parameters: Choices
    flags: str | Sequence[str]
    compiler: AnyPath | None
    core: str | Core
    target: str | Target
    seed: int
    max_cycles: int | None
    rng: str
    secure_send: bool
    waves: AnyPath | None
    keep_history: bool
    progress: Progress | None


def build(experiment: Where, **options: Unpack[Options]) -> Program:
    """Compile an experiment. Raises BuildError for a mistake in its sources.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        options: The keyword arguments of Session, such as `parameters`, `flags` and `core`.
    """
    return Session(experiment, **options).build()


def run(
    experiment: Where,
    input: Data | None = None,
    *,
    fields: Mapping[str, Data] | None = None,
    expect: Data | None = None,
    chunk: int | None = None,
    run_seed: str | int | None = None,
    **options: Unpack[Options],
) -> RunResult:
    """Build, upload and run an experiment once. A trap or a mismatch is a result, not an error.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        input: The value of the primary field: bytes, hex text or a Path.
        fields: The values of other fields, by name. A field without one takes its example.
        expect: The output to demand, in place of the reference's.
        chunk: Cut `input` into independent runs of this many bytes, and join their outputs.
        run_seed: That of the run to repeat, such as a failure of `verify`.
        options: The keyword arguments of Session.
    """
    with Session(experiment, **options) as session:
        return session.run(input, fields=fields, expect=expect, chunk=chunk, run_seed=run_seed)


def verify(
    experiment: Where,
    *,
    vectors: AnyPath | None = None,
    random: int | None = None,
    fields: Mapping[str, Data] | None = None,
    parity: bool = False,
    jobs: int | None = None,
    **options: Unpack[Options],
) -> Verification:
    """Check an experiment on many inputs. Raises InputError if nothing could be compared.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        vectors: A file of inputs and answers, in a format of docs/vectors.md.
        random: Without `vectors`, how many seeded inputs to check against the reference (100).
        fields: Values that stay fixed, and fill the fields that the file lacks.
        parity: Whether the target must also give the RTL's output and cycles.
        jobs: Simulators at a time, by default one a processor. It changes no result.
        options: The keyword arguments of Session.
    """
    with Session(experiment, **options) as session:
        return verifying.verify(
            session, vectors=vectors, random=random, fields=fields, parity=parity, jobs=jobs
        )


def sweep(
    experiment: Where,
    plan: Plan | str,
    options: SweepOptions | None = None,
    progress: Progress | None = None,
    *,
    also: Sequence[Where] = (),
) -> Sweeps:
    """Verify and time a matrix of builds. There is one result for each plan.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        plan: The axes; or the name of the manifest's sweeps, in which * is a wildcard.
        options: What is the same for all cells, such as the target and the seed.
        progress: Gets the steps and notes of the work, and can cancel it.
        also: More experiments to sweep by the same plan or name, for one chart of them all.
    """
    require("also", also, list | tuple, "a list of experiments")
    require("plan", plan, Plan | str, 'a Plan({"NAME": [values]}), or the name of a sweep')
    options = or_default("options", options, SweepOptions)
    return sweep_together(
        [open_experiment(each) for each in (experiment, *also)],
        lambda opened: named_plans(opened, plan) if isinstance(plan, str) else [plan],
        options,
        or_default("progress", progress, Progress),
    )


def profile(
    experiment: Where,
    input: Data | None = None,
    *,
    fields: Mapping[str, Data] | None = None,
    window: str | int | None = None,
    energy: Mapping[str, float] | None = None,
    run_seed: str | int | None = None,
    **options: Unpack[Options],
) -> Profile:
    """Charge every cycle of one run to an instruction, a line and a function.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        input: The value of the primary field: bytes, hex text or a Path.
        fields: The values of other fields, by name.
        window: The one to profile, by name or by number from 1. By default all.
        energy: Costs in fJ for the estimate of energy, by name: read, write, cycle or flip.
        run_seed: That of the run to repeat, such as a failure of `verify`.
        options: The keyword arguments of Session.
    """
    with Session(experiment, **options) as session:
        return profiling.profile(
            session, input, fields=fields, window=window, energy=energy, run_seed=run_seed
        )


def disassemble(
    experiment: Where,
    input: Data | None = None,
    *,
    fields: Mapping[str, Data] | None = None,
    function: str | None = None,
    cycles: bool = False,
    window: str | int | None = None,
    run_seed: str | int | None = None,
    **options: Unpack[Options],
) -> Disassembly:
    """List a program's instructions. The result's `against` compares it with another build.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        input: The value of the primary field: bytes, hex text or a Path.
        fields: The values of other fields, by name.
        function: The one function to list, inlined or not, or an assembler macro.
        cycles: Whether to run it once, for each instruction's cycles. An input or window says so.
        window: The one whose cycles count, by name or by number from 1. By default all.
        run_seed: That of the run to repeat, such as a failure of `verify`.
        options: The keyword arguments of Session.
    """
    with Session(experiment, **options) as session:
        return disassembly.disassemble(
            session,
            input,
            fields=fields,
            function=function,
            cycles=cycles,
            window=window,
            run_seed=run_seed,
        )


def time(experiment: Where, plan: TimingPlan | None = None, **options: Unpack[Options]) -> Timing:
    """Find out whether the cycle count depends on the input, and at which instruction.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        plan: Which inputs to try. By default 1,000, in which every field varies.
        options: The keyword arguments of Session.
    """
    with Session(experiment, **options) as session:
        return time_runs(session, or_default("plan", plan, TimingPlan))


def taint(experiment: Where, plan: TaintPlan | None = None, **options: Unpack[Options]) -> Taint:
    """Follow the secrets through a program, to each place where they can decide its time.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        plan: Which bytes are secret, and which inputs to try. By default the manifest's, on 16.
        options: The keyword arguments of Session.
    """
    with Session(experiment, **options) as session:
        return follow_secrets(session, or_default("plan", plan, TaintPlan))


def debug(
    experiment: Where, start: DebugStart | RunPoint | None = None, **options: Unpack[Options]
) -> None:
    """Step through a run with GDB, in this process's terminal. It returns when GDB is quit.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        start: Which run, and where in it; or the point of a finding. By default `main`.
        options: The keyword arguments of Session.
    """
    point = start if isinstance(start, RunPoint) else None
    given = DebugStart.at(start) if isinstance(start, RunPoint) else start
    begin = or_default("start", given, DebugStart)
    if point and point.experiment:
        experiment, options = point.experiment, cast(Options, {**options, **point.options})
    with Session(experiment, **options) as session:
        if point and point.image_hash not in (None, session.program.image_hash):
            cause = "The point lies in a run of another program."
            raise InputError(cause, "Give the same sources and options, or run it again.")
        TerminalDebugger(session, begin).run()


def capture_traces(
    experiment: Where,
    folder: AnyPath,
    plan: CapturePlan | None = None,
    options: CaptureOptions | None = None,
    **session_options: Unpack[Options],
) -> Captured:
    """Start a campaign of power traces.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        folder: A new or empty one, for the campaign.
        plan: What each row holds. By default a random primary input, on the simulated probe.
        options: How many traces to take, and how to run the campaign.
        session_options: The keyword arguments of Session.
    """
    from ibexlab.traces.capture import CaptureOptions, capture
    from ibexlab.traces.plan import CapturePlan

    plan = or_default("plan", plan, CapturePlan)
    options = or_default("options", options, CaptureOptions)
    with Session(experiment, **session_options) as session:
        return capture(session, as_path("folder", folder), plan, options)


def preview_traces(
    experiment: Where,
    plan: CapturePlan | None = None,
    *,
    shots: int = 32,
    auto_gain: bool = False,
    **session_options: Unpack[Options],
) -> Preview:
    """Look at a few traces for clipping and jitter, and store nothing.

    Args:
        experiment: A folder, an ELF file, the name of a bundled experiment, or an Experiment.
        plan: The scope with its options, the inputs and the cycles.
        shots: How many runs to look at.
        auto_gain: First find the gain that fills the converter's range, if the scope allows.
        session_options: The keyword arguments of Session.
    """
    from ibexlab.traces.plan import CapturePlan
    from ibexlab.traces.previewing import preview

    plan = or_default("plan", plan, CapturePlan)
    with Session(experiment, **session_options) as session:
        return preview(session, plan, shots=shots, auto_gain=auto_gain)


def resume_capture(
    folder: AnyPath,
    options: CaptureOptions | None = None,
    *,
    target: str | Target = DEFAULT_TARGET,
    progress: Progress | None = None,
) -> Captured:
    """Continue a campaign that was stopped, or extend one.

    Args:
        folder: The campaign's.
        options: How to run it. With `traces`, it is extended to that many in all.
        target: As for a Session. The other settings are those with which the campaign began.
        progress: Gets the steps and notes of the work, and can cancel it.
    """
    from ibexlab.traces.capture import CaptureOptions, resume

    options = or_default("options", options, CaptureOptions)
    progress = or_default("progress", progress, Progress)
    return resume(as_path("folder", folder), options, target, progress)


def core_options(experiment: Where | None = None) -> list[CoreOption]:
    """What can follow "ibex+" in a core's name, each with its group and description.

    Args:
        experiment: Its own extensions are then listed too.
    """
    return described_options(None if experiment is None else open_experiment(experiment).manifest)


def area(*cores: str | Core, progress: Progress | None = None) -> list[Area]:
    """The LUTs, flip-flops and gate equivalents of the plain core, and then of each given one.

    Args:
        cores: Such as "ibex+zkn". The first synthesis of each takes minutes.
        progress: Gets the steps and notes of the work, and can cancel it.
    """
    return areas([Core.parse(core) for core in cores], progress or Progress())


def selfcheck(
    target: str = DEFAULT_TARGET, *, core: str | Core = "ibex", progress: Progress | None = None
) -> list[checking.Outcome]:
    """Check a target's link, memory and timer, and compare it with the RTL.

    Args:
        target: "sim", "model", "rtl", "serial:PORT" or "pynq:HOST".
        core: The core to simulate, or whose extensions a board must have.
        progress: Gets the steps and notes of the work, and can cancel it.
    """
    progress = progress or Progress()
    with connect(target, core=core, progress=progress) as connected:
        connected.require(Core.parse(core), progress)
        return checking.selfcheck(connected, progress)
