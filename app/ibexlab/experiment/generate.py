"""Seeded inputs: from the experiment's generator where it has one, else at random."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from random import Random

from ibexlab.base.errors import InputError, Rejected
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Field, Inputs, Interface
from ibexlab.experiment.reference import UserFunction

_DEFAULT_LENGTH = 16
_FREE_LENGTH_EVERY = 5  # so that all planned lengths lie within the first 50 inputs
_PATTERNED = range(7, 1 << 62, 3)  # the first two have room for several blocks
# Random lengths rarely hit the one at which a fault in the last block shows.
_BLOCK_SIZES = (16, 64, 8, 32, 128, 136, 168, 72, 104, 144, 256)  # the odd ones are Keccak's rates
_LENGTH_PADDING = (55, 56, 111, 112)  # where the length no longer fits in SHA-2's last block
_EDGES = (*(size + step for size in _BLOCK_SIZES for step in (-1, 0, 1)), *_LENGTH_PADDING)


class InputMaker:
    """The input for an index depends on nothing but the seed and that index."""

    def __init__(self, configuration: Configuration, interface: Interface, seed: int) -> None:
        self._configuration = configuration
        self._interface = interface
        self._seed = seed
        named = configuration.settings.generator is not None
        self._generator = UserFunction(configuration, "generator") if named else None
        self._takes = set(inspect.signature(self._generator).parameters) if self._generator else ()

    def random(self, index: int, fixed: Inputs | None = None, *, patterns: bool = True) -> Inputs:
        """Every field at random, but those in `fixed`.

        The first indices try extreme lengths, then those at which the usual blocks end or their
        padding changes. With `patterns`, some put runs of zeros or ones in the fixed-size fields.
        """
        rng, primary = self._rng(index), self._interface.input(self._interface.primary)
        length = self._planned_length(primary, index, primary.min_size)  # which may be a tag's
        draft = {}
        for field in self._interface.inputs:
            size = length if field is primary else self._planned_length(field, index)
            value = rng.randbytes(_random_size(field, rng) if size is None else size)
            if patterns and index in _PATTERNED and field.min_size == field.max_size:
                value = _with_run(value, _PATTERNED.index(index), rng)
            draft[field.name] = value
        fixed = fixed or {}
        try:
            values = self._generated(rng, length, draft | fixed)
        except InputError:  # a generator need not serve every length
            values = self._generated(rng)
        return draft | values | fixed

    def _planned_length(self, field: Field, index: int, overhead: int = 0) -> int | None:
        rounds, place = divmod(index + 1, _FREE_LENGTH_EVERY)
        if not place or field.min_size == field.max_size:
            return None
        own = self._configuration.settings.block_bytes
        edges = [*_EDGES, *((own - 1, own, own + 1) if own else ())]
        sizes = _sizes(field)
        planned = [sizes[:2][-1], sizes[0], sizes[-1]]
        planned += [overhead + edge for edge in edges if overhead + edge in sizes]
        return planned[index - rounds] if index - rounds < len(planned) else None

    def typical(self, length: int | None, fixed: Inputs | None = None) -> Inputs:
        """The example, with a primary field of `length` bytes and random data where it has none."""
        rng = self._rng(-1)
        primary = self._interface.primary
        if length is not None and not (field := self._interface.input(primary)).accepts(length):
            cause = f"The field {primary} takes {field.sizes}, so its length cannot be {length}."
            raise InputError(cause, "Choose another length.")
        values = {
            field.name: field.example
            for field in self._interface.inputs
            if field.example is not None
        }
        no_example = any(field.example_hex is None for field in self._interface.inputs)
        if self._generator and (length is not None or no_example):
            draft = self._random_draft(self._rng(-2), length) | (fixed or {})
            values |= self._generated(rng, length, draft)
        values |= fixed or {}
        if length is not None and len(values.get(primary, b"")) != length:
            if self._generator and primary in self._generated(rng, length):
                raise InputError(
                    f"The generator cannot give the field {primary} a length of {length}.",
                    "Give it a parameter called length, which is None or the length to make.",
                )
            values[primary] = rng.randbytes(length)
        for field in self._interface.inputs:
            values.setdefault(field.name, rng.randbytes(field.max_size))
        return self._interface.complete(fields=values)

    def nonempty(self, fixed: Inputs) -> Inputs:
        """The typical input, with something to vary in a primary field that has no example."""
        values, primary = self.typical(None, fixed), self._interface.input(self._interface.primary)
        if values[primary.name] or primary.name in fixed:
            return values
        length = -(-_DEFAULT_LENGTH // primary.multiple_of) * primary.multiple_of
        return self.typical(min(length, primary.max_size), fixed)

    def generated(self, index: int) -> Inputs:
        """Only the fields that the generator makes."""
        return self._generated(self._rng(index))

    def made_valid(self, index: int, draft: Inputs, length: int | None, fixed: Inputs) -> Inputs:
        """What the generator makes, and `draft` in the fields that it leaves out."""
        return draft | self._generated(self._rng(index), length, draft) | fixed

    def _rng(self, index: int) -> Random:
        return Random(f"{self._seed}/{index}")

    def _random_draft(self, rng: Random, length: int | None) -> Inputs:
        """As long as the examples."""
        draft = {}
        for field in self._interface.inputs:
            size = field.max_size if field.example is None else len(field.example)
            if length is not None and field.name == self._interface.primary:
                size = length
            draft[field.name] = rng.randbytes(size)
        return draft

    def _generated(
        self, rng: Random, length: int | None = None, draft: Inputs | None = None
    ) -> Inputs:
        if self._generator is None:
            return {}
        options: dict[str, object] = {"length": length} if "length" in self._takes else {}
        start: Inputs = {}
        if "draft" in self._takes:
            start = draft or self._random_draft(rng, length)
            options["draft"] = dict(start)
        try:
            values = self._generator(rng, dict(self._configuration.parameters), **options)
        except Rejected:
            values = None
        if isinstance(values, bytes | bytearray):
            values = {self._interface.primary: values}
        try:
            if not isinstance(values, Mapping):
                raise InputError(f"It is {values!r:.60}, not a dict of bytes by field name.")
            return start | self._interface.checked(values)
        except InputError as error:
            cause = f"The generator's input is not valid. {error.cause}"
            raise InputError(cause, "Correct the experiment's Python.") from error


def _sizes(field: Field) -> range:
    return range(field.min_size, field.max_size + 1, field.multiple_of)


def _random_size(field: Field, rng: Random) -> int:
    """Evenly over the orders of magnitude: short inputs find most faults, and are quick."""
    sizes = _sizes(field)
    return sizes[min(len(sizes), int((len(sizes) + 1) ** rng.random())) - 1]


def _with_run(value: bytes, turn: int, rng: Random) -> bytes:
    """All ones, then all zeros, then a run of either at one end: carries go that far only so."""
    if turn < 2:
        return (b"\xff", b"\0")[turn] * len(value)
    run = rng.choice([b"\xff", b"\0"]) * rng.randint(0, len(value))
    return rng.choice([run + value[len(run) :], value[len(run) :] + run])
