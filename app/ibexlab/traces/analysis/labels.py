"""The bytes by which traces are sorted into classes: those of a field, or of a note."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from ibexlab.base.arguments import require
from ibexlab.base.errors import InputError
from ibexlab.base.options import Option
from ibexlab.base.progress import Progress
from ibexlab.traces.analysis.fields import Bytes, Columns, RowNumbers
from ibexlab.traces.analysis.leakage_model import VALUE, Leakage
from ibexlab.traces.analysis.notes import NoteChoice, NoteValues, names_a_note, replayed
from ibexlab.traces.plan import RANDOM
from ibexlab.traces.store import Campaign

By = Annotated[
    str | None,
    Option(
        "The bytes, as in data[0:4]; or a PROACT_NOTE, as in note:NAME or note:NAME[3].",
        metavar="FIELD",
        empty="the primary input",
    ),
]


@dataclass(frozen=True)
class Labels:
    source: str
    """The field, or note:NAME."""
    titles: list[str]
    places: list[dict[str, Any]]
    """Where each is in the source, for JSON."""
    read: Callable[[RowNumbers], Bytes]
    """A column for each."""
    warnings: list[str]


def columns_of(campaign: Campaign, by: str | None) -> Columns:
    require("by", by, str | None, "a field's name, or a range such as 'data[0:4]'")
    return Columns.named(campaign, by or campaign.attributes.primary)


@contextlib.contextmanager
def labels_of(
    campaign: Campaign, by: str | None, leakage: Leakage, progress: Progress | None
) -> Iterator[Labels]:
    if by and names_a_note(by):
        with replayed(campaign, NoteChoice.named(by), progress) as values:
            yield _of_note(values, leakage)
        return
    columns = columns_of(campaign, by)
    yield Labels(
        columns.field,
        [f"{columns.field}[{at}]" for at in columns.offsets],
        [{"byte": at} for at in columns.offsets],
        lambda rows: leakage(columns.read(campaign, rows)).astype(np.uint8),
        columns.warnings(campaign),
    )


def _of_note(values: NoteValues, leakage: Leakage) -> Labels:
    """A wide value would have a class for each trace, so each of its bytes is a label."""
    note = values.note
    size = max(1, -(-values.largest.bit_length() // 8)) if leakage.name == VALUE else 1
    places = [(index, byte) for index in note.indices for byte in range(size)]

    def read(rows: RowNumbers) -> Bytes:
        parts = leakage(values.read(rows))[:, :, None] >> np.arange(0, 8 * size, 8)
        return np.asarray(parts.astype(np.uint8).reshape(len(rows), -1))

    return Labels(
        f"note:{note.name}",
        [note.title(index) + f" byte {byte}" * (size > 1) for index, byte in places],
        [{"index": index, "byte": byte} for index, byte in places],
        read,
        [],
    )


def require_variety(source: str, traces: int, fewest: int, *, varies: bool) -> None:
    if traces > 1 and not varies:
        cause = f"{source} does not vary in this campaign."
        raise InputError(cause, f"Choose another field, or capture with the plan {RANDOM}.")
    if traces < fewest:
        cause = f"No verdict. {traces} good traces with random inputs are too few."
        raise InputError(cause, "Resume the campaign with more.")
