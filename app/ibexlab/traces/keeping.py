"""Campaigns and their analyses as entries of the library."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from ibexlab.base.errors import InputError
from ibexlab.base.options import ObjectOption, check_values, options_of, words_for
from ibexlab.base.presentation import Message, Tone, count
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.library import store
from ibexlab.library.description import StoredResult, describe, provenance_rows
from ibexlab.library.entry import CAMPAIGN, FOLDER, NEW_FOLDER, TRACES
from ibexlab.library.folders import identity_of
from ibexlab.library.keeping import harmless, paused, record
from ibexlab.measure.repeating import session_words
from ibexlab.measure.session import Session
from ibexlab.traces.attributes import Attributes
from ibexlab.traces.plan import CapturePlan, plan_with
from ibexlab.traces.result import CampaignResult
from ibexlab.traces.schedule import STREAMS
from ibexlab.traces.settings import provenance_json
from ibexlab.traces.snapshot import to_debug
from ibexlab.traces.store import Campaign

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result", bound=CampaignResult)


@harmless
def list_campaign(_progress: Progress, campaign: Campaign, begun_with: Experiment | None) -> None:
    """Make it known, without a verdict. `begun_with` is the experiment of a new one."""
    _add(campaign, None, *_capturing(campaign, begun_with))


@harmless
def keep_campaign(_progress: Progress, result: CampaignResult) -> None:
    _add(result.campaign, result, *_capturing(result.campaign))


@harmless
def keep_import(_progress: Progress, result: CampaignResult, file: Path, words: list[str]) -> None:
    command = ["import", str(file.absolute()), *words, "--out", NEW_FOLDER]
    _add(result.campaign, result, ["--imported"], command)


def damage_of(folder: Path, progress: Progress) -> Message | None:
    """Read all of a campaign, so that a report does not vouch for rows that are spoilt."""
    try:
        Campaign(folder).verify(progress)
    except InputError as error:
        return Message.of_error(error)
    return None


def kept_as(
    name: str,
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """Have an analysis keep its results, as those of `ibexlab analyze DIR NAME`."""

    def decorate(analysis: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        @functools.wraps(analysis)
        def keeping(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
            with paused():  # one analysis may call another
                result = analysis(*arguments, **keywords)
            progress: Any = keywords.get("progress") or Progress()
            _keep_analysis(progress, result, name, analysis, keywords)
            return result

        return keeping

    return decorate


@harmless
def _keep_analysis(
    _progress: Progress,
    result: CampaignResult,
    name: str,
    analysis: Callable[..., Any],
    keywords: Mapping[str, Any],
) -> None:
    campaign, values = result.campaign, check_values(analysis, keywords)
    exact, attack = True, getattr(result, "attack", None)
    for key, value in values.items():
        if isinstance(options_of(analysis)[key], ObjectOption):
            exact &= isinstance(value, str)  # or it is a function, say, which only Python can give
            values[key] = _in_full(value) if isinstance(value, str) else "from Python"
    words = words_for(values, analysis)
    summary, description = record(
        describe(result, _origins(campaign)),
        name,
        _name_of(campaign),
        [count(campaign.rows, "trace"), *words],
        ["analyze", FOLDER, name, *words] if exact else None,
        attack.files if attack else (),
        traces=campaign.rows,
    )
    store.add(summary, description, _add(campaign, None, *_capturing(campaign)))


def _in_full(text: str) -> str:
    """FILE.py:FUNCTION or FOLDER:NAME with a whole path."""
    place, _, name = text.rpartition(":")
    if not (place and os.path.exists(path := os.path.expanduser(place))):  # noqa: PTH110, PTH111
        return text
    return f"{Path(path).absolute()}:{name}"


def _add(
    campaign: Campaign, result: CampaignResult | None, options: list[str], command: list[str] | None
) -> int:
    attributes, origins = campaign.attributes, _origins(campaign)
    if result:
        stored = describe(result, origins)
    else:
        stored = StoredResult([Message(Tone.PLAIN, "No verdict.")], facts=campaign.settings())
        stored = replace(stored, simulated=campaign.simulated, origin=provenance_rows(origins))
    if CAMPAIGN not in dict(stored.facts):
        stored = replace(stored, facts=[*stored.facts, (CAMPAIGN, str(campaign.folder))])
    summary, description = record(
        stored,
        CAMPAIGN,
        _name_of(campaign),
        [count(attributes.planned, "trace"), *options],
        command,
        folder=os.path.realpath(campaign.folder),
        traces=campaign.rows if result else None,
        planned=attributes.planned,
        resume=_resuming(attributes) if isinstance(attributes, Attributes) else None,
    )
    with suppress(ValueError):
        summary.time = datetime.fromisoformat(str(campaign.details.get("created"))).astimezone(UTC)
    return store.add_campaign(summary, description, identity_of(campaign.details))


def _name_of(campaign: Campaign) -> str:
    if capture := campaign.attributes.capture:
        return capture.provenance.experiment
    return str(campaign.details["imported"]["file"])


def _origins(campaign: Campaign) -> Sequence[Mapping[str, Any]]:
    capture = campaign.attributes.capture
    return [provenance_json(capture)] if capture else []


def _resuming(stored: Attributes) -> list[str]:
    target = [] if stored.probed else words_for({"target": stored.provenance.target}, Session)
    return ["capture", stored.provenance.experiment, "--out", FOLDER, "--resume", *target]


def _capturing(
    campaign: Campaign, begun_with: Experiment | None = None
) -> tuple[list[str], list[str] | None]:
    """A campaign's options, and the command that captures the same rows again.

    That builds the campaign's own copy of the sources, which no later edit has touched.
    """
    if not isinstance(stored := campaign.attributes, Attributes):
        return ["--imported"], None
    plan, snapshot = stored.plan, stored.snapshot
    asked = plan.model_dump() | {
        "vary": tuple(plan.vary),
        "inputs_file": plan.inputs_file and f"{FOLDER}/{plan.inputs_file}",
        "cycles": None if plan.function else (plan.first_cycle, plan.end_cycle),
    }
    words = words_for(asked, CapturePlan, plan_with)
    copy, (trusted, _) = campaign.folder / snapshot.experiment, to_debug(campaign.folder, snapshot)
    setup = snapshot.model_dump() | {"target": stored.provenance.target}
    try:
        experiment = begun_with or open_experiment(copy)
        words = [*session_words(experiment, setup), *words]
    except InputError:  # the copy is damaged, which a resume would report
        return words, None
    source = trusted if experiment.prebuilt else copy
    # The first release drew other inputs, and a stranger's flags can make a compiler run anything.
    if stored.streams != STREAMS or not (begun_with or source == trusted):
        return words, None
    word = f"{FOLDER}/{source.relative_to(campaign.folder)}"
    word = experiment.name if experiment.bundled else word
    return words, ["capture", word, *words, "--traces", TRACES, "--out", NEW_FOLDER]
