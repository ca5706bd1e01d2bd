"""`ibexlab analyze`, whose analyses and their options come from the table of analyses."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ibexlab.base.errors import InputError
from ibexlab.base.options import ChoiceOption, options_of
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ChartFile, chart_saver
from ibexlab.traces import analysis
from ibexlab.traces.analysis import ANALYSES
from ibexlab.traces.store import Campaign

_OWN = {name: options_of(row.load()) for name, row in ANALYSES.items()}
_ALL = OptionsOf(*(row.load() for row in ANALYSES.values()))
TAKEN_BY = {o.flag: [n for n in _OWN if key in _OWN[n]] for key, o in _ALL.options.items()}
"""The analyses that have each option."""
for _key, _option in _ALL.options.items():
    _help = f"For {', '.join(TAKEN_BY[_option.flag])}. {_option.help}"
    _ALL.options[_key] = replace(_option, help=_help)
_TITLES = " ".join(f"{name}: {row.title}." for name, row in ANALYSES.items())


@command
def analyze(
    campaign: Annotated[Path, typer.Argument(metavar="DIR")],
    name: Annotated[str, typer.Argument(metavar="|".join(ANALYSES), help=_TITLES)],
    typed: Annotated[Values, _ALL],
    progress: Progress,
    chart: ChartFile = None,
) -> Report:
    own = _OWN[ChoiceOption("", label="Analysis", choices=tuple(ANALYSES)).check(name)]
    given = {key: value for key, value in typed.items() if value != _ALL.options[key].default}
    if foreign := [_ALL.options[key].flag for key in given if key not in own]:
        remedy = f"It takes {', '.join(option.flag for option in own.values()) or 'none'}."
        raise InputError(f"These options do not go with {name}: {', '.join(foreign)}.", remedy)
    save_chart = chart_saver(chart, progress)
    result = analysis.analyze(Campaign(campaign), name, progress=progress, **given)
    save_chart(result)
    return Report.of(result, passed=result.ok)
