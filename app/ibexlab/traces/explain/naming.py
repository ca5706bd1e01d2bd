"""From the addresses that a replay gives to the lines of a campaign's own copy of the sources."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ibexlab.base.run_point import RunPoint
from ibexlab.chip.core import Core
from ibexlab.chip.registers import REGISTERS
from ibexlab.targets.wires import Carried, Making, Role
from ibexlab.toolchain.code_map import CodeMap, Instruction
from ibexlab.toolchain.program import Program
from ibexlab.traces.explain.causes import Value
from ibexlab.traces.snapshot import copy_in, read_instructions


def addresses_in(carried: Carried) -> tuple[int, ...]:
    return carried.maker, carried.stored_by, carried.moved_by, carried.driver


class Names:
    """Of the instructions at `addresses`, and of the values of the run that `run` is a point in."""

    def __init__(
        self, folder: Path, program: Program, core: Core, addresses: Iterable[int], run: RunPoint
    ) -> None:
        self._inputs, self._run = program.interface.inputs, run
        self._copy_of = functools.cache(functools.partial(copy_in, folder))
        stored = read_instructions(folder)  # of the window only, but with the lines of macros
        found = CodeMap(program, core).instructions(filter(None, addresses))
        self.instructions = {at: self._in_copy(one, stored.get(at)) for at, one in found.items()}

    def value(self, carried: Carried, *, unmasked: bool) -> Value:
        at, making = self.instructions.get, Making(carried.making)
        field = self._input_at(carried.address) if making == Making.READ else None
        origin = "input" if field else "memory" if making == Making.READ else making.name.lower()
        passers = (at(address) for address in (carried.stored_by, carried.moved_by))
        return Value(
            value=carried.value,
            unmasked=unmasked,
            origin=origin,
            field=field,
            instruction=at(carried.maker),
            via=tuple(filter(None, passers)),
            driver=at(carried.driver),
            skipped=carried.role == Role.SKIPPED,
            register=REGISTERS[carried.register] if 0 < carried.register < len(REGISTERS) else None,
            point=replace(self._run, cycle=carried.cycle, window=None) if carried.maker else None,
        )

    def _input_at(self, address: int) -> str | None:
        for field in self._inputs:
            if 0 <= (offset := address - field.address) < field.max_size:
                return f"{field.name}[{offset}]"
        return None

    def _in_copy(self, found: Instruction, stored: Instruction | None) -> Instruction:
        frames = tuple(
            frame._replace(place=place._replace(file=self._copy_of(place.file)))
            if (place := frame.place)
            else frame
            for frame in found.frames
        )
        if stored:
            return replace(stored, frames=frames)
        return replace(found, file=found.file and self._copy_of(found.file), frames=frames)
