"""A profile, typeset as tables. This takes time for a large program, so it needs no widgets."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.gui.model.desk import LineNotes
from ibexlab.gui.widgets.basics import place
from ibexlab.gui.widgets.table import Entry, Heading
from ibexlab.measure.profile import CAUSES, Cost, Line, Profile
from ibexlab.measure.profile_comparison import Difference, compare_profiles
from ibexlab.toolchain.code_map import Instruction

TABLES = ("Functions", "Lines", "Classes", "Causes", "Misaligned")
_CYCLES, _SHARE, _COUNT = (Heading(text, numeric=True) for text in ("cycles", "share", "count"))
_CHANGE = Heading("change", numeric=True)

Sources = Mapping[Path, Sequence[str]]


@dataclass
class Listing:
    headings: Sequence[Heading]
    rows: list[Sequence[Entry]] = field(default_factory=list)
    leads_to: list[Instruction | None] = field(default_factory=list)
    """For each row. Of several instructions, the dearest."""

    def add(self, entries: Sequence[Entry], instruction: Instruction | None = None) -> None:
        self.rows.append(entries)
        self.leads_to.append(instruction)


@dataclass(frozen=True)
class Sheet:
    profile: Profile
    total: Cost
    misaligned: int
    baseline_cycles: int | None
    tables: Mapping[str, Listing]
    code: Mapping[str, Listing]
    """By function."""
    notes: LineNotes


def read_sources(profile: Profile) -> Sources:
    """The files as they are when the profile is made: they may be edited afterwards."""
    found = {}
    for file in {where[0] for each in profile.instructions if (where := _origin(each))}:
        try:
            found[file] = files.read_text(file, limits.SHOWN_FILE.most).split("\n")
        except InputError:  # an ELF from elsewhere
            continue
    return found


def sheet_of(profile: Profile, sources: Sources, baseline: Profile | None) -> Sheet:
    total, misaligned = profile.total, profile.misaligned
    changes = compare_profiles(baseline, profile) if baseline else {}

    def breakdown(
        noun: str, key: Callable[[Instruction], str], compared: str = "", *, leads: bool = False
    ) -> Listing:
        rising = sorted(profile.instructions.items(), key=lambda item: item[1].cycles)
        dearest = {key(instruction): instruction for instruction, _ in rising} if leads else {}
        return _breakdown(noun, profile.by(key), total.cycles, changes.get(compared), dearest)

    tables = (
        breakdown("function", lambda each: each.function, "functions", leads=True),
        breakdown("line", lambda each: each.source_line, leads=True),
        breakdown("class", lambda each: each.kind, "classes"),
        _causes(total, changes.get("causes")),
        _misaligned(misaligned),
    )
    return Sheet(
        profile,
        total,
        sum(misaligned.values()),
        baseline.cycles if baseline else None,
        dict(zip(TABLES, tables, strict=True)),
        _code(profile, sources),
        _notes([*profile.lines.items(), *profile.macro_lines.items()]),
    )


def change_entry(change: int) -> Entry:
    tone: str = "muted" if not change else "bad" if change > 0 else "good"
    return Entry(f"{change:+,}" if change else "0", change, tone)


def _number(value: int) -> Entry:
    return Entry(f"{value:,}", value)


def _share(cycles: int, total: int) -> list[Entry]:
    return [_number(cycles), Entry(f"{cycles / (total or 1):.1%}", cycles)]


def _breakdown(
    noun: str,
    costs: Mapping[str, Cost],
    total: int,
    differences: Sequence[Difference] | None,
    dearest: Mapping[str, Instruction],
) -> Listing:
    """With a baseline, what only that one had is listed too."""
    changes = {each.name: each.change for each in differences or ()}
    listing = Listing([Heading(noun), _CYCLES, _SHARE, *[_CHANGE] * bool(changes), _COUNT])
    for name in dict.fromkeys([*costs, *changes]):
        cost = costs.get(name, Cost())
        change = [change_entry(changes[name])] if changes else []
        entries = [Entry(name), *_share(cost.cycles, total), *change, _number(cost.executions)]
        listing.add(entries, dearest.get(name))
    return listing


def _causes(total: Cost, differences: Sequence[Difference] | None) -> Listing:
    changes = {each.name: each.change for each in differences or ()}
    listing = Listing([Heading("cause"), _CYCLES, _SHARE, *[_CHANGE] * bool(changes)])
    for cause in CAUSES:
        change = [change_entry(changes.get(cause, 0))] if changes else []
        listing.add([Entry(cause), *_share(total.causes[cause], total.cycles), *change])
    return listing


def _misaligned(counts: Mapping[Instruction, int]) -> Listing:
    listing = Listing([_COUNT, Heading("instruction"), Heading("place")])
    for instruction, count in counts.items():
        entries = [_number(count), Entry(instruction.text), Entry(instruction.place)]
        listing.add(entries, instruction)
    return listing


def _origin(instruction: Instruction) -> tuple[Path, int] | None:
    """The line that says most about it: in a macro's body, where it comes from one."""
    file, line = instruction.macro or (instruction.file, instruction.line)
    return (file, line) if file and line else None


def _source_text(sources: Sources, file: Path, line: int) -> str:
    lines = sources.get(file, ())
    return " ".join(lines[line - 1].split()) if line <= len(lines) else ""


def _code(profile: Profile, sources: Sources) -> dict[str, Listing]:
    headings = [_CYCLES, _COUNT, *map(Heading, ("instruction", "source", "line", "address"))]
    listings: dict[str, Listing] = defaultdict(lambda: Listing(headings))
    for instruction, cost in profile.instructions.items():
        listing, source = listings[instruction.function], ""
        if origin := _origin(instruction):
            source = _source_text(sources, *origin)
        line = place(instruction.file, instruction.line) if instruction.file else ""
        if instruction.macro:
            line += f" › {place(*instruction.macro)}"  # noqa: RUF001 - not a comparison
        # Where the line changes it stands out, so that its instructions read as a group.
        tone: str | None = "muted" if listing.rows and listing.rows[-1][4].text == line else None
        listing.add(
            [
                _number(cost.cycles)._replace(tone="info"),
                _number(cost.executions),
                Entry(instruction.text.partition(" # ")[0]),  # less the disassembler's comment
                Entry(source, tone=tone),
                Entry(line, instruction.line, tone),
                Entry(f"{instruction.address:#x}", instruction.address, "muted"),
            ],
            instruction,
        )
    return dict(listings)


def _notes(costs: Iterable[tuple[Line, Cost]]) -> LineNotes:
    cycles: dict[Path, Counter[int]] = defaultdict(Counter)
    for (file, line), cost in costs:
        if file and line:
            cycles[file][line] += cost.cycles
    return {
        file.resolve(): {line: f"{total:,}" for line, total in lines.items()}
        for file, lines in cycles.items()
    }
