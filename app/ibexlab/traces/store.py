"""A campaign on disk, which is a Zarr group, and reading it. See docs/file-formats.md."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import zarr
from numpy.typing import NDArray
from pydantic import ValidationError
from zarr.abc.store import Store

from ibexlab.base import files
from ibexlab.base.arguments import as_path, require
from ibexlab.base.errors import InputError
from ibexlab.base.figure import Bands
from ibexlab.base.presentation import Block, Facts, Presentable, Text, Tone
from ibexlab.base.progress import Progress
from ibexlab.base.run_point import RunPoint
from ibexlab.experiment.interface import Inputs
from ibexlab.toolchain.code_map import Instruction
from ibexlab.traces.arrays import Arrays, row_arrays
from ibexlab.traces.attributes import (
    FORMAT,
    SEAL,
    AnyAttributes,
    Attributes,
    ImportedAttributes,
    lengths_array,
    read_attributes,
    seal_of,
)
from ibexlab.traces.integrity import DamagedCampaignError, require_file, require_listed_files
from ibexlab.traces.samples import Samples
from ibexlab.traces.schedule import is_fixed_row
from ibexlab.traces.settings import campaign_warnings, setting_facts
from ibexlab.traces.shots import Mark, Shots
from ibexlab.traces.snapshot import read_instructions, require_snapshot, to_debug

LOG = "events.log"

_Value = TypeVar("_Value")
_GROUP = "zarr.json"
_SIGNS = "run_seeds", "instructions.json"  # either tells a damaged campaign from another folder
_BYTES_CHECKED_AT_ONCE = 1 << 22
_MOST_ROWS_CHECKED = 1 << 14
_ROWS_FOR_AN_EXAMPLE = 64


@dataclass(frozen=True)
class Batch:
    """Some rows of a campaign."""

    rows: NDArray[np.int64]
    traces: Samples
    """Zero beyond each trace's length."""
    lengths: NDArray[np.int64]
    fixed: NDArray[np.bool_]

    @classmethod
    def of(cls, shots: Shots) -> Batch:
        """The good rows of `shots`."""
        good = slice(None) if shots.good.all() else shots.good  # a slice copies nothing
        lengths = shots.arrays["lengths"][good].astype(np.int64)
        traces = shots.arrays["traces"][good, : lengths.max(initial=0)]
        rows = np.arange(shots.rows.start, shots.rows.stop)
        return cls(rows[good], traces, lengths, shots.arrays["fixed"][good])


class Campaign(Presentable):
    """The rows that a campaign had when it was opened. It may be read while it is captured.

    Args:
        folder: The one that a capture or an import made.
        mode: Zarr's mode. Only a capture needs another than "r".
        store: The Zarr store through which a capture writes to the folder.
    """

    def __init__(self, folder: str | Path, mode: Any = "r", *, store: Store | None = None) -> None:
        self.folder = as_path("folder", folder).absolute()
        if not any(os.path.lexists(self.folder / name) for name in _SIGNS):
            remedy = "Give the folder that 'ibexlab capture --out' made."
            raise InputError(f"{folder} is not a campaign.", remedy)
        require_file(self.folder, _GROUP)
        try:
            self.group = zarr.open_group(
                store or self.folder, mode=mode, zarr_format=3, use_consolidated=False
            )
            self.details: dict[str, Any] = dict(self.group.attrs)
        except Exception as error:  # Zarr has no error class for bad files
            raise DamagedCampaignError(self.folder, _GROUP, "it describes no Zarr group") from error
        self.arrays = Arrays(self.folder, self.group, self._checked_attributes())
        self._kept: dict[str, tuple[object, Any]] = {}
        for place in self.folder, self.folder.parent:
            files.clear_drafts(place)

    def _checked_attributes(self) -> AnyAttributes:
        version = self.details.get("ibexlab_campaign")
        if isinstance(version, int) and version > FORMAT:
            raise InputError(f"{self.folder} is from a later release.", "Update Ibex Lab.")
        try:
            attributes = read_attributes(self.details)
            seal = seal_of(self.details)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, first["loc"]))
            part = f"the attribute {key} in {_GROUP}" if key else f"the attributes in {_GROUP}"
            why = "it is missing" if first["type"] == "missing" else first["msg"].lower()
            why = why.removeprefix("value error, ")
            raise DamagedCampaignError(self.folder, part, why) from error
        except ValueError as error:
            raise DamagedCampaignError(self.folder, _GROUP, "a number is not finite") from error
        if (attributes.has_checksums or SEAL in self.details) and self.details.get(SEAL) != seal:
            why = "the attributes have changed since they were written"
            raise DamagedCampaignError(self.folder, _GROUP, why)
        return attributes

    def __repr__(self) -> str:
        return f"Campaign({str(self.folder)!r})"

    def present(self) -> Iterator[Block]:
        yield Facts([*self.facts(), *self.settings()])
        yield from (Text(warning, Tone.WARNING) for warning in self.warnings)

    def facts(self) -> list[tuple[str, str]]:
        at_most = "up to " * (self.shortest < self.samples)
        no_faults = "none" if self.attributes.capture else "not known: no output was checked"
        return [
            ("campaign", str(self.folder)),
            ("origin", self.notice),
            ("traces", f"{self.rows:,}, of {at_most}{self.samples:,} samples each"),
            ("faults", f"{self.faults:,}, marked and logged" if self.faults else no_faults),
        ]

    def settings(self) -> list[tuple[str, str]]:
        """Each setting that can change a number, as labelled rows for a report."""
        unchecked = [("format", "1, which has no checksums")] * (not self.attributes.has_checksums)
        return setting_facts(self.attributes) + unchecked

    @property
    def warnings(self) -> list[str]:
        """Those of the set-up and of the runs, which hold for all that is made of the traces."""
        return campaign_warnings(self.attributes)

    @property
    def attributes(self) -> AnyAttributes:
        """What `details` holds, checked and typed."""
        return self.arrays.attributes

    @property
    def imported(self) -> bool:
        return isinstance(self.attributes, ImportedAttributes)

    @property
    def recipe(self) -> Attributes:
        """The attributes, for work that runs the program again. An imported campaign refuses."""
        if isinstance(stored := self.attributes, ImportedAttributes):
            stored.refuse()
        return stored

    def kept(self, name: str, basis: object, make: Callable[[], _Value]) -> _Value:
        """What `make` gives for `name`. It is called again only when `basis` has changed."""
        if (known := self._kept.get(name)) is None or known[0] != basis:
            known = self._kept[name] = basis, make()
        return cast(_Value, known[1])

    def array(self, name: str) -> Any:
        """The Zarr array `name` itself, whose rows nothing checks."""
        return self.arrays.open(name)

    @property
    def rows(self) -> int:
        return self.attributes.rows

    @property
    def faults(self) -> int:
        return self.attributes.faults

    @property
    def samples(self) -> int:
        """Of the longest good trace."""
        return self.attributes.longest or 0

    def width(self, *, faults: bool) -> int:
        """The samples of the longest good trace, or with `faults` of any."""
        return self.attributes.widths.get("traces", 0) if faults else self.samples

    @property
    def shortest(self) -> int:
        """The samples of the shortest good trace."""
        return self.attributes.shortest or 0

    @property
    def simulated(self) -> bool | None:
        """None if it was imported from a file that does not say."""
        return self.attributes.simulated

    @property
    def notice(self) -> str:
        return self.attributes.notice

    def field_names(self, kind: str) -> list[str]:
        """Of the fields of one `kind`: "inputs" or "outputs"."""
        return list({"inputs": self.attributes.inputs, "outputs": self.attributes.outputs}[kind])

    def values(self, name: str, rows: NDArray[np.int64]) -> Any:
        """The entries of the array `name` in those `rows`; a field's as wide as its longest."""
        first, last = int(rows.min()), int(rows.max())
        require_rows([first, last], self.rows)
        return self.arrays.read(name, range(first, last + 1))[rows - first]

    def field_values(self, array: str, rows: NDArray[np.int64]) -> list[bytes]:
        """The bytes in `rows` of a field's `array`, such as inputs/key, without padding."""
        lengths = self.values(lengths_array(array), rows)
        return [row[:n].tobytes() for row, n in zip(self.values(array, rows), lengths, strict=True)]

    def inputs_of(self, rows: NDArray[np.int64]) -> list[Inputs]:
        """The fields of each of the `rows`, by name."""
        names = self.attributes.inputs
        columns = [self.field_values(f"inputs/{name}", rows) for name in names]
        by_row = zip(*columns, strict=True) if names else [()] * len(rows)
        return [dict(zip(names, values, strict=True)) for values in by_row]

    def batches(
        self,
        samples: range | None = None,
        *,
        faults: bool = False,
        progress: Progress | None = None,
        title: str = "Reading",
    ) -> Iterator[Batch]:
        """The good rows, a few at a time.

        Args:
            samples: Those to read of each trace. By default all.
            faults: Also give the rows whose run went wrong.
            progress: Gets the steps of the work, and can cancel it.
            title: Of those steps.
        """
        samples = range(self.width(faults=faults)) if samples is None else samples
        for block in self.blocks(self.array("traces").chunks[0], progress, title):
            read = functools.partial(self.arrays.read, rows=block)
            kept = faults | (read("marks") == Mark.GOOD)
            traces = read("traces") if samples else np.empty((len(block), 0), np.float32)
            if kept.any():
                chosen = slice(None) if kept.all() else kept  # a slice copies nothing
                lengths = (read("lengths").astype(np.int64) - samples.start).clip(0, len(samples))
                yield Batch(
                    np.arange(block.start, block.stop)[chosen],
                    traces[chosen, samples.start : samples.stop],
                    lengths[chosen],
                    read("fixed")[chosen].copy(),
                )

    def blocks(self, size: int, progress: Progress | None, title: str) -> Iterator[range]:
        """The numbers of all rows, `size` at a time, each as the step `title` of `progress`."""
        for start in range(0, self.rows, size):
            block = range(self.rows)[start : start + size]
            if progress:
                progress.check()
                progress.step(title, block.stop, self.rows)
            yield block

    def verify(self, progress: Progress | None = None, *, traces: bool = True) -> None:
        """Raise an error that names the damage, unless the campaign is whole.

        Args:
            progress: Gets the steps of the work, and can cancel it.
            traces: False leaves out the samples, which are checked anyway when they are read.
        """
        attributes = self.attributes
        if (self.folder / LOG).exists():
            require_file(self.folder, LOG)
        if isinstance(attributes, Attributes):
            self._verify_program(attributes)
        for name in row_arrays(attributes):
            self.array(name)
        self._verify_rows(progress)
        for _ in self.batches(faults=True, progress=progress, title="Checking") if traces else ():
            pass

    def _verify_program(self, attributes: Attributes) -> None:
        if attributes.has_checksums:
            require_listed_files(self.folder, attributes.files_hash)
        require_snapshot(self.folder, attributes, self._instructions.values())
        if not (known := np.isin(self._addresses, list(self._instructions))).all():
            why = f"it lacks {self._addresses[~known].min():#x}, which is in the array addresses"
            raise DamagedCampaignError(self.folder, "instructions.json", why)

    def _verify_rows(self, progress: Progress | None) -> None:
        """Read every array but the traces, and see that the attributes count what is there."""
        attributes, faults = self.attributes, 0
        extremes: list[int] = []
        widest = max([1, *(attributes.widths.get(name, 0) for name in attributes.field_arrays)])
        size = min(1 + _BYTES_CHECKED_AT_ONCE // widest, _MOST_ROWS_CHECKED)
        for block in self.blocks(size, progress, "Checking the campaign"):
            read = {n: self.arrays.read(n, block) for n in row_arrays(attributes) if n != "traces"}
            self.arrays.require("marks", block, read["marks"] <= max(Mark), "a mark is unknown")
            if isinstance(attributes, Attributes) and not attributes.has_checksums:
                kind, seed = attributes.plan.kind, attributes.snapshot.seed
                coins = [is_fixed_row(kind, seed, row, attributes.streams) for row in block]
                tossed = read["fixed"] == coins
                self.arrays.require("fixed", block, tossed, "the seed gives other classes")
            good = read["lengths"][read["marks"] == Mark.GOOD].tolist() + extremes
            faults += int(np.count_nonzero(read["marks"]))
            extremes = [min(good), max(good)] if good else []
        if (faults, extremes or [0, 0]) != (self.faults, [self.shortest, self.samples]):
            why = "faults, shortest or longest is not what the arrays marks and lengths give"
            raise DamagedCampaignError(self.folder, _GROUP, why)

    def cycle_of(self, sample: int) -> int:
        """The cycle of the window in which `sample` begins."""
        return (self.attributes.clock or self.recipe.clock).cycle_of(sample)

    def instruction_at(self, sample: int) -> Instruction | None:
        """What the fixed input executes in the middle of `sample`."""
        if self.imported:
            return None
        cycles = len(self._addresses)
        if self.cycle_of(sample) - self.cycle_of(0) >= cycles or sample < 0:
            return None
        index = min(int((sample + 0.5) * self.recipe.cycles_per_sample), cycles - 1)
        return self._instructions.get(int(self._addresses[index]))

    def bands(self) -> Bands | None:
        """Over the samples, the function that the fixed input is in: the innermost, if inlined."""
        if self.imported or not len(addresses := self._addresses):
            return None
        self._verify_program(self.recipe)
        known = sorted(self._instructions)
        functions = [self._instructions[address].function for address in known]
        names, numbers = np.unique(functions, return_inverse=True)
        by_cycle = numbers.astype(np.int32)[np.searchsorted(known, addresses)]
        starts = np.flatnonzero(np.diff(by_cycle, prepend=-1))
        # A sample is drawn as a point in the middle of the time that it covers.
        edges = np.append(starts, len(by_cycle)) / self.recipe.cycles_per_sample - 0.5
        return Bands(names.tolist(), edges, by_cycle[starts])

    def point_at(self, sample: int) -> RunPoint | None:
        """The middle of `sample` for the debugger: in a row of the fixed class, if there is one."""
        if self.instruction_at(sample) is None or self._example is None:
            return None
        stored = self.recipe
        offset = min(int((sample + 0.5) * stored.cycles_per_sample), len(self._addresses) - 1)
        experiment, options = to_debug(self.folder, stored.snapshot)
        return RunPoint(
            *self._example,
            cycle=stored.plan.first_cycle + offset,
            window=stored.setup.window,
            image_hash=stored.provenance.image_hash,
            experiment=experiment,
            options=options,
            stored=True,
        )

    @functools.cached_property
    def _example(self) -> tuple[Inputs, int] | None:
        """The inputs and the seed of an early row that went well."""
        if not (early := range(min(self.rows, _ROWS_FOR_AN_EXAMPLE))):
            return None
        good = self.arrays.read("marks", early) == Mark.GOOD
        rows = np.flatnonzero(good & self.arrays.read("fixed", early))[:1]
        if not len(rows := rows if len(rows) else np.flatnonzero(good)[:1]):
            return None
        return self.inputs_of(rows)[0], int(self.values("run_seeds", rows)[0])

    @functools.cached_property
    def _addresses(self) -> Any:
        return self.arrays.read("addresses", range(self.array("addresses").shape[0]))

    @functools.cached_property
    def _instructions(self) -> dict[int, Instruction]:
        return read_instructions(self.folder)


def require_rows(rows: Iterable[int], total: int) -> None:
    for row in rows:
        if not 0 <= row < total:
            remedy = f"Choose from 0 to {total - 1:,}." if total else "Resume the campaign."
            raise InputError(f"The campaign has no row {row:,}.", remedy)


def require_campaign(given: object) -> None:
    require("campaign", given, Campaign, "a Campaign(folder), or the .campaign of a capture")
