"""Ibex Lab: exact cycle counts for cryptographic code, on a chip with two Ibex cores.

The names below are the public API. See docs/api.md.
"""

from ibexlab.api import build, run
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
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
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
    "Program",
    "Progress",
    "Rejected",
    "RunResult",
    "Session",
    "Target",
    "TargetError",
    "ToolError",
    "__version__",
    "build",
    "bundled_experiments",
    "connect",
    "create_experiment",
    "open_experiment",
    "run",
]
