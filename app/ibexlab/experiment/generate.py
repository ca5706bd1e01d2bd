"""Seeded inputs: from the experiment's generator where it has one, else at random."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from random import Random

from ibexlab.base.errors import InputError, Rejected
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Field, Inputs, Interface
from ibexlab.experiment.reference import load_function

_DEFAULT_LENGTH = 16
_FIRST_EDGE_INDEX = 4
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
        self._generator = load_function(configuration, "generator") if named else None

    def random(self, index: int, fixed: Inputs | None = None) -> Inputs:
        """Every field at random, but those in `fixed`.

        The first indices try extreme lengths. After those, every other one tries a length at which
        the usual blocks end, or at which their padding changes.
        """
        rng, primary = self._rng(index), self._interface.input(self._interface.primary)
        edge = self._edge_length(primary, index, primary.min_size)  # which may be a tag's length
        try:
            values = self._generated(rng, edge)
        except InputError:  # a generator need not serve every length
            values = self._generated(rng)
        values |= fixed or {}

        def size(field: Field) -> int:
            return self._edge_length(field, index) or _random_size(field, index, rng)

        return {
            field.name: values[field.name] if field.name in values else rng.randbytes(size(field))
            for field in self._interface.inputs
        }

    def _edge_length(self, field: Field, index: int, overhead: int = 0) -> int | None:
        if index < _FIRST_EDGE_INDEX or index % 2:
            return None
        own = self._configuration.settings.block_bytes
        edges = [*_EDGES, *((own - 1, own, own + 1) if own else ())]
        fitting = [overhead + edge for edge in edges if field.accepts(overhead + edge)]
        turn = (index - _FIRST_EDGE_INDEX) // 2
        return fitting[turn] if turn < len(fitting) else None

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
            values |= self._generated(rng, length)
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

    def valid(self, index: int, length: int | None, fixed: Inputs) -> Inputs:
        """What the generator makes, and the typical values for the fields that it leaves out."""
        return self.typical(length, fixed) | self._generated(self._rng(index), length) | fixed

    def generated(self, index: int) -> Inputs:
        """Only the fields that the generator makes."""
        return self._generated(self._rng(index))

    def varied(self, index: int, length: int | None, fixed: Inputs) -> Inputs:
        """As `valid`, but with random bytes in the fields that the generator leaves out."""
        rng = self._rng(index)
        made = self._generated(rng, length) | fixed
        typical = self.typical(length, fixed)
        return {name: rng.randbytes(len(value)) for name, value in typical.items()} | made

    def _rng(self, index: int) -> Random:
        return Random(f"{self._seed}/{index}")

    def _generated(self, rng: Random, length: int | None = None) -> Inputs:
        if self._generator is None:
            return {}
        takes_length = "length" in inspect.signature(self._generator).parameters
        options = {"length": length} if takes_length else {}
        try:
            values = self._generator(rng, dict(self._configuration.parameters), **options)
        except Rejected:
            values = None
        if isinstance(values, bytes | bytearray):
            values = {self._interface.primary: values}
        try:
            if not isinstance(values, Mapping):
                raise InputError(f"It is {values!r:.60}, not a dict of bytes by field name.")
            return self._interface.checked(values)
        except InputError as error:
            cause = f"The generator's input is not valid. {error.cause}"
            raise InputError(cause, "Correct the experiment's Python.") from error


def _random_size(field: Field, index: int, rng: Random) -> int:
    steps = (field.max_size - field.min_size) // field.multiple_of
    if index < 3:
        chosen = min(steps, (1, 0, steps)[index])
    else:  # evenly over the orders of magnitude: short inputs find most faults, and are quick
        chosen = min(steps, int((steps + 2) ** rng.random()) - 1)
    return field.min_size + chosen * field.multiple_of
