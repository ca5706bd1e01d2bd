"""A profile beside its sources: each function's instructions, and the cycles of each line."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Place, Table, Text, Tone, number
from ibexlab.gui.model.workspace import LineNotes
from ibexlab.measure.profile_result import Profile
from ibexlab.toolchain.code_map import Instruction

_HEADINGS = "cycles", "count", "instruction", "source", "line", "address"


@dataclass(frozen=True)
class ListedProfile(Profile):
    code: Mapping[str, Table] = field(repr=False)
    """By function."""
    dearest: Mapping[object, tuple[str, int]] = field(repr=False)
    """For a function, a line's name or a Place: its dearest instruction's function and row."""
    notes: LineNotes = field(repr=False)
    other: Profile | None = field(repr=False)
    """Of a build that the user has named, to compare with."""


def listed(profile: Profile) -> ListedProfile:
    """Call it at once: it reads the sources, which may be edited afterwards."""
    functions: dict[str, list[Instruction]] = defaultdict(list)
    position = {}
    for each in profile.instructions:
        position[each] = each.function, len(functions[each.function])
        functions[each.function].append(each)
    rising = sorted(position, key=lambda each: profile.instructions[each].cycles)
    dearest: dict[object, tuple[str, int]] = {
        key: position[i] for i in rising for key in (i.function, i.source_line, i.source)
    }
    # A macro, or a function that only calls others, has no row of its own to lead to.
    dearest = {f.scope.name: position[i] for i in rising for f in i.frames} | dearest
    lines_of = cache(_lines_of)

    def table(instructions: Sequence[Instruction]) -> Table:
        places = [Place(*each.macro) if each.macro else each.source for each in instructions]
        rows, previous = [], None
        for each, place in zip(instructions, places, strict=True):
            lines = (
                lines_of(place.file)[place.line - 1 : place.line] if place and place.line else ()
            )
            source = " ".join(lines[0].split()) if lines else ""
            where = f"{each.source or ''}" + f" › {place}" * bool(each.macro)  # noqa: RUF001
            # Only a line's first instruction stands out, so that they read as a group.
            tone, previous = Tone.QUIET if where == previous else Tone.PLAIN, where
            cost = profile.instructions[each]
            counts = number(cost.cycles, tone=Tone.STRONG), number(cost.executions)
            address = number(each.address, "#x", Tone.QUIET)
            rows.append([*counts, each.short_text, Text(source, tone), Text(where, tone), address])
        return Table(_HEADINGS, rows, places, [*map(profile.point, instructions)])

    code = {function: table(instructions) for function, instructions in functions.items()}
    return ListedProfile(
        **vars(profile), code=code, dearest=dearest, notes=_notes(profile), other=None
    )


def _lines_of(file: Path) -> Sequence[str]:
    try:
        return files.read_text(file, limits.SHOWN_FILE.most).split("\n")
    except InputError:  # an ELF from elsewhere
        return ()


def _notes(profile: Profile) -> LineNotes:
    cycles: dict[Path, Counter[int]] = defaultdict(Counter)
    for (file, line), cost in (*profile.lines.items(), *profile.macro_lines.items()):
        if file and line:
            cycles[file][line] += cost.cycles
    return {
        file.resolve(): {line: f"{total:,}" for line, total in lines.items()}
        for file, lines in cycles.items()
    }
