"""A campaign on disk, which is a Zarr group, and reading it. docs/traces.md has the format."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from ibexlab.errors import InputError
from ibexlab.experiment.interface import Inputs
from ibexlab.toolchain.code_map import Instruction
from ibexlab.traces.shots import Mark, Samples, Shot
from ibexlab.traces.snapshot import read_instructions

FORMAT = 1


@dataclass(frozen=True)
class Batch:
    """Some rows of a campaign."""

    rows: NDArray[np.int64]
    traces: Samples
    """Zero beyond each trace's length."""
    lengths: NDArray[np.int64]
    fixed: NDArray[np.bool_]

    @classmethod
    def of(cls, shots: Sequence[Shot]) -> Batch:
        lengths = np.array([len(shot.samples) for shot in shots], np.int64)
        traces = np.zeros((len(shots), lengths.max(initial=0)), np.float32)
        for trace, shot in zip(traces, shots, strict=True):
            trace[: len(shot.samples)] = shot.samples
        fixed = np.array([shot.job.fixed for shot in shots], np.bool_)
        return cls(np.array([shot.job.row for shot in shots], np.int64), traces, lengths, fixed)


class Campaign:
    """The rows that a campaign had when it was opened. It may be read while it is captured."""

    def __init__(self, folder: str | Path, mode: Any = "r") -> None:
        self.folder = Path(folder).absolute()
        try:
            self.group = zarr.open_group(self.folder, mode=mode, zarr_format=3)
            self.details: dict[str, Any] = dict(self.group.attrs)
            version = self.details["ibexlab_campaign"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            remedy = "Give the folder that 'ibexlab capture --out' made."
            raise InputError(f"{folder} is not a campaign.", remedy) from error
        if version > FORMAT:
            raise InputError(f"{folder} is from a later release.", "Update Ibex Lab.")
        self._arrays: dict[str, Any] = {}

    def array(self, name: str) -> Any:
        if name not in self._arrays:
            self._arrays[name] = self.group[name]
        return self._arrays[name]

    @property
    def rows(self) -> int:
        return int(self.details["rows"])

    @property
    def faults(self) -> int:
        return int(self.details["faults"])

    @property
    def samples(self) -> int:
        """Of the longest trace."""
        return int(self.details["widths"].get("traces", 0))

    @property
    def shortest(self) -> int:
        """The samples of the shortest good trace."""
        return int(self.details["shortest"] or 0)

    @property
    def simulated(self) -> bool:
        return bool(self.details["simulated"])

    @property
    def notice(self) -> str:
        return str(self.details["notice"])

    def field_names(self, kind: str) -> list[str]:
        """Of the "inputs" or the "outputs"."""
        return list(self.details[kind])

    def values(self, name: str, rows: NDArray[np.int64]) -> Any:
        """The entries of an array in ascending `rows`; a field's as wide as its longest."""
        columns = (slice(self.details["widths"][name]),) if name in self.details["widths"] else ()
        return self._read(name, slice(rows[0], rows[-1] + 1), *columns)[rows - rows[0]]

    def inputs_of(self, rows: NDArray[np.int64]) -> list[Inputs]:
        columns = {
            name: (self.values(f"inputs/{name}", rows), self.values(f"input_lengths/{name}", rows))
            for name in self.field_names("inputs")
        }
        return [
            {name: data[index, : sizes[index]].tobytes() for name, (data, sizes) in columns.items()}
            for index in range(len(rows))
        ]

    def batches(self, samples: range | None = None, *, faults: bool = False) -> Iterator[Batch]:
        """The good rows, or with `faults` all; of each trace, the given samples."""
        samples = range(self.samples) if samples is None else samples
        step = self.array("traces").chunks[0]
        for start in range(0, self.rows, step):
            rows = np.arange(start, min(start + step, self.rows))
            if not faults:
                rows = rows[self.values("marks", rows) == Mark.GOOD]
            if len(rows):
                span = slice(rows[0], rows[-1] + 1), slice(samples.start, samples.stop)
                lengths = self.values("lengths", rows).astype(np.int64) - samples.start
                traces = self._read("traces", *span)[rows - rows[0]]
                yield Batch(rows, traces, lengths.clip(0, len(samples)), self.values("fixed", rows))

    def _read(self, name: str, *selection: slice) -> Any:
        try:
            return self.array(name)[selection]
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            cause = f"The array {name} of {self.folder} is damaged: {error}."
            raise InputError(cause, "Copy the campaign again from its source.") from error

    def cycle_of(self, sample: int) -> int:
        """The cycle of the window in which a sample begins."""
        return int(
            self.details["plan"]["first_cycle"] + sample * self.details["cycles_per_sample"] + 1e-6
        )

    def instruction_at(self, sample: int) -> Instruction | None:
        """What the fixed input executes in the middle of a sample."""
        addresses = self.array("addresses")
        index = int((sample + 0.5) * self.details["cycles_per_sample"])
        if self.cycle_of(sample) - self.cycle_of(0) >= addresses.shape[0] or sample < 0:
            return None
        return self._instructions.get(int(addresses[min(index, addresses.shape[0] - 1)]))

    @functools.cached_property
    def _instructions(self) -> dict[int, Instruction]:
        return read_instructions(self.folder)
