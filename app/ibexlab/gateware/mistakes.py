"""What the RTL tools say about a user's module, as a place in the user's file."""

from __future__ import annotations

import re
from collections.abc import Iterable

from ibexlab.base.errors import InputError, ToolError
from ibexlab.chip.extensions import CustomExtension


def mistake_in(own: CustomExtension, line: int, fault: str, remedy: str = "") -> InputError:
    cause = f"{own.file.name}:{line}: {fault}"
    return InputError(cause, remedy or "Correct the module.", file=own.file, line=line)


def blamed(error: ToolError, own: Iterable[CustomExtension]) -> InputError | None:
    """A failure of Verilator or Yosys, if it lies in one of these."""
    for one in own:
        place = rf"/{one.module}\.sv:(\d+)(?::\d+)?: "
        if found := re.search(rf"(?:%Error[^:]*: .*{place}|{place}(?i:error): )(.*)", error.cause):
            return mistake_in(one, int(found[1] or found[2]), found[3])
        found = re.search(r"%Error[^:]*: .*/ibexlab_extensions\.sv:\d+:\d+: (.*)", error.cause)
        if found and not one.is_coprocessor:
            remedy = f"It must hold the module {one.module}, with the five ports of the starter."
            return InputError(f"{one.file.name}: {found[1]}", remedy, file=one.file)
    return None
