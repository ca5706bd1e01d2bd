"""`ibexlab capture`."""

from __future__ import annotations

from typing import Annotated

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.base.options import SwitchOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import OptionsOf, Report, Values, command, status_of
from ibexlab.cli.options import ExperimentName, SessionValues, open_session
from ibexlab.cli.resuming import require_no_conflict
from ibexlab.targets import DEFAULT_TARGET
from ibexlab.traces import capture as engine
from ibexlab.traces.plan import CapturePlan, Folder, plan_with
from ibexlab.traces.saved_setup import SavedSetup, SaveSetup, SetupFile, overridden
from ibexlab.traces.setup import Setup
from ibexlab.traces.store import Campaign
from ibexlab.traces.wiring import wiring


@command
def capture(
    experiment: ExperimentName,
    what: Annotated[Values, OptionsOf(CapturePlan, plan_with, SavedSetup)],
    how: Annotated[Values, OptionsOf(engine.CaptureOptions, without={"traces"})],
    setup: SessionValues,
    progress: Progress,
    out: Folder = None,
    resume: Annotated[bool, SwitchOption("Continue or extend the campaign.")] = False,
    check: Annotated[bool, SwitchOption("Only run the known answer and the pilot traces.")] = False,
    setup_file: SetupFile = None,
    save_setup: SaveSetup = None,
) -> Report:
    def announce(found: Setup) -> None:
        progress.note(found.verdict)
        for warning in found.warnings:
            progress.note(f"warning: {warning}")

    chosen = SavedSetup.of(what := overridden(setup_file, what))
    plan = chosen.plan
    if save_setup:
        chosen.save(save_setup)
        progress.note(f"The set-up is saved in {save_setup}.")
        if not (check or out):
            return Report({"file": str(save_setup)}, list)
    wires = wiring(chosen.board, plan.scope, plan.scope_options) if chosen.board else []
    for wire in wires:  # before anything is contacted, which fails without them
        progress.note(f"wire {wire}")
    options = engine.CaptureOptions(chosen.traces, **how, on_setup=None if check else announce)
    if check:
        with open_session(experiment, setup, progress) as session:
            found = engine.check_setup(session, plan, options, out)
        origin = found.provenance
        more = {"wiring": [wire._asdict() for wire in wires], "provenance": origin.to_json()}
        return Report(found.to_json() | more, found.present, status_of(not found.faults))
    if out is None:
        raise InputError("The campaign needs a folder.", "Name a new one with --out DIR.")

    files.clear_drafts(out)
    if resume and out.exists() and any(out.glob("*")):
        require_no_conflict(Campaign(out), experiment, setup | what)
        target, secure_send = setup.get("target", DEFAULT_TARGET), setup.get("secure_send", False)
        done = engine.resume(out, options, target, progress, secure_send=secure_send)
    else:
        with open_session(experiment, setup, progress) as session:
            done = engine.capture(session, out, plan, options)
    if done.ending != "complete":
        progress.note("--resume continues the campaign.")
    return Report.of(done, passed=done.ok, stopped=done.ending == "stopped")
