"""Which of a file's arrays become the traces, the fields and the classes."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic import ValidationError

from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.traces import export
from ibexlab.traces.attributes import AnyAttributes, read_attributes
from ibexlab.traces.importing.source import Source
from ibexlab.traces.plan import RANDOM

_USUAL_NAMES = {
    "INPUT": "input",
    "OUTPUT": "output",
    "KEY": "key",
    "keylist": "key",
    "LEGACY_DATA": "data",
}
_OUTPUTS = "output", "ciphertext", "textout", "result"
_PRIMARY = "plaintext", "textin", "input", "data"
_PART = re.compile(r"(.+)\[(\d{0,9}):(\d{0,9})\]", re.ASCII)
_MOST_LISTED = 30


class Part(NamedTuple):
    """Some columns of an array."""

    array: str
    columns: range


@dataclass(frozen=True)
class OwnExport:
    """What an export of ours says of itself."""

    attributes: AnyAttributes
    settings: dict[str, object]
    """As they were stored."""
    columns: dict[str, str]
    """The file's array for each of a campaign's."""

    @classmethod
    def in_source(cls, source: Source) -> OwnExport | None:
        if "ibexlab_export" not in (source.settings or ""):
            return None
        try:
            settings = json.loads(source.settings or "")
            if settings["ibexlab_export"] > export.FORMAT:
                raise InputError(f"{source.file} is from a later release.", "Update Ibex Lab.")
            attributes = read_attributes(settings)
        except (ValidationError, ValueError, TypeError, KeyError, RecursionError) as error:
            cause = f"{source.file} is an export of Ibex Lab whose settings are damaged."
            raise InputError(cause, "Export the campaign again.") from error
        columns = {
            stored: path
            for name, stored in export.column_names(attributes).items()
            for path in (name, f"{export.ETS_GROUP}/{name}")
            if path in source.arrays
        }
        return cls(attributes, settings, columns)

    def fits(self, source: Source, traces: str) -> bool:
        """False if the traces were cut since, so that lengths and cycles would be wrong."""
        widths = self.attributes.longest, self.attributes.widths.get("traces")
        rows, samples = source.arrays[traces].shape
        whole = all(source.arrays[name].may_be_field(rows) for name in self.columns.values())
        return traces == "traces" and samples in widths and whole and "lengths" in self.columns


@dataclass
class Assignment:
    traces: str
    own: OwnExport | None = None
    fields: dict[str, str] = field(default_factory=dict)
    """ARRAY or ARRAY[A:B], by the field's name."""
    parts: dict[str, Part] = field(default_factory=dict)
    """By the campaign's array, such as inputs/key."""
    fixed: tuple[str, int] | None = None
    """An array, and its value in the rows of the fixed class."""
    warnings: list[str] = field(default_factory=list)

    def names(self, kind: str) -> list[str]:
        return [array.partition("/")[2] for array in self.parts if array.startswith(kind)]

    @property
    def primary(self) -> str | None:
        inputs, capture = self.names("inputs"), self.own and self.own.attributes.capture
        usual = [capture.primary] if capture else _PRIMARY
        return next((name for one in usual for name in inputs if name.lower() == one.lower()), None)

    def left_out(self, source: Source) -> dict[str, str]:
        """Each array that is not imported, with what it is."""
        used = {self.traces, self.fixed and self.fixed[0], *(p.array for p in self.parts.values())}
        if self.own:
            used |= {*self.own.columns.values(), *export.REPEATED}
        unused = {name: str(array) for name, array in source.arrays.items() if name not in used}
        return unused | source.unread


def assign(
    source: Source, traces_from: str | None, fields: Mapping[str, str], fixed: str | None
) -> Assignment:
    """What is asked for, and what needs no asking. Raises InputError, which lists the arrays."""
    found = Assignment(_traces(source, traces_from))
    rows = source.arrays[found.traces].shape[0]
    if (own := OwnExport.in_source(source)) and own.fits(source, found.traces):
        found.own = own
        wanted = {a: own.columns[a] for a in own.attributes.field_arrays if a in own.columns}
        if own.attributes.kind != RANDOM:
            fixed = fixed or own.columns.get("fixed")
    else:
        if own:
            found.warnings.append(
                "The file was changed after Ibex Lab exported it, so its settings, lengths and "
                "marks are not used."
            )
        wanted = _byte_arrays(source, found.traces)
    for name, text in fields.items():
        if not re.fullmatch(r"[A-Za-z_]\w{0,99}", name, re.ASCII):
            raise InputError(
                f"A field cannot be called {name!r:.40}.", "Use letters, digits and _."
            )
        if wanted.get(_stored(name)) != text:
            wanted = {a: t for a, t in wanted.items() if a.partition("/")[2] != name}
    asked = {
        next((a for a in wanted if a.partition("/")[2] == name), _stored(name)): text
        for name, text in fields.items()
        if text
    }
    renamed = {_part(source, text, rows).array for text in asked.values()}
    wanted = {a: text for a, text in wanted.items() if text not in renamed} | asked
    limits.FIELDS.check(len(wanted), source.file)
    for array, text in wanted.items():
        found.fields[array.partition("/")[2]], found.parts[array] = text, _part(source, text, rows)
    if fixed := fixed or source.fixed:
        found.fixed = _fixed(source, fixed, rows)
    return found


def _stored(name: str) -> str:
    return f"{'outputs' if name.lower() in _OUTPUTS else 'inputs'}/{name}"


def _traces(source: Source, asked: str | None) -> str:
    possible = [name for name, array in source.arrays.items() if array.may_be_traces]
    if asked:
        named = [
            name for name in possible if asked.strip("/") in (name, name.removesuffix("/traces"))
        ]
    else:
        named = [name for name in possible if name.rpartition("/")[2].lower() == "traces"]
    if len(named) != 1:
        if not possible:
            cause = f"{source.file} has no 2-D array of numbers that could be the traces."
        elif asked:
            cause = f"{source.file} has no 2-D array of numbers called {asked!r:.60}."
        else:
            cause = f"It is not clear which array of {source.file} holds the traces."
        raise InputError(cause, "Name it with --traces-from. " * bool(possible) + _listing(source))
    rows, samples = source.arrays[named[0]].shape
    if not rows or not samples:
        raise InputError(f"The array {named[0]} of {source.file} is empty.", _listing(source))
    limits.TRACES.check(rows, source.file)
    limits.IMPORTED_SAMPLES.check(samples, source.file)
    return named[0]


def _byte_arrays(source: Source, traces: str) -> dict[str, str]:
    """Those of the traces' own group: ASCAD has two sets, which may have as many rows."""
    rows, group = source.arrays[traces].shape[0], traces[: traces.rfind("/") + 1]
    others = [n[: n.rfind("/") + 1] for n in source.arrays if n.endswith("/traces") and n != traces]
    found: dict[str, str] = {}
    for path, array in source.arrays.items():
        last = path.rpartition("/")[2]
        if path == traces or last == "traces":
            continue
        if others and (not path.startswith(group) or path.startswith(tuple(others))):
            continue
        is_bytes = array.dtype == "uint8" and len(array.shape) == 2 and array.shape[0] == rows
        if is_bytes and 0 < array.shape[1] <= limits.IMPORTED_FIELD.most:
            name = re.sub(r"\W|^(?=\d)|^$", "_", _USUAL_NAMES.get(last, last)[:90], flags=re.ASCII)
            while _stored(name) in found:
                name += "_"
            found[_stored(name)] = path
    return found


def _part(source: Source, text: str, rows: int) -> Part:
    cut = None if text in source.arrays else _PART.fullmatch(text)
    name = _array(source, cut[1] if cut else text, rows)
    width = (*source.arrays[name].shape, 1)[1]
    columns = range(int(cut[2] or 0), int(cut[3] or width)) if cut else range(width)
    if cut and not 0 <= columns.start < columns.stop <= width:
        raise InputError(
            f"Cannot use {text}: the array has {width:,} columns.", "Choose from them."
        )
    limits.IMPORTED_FIELD.check(len(columns), source.file)
    return Part(name, columns)


def _fixed(source: Source, text: str, rows: int) -> tuple[str, int]:
    given = None if text in source.arrays else re.fullmatch(r"(.+)=(-?\d{1,18})", text, re.ASCII)
    name = _array(source, given[1] if given else text, rows)
    if source.arrays[name].shape[1:] not in ((), (1,)):
        cause = f"{name} cannot give the classes: it is {source.arrays[name]}."
        raise InputError(cause, "Name an array with one number a trace.")
    return name, int(given[2]) if given else 1


def _array(source: Source, name: str, rows: int) -> str:
    if (name := name.strip("/")) not in source.arrays:
        why = source.unread.get(name, f"is not an array of {source.file}")
        raise InputError(f"{name!r:.60} {why}.", _listing(source))
    if not source.arrays[name].may_be_field(rows):
        cause = f"{name} is {source.arrays[name]}, and not {rows:,} rows of whole numbers."
        raise InputError(cause, _listing(source))
    return name


def _listing(source: Source) -> str:
    entries = [f"{name} ({what})" for name, what in {**source.arrays, **source.unread}.items()]
    more = f", and {len(entries) - _MOST_LISTED:,} more" * (len(entries) > _MOST_LISTED)
    return f"It has {', '.join(entries[:_MOST_LISTED]) or 'no array'}{more}."
