"""What the page's jobs do on their thread. What needs NumPy loads only then."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ibexlab import traces
from ibexlab.base import paths
from ibexlab.base.options import options_of
from ibexlab.base.presentation import Result
from ibexlab.gui.model.job import Context, Job
from ibexlab.gui.model.state import Background, read_options
from ibexlab.gui.pages.job_page import Request
from ibexlab.measure.options import Jobs
from ibexlab.traces.analysis import ANALYSES
from ibexlab.traces.plan import (
    DEFAULT_MAX_FAULTS,
    DEMO,
    PROBE,
    Folder,
    MaxFaults,
    Rows,
    Scheduler,
    plan_with,
)

if TYPE_CHECKING:
    from ibexlab.traces.live import Live
    from ibexlab.traces.result import CampaignResult

T = TypeVar("T")
TRACES_PAGE = "the Traces page"
HOW = "jobs", "scheduler", "max_faults"
"""The options that change no row, and so hold for a resume too."""


def in_background(job: Job[T], experiment: str, scope: str) -> Job[T]:
    """As a capture, which has the page and its scope to itself."""
    uses = () if scope in (PROBE, DEMO) else (f"the scope {scope}",)
    behind = Background(TRACES_PAGE, f"the capture of {experiment}")
    return replace(job, uses=uses, background=behind)


def campaigns_folder() -> Path:
    return paths.data_dir() / "campaigns"


def unused_folder(name: str) -> Path:
    """Where a campaign goes for which the user names no folder."""
    numbered = (campaigns_folder() / f"{name}-{n}" for n in itertools.count(1))
    return next(folder for folder in numbered if not folder.exists())


def capture(
    context: Context,
    *,
    check: bool,
    traces: Rows = None,
    out: Folder = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    max_faults: MaxFaults = DEFAULT_MAX_FAULTS,
    **plan: Any,
) -> Result:
    """Publishes the set-up's check and then previews, or with `check` ends after the first."""
    from ibexlab.traces import capture as engine

    def grow(live: Live) -> None:
        _previews(context)(live)
        context.detach()  # the campaign exists, with its own copy of the program and the sources

    options = engine.CaptureOptions(traces, jobs, scheduler, max_faults, context.publish, grow)
    folder = out or unused_folder(context.session.configuration.experiment.name)
    if check:
        return engine.check_setup(context.session, plan_with(**plan), options, folder)
    return engine.capture(context.session, folder, plan_with(**plan), options)


def resume(folder: Path, typed: Request, on_chip: bool, context: Context) -> CampaignResult:
    from ibexlab.traces import capture as engine

    how = read_options(options_of(capture).values(), typed)
    state, options = context.state, engine.CaptureOptions(**how, on_update=_previews(context))
    target = context.target if on_chip else state.observed.address
    context.detach()
    return engine.resume(folder, options, target, context.progress, secure_send=state.secure_send)


def review(folder: Path, context: Context) -> CampaignResult:
    from ibexlab.traces import captured

    return captured.review(folder, _previews(context), context.progress)


def glance(folder: Path, _context: Context) -> CampaignResult:
    return traces.Captured(traces.Campaign(folder), "running")


def analyze(folder: Path, name: str, typed: Request, context: Context) -> CampaignResult:
    options = read_options(options_of(ANALYSES[name].load()).values(), typed)
    return traces.analyze(traces.Campaign(folder), name, progress=context.progress, **options)


def split(folder: Path, sample: int, order: int, context: Context) -> dict[str, float]:
    campaign = traces.Campaign(folder)
    return traces.split_by_signal(campaign, sample, order=order, progress=context.progress)


def import_file(file: Path, folder: Path, values: Request, context: Context) -> CampaignResult:
    return traces.import_traces(file, folder, progress=context.progress, **values)


def export(folder: Path, file: Path, context: Context, **switches: bool) -> CampaignResult:
    from ibexlab.traces.export import Exported

    return Exported.write(folder, file, context.progress, **switches)


def _previews(context: Context) -> Callable[[Live], None]:
    """The writer's own Campaign changes as it writes, so the window gets another."""
    return lambda live: context.publish(
        traces.Captured.of(traces.Campaign(live.campaign.folder), live)
    )
