"""What a core option costs in logic. Only the target core and its co-processors count."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from ibexlab.base.errors import ToolError
from ibexlab.base.options import CommaListOption
from ibexlab.base.presentation import Block, Message, Result, Table, Text, Tone, count
from ibexlab.base.progress import Progress
from ibexlab.base.threads import map_side_by_side
from ibexlab.chip.core import Core
from ibexlab.chip.extensions import BUILT_IN
from ibexlab.experiment.experiment import Experiment
from ibexlab.gateware import coprocessors
from ibexlab.gateware.bitstream.boards import XC7Z020
from ibexlab.gateware.bitstream.estimate import xc7_resources
from ibexlab.gateware.design import design_for
from ibexlab.gateware.sources import Sources
from ibexlab.gateware.synthesis import XC7, Family, synthesize

_TOP = "ibexlab_core"
_GATES = Family(XC7.primitives, "synth -flatten -noabc", then=("dffunmap", "abc -g cmos", "clean"))

_RESETS = ("N0", "N1", "P0", "P1")  # the level that resets, and the value

# Transistors in static CMOS. A gate equivalent is the four of a two-input NAND.
_TRANSISTORS = {
    "$_NOT_": 2,
    "$_NAND_": 4,
    "$_NOR_": 4,
    "$_AOI3_": 6,
    "$_OAI3_": 6,
    "$_AOI4_": 8,
    "$_OAI4_": 8,
    "$_NMUX_": 10,
    "$_MUX_": 12,
    "$_XOR_": 12,
    "$_XNOR_": 12,
    **{f"$_DFF_{clock}_": 24 for clock in "PN"},
    **{f"$_DFF_{clock}{reset}_": 28 for clock in "PN" for reset in _RESETS},
    **{f"$_DLATCH_{enable}_": 12 for enable in "PN"},  # half a flip-flop
    **{f"$_DLATCH_{enable}{reset}_": 16 for enable in "PN" for reset in _RESETS},
    "$scopeinfo": 0,
}


@dataclass(frozen=True)
class Area:
    core: str
    luts: int
    """Of a Xilinx 7-series FPGA, as are the flip-flops."""
    flip_flops: int
    gate_equivalents: int
    multipliers: int = 0
    """The FPGA's DSP slices, whose work is not among the LUTs."""
    block_rams: float = 0
    """Of 36 Kbit, for a co-processor's memories. Gate equivalents count these as flip-flops."""
    leaves_out_memories: bool = False
    """Whether the core has larger memories, which none of the figures count."""


@dataclass(frozen=True)
class AreaComparison(Result):
    areas: Sequence[Area]
    """The plain core's comes first."""

    @property
    def verdict(self) -> Message:
        return Message(
            Tone.PLAIN,
            f"{count(len(self.areas), 'core')} synthesized with Yosys.",
            "LUTs and flip-flops are those of a Xilinx 7-series FPGA, before place and route.",
        )

    def remarks(self) -> Iterator[Message]:
        for area in self.areas:
            if area.leaves_out_memories:
                yield Message(Tone.WARNING, f"The figures of {area.core} leave out its memories.")
            if (more := area.multipliers - self.areas[0].multipliers) > 0:
                slices = f"{area.core} also takes {more} more DSP slices, which are not LUTs."
                yield Message(Tone.WARNING, slices)
            if area.block_rams:
                rams = f"{area.core} also takes block RAM: {area.block_rams:g} of 36 Kbit."
                yield Message(Tone.WARNING, rams)

    def tables(self) -> dict[str, Table]:
        def against_plain(area: Area, name: str) -> Text:
            value, base = getattr(area, name), getattr(self.areas[0], name)
            return Text(f"{value:,} ({value / base - 1:+.1%})", number=value)

        names = "luts", "flip_flops", "gate_equivalents"
        rows = [(one.core, *(against_plain(one, name) for name in names)) for one in self.areas]
        return {"Area": Table(["core", "LUTs", "flip-flops", "gate equivalents"], rows)}

    def present(self) -> Iterator[Block]:
        yield from self.tables().values()  # `areas` has passed on the remarks as notes

    def to_json(self) -> dict[str, Any]:
        plain = self.areas[0].gate_equivalents
        changes = (100 * (one.gate_equivalents / plain - 1) for one in self.areas)
        pairs = zip(self.areas, changes, strict=True)
        return {"rows": [asdict(one) | {"change_percent": change} for one, change in pairs]}


def cores_to_compare(
    experiment: Experiment | None,
    core: Annotated[
        Sequence[str],
        CommaListOption("Cores to compare.", label="Cores", empty="each extension alone"),
    ] = (),
) -> list[Core]:
    """Their names may include the `experiment`'s own extensions."""
    names = core or [f"ibex+{name}" for name in BUILT_IN]
    return [experiment.core(name) if experiment else Core.parse(name) for name in names]


def area_of(core: Core, progress: Progress) -> Area:
    fpga = xc7_resources(_cells(core, XC7, progress), XC7Z020)
    luts, flip_flops = int(fpga.luts.used), int(fpga.flip_flops.used)
    gates = gate_equivalents(core, progress)
    multipliers = int(fpga.multipliers.used)
    rams, larger = fpga.block_rams.used, bool(core.memory_options)
    return Area(core.name, luts, flip_flops, gates, multipliers, rams, larger)


def gate_equivalents(core: Core, progress: Progress) -> int:
    cells = _cells(core, _GATES, progress)
    if unknown := sorted(set(cells) - set(_TRANSISTORS)):
        raise ToolError(f"Yosys left cells of unknown size: {', '.join(unknown)}.")
    return round(sum(_TRANSISTORS[kind] * count for kind, count in cells.items()) / 4)


def areas(cores: Sequence[Core], progress: Progress) -> list[Area]:
    """The plain core first, and then each of the others once."""
    wanted = list(dict.fromkeys([Core(), *cores]))
    quiet = progress.quiet()
    found = map_side_by_side(lambda core: area_of(core, quiet), wanted, "Synthesizing", progress)
    for remark in AreaComparison(found).remarks():
        progress.note(str(remark))
    return found


def _cells(core: Core, family: Family, progress: Progress) -> Counter[str]:
    """Of the core and of its co-processors with their port, which are synthesized apart."""

    def only(names: set[str]) -> Core:
        built_in = tuple(name for name in core.extensions if name in names)
        return Core(extensions=built_in, custom=tuple(c for c in core.custom if c.name in names))

    beside = set(core.coprocessors)
    parts = {coprocessors.PORT.stem: only(beside)} if beside else {}
    parts[_TOP] = only(set(core.extension_names) - beside)
    cells: Counter[str] = Counter()
    for top, part in parts.items():
        sources = Sources.of(design_for(part, progress), top, [])
        cells.update(synthesize(sources, family, progress).cells)
    return cells
