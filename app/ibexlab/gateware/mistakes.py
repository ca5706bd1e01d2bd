"""What the RTL tools say about a user's module, as a place in the user's file."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ibexlab.base.errors import InputError, ToolError
from ibexlab.chip.extensions import CustomExtension

# Verilator's complaint about the module that holds the extensions, and the line that it quotes.
_AT_THE_PORT = re.compile(
    r"%Error[^:]*: .*/ibexlab_extensions\.sv:\d+:\d+: (.*)\n(?:.*\n)*? *\d+ \| (.*)"
)


def mistake_in(own: CustomExtension, line: int, fault: str, remedy: str = "") -> InputError:
    cause = f"{own.file.name}:{line}: {fault}"
    return InputError(cause, remedy or "Correct the module.", file=own.file, line=line)


def blamed(error: ToolError, own: Sequence[CustomExtension]) -> InputError | None:
    """A failure of Verilator or Yosys, if it lies in one of these."""
    for one in own:
        place = rf"/{one.module}\.sv:(\d+)(?::\d+)?: "
        if found := re.search(rf"(?:%Error[^:]*: .*{place}|{place}(?i:error): )(.*)", error.cause):
            return mistake_in(one, int(found[1] or found[2]), found[3])
    for fault, quoted in _AT_THE_PORT.findall(error.cause):
        for one in own:
            if re.search(rf"\b(u_{one.name}|{one.name}_claims)\b", quoted):
                remedy = (
                    f"It must hold the module {one.module}, with the five ports of the starter."
                )
                return InputError(f"{one.file.name}: {fault}", remedy, file=one.file)
    return None
