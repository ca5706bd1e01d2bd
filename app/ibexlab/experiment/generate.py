"""Seeded inputs: from the experiment's generator where it has one, else at random."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Collection, Iterator, Mapping
from random import Random

from ibexlab.base.errors import IbexLabError, InputError, Rejected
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
        self._sizes = {
            field.name: range(field.min_size, field.max_size + 1, field.multiple_of)
            for field in interface.inputs
        }
        self._planned: dict[int, dict[str, int]] = {}
        for field in interface.inputs:
            for index, length in self._planned_lengths(field):
                self._planned.setdefault(index, {})[field.name] = length

    def random(self, index: int, fixed: Inputs | None = None, *, patterns: bool = True) -> Inputs:
        """Every field at random, but those in `fixed`.

        The first indices try extreme lengths, then those at which the usual blocks end or their
        padding changes. With `patterns`, some put runs of zeros or ones in the fixed-size fields.
        """
        rng, patterned = self._rng(index), patterns and index in _PATTERNED
        planned = self._planned.get(index, {})
        draft = {}
        for name, sizes in self._sizes.items():
            value = rng.randbytes(planned[name] if name in planned else _random_size(sizes, rng))
            if patterned and sizes.stop - sizes.start == 1:
                value = _with_run(value, _PATTERNED.index(index), rng)
            draft[name] = value
        fixed, length = fixed or {}, planned.get(self._interface.primary)
        try:
            values = self._generated(rng, length, draft | fixed)
        except InputError as error:
            if isinstance(error.__cause__, IbexLabError):  # raised by the generator on purpose
                raise
            values = self._generated(rng)  # it need not serve every length
        return draft | values | fixed

    def _planned_lengths(self, field: Field) -> Iterator[tuple[int, int]]:
        """Indices, each with the length that `field` has there."""
        if field.min_size == field.max_size:
            return
        overhead = field.min_size * (field.name == self._interface.primary)  # which may be a tag's
        own = self._configuration.settings.block_bytes
        edges = [*_EDGES, *((own - 1, own, own + 1) if own else ())]
        sizes = self._sizes[field.name]
        planned = [sizes[:2][-1], sizes[0], sizes[-1]]
        planned += [overhead + edge for edge in edges if overhead + edge in sizes]
        indices = (index for index in itertools.count() if (index + 1) % _FREE_LENGTH_EVERY)
        yield from zip(indices, planned, strict=False)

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

    def generated_beside(self, fixed: Inputs) -> Inputs:
        """What the generator makes of the typical input, but for the fields in `fixed`."""
        draft = self._random_draft(self._rng(-2), None) | fixed
        made = self._generated(self._rng(-1), None, draft)
        return {name: value for name, value in made.items() if name not in fixed}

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
        if "configuration" in self._takes:
            options["configuration"] = self._configuration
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
            raise InputError(cause, "Correct the experiment's Python.") from None


def completed(
    configuration: Configuration, interface: Interface, seed: int, given: Inputs
) -> Inputs:
    """`given` and the examples, and the generator's values for the fields that have neither."""
    if left_to_generator(configuration, interface, given):
        examples = {f.name: f.example for f in interface.inputs if f.example is not None}
        made = InputMaker(configuration, interface, seed).generated_beside(examples | given)
        given = made | given
    return interface.complete(fields=given)


def left_to_generator(
    configuration: Configuration, interface: Interface, given: Collection[str]
) -> set[str]:
    """The fields without an example, unless one is given: a key and its ciphertext go together."""
    lacking = {field.name for field in interface.inputs if field.example is None}
    return lacking if configuration.settings.generator and lacking.isdisjoint(given) else set()


def _random_size(sizes: range, rng: Random) -> int:
    """Evenly over the orders of magnitude: short inputs find most faults, and are quick."""
    count, share = len(sizes), rng.random()
    return sizes[min(count, int((count + 1) ** share)) - 1] if count > 1 else sizes[0]


def _with_run(value: bytes, turn: int, rng: Random) -> bytes:
    """All ones, then all zeros, then a run of either at one end: carries go that far only so."""
    if turn < 2:
        return (b"\xff", b"\0")[turn] * len(value)
    run = rng.choice([b"\xff", b"\0"]) * rng.randint(0, len(value))
    return rng.choice([run + value[len(run) :], value[len(run) :] + run])
