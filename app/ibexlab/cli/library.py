"""`ibexlab library` and `ibexlab report`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from ibexlab import reporting
from ibexlab.base.errors import InputError
from ibexlab.base.options import FileOption, Option, SwitchOption
from ibexlab.base.presentation import Block, Facts, Text, Tone, count
from ibexlab.base.progress import Progress
from ibexlab.cli.command import Report, command
from ibexlab.cli.options import ChartFile
from ibexlab.library import overlaying, store
from ibexlab.library.entry import NO_COMMAND, Entry

_NUMBERS = "The entries' numbers, as 'ibexlab library' lists them."
_EMPTY = "The library is empty. It keeps each campaign, analysis, sweep and timing session."


@command
def library(
    numbers: Annotated[list[int] | None, typer.Argument(metavar="[N]...", help=_NUMBERS)] = None,
    find: Annotated[str, Option("List only those with these words.", metavar="TEXT")] = "",
    chart: ChartFile = None,
    out: Annotated[Path | None, FileOption("Save the tables as .md or .tex.")] = None,
    note: Annotated[str | None, Option("Give the entries this note.", metavar="TEXT")] = None,
    moved_to: Annotated[
        Path | None, FileOption("Where the entry's campaign is now.", metavar="DIR")
    ] = None,
    stop_offering: Annotated[bool, SwitchOption("Never offer to resume the campaigns.")] = False,
    remove: Annotated[bool, SwitchOption("Forget the entries. Campaigns' folders stay.")] = False,
) -> Report:
    chosen = [store.get(number) for number in dict.fromkeys(numbers or ())]
    changes = note is not None or moved_to or stop_offering
    if not chosen and (changes or remove or chart or out):
        raise InputError("No entry is named.", "Give its number, as 'ibexlab library' lists it.")
    if chosen and find:
        raise InputError("--find is for the list.", "Leave it out, or the numbers.")
    if sum(map(bool, [changes, remove, chart or out])) > 1:
        raise InputError("An entry is either saved, changed or removed.", "Do one at a time.")
    if not chosen:
        return _list(store.entries(find), "No entry has those words." if find else _EMPTY)
    if remove:
        return _remove(chosen)
    if not changes:
        return _show(chosen, chart, out)
    for entry in chosen:
        if moved_to:
            store.relocate(entry.id, moved_to)
        if note is not None:
            store.set_note(entry.id, note)
        if stop_offering:
            store.stop_offering(entry.id)
    return _list([store.get(entry.id) for entry in chosen])


def _list(entries: Sequence[Entry], otherwise: str = "") -> Report:
    def text() -> Iterator[Block]:
        yield Facts([row for each in entries for row in _lines_of(each)]) if entries else otherwise
        for each in store.interrupted():
            if each.id in {entry.id for entry in entries}:
                yield from ("", f"To resume #{each.id}: {each.resume_command}")

    return Report({"entries": [entry.to_json() for entry in entries]}, text)


def _lines_of(entry: Entry) -> Iterator[tuple[str, Text]]:
    """As a table's columns, verdict and note would be too narrow for a terminal."""
    what = f"{entry.kind} of {f'#{entry.campaign.id}' if entry.campaign else entry.experiment}"
    about = f"{entry.date}  {what}: {entry.settings}" if entry.summary else entry.kind
    yield f"#{entry.id}", Text(about, Tone.STRONG)
    yield "", Text(entry.verdict.headline, entry.verdict.tone)
    yield from [("", Text(f"Note: {entry.note}"))] * bool(entry.note)


def _remove(chosen: Sequence[Entry]) -> Report:
    gone = {each.id: each for entry in chosen for each in (entry, *store.analyses_of(entry.id))}
    for id in sorted(gone, reverse=True):  # an analysis before its campaign
        store.remove(id)
    return Report({"removed": list(gone)}, lambda: [f"Removed {e.title}." for e in gone.values()])


def _show(chosen: Sequence[Entry], chart: Path | None, out: Path | None) -> Report:
    if len(chosen) > 2:
        raise InputError("One entry is shown, or two are overlaid.", "'ibexlab report' takes more.")
    result = overlaying.one_or_both([entry.id for entry in chosen])
    if out:
        result.save_tables(out)
    if chart:
        result.save_chart(chart)

    def text() -> Iterator[Block]:
        for entry in chosen:
            yield Text(f"{entry.title}, {entry.date}", Tone.STRONG)
            yield from [entry.note] * bool(entry.note)
            yield from [f"To repeat it: {line}" for line in entry.commands] or [NO_COMMAND]
            yield ""
        yield from result.present()

    listed = {"entries": [entry.to_json() for entry in chosen], "verdict": result.verdict}
    return Report(listed | result.to_json(), text)


@command
def report(
    numbers: Annotated[list[int], typer.Argument(metavar="N...", help=_NUMBERS)],
    progress: Progress,
    out: Annotated[Path | None, FileOption("The report, which ends in .html.")] = None,
    overlay: Annotated[bool, SwitchOption("Begin with the overlay of the two entries.")] = False,
) -> Report:
    if out is None:
        raise InputError("The report needs a file.", "Name it with --out FILE.")
    written = reporting.report(numbers, out, overlay=overlay, progress=progress)
    said = f"Wrote {count(len(written), 'result')} to {out}."
    return Report({"file": str(out), "entries": [each.id for each in written]}, lambda: [said])
