"""Which of a stated set of flags gives the fewest cycles. See docs/verify-and-sweep.md."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ibexlab.base.presentation import Message, Tone
from ibexlab.measure.sweep.plan import Matrix
from ibexlab.measure.sweep.row import Row

_AGREES = " Its output agrees with the default build's, on the one timed input."
_NOT_COMPARED = " Its output is empty, so nothing was compared."


@dataclass(frozen=True)
class Fastest:
    """Of cells that differ only in their flags."""

    cell: dict[str, str]
    """The coordinates that they share, on the axes that the plan sets."""
    flags: str
    cycles: int
    default_cycles: int | None
    verified: bool
    agrees_with_default: bool
    """Whether it gave the default build's output on the timed input, and that is not empty."""
    option: str
    manifest_line: str
    """With `option`, the two ways to keep the flags. Both are empty for the default build."""
    ran_on: str = ""
    """The core, if the program needed more than the one that `cell` names."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @property
    def message(self) -> Message:
        where = "".join(f", {name}={value}" for name, value in self.cell.items() if value)
        where += f" (ran on {self.ran_on})" * bool(self.ran_on)
        heading = f"Fastest {'verified' if self.verified else 'but not verified'}{where}:"
        text = f"{self.flags or 'the default flags'}, with {self.cycles:,} cycles"
        if self.flags and self.default_cycles:
            text += f" against the default's {self.default_cycles:,}"
        text += "."
        if self.flags and not self.verified:
            text += _AGREES if self.agrees_with_default else _NOT_COMPARED
        if self.flags:
            text += (
                f" To keep it, give {self.option}, or put {self.manifest_line} at the top of "
                "experiment.toml. Flags can bring timing leaks, so test for those again."
            )
        return Message(Tone.GOOD if self.verified else Tone.WARNING, heading, text)


def fastest_flags(matrix: Matrix, rows: Sequence[Row], own: Sequence[str]) -> Iterator[Fastest]:
    """`own` are the manifest's flags. A tie goes to the earlier cell, and so to the default."""
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        if row.measurement.comparable_cycles is not None:
            groups.setdefault(replace(row.cell, flags="").key, []).append(row)
    for group in groups.values():
        default = next((row.measurement for row in group if not row.cell.flags), None)
        eligible = [row for row in group if row.measurement.verified]
        if not eligible and default:
            eligible = [row for row in group if row.measurement.output_hash == default.output_hash]
        if not eligible:
            continue
        best = min(eligible, key=lambda row: row.measurement.comparable_cycles or 0)
        flags, output = best.cell.flags, best.measurement.output_hash
        yield Fastest(
            {axis: best.cell.coordinates[axis] for axis in matrix.axes if axis != "flags"},
            flags,
            best.measurement.comparable_cycles or 0,
            default.comparable_cycles if default else None,
            best.measurement.verified,
            output is not None and default is not None and output == default.output_hash,
            f"--flags={shlex.quote(flags)}" if flags else "",
            f"flags = {json.dumps([*own, *shlex.split(flags)], ensure_ascii=False)}" * bool(flags),
            best.ran_on(matrix),
        )
