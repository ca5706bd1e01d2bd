"""A campaign as Riscure TRS, HDF5, ETS or NPZ. Rows stream through, so memory stays flat."""

from __future__ import annotations

import json
import math
import os
import sys
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base import files
from ibexlab.base.arguments import as_path
from ibexlab.base.errors import InputError
from ibexlab.base.options import SwitchOption
from ibexlab.base.presentation import Message, Tone, count
from ibexlab.base.progress import Progress
from ibexlab.traces.attributes import SEAL, AnyAttributes, Attributes
from ibexlab.traces.plan import FIXED_VS_FIXED, RANDOM
from ibexlab.traces.result import CampaignResult
from ibexlab.traces.settings import provenance_json
from ibexlab.traces.store import Batch, Campaign, require_campaign

FORMAT = 1
SCALE, ROUNDED = "int16_scale", "int16_rounded"
"""In the settings: what one step of an int16 sample is worth, and whether any was rounded."""
ETS_GROUP = "metadata"
SET_INDEX, SETTINGS = "TVLA:SET_INDEX", "IBEXLAB:SETTINGS"
REPEATED = "rows", f"{ETS_GROUP}/rows", "notice", "INPUT", "OUTPUT", "KEY", SET_INDEX
"""What an import has no use for."""

WithFaults = Annotated[bool, SwitchOption("Also the rows whose run went wrong.")]
Int16 = Annotated[
    bool, SwitchOption("Samples as 16-bit integers, which SCALib needs.", label="As int16")
]

_HDF5_OVERHEAD_BYTES = 1 << 20
_MOST_INT16 = 32_767
_LEAST_EXPONENT = -126  # of a float32
_TRS_LONGEST_VALUE = 32_767
_TRS_LONGEST_ROW = 65_535


def column_names(attributes: AnyAttributes) -> dict[str, str]:
    """The campaign's array for each exported name. A field yields a name that is taken."""
    columns = {name: name for name in ("lengths", "marks", "fixed", "cycles", "run_seeds")}
    taken = ("traces", "rows", "notice", "settings")
    for values, lengths in attributes.field_arrays.items():
        kind, _, name = values.partition("s/")
        while any(one in (*columns, *taken) for one in (name, f"{name}_lengths")):
            name = f"{kind}_{name}"
        columns |= {name: values, f"{name}_lengths": lengths}
    if not attributes.capture:  # zeros would pass for facts
        for unknown in "cycles", "run_seeds", *["fixed"] * (attributes.kind == RANDOM):
            del columns[unknown]
    return columns


@dataclass(frozen=True)
class _Rows:
    """The rows to export, and the name of each column beside the traces."""

    campaign: Campaign
    with_faults: bool
    progress: Progress | None
    limit: int = sys.maxsize
    scale: float | None = None
    """Of int16 samples."""
    rounded: bool = False

    def as_int16(self) -> _Rows:
        """With the finest power of two as the scale at which no sample is clipped.

        A converter's codes then stay exact, whether they are stored whole or as fractions.
        """
        peak, whole = 0.0, True
        for batch in self.batches():
            peak = max(peak, float(np.abs(batch.traces).max(initial=0)))
            whole = whole and not np.modf(batch.traces)[0].any()
        if whole and peak <= _MOST_INT16:
            return replace(self, scale=1.0)
        scale = 2.0 ** max(math.ceil(math.log2(peak / _MOST_INT16)), _LEAST_EXPONENT)
        rounded = any(
            np.modf(batch.traces / np.float32(scale))[0].any() for batch in self.batches()
        )
        return replace(self, scale=scale, rounded=rounded)

    @property
    def count(self) -> int:
        return min(self.campaign.rows - self.campaign.faults * (not self.with_faults), self.limit)

    @property
    def samples(self) -> int:
        return self.campaign.width(faults=self.with_faults)

    @property
    def settings(self) -> str:
        campaign = self.campaign
        stored = {key: value for key, value in campaign.details.items() if key != SEAL}
        said = {"summary": dict(campaign.settings()), "warnings": campaign.warnings}
        more: dict[str, Any] = {"left_out": campaign.rows - self.count}
        if capture := campaign.attributes.capture:
            more["provenance"] = provenance_json(capture)
        if self.scale:
            more |= {SCALE: self.scale, ROUNDED: self.rounded}
        return json.dumps({"ibexlab_export": FORMAT, **stored, **said, **more})

    @property
    def columns(self) -> dict[str, str]:
        return column_names(self.campaign.attributes)

    def shape_and_type(self, name: str) -> tuple[tuple[int, ...], Any]:
        if name == "rows":
            return (self.count,), np.dtype(np.int64)
        array = self.columns.get(name, name)
        widths = self.campaign.attributes.widths | {"traces": self.samples}
        shape = (self.count, widths[array]) if array in widths else (self.count,)
        scaled = name == "traces" and self.scale
        return shape, np.dtype(np.int16) if scaled else self.campaign.array(array).dtype

    def values(self, name: str, batch: Batch) -> Any:
        if name == "traces" and self.scale:
            return np.rint(batch.traces / np.float32(self.scale)).astype(np.int16)
        if name in ("traces", "rows"):
            return getattr(batch, name)
        return self.campaign.values(self.columns[name], batch.rows)

    def batches(self, *, with_traces: bool = True) -> Iterator[Batch]:
        samples = range(self.samples if with_traces else 0)
        faults, progress = self.with_faults, self.progress
        return self.campaign.batches(samples, faults=faults, progress=progress, title="Exporting")

    def fill(self, make_array: Callable[..., Any]) -> dict[str, Any]:
        """Copy each column into the array that `make_array(name, shape, type)` gives for it."""
        names, start = ("traces", "rows", *self.columns), 0
        arrays = {name: make_array(name, *self.shape_and_type(name)) for name in names}
        for batch in self.batches():
            end = min(start + len(batch.rows), self.count)
            for name, array in arrays.items():
                array[start:end] = self.values(name, batch)[: end - start]
            if (start := end) == self.limit:
                break
        return arrays


@dataclass(frozen=True)
class Exported(CampaignResult):
    file: Path
    traces: int
    samples: int
    scale: float | None = None
    """What one step of an int16 sample is worth."""
    rounded: bool = False

    @classmethod
    def write(
        cls,
        folder: Path,
        file: Path,
        progress: Progress,
        *,
        with_faults: WithFaults = False,
        int16: Int16 = False,
    ) -> Exported:
        rows = _export(_Rows(Campaign(folder), with_faults, progress), file, int16=int16)
        return cls(rows.campaign, file, rows.count, rows.samples, rows.scale, rows.rounded)

    @property
    def verdict(self) -> Message:
        left_out = self.campaign.rows - self.traces
        detail = f"{count(left_out, 'fault')} left out." * bool(left_out)
        if self.scale:
            error = f"rounded by at most {self.scale / 2:.3g}" if self.rounded else "exact"
            step = f"One step of int16 is {self.scale:.6g}"
            detail = f"{detail} {step}: the samples are {error}, and none is clipped.".strip()
        return Message(Tone.GOOD, f"Exported {count(self.traces, 'trace')} to {self.file}.", detail)

    def to_json(self) -> dict[str, Any]:
        return {
            "file": str(self.file),
            "traces": self.traces,
            "samples": self.samples,
            "left_out": self.campaign.rows - self.traces,
            SCALE: self.scale,
            ROUNDED: self.rounded,
            **super().to_json(),
        }


def _write_npz(rows: _Rows, path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name in "traces", "rows", *rows.columns:
            shape, dtype = rows.shape_and_type(name)
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
                np.lib.format.write_array_header_1_0(member, header)
                for batch in rows.batches(with_traces=name == "traces"):
                    member.write(rows.values(name, batch).tobytes())
        for name, text in ("notice", rows.campaign.notice), ("settings", rows.settings):
            with archive.open(f"{name}.npy", "w") as member:
                np.lib.format.write_array(member, np.array(text))


def _write_hdf5(rows: _Rows, path: Path, group: str = "") -> None:
    """`group` gets all but the traces."""
    import h5py

    names = ["traces", "rows", *rows.columns]
    # HDF5 can crash when a write fails, so see first that there is room.
    size = sum(math.prod(shape) * kind.itemsize for shape, kind in map(rows.shape_and_type, names))
    with path.open("wb") as trial:
        os.posix_fallocate(trial.fileno(), 0, size + _HDF5_OVERHEAD_BYTES)
    with h5py.File(path, "w") as file:
        file.attrs.update(notice=rows.campaign.notice, settings=rows.settings)
        others = file.create_group(group) if group else file
        rows.fill(
            lambda name, *how: (file if name == "traces" else others).create_dataset(name, *how)
        )


def _write_trs(rows: _Rows, path: Path) -> None:
    import trsfile
    from trsfile import Header, SampleCoding, Trace, TracePadding
    from trsfile.parametermap import TraceParameterMap, TraceSetParameterMap
    from trsfile.traceparameter import (
        ByteArrayParameter,
        LongArrayParameter,
        ShortArrayParameter,
        StringParameter,
    )

    campaign = rows.campaign
    names = _trs_names(rows)
    of_set = TraceSetParameterMap()
    of_set["IBEXLAB:NOTICE"] = StringParameter(campaign.notice)
    settings = rows.settings
    parts = [
        settings[at : at + _TRS_LONGEST_VALUE] for at in range(0, len(settings), _TRS_LONGEST_VALUE)
    ]
    for number, part in enumerate(parts, 1):
        of_set[SETTINGS + f":{number}" * (len(parts) > 1)] = StringParameter(part)
    if SET_INDEX in names:
        same = campaign.attributes.kind == FIXED_VS_FIXED
        of_set["TVLA:SET0"] = StringParameter("FIXED" if same else "RANDOM")
        of_set["TVLA:SET1"] = StringParameter("FIXED")
    coding = SampleCoding.SHORT if rows.scale else SampleCoding.FLOAT
    headers = {
        Header.TITLE_SPACE: 0,
        Header.DESCRIPTION: campaign.notice,
        Header.SCALE_Y: rows.scale or 1.0,
        Header.TRACE_SET_PARAMETERS: of_set,
    }
    if clock := campaign.attributes.clock:
        unit = "bit flips" if campaign.attributes.probed else "V, or of full scale"
        headers |= {
            Header.SCALE_X: clock.cycles_per_sample / clock.hz,
            Header.LABEL_X: "s",
            Header.LABEL_Y: "simulated " * bool(campaign.simulated) + unit,
        }
    # Every trace arrives as long as the longest, so the library has nothing to pad or cut.
    with trsfile.open(
        str(path), "w", engine="TrsEngine", headers=headers, padding_mode=TracePadding.AUTO
    ) as file:
        for batch in rows.batches():
            columns = {key: rows.values(name, batch) for key, name in names.items()}
            traces = []
            for index, samples in enumerate(rows.values("traces", batch)):
                parameters = TraceParameterMap()
                for key, values in columns.items():
                    if values.ndim == 2:
                        parameters[key] = ByteArrayParameter(values[index].tobytes())
                    elif key == SET_INDEX:
                        parameters[key] = ShortArrayParameter([int(values[index])])
                    else:
                        parameters[key] = LongArrayParameter([int(values[index].astype(np.int64))])
                traces.append(Trace(coding, samples, parameters, title=""))
            file.extend(traces)


def _trs_names(rows: _Rows) -> dict[str, str]:
    """By the name in the file: Inspector's standard ones first, then every column."""
    columns, attributes = rows.columns, rows.campaign.attributes
    name_of = {array: name for name, array in columns.items()}
    primary = attributes.primary if isinstance(attributes, Attributes) else attributes.primary_field
    standard = {
        "INPUT": f"inputs/{primary}",
        "OUTPUT": f"outputs/{next(iter(attributes.outputs), '')}",
        "KEY": "inputs/key",
        SET_INDEX: "" if attributes.kind == RANDOM else "fixed",
    }
    names = {key: name_of[array] for key, array in standard.items() if array in name_of}
    names |= {name: name for name in ("rows", *columns) if name not in names}
    sizes = {key: (*rows.shape_and_type(name)[0], 8)[1] for key, name in names.items()}
    if max(sizes.values()) > _TRS_LONGEST_VALUE or sum(sizes.values()) > _TRS_LONGEST_ROW:
        raise InputError("The fields are too long for a TRS file.", "Export to .h5 or .npz.")
    return {key: name for key, name in names.items() if sizes[key]}


WRITERS: dict[str, Callable[[_Rows, Path], None]] = {
    ".trs": _write_trs,
    ".h5": _write_hdf5,
    ".hdf5": _write_hdf5,
    ".ets": partial(_write_hdf5, group=ETS_GROUP),
    ".npz": _write_npz,
}


def load_traces(
    campaign: Campaign,
    *,
    limit: int | None = None,
    with_faults: bool = False,
    progress: Progress | None = None,
) -> dict[str, NDArray[Any]]:
    """The arrays of an export, in memory and by name.

    Args:
        campaign: The traces to load.
        limit: Load only so many rows, from the first on.
        with_faults: Also the rows whose run went wrong.
        progress: Gets the steps of the work, and can cancel it.
    """
    require_campaign(campaign)
    if limit is not None and limit < 0:
        raise InputError(f"Cannot load {limit} traces.", "Give 0 or more.")
    campaign.verify(progress, traces=False)
    rows = _Rows(campaign, with_faults, progress, sys.maxsize if limit is None else limit)
    return rows.fill(lambda _, shape, dtype: np.empty(shape, dtype))


def export_traces(
    campaign: Campaign,
    path: str | Path,
    *,
    with_faults: bool = False,
    int16: bool = False,
    progress: Progress | None = None,
) -> int:
    """Write the good rows to a file, padded with zeros to the longest. Returns how many.

    Args:
        campaign: The traces to export.
        path: The file, whose suffix names the format: .trs, .h5, .ets or .npz.
        with_faults: Also the rows whose run went wrong.
        int16: Write the samples as integers. The file's settings have their `int16_scale`.
        progress: Gets the steps of the work, and can cancel it.
    """
    require_campaign(campaign)
    return _export(_Rows(campaign, with_faults, progress), as_path("path", path), int16=int16).count


def _export(rows: _Rows, path: Path, *, int16: bool) -> _Rows:
    campaign = rows.campaign
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"Cannot export to {path.name}.", f"End it in {', '.join(WRITERS)}.")
    files.require_writable(path)
    campaign.verify(rows.progress, traces=False)
    if not rows.count or not rows.samples:
        raise InputError(f"{campaign.folder} has no trace to export.", "Resume the campaign.")
    rows = rows.as_int16() if int16 else rows
    with files.drafting(path) as draft:
        try:
            WRITERS[path.suffix.lower()](rows, draft)
        except (OSError, RuntimeError) as error:  # HDF5 reports a full disk as the latter
            cause = f"Cannot write {path}: {getattr(error, 'strerror', None) or error}."
            raise InputError(cause, "Check that the disk has room for it.") from error
    return rows
