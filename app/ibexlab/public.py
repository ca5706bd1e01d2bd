"""The public API: the names that `import ibexlab` gives. See docs/api.md."""

from ibexlab.api import area, build, profile, run, selfcheck, sweep, time, verify
from ibexlab.boards import load as load_bitstream
from ibexlab.errors import (
    CancelledError,
    IbexLabError,
    InputError,
    Rejected,
    TargetError,
    ToolError,
)
from ibexlab.experiment.experiment import Experiment, bundled_experiments, open_experiment
from ibexlab.experiment.starters import create_experiment
from ibexlab.gateware.bitstream.build import build_bitstream
from ibexlab.measure.profile import Profile, compare_profiles
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.measure.sweep.engine import SweepOptions
from ibexlab.measure.sweep.plan import Plan
from ibexlab.measure.sweep.rows import SweepResult
from ibexlab.measure.sweep.sweeps import Sweeps
from ibexlab.measure.timing.inputs import TimingPlan
from ibexlab.measure.timing.summary import Timing
from ibexlab.measure.verify import Verification
from ibexlab.progress import Progress
from ibexlab.targets import Target, connect
from ibexlab.toolchain.diagnostics import BuildError
from ibexlab.toolchain.program import Program
from ibexlab.version import VERSION as __version__  # noqa: N811

__all__ = [
    "BuildError",
    "CancelledError",
    "Experiment",
    "IbexLabError",
    "InputError",
    "Plan",
    "Profile",
    "Program",
    "Progress",
    "Rejected",
    "RunResult",
    "Session",
    "SweepOptions",
    "SweepResult",
    "Sweeps",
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
    "create_experiment",
    "load_bitstream",
    "open_experiment",
    "profile",
    "run",
    "selfcheck",
    "sweep",
    "time",
    "verify",
]
