"""What `ibexlab.traces` offers, and one-line forms of a capture."""

from __future__ import annotations

import os
from typing import Unpack

from ibexlab.api import Options, Where
from ibexlab.arguments import as_path, or_default
from ibexlab.measure.session import Session
from ibexlab.progress import Progress
from ibexlab.targets import SIMULATOR, Target
from ibexlab.traces.analysis.attacks import attack_aes, signal_to_noise
from ibexlab.traces.analysis.leakage import split_by_signal, t_test
from ibexlab.traces.capture import Captured, CaptureOptions, capture, resume
from ibexlab.traces.export import export_traces, load_traces
from ibexlab.traces.plan import CapturePlan
from ibexlab.traces.shots import Mark
from ibexlab.traces.store import Campaign

__all__ = [
    "Campaign",
    "CaptureOptions",
    "CapturePlan",
    "Captured",
    "Mark",
    "attack_aes",
    "capture_traces",
    "export_traces",
    "load_traces",
    "resume_capture",
    "signal_to_noise",
    "split_by_signal",
    "t_test",
]


def capture_traces(
    experiment: Where,
    folder: str | os.PathLike[str],
    plan: CapturePlan | None = None,
    options: CaptureOptions | None = None,
    **session_options: Unpack[Options],
) -> Captured:
    """Start a campaign in a new or empty folder."""
    plan = or_default("plan", plan, CapturePlan)
    options = or_default("options", options, CaptureOptions)
    with Session(experiment, **session_options) as session:
        return capture(session, as_path("folder", folder), plan, options)


def resume_capture(
    folder: str | os.PathLike[str],
    options: CaptureOptions | None = None,
    *,
    target: str | Target = SIMULATOR,
    progress: Progress | None = None,
) -> Captured:
    """Continue a campaign, or extend it to `options.traces`."""
    options = or_default("options", options, CaptureOptions)
    progress = or_default("progress", progress, Progress)
    return resume(as_path("folder", folder), options, target, progress)
