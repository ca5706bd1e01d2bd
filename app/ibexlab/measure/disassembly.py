"""The code as compiled: each instruction with its source and cycles, and what has changed."""

from __future__ import annotations

import functools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, NamedTuple

from ibexlab.base.arguments import require, suggest
from ibexlab.base.errors import InputError
from ibexlab.base.options import Option, SwitchOption, checked
from ibexlab.base.presentation import Block, Message, Result, Table, Text, Tone, count, number
from ibexlab.base.run_point import RunPoint
from ibexlab.measure.options import Fields, Input, RunSeed
from ibexlab.measure.profile import WindowName, flat_profile
from ibexlab.measure.profile_comparison import change
from ibexlab.measure.profile_result import Cost, Profile
from ibexlab.measure.provenance import Provenance
from ibexlab.measure.session import Session
from ibexlab.measure.windows import window_index
from ibexlab.toolchain.code_changes import Pair, align
from ibexlab.toolchain.code_map import Instruction
from ibexlab.toolchain.program import Program

INSTRUCTIONS, FUNCTIONS, CHANGES = "Instructions", "Functions", "Changes"
_CONTEXT = 2  # unchanged instructions on either side of a change

Row = Pair | str
"""Of a listing: an instruction, or the name of the function that follows, or "" for a gap."""


class Size(NamedTuple):
    """Of a function, with all that is inlined into it."""

    bytes: int
    cycles: int | None


@dataclass(frozen=True)
class Disassembly(Result):
    """A program's instructions, by the function whose code they are."""

    program: Program = field(repr=False)
    functions: Mapping[str, Sequence[Instruction]] = field(repr=False)
    """Those with a source come first."""
    lengths: Mapping[int, int] = field(repr=False)
    """The bytes of each instruction, by address."""
    profile: Profile | None = field(default=None, repr=False)
    """Of the run whose cycles are shown."""
    only: str | None = None
    """The function or macro to which the listings are narrowed."""
    before: Disassembly | None = field(default=None, repr=False)
    """The build that it is compared with."""

    def against(self, before: Disassembly) -> Disassembly:
        """The same, with what has changed since the build `before`."""
        require("before", before, Disassembly, "what disassemble() returns")
        return replace(self, before=replace(before, before=None))

    @property
    def provenance(self) -> Provenance | None:
        return self.profile.provenance if self.profile else None

    @functools.cached_property
    def cycles(self) -> int | None:
        """None unless it has been run and measured."""
        return self.profile.cycles if self.profile else None

    @property
    def ok(self) -> bool:
        return self.profile is None or self.profile.ok

    def cost(self, instruction: Instruction | None) -> Cost | None:
        """None for an `instruction` that has not run in the window."""
        return self.profile.instructions.get(instruction) if self.profile and instruction else None

    def size(self, function: str) -> Size:
        """Zero for a `function` that this build lacks."""
        instructions = self.functions.get(function, ())
        cycles = sum(cost.cycles for each in instructions if (cost := self.cost(each)))
        length = sum(self.lengths[each.address] for each in instructions)
        return Size(length, None if self.cycles is None else cycles)

    @functools.cached_property
    def pairs(self) -> dict[str, list[Pair]]:
        """By function, the instructions of both builds in order."""
        if (before := self.before) is None:
            return {name: [Pair(i, i) for i in own] for name, own in self.functions.items()}
        return {
            name: align(before.functions.get(name, ()), self.functions.get(name, ()))
            for name in {**self.functions, **before.functions}
        }

    @functools.cached_property
    def listings(self) -> dict[str, list[Row]]:
        """The rows of the tables of instructions, by title."""
        whole: list[Row] = []
        changes: list[Row] = []
        for name, all_pairs in self.pairs.items():
            pairs = [pair for pair in all_pairs if any(map(self._is_wanted, pair))]
            if present := [pair for pair in pairs if pair.after]:
                whole += [name, *present]
            around = range(-_CONTEXT, _CONTEXT + 1)
            near = {at + step for at, pair in enumerate(pairs) if pair.sign for step in around}
            for order, at in enumerate(sorted(near.intersection(range(len(pairs))))):
                changes += [name] if not order else [""] * (at - 1 not in near)
                changes.append(pairs[at])
        return {INSTRUCTIONS: whole} | ({CHANGES: changes} if changes else {})

    def _is_wanted(self, instruction: Instruction | None) -> bool:
        frames = instruction.frames if instruction else ()
        return any(self.only in (None, frame.scope.name) for frame in frames)

    def _changed(self, function: str, sign: str) -> int:
        return sum(pair.sign == sign for pair in self.pairs[function])

    @property
    def verdict(self) -> Message:
        if self.profile and not self.profile.ok:
            return self.profile.verdict
        headline = f"{count(self.program.code_bytes, 'byte')} of code"
        if self.profile and self.cycles is not None:
            headline += f", {self.profile.verdict.headline}"
        return Message(Tone.STRONG, f"{headline.removesuffix('.')}.", self._say_changes())

    def _say_changes(self) -> str:
        if (before := self.before) is None:
            return ""
        parts = [f"{self.program.code_bytes - before.program.code_bytes:+,} bytes"]
        if self.cycles is not None and before.cycles is not None:
            parts.append(f"{self.cycles - before.cycles:+,} cycles")
        added, removed = (sum(self._changed(name, sign) for name in self.pairs) for sign in "+-")
        if added or removed:
            functions = sum(any(pair.sign for pair in pairs) for pairs in self.pairs.values())
            what = f"{count(added, 'instruction')} added and {removed:,} removed"
            what += f" in {count(functions, 'function')}"
        elif before.program.image_hash == self.program.image_hash:
            what = "the same program"
        else:
            what = "the same instructions, but other data, addresses or encodings"
        return f"Against the other build: {', '.join(parts)}; {what}."

    def remarks(self) -> Iterator[Message]:
        then = self.before.profile if self.before else None
        if then and not then.ok:
            yield Message(Tone.WARNING, "The other build gives no valid count.", then.verdict)
        elif then and self.profile and then.result.inputs != self.profile.result.inputs:
            yield Message(Tone.WARNING, "The two builds ran on different inputs.")
        if self.profile:
            yield from self.profile.remarks()

    def tables(self) -> dict[str, Table]:
        listings = {title: self._listing(rows) for title, rows in self.listings.items()}
        return listings | {FUNCTIONS: self._summary()}

    def _listing(self, rows: Sequence[Row]) -> Table:
        timed = any(build and build.cycles is not None for build in (self, self.before))
        headings = [""] * bool(self.before) + ["cycles", "count"] * timed
        blank = [""] * len(headings)
        cells: list[Sequence[object]] = []
        for row in rows:
            if isinstance(row, str):
                cells.append([*blank, Text(f"{row}:" if row else "…", Tone.STRONG), "", ""])
                continue
            each, build = (row.after, self) if row.after else (row.before, self.before)
            assert each and build
            tone = {"+": Tone.GOOD, "-": Tone.BAD}.get(row.sign, Tone.PLAIN)
            marks: list[object] = [Text(row.sign, tone)] * bool(self.before)
            if timed:
                cost = build.cost(each)
                marks += [number(cost.cycles), number(cost.executions)] if cost else ["", ""]
            source = Text(str(each.frames[-1].place or ""), Tone.QUIET)
            address = number(each.address, "x", Tone.QUIET)
            cells.append([*marks, Text(f" {each.short_text}", tone), source, address])
        shown = [None if isinstance(row, str) else row.after for row in rows]
        places = [each.frames[-1].place if each else None for each in shown]
        points = [self._point(each) for each in shown]
        return Table([*headings, "instruction", "source", "address"], cells, places, points)

    def _point(self, instruction: Instruction | None) -> RunPoint | None:
        if not (instruction and self.profile and self.cost(instruction)):
            return None
        run, name = self.profile.result, self.profile.window
        window = window_index(run, name) if name else 0
        return replace(run.point(), window=window, address=instruction.address)

    def _summary(self) -> Table:
        before, rows, places = self.before, [], []
        timed = self.cycles is not None
        both_timed = timed and before is not None and before.cycles is not None
        for name, pairs in self.pairs.items():
            if not any(self._is_wanted(each) for pair in pairs for each in pair):
                continue
            now, then = self.size(name), (before or self).size(name)
            row = {"function": name, "bytes": number(now.bytes)}
            if before:
                row["± bytes"] = change(now.bytes - then.bytes)
            if timed:
                row["cycles"] = number(now.cycles)
            if both_timed:
                row["± cycles"] = change((now.cycles or 0) - (then.cycles or 0))
            if before:
                row["added"], row["removed"] = (number(self._changed(name, s)) for s in "+-")
            rows.append(row)
            places.append(own[0].frames[0].place if (own := self.functions.get(name)) else None)
        return Table(list(rows[0]), [list(row.values()) for row in rows], places)

    def settings(self) -> list[tuple[str, str]]:
        if self.profile:
            return list(self.profile.result.settings())
        built = self.program.description
        return [("compiler", built.compiler or "unknown"), ("flags", " ".join(built.flags))]

    def present(self) -> Iterator[Block]:
        """A comparison has only the instructions that changed, and those around them."""
        tables = self.tables()
        titles = FUNCTIONS, CHANGES if self.before else INSTRUCTIONS
        return self._report(tables[title] for title in titles if title in tables)

    def to_json(self) -> dict[str, Any]:
        described = {"verdict": self.verdict, **self._totals(), "functions": self._functions()}
        if (before := self.before) is None:
            return described
        functions = [
            {
                "name": name,
                "before": before.size(name)._asdict(),
                "after": self.size(name)._asdict(),
                "added": [self._instruction(new) for old, new in pairs if new and not old],
                "removed": [before._instruction(old) for old, new in pairs if old and not new],
            }
            for name, pairs in self.pairs.items()
            if any(self._is_wanted(each) for pair in pairs for each in pair)
        ]
        return described | {"comparison": before._totals() | {"functions": functions}}

    def _totals(self) -> dict[str, Any]:
        return {
            "code_bytes": self.program.code_bytes,
            "cycles": self.cycles,
            "image_hash": self.program.image_hash,
            "provenance": self.provenance and self.provenance.to_json(),
        }

    def _functions(self) -> list[dict[str, Any]]:
        return [
            {"name": name, **self.size(name)._asdict(), "instructions": wanted}
            for name, own in self.functions.items()
            if (wanted := [self._instruction(each) for each in own if self._is_wanted(each)])
        ]

    def _instruction(self, each: Instruction) -> dict[str, Any]:
        cost = (self.cost(each) or Cost()).to_json()
        return {
            **each.to_json(),
            "bytes": self.lengths[each.address],
            "frames": [frame.to_json() for frame in each.frames],
            **(dict.fromkeys(cost) if self.cycles is None else cost),
        }


@checked
def disassemble(
    session: Session,
    input: Input = None,
    *,
    fields: Fields = None,
    function: Annotated[
        str | None,
        Option("Only this function, inlined or not, or this macro.", metavar="NAME", empty="all"),
    ] = None,
    cycles: Annotated[bool, SwitchOption("Run once, and give each instruction's cycles.")] = False,
    window: WindowName = None,
    run_seed: RunSeed = None,
) -> Disassembly:
    """List a program. An input or a window asks for its cycles too."""
    if session.program.elf is None:
        cause = "VMEM images alone have no functions or lines to list."
        raise InputError(cause, "Give the sources or the ELF.")
    code_map = session.code_map
    instructions = code_map.instructions(code_map.sizes).values()
    names = {frame.scope.name for each in instructions for frame in each.frames}
    if function is not None and function not in names:
        cause = f"The program has no code of a function or macro called {function!r}."
        raise InputError(cause, suggest(function, sorted(names)))
    functions: dict[str, list[Instruction]] = defaultdict(list)
    for each in instructions:
        functions[each.frames[0].scope.name].append(each)
    for own in functions.values():
        while len(own) > 1 and own[-1].text == "unimp":  # the zeros up to the next function
            own.pop()
    own_first = sorted(functions.items(), key=lambda item: not any(each.file for each in item[1]))
    runs = cycles or input is not None or fields or window is not None or run_seed is not None
    profile = flat_profile(session, input, fields, window, run_seed) if runs else None
    return Disassembly(session.program, dict(own_first), code_map.sizes, profile, function)
