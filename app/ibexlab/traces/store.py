"""A campaign on disk, which is a Zarr group, and reading it. See docs/file-formats.md."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from ibexlab.arguments import as_path, require
from ibexlab.errors import InputError
from ibexlab.experiment.interface import Inputs
from ibexlab.presentation import Block, Facts, Presentable
from ibexlab.toolchain.code_map import Instruction
from ibexlab.traces.shots import Mark, Samples, Shot
from ibexlab.traces.snapshot import read_instructions

FORMAT = 1
EVERY_CHUNK: Any = {"write_empty_chunks": True}
"""Chunks of zeros are written too, so that a missing file can only be damage."""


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


class Campaign(Presentable):
    """The rows that a campaign had when it was opened. It may be read while it is captured."""

    def __init__(self, folder: str | Path, mode: Any = "r") -> None:
        self.folder = as_path("folder", folder).absolute()
        try:
            self.group = zarr.open_group(self.folder, mode=mode, zarr_format=3)
            self.details: dict[str, Any] = dict(self.group.attrs)
            version = self.details["ibexlab_campaign"]
        except (OSError, ValueError, KeyError, TypeError) as error:
            remedy = "Give the folder that 'ibexlab capture --out' made."
            raise InputError(f"{folder} is not a campaign.", remedy) from error
        if version != FORMAT:
            raise InputError(f"{folder} is from a later release.", "Update Ibex Lab.")
        self._arrays: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"Campaign({str(self.folder)!r})"

    def present(self) -> Iterator[Block]:
        yield Facts(self.facts())

    def facts(self) -> list[tuple[str, str]]:
        at_most = "up to " * (self.shortest < self.samples)
        return [
            ("campaign", str(self.folder)),
            ("origin", self.notice),
            ("traces", f"{self.rows:,}, of {at_most}{self.samples:,} samples each"),
            ("faults", f"{self.faults:,}, marked and logged" if self.faults else "none"),
        ]

    def array(self, name: str) -> Any:
        if name not in self._arrays:
            try:
                # Not Array.with_config: the last Zarr that runs on NumPy 1.26 lacks it.
                with zarr.config.set({f"array.{key}": value for key, value in EVERY_CHUNK.items()}):
                    self._arrays[name] = self.group[name]
            except (OSError, ValueError, KeyError) as error:
                raise self._damaged(name, "it cannot be opened") from error
        return self._arrays[name]

    @property
    def rows(self) -> int:
        return int(self.details["rows"])

    @property
    def faults(self) -> int:
        return int(self.details["faults"])

    @property
    def samples(self) -> int:
        """Of the longest good trace."""
        return int(self.details["longest"] or 0)

    def width(self, *, faults: bool) -> int:
        """The samples of the longest good trace, or with `faults` of any."""
        return int(self.details["widths"].get("traces", 0)) if faults else self.samples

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
        samples = range(self.width(faults=faults)) if samples is None else samples
        step = self.array("traces").chunks[0]
        for start in range(0, self.rows, step):
            rows = np.arange(start, min(start + step, self.rows))
            if not faults:
                rows = rows[self.values("marks", rows) == Mark.GOOD]
            if len(rows):
                span = slice(rows[0], rows[-1] + 1), slice(samples.start, samples.stop)
                lengths = self.values("lengths", rows).astype(np.int64) - samples.start
                lengths = lengths.clip(0, len(samples))
                if longest := int(lengths.max()):
                    self._require_chunks("traces", span[0], samples.start + longest - 1)
                traces = self._read("traces", *span)
                if len(traces) > len(rows):
                    traces = traces[rows - rows[0]]
                yield Batch(rows, traces, lengths, self.values("fixed", rows))

    def _read(self, name: str, rows: slice, *columns: slice) -> Any:
        self._require_chunks(name, rows, 0)
        try:
            return self.array(name)[rows, *columns]
        except (OSError, ValueError, RuntimeError) as error:
            raise self._damaged(name, str(error)) from error

    def _require_chunks(self, name: str, rows: slice, last_column: int) -> None:
        """Zarr takes a missing file for zeros, which would pass for data."""
        height, *width = self.array(name).chunks
        indices = [range(rows.start // height, (rows.stop - 1) // height + 1)]
        indices += [range(last_column // size + 1) for size in width]
        for index in itertools.product(*indices):
            key = "/".join(["c", *map(str, index)])
            if not (self.folder / name / key).is_file():
                raise self._damaged(name, f"{key} is missing")

    def _damaged(self, name: str, why: str) -> InputError:
        cause = f"The array {name} of {self.folder} is damaged: {why}."
        return InputError(cause, "Copy the campaign again from its source.")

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
        index = min(index, addresses.shape[0] - 1)
        return self._instructions.get(int(self._read("addresses", slice(index, index + 1))[0]))

    @functools.cached_property
    def _instructions(self) -> dict[int, Instruction]:
        return read_instructions(self.folder)


def require_campaign(given: object) -> None:
    require("campaign", given, Campaign, "a Campaign(folder), or the .campaign of a capture")
