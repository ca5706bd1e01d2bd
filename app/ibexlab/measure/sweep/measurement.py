"""What one cell of a sweep gave."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Measurement:
    """A cell that is not ok has no counts."""

    status: str
    """ok, mismatch, unmeasured, error (as in a build), or the status of a run that went wrong."""
    error: dict[str, Any] | None = None
    verified: bool = False
    """Whether a reference, or the vector file if there is one, has checked it."""
    cycles: int | None = None
    windows: list[dict[str, Any]] = field(default_factory=list)
    window: str | None = None
    """The window that the next three count; None for the sum of all."""
    measured_cycles: int | None = None
    cycles_per_block: float | None = None
    cycles_per_byte: float | None = None
    input_bytes: int | None = None
    code_bytes: int | None = None
    data_bytes: int | None = None
    stack_bytes: int | None = None
    gate_equivalents: int | None = None
    warnings: list[str] = field(default_factory=list)
    provenance: dict[str, Any] | None = None
    compared_runs: int = 0
    """How many runs matched the reference or the vector file."""
    compared_bytes: int = 0
    rejected: int = 0
    """How many of those runs were of inputs that the program rightly rejected."""
    inputs: dict[str, str] = field(default_factory=dict)
    """The timed input, in hex."""
    given: list[str] = field(default_factory=list)
    """The fields of it that the user chose."""
    window_may_repeat: bool = False
    """Whether `window` may be only one of several openings. It then enters no quotient."""
    counters: dict[str, int | float | None] | None = None
    """Of `window`, as are the next three. A board cannot be observed, and leaves them None."""
    reached_instructions: int | None = None
    """How many different ones were executed."""
    reached_code_bytes: int | None = None
    energy_nj: dict[str, float] | None = None
    """An estimate, by `energy_model`."""
    energy_model: dict[str, Any] | None = None
    added_gate_equivalents: int | None = None
    """Over those of the plain core."""
    luts: int | None = None
    flip_flops: int | None = None
    vectors: dict[str, Any] | None = None
    """The `file`, and how many of its records have `passed` and were `skipped`."""
    output_hash: str | None = None
    """Of the timed run's output, unless that is empty."""
    failed_run: dict[str, Any] | None = None
    """The one that `error` is about: its `inputs`, `run_seed` and a vector's `expected`, in hex."""
    extension_instructions: int | None = None
    """How many of those that `window` executed are not RV32IMC."""

    @property
    def comparable_cycles(self) -> int | None:
        return None if self.window_may_repeat else self.measured_cycles
