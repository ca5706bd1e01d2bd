"""What a replay has shown of a run: its notes, the first wrong one, and its call stack."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ibexlab.base.presentation import Message, Place, Table, Text, Tone, count, number, place_json
from ibexlab.base.run_point import RunPoint

_NOTES_PRINTED = 16


def _place_json(place: Place | None) -> dict[str, Any]:
    return place_json(*place or (None, None))


def word_text(value: int | None) -> str:
    return "" if value is None else f"{value:#010x}"


class Note(NamedTuple):
    """One time that a run has passed a PROACT_NOTE."""

    name: str
    round: int
    """How often the run has passed a note of this name before."""
    value: int
    cycle: int
    """From reset."""
    place: Place | None
    expected: int | None = None
    """The reference's value, if it has one."""

    @property
    def differs(self) -> bool:
        return self.expected not in (None, self.value)

    def to_json(self) -> dict[str, Any]:
        values = {"name": self.name, "index": self.round, "value": self.value}
        return {**values, "expected": self.expected, "cycle": self.cycle, **_place_json(self.place)}


@dataclass(frozen=True)
class WrongNote:
    name: str
    index: int
    """Among the notes of this name, from 0."""
    value: int | None
    """None if the program did not pass it so often."""
    expected: int | None
    """None if the reference did not."""
    cycle: int
    """From reset. For a note that the program lacks, that of its last before."""
    place: Place | None

    def to_json(self) -> dict[str, Any]:
        values = {"name": self.name, "index": self.index, "value": self.value}
        return {**values, "expected": self.expected, "cycle": self.cycle, **_place_json(self.place)}


@dataclass(frozen=True)
class StackFrame:
    """A function on the call stack, and where in it the run is."""

    function: str | None
    address: int | None
    """None stands for the calls that are left out of a deep stack."""
    place: Place | None = None
    inlined: bool = False
    """Whether it is a part of the next frame's code."""
    tail_call: bool = False
    """Whether it has jumped to the frame before, so that its line is not known."""
    times: int = 1
    """How often the same call follows itself."""

    @property
    def cells(self) -> tuple[str, str, str]:
        if self.address is None:
            return "...", "", f"{count(self.times, 'call')} left out"
        remarks = ["inlined"] * self.inlined + ["left by a tail call"] * self.tail_call
        remarks += [f"{self.times:,} times"] * (self.times > 1)
        return self.function or word_text(self.address), str(self.place or ""), ", ".join(remarks)

    def __str__(self) -> str:
        function, place, remarks = self.cells
        return function + f" at {place}" * bool(place) + f" ({remarks})" * bool(remarks)

    def to_json(self) -> dict[str, Any]:
        kind = {"inlined": self.inlined, "tail_call": self.tail_call, "times": self.times}
        where = {"function": self.function, "address": self.address, **_place_json(self.place)}
        return where | kind


@dataclass(frozen=True)
class Explanation:
    notes: tuple[Note, ...] = ()
    first_wrong_note: WrongNote | None = None
    call_stack: tuple[StackFrame, ...] = ()
    """The innermost first."""
    remarks: tuple[Message, ...] = ()
    start: RunPoint | None = None
    """Of the run, if the model has repeated it."""
    end: RunPoint | None = None
    """Where it trapped, aborted or met the cycle limit."""

    @property
    def point(self) -> RunPoint | None:
        """Where to start debugging."""
        wrong = self.first_wrong_note
        return self.point_at(wrong.cycle) if wrong else self.end

    def point_at(self, cycle: int) -> RunPoint | None:
        return self.start and replace(self.start, cycle=cycle)

    def rows(self) -> Iterator[tuple[str, object]]:
        """For Facts. The notes are summed up, but not listed."""
        if self.call_stack:
            yield "call stack", "\n".join(map(str, self.call_stack))
        for position, remark in enumerate(self.remarks):
            yield "" if position else "notes" if self.notes else "replay", remark

    def tables(self) -> dict[str, Table]:
        tables = {}
        if stack := self.call_stack:
            rows, places = [frame.cells for frame in stack], [frame.place for frame in stack]
            points = [self.end] * len(stack)
            tables["Call stack"] = Table(["function", "line", "kind of call"], rows, places, points)
        if self.notes:
            points = [self.point_at(note.cycle) for note in self.notes]
            tables["Notes"] = replace(_table_of(self.notes), points=points)
        return tables

    def excerpt(self) -> Iterator[Table | Text]:
        """The notes that a terminal lists: those up to the first wrong one, or else the first."""
        notes, wrong = self.notes, self.first_wrong_note
        if not wrong and all(note.expected is not None for note in notes):
            return
        end = sum(note.cycle <= wrong.cycle for note in notes) if wrong else _NOTES_PRINTED
        if shown := notes[max(0, end - _NOTES_PRINTED) : end]:
            yield _table_of(shown)
        if len(shown) < len(notes):
            yield Text(f"{len(shown)} of {len(notes):,} notes; --json gives all.", Tone.QUIET)

    def to_json(self) -> dict[str, Any]:
        wrong = self.first_wrong_note
        return {
            "notes": [note.to_json() for note in self.notes],
            "first_wrong_note": wrong.to_json() if wrong else None,
            "call_stack": [frame.to_json() for frame in self.call_stack],
            "explanation": list(self.remarks),
        }


def _table_of(notes: tuple[Note, ...]) -> Table:
    compared = any(note.expected is not None for note in notes)
    rows = [
        (
            note.name,
            number(note.round),
            Text(word_text(note.value), Tone.BAD if note.differs else Tone.PLAIN),
            *[word_text(note.expected)] * compared,
            number(note.cycle),
            str(note.place or ""),
        )
        for note in notes
    ]
    headings = ["note", "round", "value", *["expected"] * compared, "cycle", "line"]
    return Table(headings, rows, [note.place for note in notes])
