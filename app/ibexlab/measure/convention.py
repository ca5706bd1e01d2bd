"""Warnings about functions that break the calling convention, which the model looks out for."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from pathlib import Path

from ibexlab.chip.registers import REGISTERS
from ibexlab.measure.result import Finding
from ibexlab.targets.observers import Breach
from ibexlab.toolchain.lines import locate_all

_REMEDY = (
    "The compiler counts on sp, gp, tp and s0 to s11 to outlast a call, so results may be wrong, "
    "now or with other flags. Save them on the stack, and restore them before returning."
)


def warnings(elf: Path | None, breaches: Iterable[Breach]) -> tuple[Finding, ...]:
    found = tuple(breaches)
    return _warnings(elf, found) if elf and found else ()


@functools.lru_cache(maxsize=16)
def _warnings(elf: Path, breaches: tuple[Breach, ...]) -> tuple[Finding, ...]:
    """Only of calls from C: among its own routines, assembly may have any convention."""
    places = locate_all(elf, [at for one in breaches for at in (one.return_address - 1, one.pc)])
    found: dict[int, Finding] = {}
    blamed = 0
    for breach, caller, callee in zip(breaches, places[::2], places[1::2], strict=True):
        # What a function passes on from one that it has called is not its fault.
        changed = breach.registers & ~(blamed if callee.in_c else 0)
        if not (caller.in_c and changed):
            continue
        blamed |= changed
        names = ", ".join(name for number, name in enumerate(REGISTERS) if changed >> number & 1)
        where = f" ({callee.file.name}:{callee.line})" if callee.file else ""
        cause = (
            f"{callee.function or 'A function'}{where} breaks the calling convention: it returns "
            f"to {caller.function} with {names} changed."
        )
        finding = Finding(cause, _REMEDY, callee.file, callee.line, callee.function)
        found.setdefault(breach.pc, finding)
    return tuple(found.values())
