"""The inputs that a timing session tries."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from ibexlab import files
from ibexlab.errors import InputError
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.hexdata import Data, parse_hex
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.ranges import ByteRange, check_ranges, parse_ranges
from ibexlab.experiment.vectors.records import MAX_FILE_BYTES, plain_key, read_vectors
from ibexlab.measure.session import Session

DEFAULT_RUNS = 1000
DEFAULT_LENGTH = 16
"""Of a primary input that has no example."""


@dataclass(frozen=True)
class TimingPlan:
    runs: int | None = None
    """By default 1,000, or all of `inputs_file`."""
    vary: Sequence[str] = ()
    """Fields or byte ranges. By default the generator's inputs, or else all fields not given."""
    lengths: Sequence[int] = ()
    """Of the primary input. Runs are compared only with others of the same length."""
    inputs_file: Path | None = None
    input: Data | None = None
    fields: Mapping[str, Data] = field(default_factory=dict)
    jobs: int | None = None


@dataclass(frozen=True)
class Trials:
    description: str
    count: int
    inputs: Iterator[Inputs]
    free_form: bool
    """Whether any mixture of two inputs is a valid input too."""


def trials_for(session: Session, plan: TimingPlan) -> Trials:
    interface, seed = session.program.interface, session.options.seed
    if plan.runs is not None and plan.runs < 2:
        raise InputError(f"{plan.runs} runs leave nothing to compare.", "Ask for two or more.")
    if plan.inputs_file is not None:
        if plan.vary or plan.lengths:
            raise InputError("A file of inputs leaves nothing to vary.", "Choose one or the other.")
        rows = _read_inputs(plan.inputs_file, session, plan)[: plan.runs]
        return Trials(f"the inputs in {plan.inputs_file.name}", len(rows), iter(rows), False)

    runs = plan.runs or DEFAULT_RUNS
    given = interface.checked(plan.fields, plan.input)
    maker = InputMaker(session.configuration, interface, seed)
    if session.configuration.settings.generator and not plan.vary:
        lengths = itertools.cycle(plan.lengths or [None])
        generated = (
            maker.valid(i, length, given) for i, length in zip(range(runs), lengths, strict=False)
        )
        return Trials("the generator's inputs", runs, generated, False)

    primary = interface.input(interface.primary)
    bases = [maker.typical(length, given) for length in plan.lengths] or [
        maker.typical(None, given)
    ]
    if not plan.lengths and not bases[0][primary.name] and primary.name not in given:
        size = min(
            primary.max_size, -(-DEFAULT_LENGTH // primary.multiple_of) * primary.multiple_of
        )
        bases = [maker.typical(size, given)]
    ranges = parse_ranges(plan.vary, interface)
    longest = max(bases, key=lambda base: len(base[primary.name]))
    if not ranges:
        filled = [name for name, value in longest.items() if value]
        ranges = [ByteRange(name) for name in [n for n in filled if n not in given] or filled]
    if not ranges:
        raise InputError("The input is empty, so there is nothing to vary.", "Give it a value.")
    check_ranges(ranges, longest)

    streams = [
        _variations(base, ranges, Random(f"{seed}/{index}")) for index, base in enumerate(bases)
    ]
    in_turn = itertools.islice(itertools.chain.from_iterable(zip(*streams, strict=True)), runs)
    return Trials(f"values of {', '.join(map(str, ranges))}", runs, in_turn, True)


def _variations(base: Inputs, ranges: Sequence[ByteRange], rng: Random) -> Iterator[Inputs]:
    """Without end. The special values come first, so that more runs only add to the evidence."""
    parts = [part for part in ranges if part.read(base)]
    if not parts:
        yield from itertools.repeat(base)

    def all_filled(byte: int | None) -> Inputs:
        inputs = base
        for part in parts:
            size = len(part.read(base))
            inputs = part.written(
                inputs, rng.randbytes(size) if byte is None else bytes([byte]) * size
            )
        return inputs

    # A comparison leaks only near equality, which random values never reach.
    copies = [
        (part, part.written(base, content))
        for part in parts
        for name, value in base.items()
        for content in dict.fromkeys([value, value[part.start : part.stop]])
        if name != part.field and len(content) == len(part.read(base))
    ]
    yield base
    yield all_filled(None)
    yield from (inputs for _, inputs in copies)
    for byte in 0x00, 0xFF:
        yield all_filled(byte)
        if len(parts) > 1:
            yield from (part.written(base, bytes([byte]) * len(part.read(base))) for part in parts)

    near = [*((part, base) for part in parts), *copies]
    for round_number in itertools.count():
        for part, inputs in near:
            content = bytearray(part.read(inputs))
            content[round_number % len(content)] ^= rng.randrange(1, 256)
            yield part.written(inputs, bytes(content))
            yield all_filled(None)


def _read_inputs(path: Path, session: Session, plan: TimingPlan) -> list[Inputs]:
    """A table with a column a field, or else one hex value of the primary field a line."""
    interface = session.program.interface
    names = {plain_key(found.name): found.name for found in interface.inputs}
    lines = files.read_text(path, MAX_FILE_BYTES).split("\n")
    rows: list[tuple[int, dict[str, str]]]
    if path.suffix.lower() in (".csv", ".tsv"):
        rows = [
            (record.line, {names[k]: v.text for k, v in record.values.items() if k in names})
            for record in read_vectors(path, names).records
        ]
    else:
        wanted = (item for item in enumerate(lines, 1) if item[1].strip()[:1] not in "#")
        rows = [(number, {interface.primary: line}) for number, line in wanted]

    given = interface.checked(plan.fields, plan.input)
    inputs = []
    for number, texts in rows:
        try:
            values = {name: parse_hex(text, name) for name, text in texts.items()}
            inputs.append(interface.complete(fields=given | values))
        except InputError as error:
            cause = f"{path.name}, line {number}: {error.cause.replace(', line 1,', ',')}"
            raise InputError(cause, error.remedy, file=path, line=number) from error
    if len(inputs) < 2:
        raise InputError(f"{path.name} holds {len(inputs)} inputs.", "Give two or more.", file=path)
    return inputs
