"""From RTL to a netlist of one FPGA family's cells, with Yosys."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import cache, paths
from ibexlab.base.errors import ToolError
from ibexlab.base.progress import Progress
from ibexlab.gateware.mistakes import blamed
from ibexlab.gateware.sources import INCLUDE_FOLDER, Sources
from ibexlab.gateware.yowasp import YOSYS


@dataclass(frozen=True)
class Family:
    primitives: Path
    """Outlines of the cells that our sources name."""
    command: str
    then: tuple[str, ...] = ()
    """Further commands, for a flow that the first does not finish."""
    first: tuple[str, ...] = ()
    """Commands that prepare the design."""


XC7 = Family(paths.BITSTREAMS / "primitives" / "xc7.sv", "synth_xilinx -family xc7 -flatten")
ECP5 = Family(
    paths.BITSTREAMS / "primitives" / "ecp5.sv",
    "synth_ecp5",
    # Yosys merges shifters that are never used at once. That joins their paths into long ones
    # which no signal takes, but which count for timing. It leaves them alone once they are gates.
    first=("opt_expr", "wreduce", "opt_clean", "techmap t:$shl t:$shr t:$sshr"),
)


@dataclass(frozen=True)
class Netlist:
    file: Path
    """In Yosys's JSON format."""
    log: Path
    cells: Mapping[str, int]
    """How many there are of each type."""


def synthesize(sources: Sources, family: Family, progress: Progress) -> Netlist:
    read = ["read_slang --threads 1"]  # WebAssembly has no more
    read += [f"--top {sources.top} -I {INCLUDE_FOLDER}", *(f"-D {n}" for n in sources.defines)]
    script = [
        " ".join([*read, family.primitives.name, *sources.module_names]),
        *family.first,
        f"{family.command} -top {sources.top}",
        *family.then,
        "check -assert",
        "tee -q -o statistics.json stat -json",
        "write_json netlist.json",
    ]

    def synthesize_into(folder: Path) -> None:
        progress.note(f"Synthesizing {sources.top} with Yosys. This takes a minute or two.")
        sources.copy_to(folder)
        shutil.copyfile(family.primitives, folder / family.primitives.name)
        (folder / "synthesize.ys").write_text("\n".join(script) + "\n")
        try:
            YOSYS.run(["-q", "-l", "yosys.log", "synthesize.ys"], folder, progress)
        except ToolError as error:
            raise blamed(error, sources.own) or error from None

    key = [YOSYS.version(), sources.digest(), family.primitives.read_text(), *script]
    folder = cache.entry("netlists", key, synthesize_into, progress)
    cells = json.loads((folder / "statistics.json").read_text())["design"]["num_cells_by_type"]
    return Netlist(folder / "netlist.json", folder / "yosys.log", cells)
