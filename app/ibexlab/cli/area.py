"""`ibexlab area`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import typer

from ibexlab.chip.extensions import BUILT_IN
from ibexlab.cli.command import Report, command
from ibexlab.cli.options import ExtensionsOf, named_core
from ibexlab.gateware.area import areas
from ibexlab.presentation import Table
from ibexlab.progress import Progress


@command
def area(
    progress: Progress,
    core: Annotated[
        list[str] | None,
        typer.Option(metavar="A,B", help="Cores to compare (default: each extension alone)."),
    ] = None,
    experiment: ExtensionsOf = None,
) -> Report:
    """Count each core option's LUTs, flip-flops and gate equivalents, against the plain core."""
    names = ",".join(core).split(",") if core else [f"ibex+{name}" for name in BUILT_IN]
    found = areas([named_core(name, experiment) for name in names], progress)
    plain = found[0]

    def against_plain(value: int, base: int) -> str:
        return f"{value:,} ({value / base - 1:+.1%})"

    rows = [
        (
            one.core,
            against_plain(one.luts, plain.luts),
            against_plain(one.flip_flops, plain.flip_flops),
            against_plain(one.gate_equivalents, plain.gate_equivalents),
        )
        for one in found
    ]
    summary = [
        asdict(one) | {"change_percent": 100 * (one.gate_equivalents / plain.gate_equivalents - 1)}
        for one in found
    ]
    headings = ["core", "LUTs", "flip-flops", "gate equivalents"]
    return Report({"rows": summary}, lambda: [Table(headings, rows, 3)])
