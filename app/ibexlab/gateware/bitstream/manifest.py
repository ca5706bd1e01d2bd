"""What a build leaves beside its bitstream, to say what is in it and how it was made."""

from __future__ import annotations

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict

BITSTREAM = "ibexlab.bit"
HANDOFF = "ibexlab.hwh"
MANIFEST = "manifest.json"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Utilization(_Record):
    used: int | float
    """Xilinx counts a block RAM of which one half is used as 0.5."""
    available: int


class Resources(_Record):
    luts: Utilization
    flip_flops: Utilization
    block_rams: Utilization
    multipliers: Utilization


class TimingClosure(_Record):
    fmax_mhz: float
    setup_slack_ns: float
    hold_slack_ns: float | None = None


class BitstreamManifest(_Record):
    version: Literal[1] = 1
    board: str
    part: str
    clock_mhz: int
    core: str
    design_hash: str
    """As the chip's identity block gives it."""
    tools: dict[str, str]
    resources: Resources | None = None
    timing: TimingClosure | None = None
    """None until the design is placed and routed; any resources are an estimate until then."""
    sha256: dict[str, str] = {}
    """Of the files that are loaded, by name."""

    @classmethod
    def read(cls, folder: Path) -> BitstreamManifest:
        return cls.model_validate_json((folder / MANIFEST).read_bytes())

    def write(self, folder: Path) -> None:
        (folder / MANIFEST).write_text(self.model_dump_json(indent=2) + "\n")


class BuildOutcome(_Record):
    """The part of a manifest that a flow knows."""

    tools: dict[str, str] = {}
    resources: Resources | None = None
    timing: TimingClosure | None = None
