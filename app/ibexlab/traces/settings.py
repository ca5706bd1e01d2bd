"""How a campaign was captured and what to beware of, in the words of every report and export."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ibexlab.base.presentation import count
from ibexlab.chip.core import MEMORY_OPTIONS
from ibexlab.measure.provenance import ENGINE_TITLES, given_facts
from ibexlab.traces.attributes import AnyAttributes, Attributes, ImportedAttributes
from ibexlab.traces.plan import CORE_SIGNALS, FIXED_VS_FIXED, SIGNALS

NO_SIGNAL = "Every weight of the probe is 0, so the traces hold nothing of the program."


def setting_facts(attributes: AnyAttributes) -> list[tuple[str, str]]:
    """Each setting that can change a number."""
    if isinstance(attributes, ImportedAttributes):
        return _import_facts(attributes)
    plan = attributes.plan
    window = [attributes.setup.window, f"{attributes.window_cycles:,} cycles"]
    if plan.first_cycle or plan.end_cycle is not None:
        window.append(f"of which {plan.first_cycle}:{plan.end_cycle or ''} are captured")
    if call := attributes.setup.call:
        window.append(f"{call.function}'s call {call.number:,} of {call.calls:,}")
    if plan.decimate > 1:
        window.append(f"decimated by {plan.decimate}")
    return [
        *(dict(attributes.provenance.facts()) | _target(attributes)).items(),
        ("plan", ", ".join(_inputs(attributes))),
        ("window", ", ".join(window)),
        ("probe", _probe(attributes)) if plan.probed else ("scope", _scope(attributes)),
    ]


def _import_facts(attributes: ImportedAttributes) -> list[tuple[str, str]]:
    source = attributes.imported
    parts = f", with {count(len(source.parts), 'more file')}" * bool(source.parts)
    taken = [f"traces from {source.traces_from} ({source.sample_type})"]
    taken += [
        name if name == array else f"{name} from {array}" for name, array in source.fields.items()
    ]
    taken.append(f"fixed class from {source.fixed_from}" if source.fixed_from else "no fixed class")
    return [
        ("imported", f"{source.file} ({source.layout}), SHA-256 {source.sha256}{parts}"),
        ("arrays", ", ".join(taken)),
        *(setting_facts(attributes.capture) if attributes.capture else ()),
    ]


def campaign_warnings(attributes: AnyAttributes) -> list[str]:
    """Those of the set-up and the runs, and those that follow from the settings."""
    if isinstance(attributes, ImportedAttributes):
        earlier = campaign_warnings(attributes.capture) if attributes.capture else []
        return [*attributes.imported.warnings, *earlier]
    found = [*attributes.setup.warnings, *attributes.run_warnings]
    if has_no_signal(attributes):
        found.insert(0, NO_SIGNAL)
    extended = set(attributes.provenance.core.split("+")[1:]) - set(MEMORY_OPTIONS)
    if attributes.plan.probed and attributes.probe_ignores_extensions and extended:
        found.insert(
            0,
            "This campaign is of format 1, in which the probe's signal 'result' is rs1 + rs2 for "
            "an extension's instruction, and not its result. Leaks there may be missed or false. "
            "Capture a new campaign.",
        )
    return found


def has_no_signal(attributes: AnyAttributes) -> bool:
    if (capture := attributes.capture) is None or not capture.probed:
        return False
    return not any(capture.plan.weights.get(name, 1) for name in _signals(capture))


def _signals(attributes: Attributes) -> tuple[str, ...]:
    return SIGNALS if attributes.has_coprocessor else CORE_SIGNALS


def provenance_json(attributes: Attributes) -> dict[str, Any]:
    """The campaign's provenance, with every engine that has made rows of it."""
    engines = attributes.engines
    simulators = ", ".join(dict.fromkeys(one.simulator for one in engines if one.simulator))
    return attributes.provenance.to_json() | {
        "engine": attributes.engine,
        "simulator": simulators or None,
    }


def _target(attributes: Attributes) -> dict[str, str]:
    """The row of that name, if the rows are simulated."""
    origin, engines = attributes.provenance, attributes.engines
    by = [
        f"by {ENGINE_TITLES[one.engine]}" + f" from row {one.row:,}" * bool(one.row)
        for one in engines
    ]
    return {"target": ", ".join([f"{origin.kind} on {origin.core}", *by])} if engines else {}


def _inputs(attributes: Attributes) -> Iterator[str]:
    plan, primary, generated = attributes.plan, attributes.primary, attributes.setup.generated
    given = {name: bytes.fromhex(value) for name, value in plan.fields.items()}
    yield plan.kind
    if plan.inputs_file:
        yield f"taking the rows of its file {plan.inputs_file}"
    elif plan.vary:
        yield f"varying {' '.join(plan.vary)}"
    elif plan.kind != FIXED_VS_FIXED:
        either = f"{primary}, or what a generator makes"
        yield (
            "varying " + {True: "what the generator makes", False: primary, None: either}[generated]
        )
    yield from (f"starting from {values}" for _, values in given_facts(given))
    yield f"{'other ' * bool(given)}fixed values from the examples"


def _probe(attributes: Attributes) -> str:
    plan = attributes.plan
    weights = [f"{name}={weight:.12g}" for name, weight in plan.weights.items()]
    if set(_signals(attributes)) - set(plan.weights):
        weights.append("others 1" if weights else "all 1")
    return f"noise {plan.noise:.12g}, weights {' '.join(weights)}"


def _scope(attributes: Attributes) -> str:
    settings = {**attributes.plan.scope_options, **attributes.scope}
    return ", ".join([attributes.plan.scope, *(f"{k} {v}" for k, v in settings.items())])
