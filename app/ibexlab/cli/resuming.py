"""A resume takes its settings from the campaign; any that are typed again must agree with them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ibexlab import files, limits
from ibexlab.cli.options import BuildOptions, TargetOptions, assignments
from ibexlab.errors import InputError
from ibexlab.experiment.experiment import open_experiment
from ibexlab.experiment.hexdata import read_data
from ibexlab.traces.plan import SIGNALS, CapturePlan
from ibexlab.traces.store import Campaign

_Comparison = tuple[str, object, object]
"""A setting's name, the value asked for, and the campaign's."""


def require_no_conflict(
    campaign: Campaign, typed: set[str], what: BuildOptions, where: TargetOptions, plan: CapturePlan
) -> None:
    """`typed` names the options on the command line, which may well have their default values."""
    campaign.verify(traces=False)  # or damage would be taken for a conflict
    kept_plan = campaign.attributes.plan.located_in(campaign.folder)
    options = (
        (f"--{name.replace('_', '-')}", asked, kept)
        for name, asked, kept in _options(campaign, what, where, plan)
        if name in typed
    )
    for name, asked, kept in (*_program_and_inputs(campaign, what, plan), *options):
        if asked != kept:
            cause = f"The campaign was begun with {name} {kept}, not {asked}."
            raise InputError(cause, "Leave the option out, or start another campaign.")
    if plan.inputs_file and _content(plan.inputs_file) != _content(kept_plan.inputs_file):
        cause = f"The campaign was not begun with the inputs in {plan.inputs_file}."
        raise InputError(cause, "Leave the option out, or start another campaign.")


def _options(
    campaign: Campaign, what: BuildOptions, where: TargetOptions, plan: CapturePlan
) -> Iterator[_Comparison]:
    stored = campaign.attributes
    kept, snapshot = stored.plan.located_in(campaign.folder), stored.snapshot
    yield "seed", where.seed, snapshot.seed
    yield "rng", where.rng, snapshot.rng
    yield "max_cycles", where.max_cycles, snapshot.max_cycles
    yield "flags", what.flags, snapshot.flags
    own = open_experiment(campaign.folder / snapshot.experiment)  # it may bring extensions
    yield "core", own.core(what.core).name, snapshot.core
    yield "plan", plan.kind, kept.kind
    yield "vary", list(plan.vary), list(kept.vary or [stored.primary])
    yield "cycles", _span(plan), _span(kept)
    yield "decimate", plan.decimate, kept.decimate
    yield "scope", plan.scope, kept.scope
    yield "scope_option", plan.scope_options, kept.scope_options
    yield "noise", plan.noise, kept.noise
    yield "weight", _weights(plan), _weights(kept)
    if plan.window != str(stored.window + 1):
        yield "window", plan.window, stored.setup.window


def _program_and_inputs(
    campaign: Campaign, what: BuildOptions, plan: CapturePlan
) -> Iterator[_Comparison]:
    stored = campaign.attributes
    name = stored.provenance.experiment
    if Path(what.experiment).resolve().name != name:  # the folder itself need not exist any more
        yield "the experiment", open_experiment(what.experiment).name, name
    chosen = {key.lower(): text.lower() for key, text in stored.snapshot.parameters.items()}
    for key, text in assignments("--set", what.parameters).items():
        yield key, text.lower(), chosen.get(key.lower())
    primary = {} if plan.input is None else {stored.primary: plan.input}
    for key, data in {**plan.fields, **primary}.items():
        yield key, read_data(data).hex(), stored.plan.fields.get(key, "at its example")


def _span(plan: CapturePlan) -> str:
    return f"{plan.first_cycle}:{plan.end_cycle or ''}"


def _weights(plan: CapturePlan) -> dict[str, float]:
    return {name: plan.weights.get(name, 1.0) for name in SIGNALS}


def _content(path: Path | None) -> bytes | None:
    return files.read_bytes(path, limits.VECTOR_FILE.most) if path else None
