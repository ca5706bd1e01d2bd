"""`ibexlab scopes`, `ibexlab wiring` and `ibexlab preview`: what comes before a capture."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.base.options import FileOption, SwitchOption, options_of
from ibexlab.base.presentation import Block, Table
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command
from ibexlab.cli.options import ExperimentName, SessionValues, chart_saver, open_session
from ibexlab.traces import previewing
from ibexlab.traces import wiring as wires_of
from ibexlab.traces.plan import CapturePlan, plan_with
from ibexlab.traces.saved_setup import BoardName, SavedSetup, SaveSetup, SetupFile, overridden
from ibexlab.traces.scopes.attached import find_scopes
from ibexlab.traces.scopes.catalogue import Catalogue

_NOT_OF_THE_SCOPE = options_of(CapturePlan).keys() - {"scope", "scope_options"}


@command
def scopes(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only this driver.")] = None,
    find: Annotated[bool, SwitchOption("List what is attached by USB instead.")] = False,
) -> Report:
    if find and name:
        raise InputError("--find looks for every kind of scope.", "Leave out the name.")
    if find:
        return Report.of(find_scopes())
    catalogue = Catalogue(name)
    return Report(catalogue.to_json(), catalogue.present)


@command
def wiring(
    what: Annotated[Values, OptionsOf(CapturePlan, without=_NOT_OF_THE_SCOPE)],
    board: BoardName = None,
    setup_file: SetupFile = None,
    out: Annotated[Path | None, FileOption("Save the drawing as .svg.")] = None,
) -> Report:
    chosen = SavedSetup.of(overridden(setup_file, what))
    if not (board := board or chosen.board):
        raise InputError("The wiring depends on the board.", "Name it with --board.")
    ends = board, chosen.plan.scope, chosen.plan.scope_options
    wires = wires_of.save_wiring(out, *ends) if out else wires_of.wiring(*ends)
    shown: list[Block] = [Table(wires_of.Wire._fields, wires), wires_of.CAUTION]
    return Report(
        {"wiring": [wire._asdict() for wire in wires], "file": out and str(out)},
        lambda: shown if wires else ["What is simulated has no wires. Name a real --scope."],
    )


@command
def preview(
    experiment: ExperimentName,
    what: Annotated[Values, OptionsOf(CapturePlan, plan_with)],
    how: Annotated[Values, OptionsOf(previewing.preview)],
    setup: SessionValues,
    progress: Progress,
    setup_file: SetupFile = None,
    save_setup: SaveSetup = None,
    chart: Annotated[Path | None, FileOption("Save the figure as .svg, .pdf or .png.")] = None,
) -> Report:
    chosen = SavedSetup.of(overridden(setup_file, what))
    save_chart = chart_saver(chart, progress)
    if save_setup:
        files.require_writable(save_setup)
    with open_session(experiment, setup, progress) as session:
        seen = previewing.preview(session, chosen.plan, **how)
    if save_setup:
        replace(chosen, plan=previewing.with_gain(chosen.plan, seen.gain)).save(save_setup)
    save_chart(seen)
    return Report.of(seen, passed=seen.ok)
