"""Finding the parameters that suit those records of a file which the chosen ones do not."""

from __future__ import annotations

import contextlib
import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ibexlab.base.errors import InputError
from ibexlab.experiment import parameters as choosing
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.reference import load_python_reference
from ibexlab.experiment.vectors.cases import Case, cases_of
from ibexlab.experiment.vectors.file import VectorFile, VectorRecord, plain_key
from ibexlab.experiment.vectors.names import JOINED

MOST_CHOICES = 4096
MOST_SHAPES = 2000
_ANSWERS_TRIED = 4
_LONGEST_SETTING = 10  # characters: a length or a verdict, where a longer value is data


@dataclass(frozen=True)
class Fit:
    """Other parameters, with which more of a vector file can be checked."""

    parameters: dict[str, str]
    """Those that differ from the chosen ones."""
    records: int
    """How many records they suit, of those that neither the chosen ones nor an earlier fit do."""

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.parameters.items())

    def to_json(self) -> dict[str, Any]:
        return {"parameters": self.parameters, "records": self.records}


def fits(
    file: VectorFile,
    left_over: Sequence[VectorRecord],
    chosen: Configuration,
    given: Inputs,
    check_cancelled: Callable[[], object],
) -> list[Fit]:
    """As few as cover the records `left_over`, the widest first. Nothing is built."""
    examples: dict[Hashable, VectorRecord] = {}
    weights = Counter[Hashable]()
    for record in left_over:
        if not record.obstacle:
            examples.setdefault(shape := _shape(record), record)
            weights[shape] += 1
    shapes = [shape for shape, _ in weights.most_common(MOST_SHAPES)]
    sample = replace(file, records=[examples[shape] for shape in shapes])

    suited: list[tuple[dict[str, str], set[Hashable]]] = []
    for other in _other_configurations(chosen, sample) if shapes else ():
        check_cancelled()
        with contextlib.suppress(InputError):  # the file does not suit these either
            entries = cases_of(sample, other, other.interface, given)
            cases = {s: e for s, e in zip(shapes, entries, strict=True) if isinstance(e, Case)}
            # Sizes alone say little of a record that does not name its algorithm.
            if sample.records[0].algorithm or agrees(other, list(cases.values())) is not False:
                changes = {n: v for n, v in other.parameters.items() if v != chosen.parameters[n]}
                suited.append((changes, set(cases)))

    found = []
    while suited := [(changes, left) for changes, left in suited if left]:
        best, taken = max(suited, key=lambda fit: (sum(weights[s] for s in fit[1]), -len(fit[0])))
        found.append(Fit(best, sum(weights[shape] for shape in taken)))
        suited = [(changes, left - taken) for changes, left in suited]
    return found


def agrees(configuration: Configuration, cases: Sequence[Case]) -> bool | None:
    """Whether the reference gives the answers of the last few cases. None if it cannot be asked."""
    answered = [
        (c.inputs, c.expected[JOINED]) for c in cases if c.expected and JOINED in c.expected
    ]
    answered = answered or [
        (case.inputs, b"".join(case.expected[f.name] for f in configuration.interface.outputs))
        for case in cases
        if case.expected and len(case.expected) == len(configuration.interface.outputs)
    ]
    if not (answered and ".py" in (configuration.settings.reference or "")):
        return None
    try:
        reference = load_python_reference(configuration)
        return all(reference(inputs, 0) == answer for inputs, answer in answered[-_ANSWERS_TRIED:])
    except InputError:
        return None


def _shape(record: VectorRecord) -> Hashable:
    """What decides whether a record can be run, so that one can stand for all that are alike."""
    values = tuple(
        (key, text if len(text) <= _LONGEST_SETTING else len(text))
        for key, (text, _) in record.values.items()
        if key != "count"
    )
    return record.algorithm, record.section, record.commented_out, values


def _other_configurations(chosen: Configuration, file: VectorFile) -> Iterator[Configuration]:
    """Over the parameters that bear on the fields, on [vectors], or on which records are taken."""
    experiment, aliases = chosen.experiment, chosen.settings.vectors.names
    manifest = experiment.manifest
    keys = {"direction"}.union(*(record.values for record in file.records))
    bearing = {
        name
        for case in manifest.case
        if case.model_fields_set & {"inputs", "outputs", "vectors", "reference"}
        for name in case.when
    }
    names = [
        name
        for name in manifest.parameters
        if name in bearing or keys & {*map(plain_key, (name, *aliases.get(name, ())))}
    ]
    choices = itertools.product(*(manifest.parameters[name].values for name in names))
    seen = {tuple(chosen.parameters.values())}
    for values in itertools.islice(choices, MOST_CHOICES):
        choice = dict(zip(names, values, strict=True))
        # The chosen implementation may not exist for another cipher; the default one then serves.
        for wanted in (choosing.applicable(manifest, chosen.parameters | choice), choice):
            if tuple(wanted.values()) in seen:
                break
            try:
                other = experiment.configure(wanted)
            except InputError:
                continue
            if (key := tuple(other.parameters.values())) not in seen:
                seen.add(key)
                yield other
            break
