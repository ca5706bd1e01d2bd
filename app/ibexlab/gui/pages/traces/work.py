"""What the page's jobs do on their thread. What needs NumPy loads only then."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ibexlab import traces
from ibexlab.base import paths
from ibexlab.base.options import options_of
from ibexlab.base.presentation import Result
from ibexlab.gui.model.job import Context
from ibexlab.gui.model.state import State, read_options
from ibexlab.gui.pages.job_page import Request
from ibexlab.traces.analysis import ANALYSES
from ibexlab.traces.plan import Folder, Rows, plan_with

if TYPE_CHECKING:
    from ibexlab.traces.live import Live
    from ibexlab.traces.result import CampaignResult


def campaigns_folder() -> Path:
    return paths.data_dir() / "campaigns"


def unused_folder(state: State) -> Path:
    """Where a campaign goes for which the user names no folder."""
    assert state.experiment is not None
    numbered = (campaigns_folder() / f"{state.experiment.name}-{n}" for n in itertools.count(1))
    return next(folder for folder in numbered if not folder.exists())


def capture(
    context: Context, *, check: bool, traces: Rows = None, out: Folder = None, **plan: Any
) -> Result:
    """Publishes the set-up's check and then previews, or with `check` ends after the first."""
    from ibexlab.traces import capture as engine

    options = engine.CaptureOptions(traces, on_setup=context.publish, on_update=_previews(context))
    folder = out or unused_folder(context.state)
    if check:
        return engine.check_setup(context.session, plan_with(**plan), options, folder)
    return engine.capture(context.session, folder, plan_with(**plan), options)


def resume(folder: Path, typed: str, on_chip: bool, context: Context) -> CampaignResult:
    from ibexlab.traces import capture as engine

    total = read_options(options_of(capture).values(), {"traces": typed})
    state, options = context.state, engine.CaptureOptions(**total, on_update=_previews(context))
    target = context.target if on_chip else state.observed.address
    return engine.resume(folder, options, target, context.progress, secure_send=state.secure_send)


def review(folder: Path, context: Context) -> CampaignResult:
    from ibexlab.traces import captured

    return captured.review(folder, _previews(context), context.progress)


def glance(folder: Path, _context: Context) -> CampaignResult:
    campaign = traces.Campaign(folder)
    return traces.Captured(campaign, "running", campaign.rows, {})


def analyze(folder: Path, name: str, typed: Request, context: Context) -> CampaignResult:
    options = read_options(options_of(ANALYSES[name].load()).values(), typed)
    return traces.analyze(traces.Campaign(folder), name, progress=context.progress, **options)


def split(folder: Path, sample: int, order: int, context: Context) -> dict[str, float]:
    campaign = traces.Campaign(folder)
    return traces.split_by_signal(campaign, sample, order=order, progress=context.progress)


def import_file(file: Path, folder: Path, values: Request, context: Context) -> CampaignResult:
    return traces.import_traces(file, folder, progress=context.progress, **values)


def export(folder: Path, file: Path, context: Context, *, int16: bool) -> CampaignResult:
    from ibexlab.traces.export import Exported

    return Exported.write(folder, file, context.progress, int16=int16)


def _previews(context: Context) -> Callable[[Live], None]:
    """The writer's own Campaign changes as it writes, so the window gets another."""
    return lambda live: context.publish(
        traces.Captured.of(traces.Campaign(live.campaign.folder), live)
    )
