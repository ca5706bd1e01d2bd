"""Sweeps as an entry of the library."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ibexlab.base import cache
from ibexlab.base.errors import InputError
from ibexlab.base.options import options_of, words_for
from ibexlab.base.presentation import Message, Table, Tone
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Experiment
from ibexlab.library.description import StoredResult, describe
from ibexlab.library.keeping import add, as_incomplete, harmless, record
from ibexlab.measure.repeating import experiment_word, in_full
from ibexlab.measure.sweep import table
from ibexlab.measure.sweep.plan import Plan, chosen_plans, named_plans, other_experiments
from ibexlab.measure.sweep.sweeps import Sweeps

_Planned = Sequence[tuple[Experiment, Sequence[Plan]]]
_HASH_DIGITS = 16


@harmless
def keep_sweeps(
    progress: Progress,
    results: Sweeps,
    planned: _Planned,
    options: Any,
    read: set[Path],
    error: Exception | None,
) -> None:
    """`options` are the SweepOptions, and `read` the files that the cells were built from."""
    ran = [row.measurement for each in results for row in each.rows if row.measurement.provenance]
    if not ran:
        return
    experiments = [experiment for experiment, _ in planned]
    given = [{name: found.inputs[name] for name in found.given} for found in ran if found.given]
    fields = dict(given[0]) if given else {}
    # Each experiment may call its primary field differently.
    primary = [fields.pop(name) for name in list(fields) if name not in (options.fields or {})]
    values = vars(options) | {
        "input": next(iter(primary), None),
        "fields": fields,
        "target": getattr(options.target, "address", options.target),
        "jobs": None,
        "resume": True,
    }
    axes, exact = _axes(planned)
    words = [*axes, *words_for(values, type(options))]
    also = words_for({"also": tuple(map(experiment_word, experiments[1:]))}, other_experiments)
    command = ["sweep", experiment_word(experiments[0]), *also, *words]
    files = {*read, *(each.manifest_path for each in experiments)}
    stored = _described(results)
    summary, description = record(
        as_incomplete(stored, error) if error else stored,
        "sweep",
        ", ".join(each.name for each in experiments),
        words,
        command if exact else None,
        filter(Path.is_file, files),
    )
    add(progress, summary, description, error)


def _described(results: Sweeps) -> StoredResult:
    stored = describe(results, [origin for result in results for origin in result.origins])
    messages, tables = list(stored.messages), dict[str, Table]()
    settings: dict[str, dict[str, None]] = {}
    for number, result in enumerate(results, 1):
        ((title, cells),) = result.tables().items()
        title = results.prefix(result) + title
        tables[f"{title} ({number})" if title in tables else title] = cells
        said = [*table.explanation(result), *(f"Skipped: {why}" for why in result.matrix.skipped)]
        if said:
            messages.append(Message(Tone.PLAIN, f"{title}: " * (len(results) > 1) + " ".join(said)))
        for name, text in result.settings():
            settings.setdefault(name, {})[text] = None
    facts = [(name, "; ".join(texts)) for name, texts in settings.items()]
    tables["Builds"] = builds = _builds(results)
    origin = dict(stored.origin)
    origin.setdefault("image hash", f"{cache.digest(str(row[-1]) for row in builds.rows)} (of all)")
    return replace(
        stored, messages=messages, listings=tables, facts=facts, origin=[*origin.items()]
    )


def _builds(results: Sweeps) -> Table:
    """What each cell has of its own in its provenance."""
    keys = "core", "compiler", "design_hash", "source_hash", "image_hash"
    rows = [
        [
            results.prefix(result) + result.matrix.label(row.cell),
            *(origin[key] or "" for key in keys),
        ]
        for result in results
        for row in result.rows
        if (origin := row.measurement.provenance)
    ]
    short = [[*row[:3], *(text[:_HASH_DIGITS] for text in row[3:])] for row in rows]
    return Table(["cell", *(key.replace("_", " ") for key in keys)], short)


def _axes(planned: _Planned) -> tuple[list[str], bool]:
    """The words that ask for these plans, and whether they give exactly them.

    From Python, a plan can have what no option gives, such as `cells`.
    """
    first, _ = planned[0]
    names: dict[str, None] = {}
    overlay: dict[str, Any] = {}
    for experiment, plans in planned:
        for plan in plans:
            base = Plan()
            if plan.name in experiment.manifest.sweeps:
                (base,), names[plan.name] = named_plans(experiment, plan.name), None
            own = {n: v for n in options_of(Plan) if (v := getattr(plan, n)) != getattr(base, n)}
            changed = {n: v for n, v in plan.parameters.items() if base.parameters.get(n) != v}
            overlay |= own | {"parameters": overlay.get("parameters", {}) | changed}

    def untitled(plans: Sequence[Plan]) -> list[Plan]:
        return [replace(plan, name="", description="") for plan in plans]

    try:
        exact = all(
            untitled(chosen_plans(experiment, Plan(**overlay), list(names), first))
            == untitled(plans)
            for experiment, plans in planned
        )
    except InputError:
        exact = False
    if overlay.get("vectors"):
        overlay["vectors"] = Path(overlay["vectors"]).absolute()
    overlay["compilers"] = tuple(map(in_full, overlay.get("compilers", ())))
    return words_for({"names": tuple(names)} | overlay, chosen_plans, Plan), exact
