"""Refusing a vector file of which something would go unread that could change the verdict."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Mapping

from ibexlab.base.errors import InputError
from ibexlab.experiment.interface import Interface
from ibexlab.experiment.vectors import values
from ibexlab.experiment.vectors.file import (
    VectorFile,
    VectorRecord,
    hex_or_none,
    looks_like_data,
)
from ibexlab.experiment.vectors.names import (
    ANSWERS,
    EXIT_CODE,
    JOINED,
    SIDE_INPUTS,
    TAG,
    VERDICT,
    FieldKeys,
)

_AS_REMARK = "If it is only a remark, start its heading with #."
# Damaged hex, or Base64: too long for a number or a date, and no word.
_ENCODED = re.compile(r"(?i)[\da-f]{15,}|(?=.*[\d+/=])[\da-z+/=]{16,}")


class Unread:
    """The checks for one file and one program. `parameter_keys` are those that choose records."""

    def __init__(
        self,
        file: VectorFile,
        names: FieldKeys,
        interface: Interface,
        parameter_keys: Collection[str],
    ) -> None:
        self._file = file
        self._names = names
        self._outputs = interface.outputs
        self._answer_keys = set(ANSWERS).union(*names.outputs.values())
        self._no_answers = {"count", EXIT_CODE, *parameter_keys}.union(*SIDE_INPUTS)
        self._no_answers |= set(file.remark_columns) - self._answer_keys

    def refuse_columns(self, supplied: Collection[str]) -> None:
        """The example or the reference would silently stand in for a column with an odd name.

        `supplied` names the fields that need no column.
        """
        file, names = self._file, self._names
        if not (file.is_table and file.records):
            return
        columns = file.records[0].values.keys()
        lacking = [
            name
            for name, keys in (names.inputs | names.outputs).items()
            if columns.isdisjoint(keys) and name not in (*supplied, JOINED)
        ]
        if not columns.isdisjoint(names.outputs[JOINED]):
            lacking = [name for name in lacking if name in names.inputs]
        placed = {*names.known, *self._no_answers, TAG}
        for column in (column for column in columns if lacking and column not in placed):
            if any(looks_like_data(record.text(column)) for record in file.records):
                raise InputError(
                    f"{file.path.name}: the column {column!r} holds data, but names no field.",
                    f"Head it with its field's name ({', '.join(lacking)}). {_AS_REMARK}",
                    file=file.path,
                )

    def refuse_answers(
        self, record: VectorRecord, read: Mapping[str, bytes], expected: Mapping[str, bytes] | None
    ) -> None:
        """`read` is what was taken from a record, by key, and `expected` the answer in it."""
        answer = b"".join(expected.values()) if expected else None
        for key, (text, line) in record.values.items():
            if key in read or not text or not self._may_be_answer(record, key, expected):
                continue
            value = hex_or_none(text)
            if answer is not None and value in (answer, *(expected or {}).values()):
                continue  # the same answer, given twice
            what = f"the column {key!r}" if self._file.is_table else key
            if answer is None:
                fields = ", ".join(field.name for field in self._outputs)
                fault = f"{what} may hold the answer, but names no output"
                remedy = f'Call it "expected", or by the name of an output ({fields}).'
            else:
                fault = f"{what} may hold a second answer, and the two disagree"
                remedy = "Keep only the right one."
            may_stay = self._file.is_table and key not in self._answer_keys
            raise self._file.mistake(line, fault, f"{remedy} {_AS_REMARK * may_stay}".strip())

    def _may_be_answer(
        self, record: VectorRecord, key: str, expected: Mapping[str, bytes] | None
    ) -> bool:
        if key in self._no_answers or (key == VERDICT and values.is_valid(record) is not None):
            return False
        if key.endswith("len") and values.number_at(record, key) is not None:
            return False
        if key in self._answer_keys:
            return self._file.is_table or self._fits(record.text(key))
        # Published files list seeds and intermediate values beside their answers.
        if not self._file.is_table and expected is not None:
            return False
        text = record.text(key)
        if expected is None and hex_or_none(text) is None and _ENCODED.fullmatch(text):
            return True
        return key in self._sized_like_outputs or (looks_like_data(text) and self._fits(text))

    def _fits(self, text: str) -> bool:
        """Whether it is hex of a size that an output, or all of them together, can have."""
        size, outputs = len(hex_or_none(text) or b""), self._outputs
        least, most = sum(f.min_size for f in outputs), sum(f.max_size for f in outputs)
        return size > 0 and (least <= size <= most or any(f.accepts(size) for f in outputs))

    @functools.cached_property
    def _sized_like_outputs(self) -> set[str]:
        """The columns that have the size of a fixed output throughout, however short that is."""
        sizes = {field.max_size for field in self._outputs if field.min_size == field.max_size}
        records = self._file.records
        return {
            column
            for column in records[0].values
            if all(len(hex_or_none(each.text(column)) or b"") in sizes - {0} for each in records)
        }
