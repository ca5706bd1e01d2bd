"""`ibexlab area`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated

from ibexlab.base.options import CommaListOption
from ibexlab.base.presentation import Table, Text
from ibexlab.base.progress import Progress
from ibexlab.chip.extensions import BUILT_IN
from ibexlab.cli.command import Report, command
from ibexlab.cli.options import ExtensionsOf, named_core
from ibexlab.gateware.area import areas


@command
def area(
    progress: Progress,
    core: Annotated[
        Sequence[str], CommaListOption("Cores to compare.", empty="each extension alone")
    ] = (),
    experiment: ExtensionsOf = None,
) -> Report:
    names = core or [f"ibex+{name}" for name in BUILT_IN]
    found = areas([named_core(name, experiment) for name in names], progress)
    plain = found[0]

    def against_plain(value: int, base: int) -> Text:
        return Text(f"{value:,} ({value / base - 1:+.1%})", number=value)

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
    return Report({"rows": summary}, lambda: [Table(headings, rows)])
