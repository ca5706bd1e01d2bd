"""`ibexlab import`, `ibexlab export` and `ibexlab browse`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ChartFile, chart_saver
from ibexlab.traces.browsing import engine as browsing
from ibexlab.traces.export import Exported, Int16, WithFaults
from ibexlab.traces.importing.engine import import_traces
from ibexlab.traces.importing.formats import FORMATS
from ibexlab.traces.plan import Folder
from ibexlab.traces.store import Campaign


@command
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE", help=f"Ends in {', '.join(FORMATS)}.")],
    typed: Annotated[Values, OptionsOf(import_traces)],
    progress: Progress,
    out: Folder = None,
) -> Report:
    if out is None:
        raise InputError("The campaign needs a folder.", "Name a new one with --out DIR.")
    return Report.of(import_traces(file, out, progress=progress, **typed))


@command
def export(
    campaign: Annotated[Path, typer.Argument(metavar="DIR")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Ends in .trs, .h5, .ets or .npz.")],
    progress: Progress,
    with_faults: WithFaults = False,
    int16: Int16 = False,
) -> Report:
    return Report.of(Exported.write(campaign, file, progress, with_faults=with_faults, int16=int16))


@command
def browse(
    campaign: Annotated[Path, typer.Argument(metavar="DIR")],
    typed: Annotated[Values, OptionsOf(browsing.browse)],
    progress: Progress,
    chart: ChartFile = None,
) -> Report:
    save_chart = chart_saver(chart, progress)
    result = browsing.browse(Campaign(campaign), progress=progress, **typed)
    save_chart(result)
    return Report.of(result)
