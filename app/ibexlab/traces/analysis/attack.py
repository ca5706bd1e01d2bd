"""An attack: a function that gives an intermediate value for each guess at each part of a key."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base import limits
from ibexlab.base.errors import IbexLabError, InputError
from ibexlab.experiment.reference import failure_in
from ibexlab.traces.analysis.fields import (
    Columns,
    FieldRows,
    RowNumbers,
    Rows,
    arrays_by_field,
    constant_value,
    random_rows,
)
from ibexlab.traces.store import Campaign

Intermediate = Callable[[Rows, int, int], NDArray[Any]]
Truth = str | bytes | Sequence[int] | Callable[[Rows, int], Any]
"""A field, hex, the values themselves, or a function that gives a part's value in each row."""

USUAL_GUESSES = 256
_LARGEST_VALUE = (1 << 32) - 1


@dataclass(frozen=True)
class Cipher:
    """What a bundled attack knows of its cipher."""

    finds: str
    """What all parts together are."""
    assumes: str
    reads: dict[str, int]
    """The fields that it reads, with their bytes. Another can take the place of the first."""
    parts_of: Callable[[bytes], Sequence[int] | None]
    """From the key, unless that has a length which the cipher does not take."""
    key_of: tuple[str, Callable[[Sequence[int]], bytes]] | None = None
    """Where the parts are not simply bytes of the key: what follows from them, and how."""


@dataclass(frozen=True)
class Attack:
    name: str
    function: Intermediate
    parts: int
    guesses: int = USUAL_GUESSES
    leakage: str | None = None
    truth: Truth | None = None
    cipher: Cipher | None = None
    files: frozenset[Path] = frozenset()
    """The user's files that were read to load it."""

    def __post_init__(self) -> None:
        limits.KEY_PARTS.check(self.parts)
        limits.GUESSES.check(self.guesses)
        limits.HYPOTHESES.check(self.parts * self.guesses)


class AttackRun:
    """An attack on one campaign. Whatever its Python does wrong is an error at its line."""

    def __init__(self, campaign: Campaign, attack: Attack, by: str | None = None) -> None:
        self.campaign, self.attack = campaign, attack
        widths, self._used = campaign.attributes.widths, set[str]()
        self._fields = {
            name: Columns(name, array, range(widths[array]))
            for name, array in arrays_by_field(campaign).items()
        }
        if by and not attack.cipher:
            raise InputError("An attack of your own chooses its fields itself.", "Leave out --by.")
        for place, (name, size) in enumerate(attack.cipher.reads.items() if attack.cipher else ()):
            self._fields[name] = self._block(by if by and not place else name, size)

    def _block(self, text: str, size: int) -> Columns:
        columns = Columns.named(self.campaign, text, size)
        if len(columns.offsets) != size:
            cause = f"{self.attack.name} needs {size} bytes, and {text} has {len(columns.offsets)}."
            raise InputError(cause, "Name the right field with --by, or choose another attack.")
        return columns

    def rows(self, numbers: RowNumbers) -> FieldRows:
        return FieldRows(self.campaign, self._fields, numbers, self._used)

    def values(self, rows: FieldRows, part: int, guess: int) -> NDArray[Any]:
        return _checked_call(self.attack.function, rows, _LARGEST_VALUE, part=part, guess=guess)

    def warnings(self) -> list[str]:
        used = (self._fields[name] for name in sorted(self._used))
        found = [warning for columns in used for warning in columns.warnings(self.campaign)]
        truth = self.attack.truth
        secrets = {"key", truth.partition("[")[0].strip() if isinstance(truth, str) else "key"}
        for name in sorted(secrets & self._used):
            found.append(
                f"The attack reads the field {name}, which an attacker does not know. A part "
                "that it reads there proves nothing by being found."
            )
        return found

    def true_parts(self) -> list[int] | None:
        """What the attack should find, if that is known."""
        attack, truth = self.attack, self.attack.truth
        # A bundled attack's parts need not be the key's own bytes, so it works them out.
        if truth is None or (attack.cipher and isinstance(truth, str) and truth.strip() == "key"):
            key = attack.cipher and constant_value(self.campaign, "inputs/key")
            parts = attack.cipher.parts_of(key) if attack.cipher and key else None
            return None if parts is None else list(parts)
        if not callable(truth):
            return stated_parts(self.campaign, truth, attack.parts, attack.guesses)
        found: list[set[int]] = [set() for _ in range(attack.parts)]
        for numbers in random_rows(self.campaign):
            rows = FieldRows(self.campaign, self._fields, numbers, set())  # it may read the key
            for part, seen in enumerate(found):
                seen.update(_checked_call(truth, rows, attack.guesses - 1, part=part).tolist())
                if len(seen) > 1:
                    cause = f"The true value of part {part} differs from row to row."
                    raise InputError(cause, "CPA needs one key in all rows.")
        return [seen.pop() for seen in found] if all(found) else None


def stated_parts(campaign: Campaign, truth: object, parts: int, guesses: int) -> list[int]:
    """The true value of each part, from a field, from hex, or from numbers."""
    values = _read_parts(campaign, truth.strip(), parts) if isinstance(truth, str) else truth
    listed = list(values) if isinstance(values, Sequence | np.ndarray) else []
    if len(listed) != parts or not all(
        isinstance(value, int | np.integer) and 0 <= value < guesses for value in listed
    ):
        raise InputError(
            f"The truth {truth!r:.60} is not {parts} values from 0 to {guesses - 1:#x}.",
            "Give a field with a byte a part, hex with as many digits for each part or with commas "
            "between them, or FILE.py:FUNCTION.",
        )
    return list(map(int, listed))


def _read_parts(campaign: Campaign, text: str, parts: int) -> Sequence[int] | None:
    if "[" in text or text in arrays_by_field(campaign):
        columns = Columns.named(campaign, text, parts)
        if (value := constant_value(campaign, columns.array)) is None:
            cause = f"{columns.field} differs from row to row."
            raise InputError(cause, "CPA needs one key in all rows.")
        return value[columns.offsets.start : columns.offsets.stop]
    words = [word.removeprefix("0x") for word in text.lower().replace(",", " ").split()]
    if not words or not all(re.fullmatch("[0-9a-f]+", word) for word in words):
        return None
    if len(words) != parts:
        digits = "".join(words)
        size, rest = divmod(len(digits), parts)
        words = [] if rest else [digits[at : at + size] for at in range(0, len(digits), size)]
    return [int(word, 16) for word in words]


def _checked_call(
    function: Callable[..., Any], rows: FieldRows, largest: int, **numbers: int
) -> NDArray[Any]:
    try:
        values = function(rows, *numbers.values())
    except IbexLabError:  # such as damage to a field that it reads
        raise
    except (Exception, SystemExit) as error:
        file, line = _place_of(function)
        fields = f"The fields are {', '.join(sorted(rows))}." * isinstance(error, KeyError)
        remedy = fields or f"Correct it. It is called with (rows, {', '.join(numbers)})."
        raise failure_in(file, error, remedy, line) from error
    if fault := _fault_of(values, len(rows.numbers), largest):
        file, line = _place_of(function)
        name = getattr(function, "__name__", "The function")
        call = " and ".join(f"{key} {number}" for key, number in numbers.items())
        raise InputError(
            f"{file.name}{f':{line}' * bool(line)}: for {call}, {name} returned {fault}.",
            f"It must return a NumPy array with one integer for each row, from 0 to {largest:,}.",
            file=file,
            line=line,
        )
    return np.asarray(values)


def _fault_of(values: object, rows: int, largest: int) -> str | None:
    if not isinstance(values, np.ndarray):
        return "None" if values is None else f"a value of the type {type(values).__name__}"
    if values.shape != (rows,):
        return f"the shape {values.shape} for {rows:,} rows"
    if values.dtype.kind not in "biu":
        return f"an array of {values.dtype}"
    if values.dtype.kind == "i" and values.min() < 0:
        return f"the value {values.min():,}"
    if 256**values.itemsize > largest + 1 and int(values.max()) > largest:
        return f"the value {values.max():,}"
    return None


def _place_of(function: Callable[..., Any]) -> tuple[Path, int | None]:
    code = getattr(inspect.unwrap(getattr(function, "func", function)), "__code__", None)
    return (Path(code.co_filename), code.co_firstlineno) if code else (Path("attack"), None)
