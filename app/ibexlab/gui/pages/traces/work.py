"""What the page's jobs do on their thread. Each imports what it needs, to keep start-up light."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ibexlab.base import paths
from ibexlab.base.presentation import Result
from ibexlab.gui.model.job import Context
from ibexlab.gui.model.state import State
from ibexlab.gui.pages.job_page import Request
from ibexlab.traces import analysis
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


def resume(folder: Path, traces: int, on_chip: bool, context: Context) -> CampaignResult:
    from ibexlab.traces import capture as engine

    state, options = context.state, engine.CaptureOptions(traces, on_update=_previews(context))
    target = context.target if on_chip else state.observed.address
    return engine.resume(folder, options, target, context.progress, secure_send=state.secure_send)


def review(folder: Path, context: Context) -> CampaignResult:
    from ibexlab.traces import captured

    return captured.review(folder, _previews(context), context.progress)


def analyze(folder: Path, name: str, options: Request, context: Context) -> CampaignResult:
    from ibexlab.traces.store import Campaign

    return analysis.analyze(Campaign(folder), name, progress=context.progress, **options)


def split(folder: Path, sample: int, order: int, context: Context) -> dict[str, float]:
    from ibexlab.traces.analysis.ttest import split_by_signal
    from ibexlab.traces.store import Campaign

    return split_by_signal(Campaign(folder), sample, order=order, progress=context.progress)


def export(folder: Path, file: Path, context: Context) -> CampaignResult:
    from ibexlab.traces.export import Exported

    return Exported.write(folder, file, context.progress)


def _previews(context: Context) -> Callable[[Live], None]:
    return lambda live: context.publish(live.preview())
