"""The parts of an input that an experiment varies: whole fields, or ranges such as sk[0:768]."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ibexlab.base.errors import InputError
from ibexlab.experiment.interface import Inputs, Interface

_RANGE = re.compile(r"\s*(\w+)\s*(?:\[\s*(\d{0,18})\s*(:?)\s*(\d{0,18})\s*\])?\s*", re.ASCII)


@dataclass(frozen=True)
class ByteRange:
    field: str
    start: int = 0
    stop: int | None = None

    def __str__(self) -> str:
        whole = self.start == 0 and self.stop is None
        stop = "" if self.stop is None else self.stop
        return self.field if whole else f"{self.field}[{self.start}:{stop}]"

    def read(self, inputs: Inputs) -> bytes:
        return inputs[self.field][self.start : self.stop]

    def written(self, inputs: Inputs, content: bytes) -> Inputs:
        """A copy of `inputs` with `content`, which has this range's length, in its place."""
        whole = inputs[self.field]
        changed = whole[: self.start] + content + whole[self.start + len(content) :]
        return {**inputs, self.field: changed}


def parse_range(text: str) -> ByteRange:
    found = _RANGE.fullmatch(text)
    if not found or (found[2] == "" and not found[3]) or (found[4] and not found[3]):
        remedy = "Write a field's name, or a range of its bytes such as key[0:8] or key[3]."
        raise InputError(f"{text!r} is neither a field nor a range of one.", remedy)
    start = int(found[2] or 0)
    stop = int(found[4]) if found[4] else start + 1 if found[2] and not found[3] else None
    return ByteRange(found[1], start, stop)


def parse_ranges(texts: Sequence[str], interface: Interface) -> list[ByteRange]:
    """Ranges of input fields."""
    ranges = list(map(parse_range, texts))
    for part in ranges:
        interface.input(part.field)  # says which there are, if this is none
    return ranges


def check_ranges(ranges: Sequence[ByteRange], inputs: Inputs) -> None:
    for part in ranges:
        size = len(inputs[part.field])
        if not part.read(inputs) or (part.stop or 0) > size:
            raise InputError(
                f"Cannot vary {part}: the field has {size} bytes.",
                "A range includes its start and leaves out its end. Give the field a value if it "
                "is empty.",
            )
