"""A run and a point in it: how every finding leads to the Run page and to the debugger."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class RunPoint:
    """A run, by its inputs and its seed, and a cycle in it. It is plain data, and cheap to make.

    A result carries one in any of three ways:

    - A verdict or remark: `message.leading_to(point)`. The window links to it.
    - A row of a table: `Table(..., points=[...])`. The window links to the current row's.
    - In `present`, as the value of a row of Facts: `("debug", point)`. The terminal shows the
      `debug` command, with the experiment and the options of the command that was typed.

    `RunResult.point(cycle)` makes one for a run that has been made.
    """

    inputs: Mapping[str, bytes]
    run_seed: int
    cycle: int = 0
    """From reset. One beyond the end of the run means its last instruction."""
    window: int | str | None = None
    """If given, from 0 or by name, then `cycle` counts from the opening of this window."""
    address: int | None = None
    """If given, the point is the next execution of this instruction, from `cycle` on."""
    image_hash: str | None = None
    """Of the program that ran. In any other, the cycle means nothing."""
    experiment: Path | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    """Where the program is, and a Session's options, if not those of the result as a whole."""
    stored: bool = False
    """Whether that is a campaign's copy, which is debugged where it lies and never edited."""
    expected: bytes | None = None
    """The output that a vector demands. None leaves the verdict to the reference."""

    def __str__(self) -> str:
        window = f"window {self.window + 1}" if isinstance(self.window, int) else self.window
        place = f"cycle {self.cycle:,}" + f" of {window}" * bool(window)
        if self.address is not None:
            place = f"address {self.address:#x}, from {place} on"
        return f"{place}, with run_seed {self.run_seed:016x}"
