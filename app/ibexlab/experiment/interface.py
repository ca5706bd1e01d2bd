"""A program's named inputs, outputs and windows, and where they lie in data memory."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from ibexlab.base.arguments import by_name, suggest
from ibexlab.base.errors import InputError
from ibexlab.chip.memory_map import Chip, Runtime, Target
from ibexlab.experiment.hexdata import Data, read_at_most

INPUT = "input"
"""The field that lies in PROACT_IN."""
OUTPUT = "output"
"""The field that lies in PROACT_OUT."""

Inputs = dict[str, bytes]

_BYTES_COUNTED = 1 << 20  # more than any field holds


def read_value(data: Data, source: str) -> bytes:
    """The value for a field. Of a file that is far too long, only the start is read."""
    return read_at_most(data, _BYTES_COUNTED, source)


def size_in_words(value: bytes) -> str:
    return str(len(value)) if len(value) <= _BYTES_COUNTED else f"more than {_BYTES_COUNTED}"


@dataclass(frozen=True)
class Field:
    name: str
    min_size: int
    max_size: int
    address: int
    length_address: int | None = None
    """The word that holds the length. None for a field that is always read whole."""
    multiple_of: int = 1
    length_of: str | None = None
    """For an output: the input whose length it has unless the program sets another."""
    example_hex: str | None = None
    description: str = ""

    @property
    def example(self) -> bytes | None:
        if self.example_hex is not None:
            return bytes.fromhex(self.example_hex)
        return b"" if self.min_size == 0 else None

    @property
    def sizes(self) -> str:
        """The allowed sizes, in words."""
        if self.min_size == self.max_size:
            return f"{self.max_size} bytes"
        start = f"{self.min_size} to" if self.min_size else "up to"
        steps = f", in multiples of {self.multiple_of}" if self.multiple_of > 1 else ""
        return f"{start} {self.max_size} bytes{steps}"

    def accepts(self, size: int) -> bool:
        return self.min_size <= size <= self.max_size and size % self.multiple_of == 0


PLAIN_INPUT = Field(INPUT, 0, Chip.BUFFER_BYTES, Target.IN, Target.RUNTIME + Runtime.INPUT_LENGTH)
PLAIN_OUTPUT = Field(
    OUTPUT,
    0,
    Chip.BUFFER_BYTES,
    Target.OUT,
    Target.RUNTIME + Runtime.OUTPUT_LENGTH,
    length_of=INPUT,
)


@dataclass(frozen=True)
class Log:
    """Where printf writes."""

    address: int = int(Target.LOG)
    size: int = int(Chip.BUFFER_BYTES)


@dataclass(frozen=True)
class Interface:
    """The defaults are those of a folder without a manifest."""

    inputs: tuple[Field, ...] = (PLAIN_INPUT,)
    outputs: tuple[Field, ...] = (PLAIN_OUTPUT,)
    primary: str = INPUT
    windows: tuple[str, ...] = ()
    log: Log = Log()

    @property
    def lowest_address(self) -> int:
        """Where the fields begin, and the program's own data must end."""
        fields = self.inputs + self.outputs
        addresses = [field.address for field in fields]
        addresses += [field.length_address for field in fields if field.length_address]
        return min(int(Target.RUNTIME), self.log.address, *addresses)

    def input(self, name: str) -> Field:
        for field in self.inputs:
            if field.name == name:
                return field
        names = [field.name for field in self.inputs]
        raise InputError(f"There is no input field called {name!r}.", suggest(name, names))

    def window_name(self, index: int) -> str:
        return self.windows[index] if index < len(self.windows) else f"window {index + 1}"

    def checked(
        self, fields: Mapping[str, Data] | None = None, input: Data | None = None
    ) -> Inputs:
        """The values that are given, read and checked against their fields."""
        given = by_name("fields", fields)
        if input is not None:
            if self.primary in given:
                raise InputError(
                    f"The field {self.primary} is given twice: it is also what --input sets.",
                    "Leave one of them out.",
                )
            given[self.primary] = input
        return {name: self._read(self.input(name), data) for name, data in given.items()}

    def placed(self, inputs: Inputs) -> list[tuple[int, bytes]]:
        """What data memory must hold before a run, by address."""
        ranges = [(field.address, inputs[field.name]) for field in self.inputs]
        measures = [(field, field.name) for field in self.inputs]
        measures += [(field, field.length_of) for field in self.outputs if field.length_of]
        for field, measured in measures:
            if field.length_address is not None:
                ranges.append((field.length_address, len(inputs[measured]).to_bytes(4, "little")))
        return sorted(ranges)

    def complete(
        self, input: Data | None = None, fields: Mapping[str, Data] | None = None
    ) -> Inputs:
        """Check the given values, and take the example for each field that has none."""
        values = self.checked(fields, input)
        for field in self.inputs:
            if field.name not in values:
                if (example := field.example) is None:
                    raise InputError(
                        f"The field {field.name} has no value and no example.",
                        f"Give it {field.sizes}: in the window, or with --field {field.name}=HEX.",
                    )
                values[field.name] = example
        return {field.name: values[field.name] for field in self.inputs}

    def _read(self, field: Field, data: Data) -> bytes:
        if isinstance(data, bytes) and field.accepts(len(data)):
            return data
        content = read_value(data, f"The field {field.name}")
        size = len(content)
        if field.accepts(size):
            return content
        remedy = "Check the data, and the parameters that the size depends on."
        if size > field.max_size and field.name == self.primary:
            remedy = (
                f"Shorten it, or stream it as independent runs: --chunk {field.max_size}, or Chunk "
                "in the window."
            )
        raise InputError(
            f"The field {field.name} takes {field.sizes}, but got {size_in_words(content)}.",
            remedy,
        )
