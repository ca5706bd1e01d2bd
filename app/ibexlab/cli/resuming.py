"""A resume takes its settings from the campaign; any that are typed again must agree with them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.base.options import Option
from ibexlab.cli.command import OptionsOf, Values
from ibexlab.experiment.experiment import open_experiment
from ibexlab.experiment.hexdata import read_data
from ibexlab.measure.session import Session
from ibexlab.traces.plan import FIXED_VS_FIXED, SIGNALS, CapturePlan, plan_with
from ibexlab.traces.store import Campaign

_REMEDY = "Leave the option out, or start another campaign."

_Comparison = tuple[str, object, object]
"""A setting's name, the value asked for, and the campaign's."""


def require_no_conflict(campaign: Campaign, experiment: str, typed: Values) -> None:
    """`typed` has the options of the session and of the plan that were on the command line."""
    campaign.verify(traces=False)  # or damage would be taken for a conflict
    comparisons = (*_program_and_inputs(campaign, experiment, typed), *_options(campaign, typed))
    for name, asked, kept in comparisons:
        if asked != kept:
            raise InputError(f"The campaign was begun with {name} {kept}, not {asked}.", _REMEDY)
    copy = campaign.recipe.plan.located_in(campaign.folder).inputs_file
    if (file := typed.get("inputs_file")) and _content(file) != _content(copy):
        raise InputError(f"The campaign was not begun with the inputs in {file}.", _REMEDY)


def _options(campaign: Campaign, typed: Values) -> Iterator[_Comparison]:
    stored = campaign.recipe
    plan, snapshot = stored.plan.located_in(campaign.folder), stored.snapshot
    kept = {name: getattr(snapshot, name) for name in ("seed", "rng", "max_cycles", "core")}
    kept |= {n: getattr(plan, n) for n in ("kind", "decimate", "scope", "scope_options", "noise")}
    kept |= {
        "flags": tuple(snapshot.flags),
        "compiler": snapshot.compiler or "gcc",
        "vary": plan.vary,
        "cycles": (plan.first_cycle, plan.end_cycle),
        "weights": dict.fromkeys(SIGNALS, 1.0) | dict(plan.weights),
        "window": stored.setup.window,
        "function": stored.plan.function,
        "call": stored.plan.call,
    }
    # The same may be written in several ways.
    asked = dict(typed)
    copy = campaign.folder / snapshot.experiment
    if "core" in typed:  # the campaign's experiment may bring extensions
        asked["core"] = open_experiment(copy).core(typed["core"]).name
    if typed.get("vary") and not (plan.vary or plan.inputs_file or plan.kind == FIXED_VS_FIXED):
        settings = open_experiment(copy).configure(snapshot.parameters, core=snapshot.core).settings
        kept["vary"] = () if settings.generator else (stored.primary,)
    if "weights" in typed:
        asked["weights"] = dict.fromkeys(SIGNALS, 1.0) | typed["weights"]
    if typed.get("window") == str(stored.window + 1):
        asked["window"] = stored.setup.window
    for name, option in OptionsOf(Session, CapturePlan, plan_with).options.items():
        if name in asked and name in kept and asked[name] != kept[name]:
            yield option.flag, _spelt(option, asked[name]), _spelt(option, kept[name])


def _spelt(option: Option, value: object) -> str:
    return " ".join([] if value is None else option.spell(value)) or "unset"


def _program_and_inputs(
    campaign: Campaign, experiment: str, typed: Values
) -> Iterator[_Comparison]:
    stored = campaign.recipe
    name = stored.provenance.experiment
    if Path(experiment).resolve().name != name:  # the folder itself need not exist any more
        yield "the experiment", open_experiment(experiment).name, name
    chosen = {key.lower(): text.lower() for key, text in stored.snapshot.parameters.items()}
    for key, text in typed.get("parameters", {}).items():
        yield key, text.lower(), chosen.get(key.lower())
    primary = {stored.primary: typed["input"]} if "input" in typed else {}
    for key, data in (typed.get("fields", {}) | primary).items():
        yield key, read_data(data).hex(), stored.plan.fields.get(key, "at its example")


def _content(path: Path | None) -> bytes | None:
    return files.read_bytes(path, limits.VECTOR_FILE.most) if path else None
