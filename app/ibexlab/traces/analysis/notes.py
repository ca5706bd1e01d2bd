"""The values of a PROACT_NOTE in each row of a campaign, from a replay on the model."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from ibexlab.base import limits
from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import count
from ibexlab.base.progress import Progress
from ibexlab.experiment.interface import Inputs
from ibexlab.measure.marks import Passage, passed_marks
from ibexlab.measure.session import Session
from ibexlab.toolchain.marks import marks_of
from ibexlab.traces.analysis.fields import RowNumbers, random_rows
from ibexlab.traces.analysis.leakage_model import Words
from ibexlab.traces.snapshot import session_of
from ibexlab.traces.store import Campaign

_PREFIX = "note:"
_MOST_PASSES = 64
_ROWS_COMPARED = 8


def names_a_note(by: object) -> bool:
    return isinstance(by, str) and by.startswith(_PREFIX)


@dataclass(frozen=True)
class NoteChoice:
    name: str
    passes: range | None
    """Which of the times that a run passes it, from 0. None if there is to be only one."""

    @classmethod
    def named(cls, by: str) -> NoteChoice:
        form = rf"{_PREFIX}\s*(.+?)\s*(?:\[\s*(\d{{1,9}})\s*(?::\s*(\d{{1,9}})\s*)?\])?"
        if found := re.fullmatch(form, by, re.ASCII):
            name, first, end = found.groups()
            passes = range(int(first), int(end or int(first) + 1)) if first else None
            if passes is None:
                return cls(name, None)
            if 0 < len(passes) <= _MOST_PASSES:
                limits.NOTES.check(passes.stop)
                return cls(name, passes)
        remedy = (
            f"Write note:NAME, note:NAME[3], or note:NAME[0:16] for 1 to {_MOST_PASSES} passes."
        )
        raise InputError(f"{by!r:.60} names no value of a note.", remedy)

    @property
    def indices(self) -> range:
        return self.passes or range(1)

    def title(self, index: int) -> str:
        return f"{self.name}[{index}]" if self.passes else self.name

    def values_in(self, passages: list[Passage], row: int) -> list[int]:
        if self.passes is None and len(passages) > 1:
            raise InputError(
                f"A run passes the note {self.name} more than once.",
                f"Say which time, counting from the start of the run: note:{self.name}[0] is the "
                f"first, and note:{self.name}[0:4] the first four.",
            )
        if len(passages) < self.indices.stop:
            raise InputError(
                f"Row {row:,} passes the note {self.name} {count(len(passages), 'time')}, so it "
                f"has no {self.title(self.indices[-1])}.",
                "Choose a value that every run has. The first is number 0.",
            )
        return [passages[index].values[0] for index in self.indices]


class NoteValues:
    """They wait in a file, since an analysis may read them several times."""

    def __init__(self, note: NoteChoice, file: IO[bytes]) -> None:
        self.note, self._file = note, file
        self._row_bytes = 4 * len(note.indices)
        self.largest = 0

    def write(self, rows: RowNumbers, values: list[list[int]]) -> None:
        block = np.zeros((rows[-1] + 1 - rows[0], len(self.note.indices)), np.uint32)
        block[rows - rows[0]] = values
        self.largest = max(self.largest, int(block.max()))
        self._file.seek(int(rows[0]) * self._row_bytes)
        self._file.write(block.tobytes())
        self._file.flush()

    def read(self, rows: RowNumbers) -> Words:
        """A column for each pass."""
        first, amount = int(rows[0]), int(rows[-1] + 1 - rows[0])
        stored = os.pread(self._file.fileno(), amount * self._row_bytes, first * self._row_bytes)
        return np.frombuffer(stored, np.uint32).reshape(amount, -1)[rows - first]


@contextlib.contextmanager
def replayed(
    campaign: Campaign, note: NoteChoice, progress: Progress | None
) -> Iterator[NoteValues]:
    """Its values in the good rows of the random class. None of the campaign's Python runs."""
    progress, stored = progress or Progress(), campaign.recipe
    with tempfile.TemporaryFile() as file:
        values = NoteValues(note, file)
        with session_of(campaign.folder, stored, progress) as session:
            _require_note(session, note)
            _require_same_outputs(campaign, session)
            runs = (run for rows in random_rows(campaign) for run in _runs(campaign, rows))
            most = note.passes.stop if note.passes else 2
            passed = passed_marks(session, runs, lambda mark: mark.name == note.name, most)
            with contextlib.closing(passed):
                for rows in random_rows(campaign):
                    found = []
                    for row in rows.tolist():
                        progress.check()
                        progress.step("Replaying the rows", row, campaign.rows)
                        found.append(note.values_in(next(passed), row))
                    values.write(rows, found)
        yield values


def _runs(campaign: Campaign, rows: RowNumbers) -> Iterator[tuple[Inputs, int]]:
    return zip(campaign.inputs_of(rows), campaign.values("run_seeds", rows).tolist(), strict=True)


def _require_note(session: Session, note: NoteChoice) -> None:
    names = sorted({mark.name for mark in marks_of(session.program).all if mark.name})
    if note.name not in names:
        remedy = suggest(note.name, names) if names else "Add a PROACT_NOTE, and capture again."
        raise InputError(f"The campaign's program has no note called {note.name!r:.60}.", remedy)


def _require_same_outputs(campaign: Campaign, session: Session) -> None:
    """A board that computed something else than the model had other values too."""
    with session.replayer() as replayer:
        every = itertools.chain.from_iterable(random_rows(campaign))
        for row in itertools.islice(every, _ROWS_COMPARED):
            (run,) = _runs(campaign, rows := np.array([row]))
            result = replayer.result(*run)
            for name in campaign.attributes.outputs:
                if [result.fields.get(name, b"")] != campaign.field_values(f"outputs/{name}", rows):
                    raise InputError(
                        f"On the model, row {row:,} gives another {name} than the campaign holds, "
                        "so its notes are not those of the runs that were captured.",
                        "Label the traces by a field instead.",
                    )
