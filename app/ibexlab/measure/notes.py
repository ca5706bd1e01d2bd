"""Comparing the notes that a program has passed with those of its reference.

They are paired by name and round, so the two may order notes of different names in other ways.
"""

from __future__ import annotations

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ibexlab.base.presentation import Message, Place, Tone, count
from ibexlab.experiment.expected_notes import NamedValue
from ibexlab.measure.explanation import Note, WrongNote, word_text

_NAMES_SHOWN = 4


class Noted(NamedTuple):
    """What the program has passed."""

    notes: Sequence[Note]
    places: Mapping[str, Place | None]
    """Of the first note of each name in its code, whether passed or not."""
    is_whole: bool
    """False if it did not reach its end, or has more notes than are read."""


class Expected(NamedTuple):
    """What the reference has passed."""

    values: Sequence[NamedValue] = ()
    is_whole: bool = False


class NoteComparison:
    def __init__(self, noted: Noted, expected: Expected) -> None:
        self._noted, self._expected = noted, expected
        values: dict[str, list[int]] = defaultdict(list)
        for name, value in expected.values:
            values[name].append(value)
        self._rounds_due = {name: len(of_name) for name, of_name in values.items()}
        self._rounds = Counter(note.name for note in noted.notes)
        self.notes = tuple(
            note._replace(expected=values[note.name][note.round])
            if note.round < self._rounds_due.get(note.name, 0)
            else note
            for note in noted.notes
        )
        self.compared = [note for note in self.notes if note.expected is not None]
        self.first_wrong = self._first_differing() or self._first_missing()

    def _first_differing(self) -> WrongNote | None:
        for note in self.notes:
            is_extra = note.expected is None and note.name in self._rounds_due
            if note.differs or (is_extra and self._expected.is_whole):
                name, index, value, cycle, place, expected = note
                return WrongNote(name, index, value, expected, cycle, place)
        return None

    def _first_missing(self) -> WrongNote | None:
        rounds: Counter[str] = Counter()
        cycles, cycle = {(note.name, note.round): note.cycle for note in self.notes}, 0
        for name, value in self._expected.values if self._noted.is_whole else ():
            if name in self._noted.places and (name, rounds[name]) not in cycles:
                return WrongNote(name, rounds[name], None, value, cycle, self._noted.places[name])
            cycle = cycles.get((name, rounds[name]), cycle)
            rounds[name] += 1
        return None

    def about_first_wrong(self, tone: Tone) -> Message:
        wrong = self.first_wrong
        assert wrong is not None
        which = _spelt(wrong.name, wrong.index, wrong.place)
        value, expected = word_text(wrong.value), word_text(wrong.expected)
        if wrong.value is None:
            headline = f"The program never reaches {which}, where the reference has {expected}."
        elif wrong.expected is None:
            headline = f"The program reaches {which}, with {value}, but the reference does not."
        else:
            headline = (
                f"The first wrong value is {which}: {value}, where the reference has {expected}."
            )
        details = [self._about_rounds(wrong.name), self._about_last_right(wrong)]
        detail = " ".join([*filter(None, details), "Rounds count from 0."])
        return Message(tone, headline, detail, [wrong.place] if wrong.place else [])

    def _about_rounds(self, name: str) -> str:
        ours, theirs = self._rounds[name], self._rounds_due[name]
        if ours == theirs or not (self._noted if ours < theirs else self._expected).is_whole:
            return ""
        return f"The program passes it {count(ours, 'time')}, and the reference {theirs:,}."

    def _about_last_right(self, wrong: WrongNote) -> str:
        last = None
        for note in self.notes:
            if (note.name, note.round) == (wrong.name, wrong.index) or note.cycle > wrong.cycle:
                break
            last = last if note.expected is None else note
        return f"The last right one is {_spelt(last.name, last.round, last.place)}." if last else ""

    def about_names(self) -> Iterator[Message]:
        """Those that only one side has."""
        ours = [name for name in self._rounds if name not in self._rounds_due]
        theirs = [name for name in self._rounds_due if name not in self._noted.places]
        if ours and self._rounds_due and self._expected.is_whole:
            close = difflib.get_close_matches(ours[0], theirs, n=1)
            yield Message(
                Tone.WARNING,
                f"Only the program has {_listed(ours)}, which could not be compared.",
                f'Is "{ours[0]}" the reference\'s "{close[0]}"?' if close else "",
                filter(None, [self._noted.places[ours[0]]]),
            )
        if theirs:
            yield Message(Tone.WARNING, f"Only the reference has {_listed(theirs)}.")


def numbered(passed: Iterable[tuple[str, int, int, Place | None]]) -> Iterator[Note]:
    """Notes with their rounds, from each one's name, value, cycle and place."""
    rounds: Counter[str] = Counter()
    for name, value, cycle, place in passed:
        yield Note(name, rounds[name], value, cycle, place)
        rounds[name] += 1


def _spelt(name: str, index: int, place: Place | None) -> str:
    return f'"{name}" in round {index:,}' + (f", at {place}" if place else "")


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:_NAMES_SHOWN])
    more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
    return f"the note{'s' * (len(names) > 1)} {shown}{more}"
