"""The input and the class of each row of a campaign."""

from __future__ import annotations

import hashlib
import io
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from ibexlab.base.errors import InputError
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.input_files import read_inputs
from ibexlab.experiment.interface import Inputs
from ibexlab.experiment.ranges import ByteRange, check_ranges, parse_ranges
from ibexlab.measure.session import Session
from ibexlab.traces.plan import DEFAULT_TRACES, FIXED_VS_FIXED, FIXED_VS_RANDOM, RANDOM, CapturePlan

STREAMS = 2
"""The version of a new campaign's coins, inputs and noise. A campaign keeps the one it began with.

1 takes them from Python's and NumPy's generators, and 2 from SHAKE128 and hw/probe/samples.cpp.
"""

_SEED_AND_ROW = struct.Struct("<QQ")
_RandomBytes = Callable[[int], bytes]
_ROWS_COMPARED = 100


@dataclass(frozen=True)
class PlannedRows:
    numbers: Sequence[int]
    inputs: Sequence[Inputs]
    fixed: Sequence[bool]
    """Whether each belongs to the fixed class of a t-test."""

    def only(self, place: int) -> PlannedRows:
        return PlannedRows([self.numbers[place]], [self.inputs[place]], [self.fixed[place]])


def is_fixed_row(kind: str, seed: int, row: int, streams: int) -> bool:
    return _toss(kind, seed, row, streams, 0)[0]


def _toss(kind: str, seed: int, row: int, streams: int, size: int) -> tuple[bool, _RandomBytes]:
    """Whether a row is of the fixed class, and the source of its `size` random bytes."""
    # By a coin, not in turn: then neither drift nor anything periodic can pose as a leak.
    if streams == 1:
        rng = Random(f"{seed}/row/{row}")
        return kind != RANDOM and bool(rng.getrandbits(1)), rng.randbytes
    drawn = hashlib.shake_128(_SEED_AND_ROW.pack(seed, row)).digest(1 + size)
    return kind != RANDOM and bool(drawn[0] & 1), io.BytesIO(drawn[1:]).read


class Schedule:
    """A row's input depends on nothing but the seed and its number, so any row can be redone."""

    def __init__(self, session: Session, plan: CapturePlan, streams: int = STREAMS) -> None:
        interface = session.program.interface
        self._kind = plan.kind
        self._streams = streams
        self._seed = session.options.seed
        self._maker = InputMaker(session.configuration, interface, self._seed)
        given = interface.checked(plan.fields, plan.input)
        self.fixed = self._maker.nonempty(given)
        # A primary input that is given is the fixed class's; any other field is every row's.
        self._pinned = {name: value for name, value in given.items() if name != interface.primary}
        self._ranges = parse_ranges(plan.vary, interface)
        self._listed = plan.inputs_file and read_inputs(
            plan.inputs_file, interface, given, session.progress
        )
        self.generates = bool(session.configuration.settings.generator) and not plan.vary
        if not (self._ranges or self._listed or self.generates or plan.kind == FIXED_VS_FIXED):
            self._ranges = [ByteRange(interface.primary)]
        check_ranges(self._ranges, self.fixed)
        self._sizes = [len(part.read(self.fixed)) for part in self._ranges]
        if plan.kind == FIXED_VS_RANDOM:
            self._require_two_classes()

    @property
    def natural_count(self) -> int:
        return len(self._listed) if self._listed and self._kind == RANDOM else DEFAULT_TRACES

    def warnings(self) -> Iterator[str]:
        """What a generator leaves out stays fixed, so one that makes nothing varies nothing."""
        if self.generates and self._kind == RANDOM and not self._listed:
            first = self._varied(0, bytes)
            if all(self._varied(row, bytes) == first for row in range(1, _ROWS_COMPARED)):
                yield (
                    "The generator gives every trace the same input. Have it return random "
                    "fields, or name one to vary."
                )

    def rows(self, numbers: Sequence[int]) -> PlannedRows:
        inputs, classes, size = [], [], sum(self._sizes)
        for row in numbers:
            fixed, random_bytes = _toss(self._kind, self._seed, row, self._streams, size)
            varies = not fixed and self._kind != FIXED_VS_FIXED
            inputs.append(self._varied(row, random_bytes) if varies else self.fixed)
            classes.append(fixed)
        return PlannedRows(numbers, inputs, classes)

    def _varied(self, row: int, random_bytes: _RandomBytes) -> Inputs:
        if self._listed:
            return self._listed[row % len(self._listed)]
        if self.generates:
            return self.fixed | self._maker.generated(row) | self._pinned
        inputs = self.fixed
        for part, size in zip(self._ranges, self._sizes, strict=True):
            inputs = part.written(inputs, random_bytes(size))
        return inputs

    def _require_two_classes(self) -> None:
        """Or any program would pass the t-test."""
        rows = range(len(self._listed) if self._listed else _ROWS_COMPARED)
        if all(self._varied(row, Random(row).randbytes) == self.fixed for row in rows):
            cause = "The random inputs are all equal to the fixed one."
            raise InputError(cause, "Name a field to vary.")
