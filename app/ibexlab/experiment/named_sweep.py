"""A [sweeps.NAME] table of experiment.toml. See docs/verify-and-sweep.md."""

from __future__ import annotations

from pydantic import BaseModel, NonNegativeInt

from ibexlab.experiment.schema import STRICT_TABLE, Strings, Value, Values

SWEEP_AXES = ("flags", "length", "core")
"""What a sweep ranges over besides parameters."""
COMPILER_AXIS = "compiler"
"""One more, which only a sweep that sets it has. So a parameter may have this name."""


class Sweep(BaseModel):
    model_config = STRICT_TABLE

    description: str = ""
    set: dict[str, Values] = {}
    cells: list[dict[str, Value]] = []
    flags: Strings = []
    lengths: list[NonNegativeInt] = []
    cores: Strings = []
    compilers: Strings = []
    vectors: str | None = None
    fastest_flags: bool = False
    window: str | None = None
    area: bool = False
    columns: Strings = []
    baseline: dict[str, Value] = {}
