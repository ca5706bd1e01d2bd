"""The inputs that a timing session tries."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Annotated

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption, check_fields
from ibexlab.base.progress import Progress
from ibexlab.experiment.forgeries import Forger
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.input_files import read_inputs
from ibexlab.experiment.interface import Inputs, Interface
from ibexlab.experiment.ranges import ByteRange, check_ranges, parse_ranges
from ibexlab.measure.options import Fields, Input, InputLengths, InputsFile, Jobs, Vary
from ibexlab.measure.provenance import run_seed
from ibexlab.measure.result import Finding
from ibexlab.measure.session import Session

DEFAULT_RUNS = 1000


@dataclass(frozen=True)
class TimingPlan:
    """Which inputs a timing session tries.

    Args:
        runs: How many. By default 1,000, or all of `inputs_file`.
        vary: Fields or byte ranges. By default the generator's inputs, or all fields not given.
        lengths: Of the primary input. Runs are compared only with others of the same length.
        inputs_file: One hex value of the primary field a line, or a CSV of fields.
        input: The primary field's value, in place of its example.
        fields: The values of other fields, by name. They stay fixed unless `vary` names them.
        jobs: Simulators at a time. It changes no result.
    """

    runs: Annotated[
        int | None,
        IntegerOption(
            "How many inputs to try.", empty=f"{DEFAULT_RUNS:,}", limit=limits.TIMING_RUNS
        ),
    ] = None
    vary: Vary = ()
    lengths: InputLengths = ()
    inputs_file: InputsFile = None
    input: Input = None
    fields: Fields = field(default_factory=dict)
    jobs: Jobs = None

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Trials:
    description: str
    count: int
    inputs: Iterator[Inputs]
    free_form: bool
    """Whether any mixture of two inputs is a valid input too."""
    given: Inputs
    varied: Sequence[ByteRange]
    made_valid: Callable[[Inputs], Inputs] | None
    """The input to run for a draft with other `varied` bytes. None if no other may be run."""
    warnings: tuple[Finding, ...] = ()


def trials_for(session: Session, plan: TimingPlan) -> Trials:
    given = session.program.interface.checked(plan.fields, plan.input)
    if plan.inputs_file is not None:
        if plan.vary or plan.lengths:
            raise InputError("A file of inputs leaves nothing to vary.", "Choose one or the other.")
        notes: list[str] = []
        interface = session.program.interface
        rows = read_inputs(plan.inputs_file, interface, given, Progress(on_note=notes.append))
        rows = rows[: plan.runs]
        differing = [name for name, first in rows[0].items() if any(r[name] != first for r in rows)]
        what = f"values of {', '.join(differing)}" if differing else "inputs"
        for note in notes:  # at once, as the runs may take long, and again in the result
            session.progress.note(note)
        warnings = tuple(Finding(note.removeprefix("warning: ")) for note in notes)
        description = f"the {what} in {plan.inputs_file.name}"
        varied = [ByteRange(name) for name in differing]
        return Trials(description, len(rows), iter(rows), False, given, varied, None, warnings)

    runs = plan.runs or DEFAULT_RUNS
    if runs < 2 * len(plan.lengths):
        cause = f"{runs} runs are too few for {len(plan.lengths)} lengths."
        raise InputError(cause, "Ask for two or more a length.")
    maker = InputMaker(session.configuration, session.program.interface, session.options.seed)
    bases = [maker.typical(length, given) for length in plan.lengths] or [maker.nonempty(given)]
    # Each run's inputs are kept, for the export and for the pair that diverges.
    limits.TIMING_INPUTS.check(runs * max(sum(map(len, base.values())) for base in bases))
    ranges = _ranges(session.program.interface, plan.vary, bases, given)
    streams = [
        _variations(base, ranges, Random(f"{session.options.seed}/{index}"))
        for index, base in enumerate(bases)
    ]
    in_turn = itertools.islice(itertools.chain.from_iterable(zip(*streams, strict=True)), runs)
    if plan.vary or not session.configuration.settings.generator:
        description = f"values of {', '.join(map(str, ranges))}"
        return Trials(description, runs, in_turn, True, given, ranges, dict)

    def made_valid(draft: Inputs) -> Inputs:
        return maker.made_valid(0, draft, len(draft[session.program.interface.primary]), given)

    drafts = enumerate(zip(in_turn, itertools.cycle(plan.lengths or [None])))
    valid = (maker.made_valid(index, draft, length, given) for index, (draft, length) in drafts)
    forged = itertools.islice(_with_forgeries(session, valid, given, plan), runs)
    varied = [ByteRange(name) for name in bases[0] if name not in given]
    return Trials("the generator's inputs", runs, forged, False, given, varied, made_valid)


def _with_forgeries(
    session: Session, valid: Iterator[Inputs], given: Inputs, plan: TimingPlan
) -> Iterator[Inputs]:
    """Valid inputs and forgeries in turn, two of each a length, so that each has an equal."""
    reference, seed = session.reference, run_seed(session.options.seed, 0)
    forger = Forger(session.program.interface, given, session.options.seed, same_lengths=True)

    def rejects(inputs: Inputs) -> bool:
        return reference is not None and reference(inputs, seed) is None

    count = max(1, len(plan.lengths))
    while batch := list(itertools.islice(valid, 2 * count)):
        yield from batch
        for inputs in batch[:count]:
            if reference and not forger.exhausted and not rejects(inputs):
                forgeries = (forger.forge(inputs, rejects) for _ in range(2))
                yield from (forgery.inputs for forgery in forgeries if forgery)


def _ranges(
    interface: Interface, vary: Sequence[str], bases: Sequence[Inputs], given: Inputs
) -> list[ByteRange]:
    longest = max(bases, key=lambda base: len(base[interface.primary]))
    filled = [name for name, value in longest.items() if value]
    by_default = [name for name in filled if name not in given] or filled
    ranges = parse_ranges(vary, interface) or [ByteRange(name) for name in by_default]
    if not ranges:
        raise InputError("The input is empty, so there is nothing to vary.", "Give it a value.")
    check_ranges(ranges, longest)
    return ranges


def _variations(base: Inputs, ranges: Sequence[ByteRange], rng: Random) -> Iterator[Inputs]:
    """Without end. The special values come first, so that more runs only add to the evidence."""
    parts = [part for part in ranges if part.read(base)]
    if not parts:
        yield from itertools.repeat(base)

    sized = [(part, len(part.read(base))) for part in parts]

    def all_filled(byte: int | None) -> Inputs:
        inputs = dict(base)
        for part, size in sized:
            content = rng.randbytes(size) if byte is None else bytes([byte]) * size
            if size == len(base[part.field]):
                inputs[part.field] = content
            else:
                inputs = part.written(inputs, content)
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
    changes = [_one_byte_changes(part, inputs, rng) for part, inputs in near]
    for source in itertools.cycle(changes):
        yield next(source)
        yield all_filled(None)


def _one_byte_changes(part: ByteRange, inputs: Inputs, rng: Random) -> Iterator[Inputs]:
    """The ends first, then the rest in any order: there may be more bytes than runs."""
    content = part.read(inputs)
    inner = range(1, len(content) - 1)
    for offset in itertools.cycle([0, len(content) - 1, *rng.sample(inner, len(inner))]):
        changed = bytearray(content)
        changed[offset] ^= rng.randrange(1, 256)
        yield part.written(inputs, bytes(changed))
