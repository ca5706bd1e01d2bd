"""Writing a campaign.

Arrays are written first and the count of rows last, each file in one step, and each is on the disk
before the next begins. So after a kill, a full disk or a power cut, the rows that the count
includes are whole.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import time
import zlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import Crc32cCodec, ZstdCodec

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.experiment.interface import Interface
from ibexlab.traces.arrays import EVERY_CHUNK, row_arrays
from ibexlab.traces.attributes import FORMAT, SEAL, Attributes, seal_of
from ibexlab.traces.durable import DurableStore
from ibexlab.traces.integrity import (
    CHECKSUMS,
    file_hashes,
    require_file,
    row_checksums,
    write_file_list,
)
from ibexlab.traces.shots import Mark, Shot, merged
from ibexlab.traces.store import LOG, Batch, Campaign

_SAMPLES_PER_CHUNK = 1 << 20
_MOST_ROWS_PER_CHUNK = 1024
_SAVE_SECONDS = 2.0


def create_store(
    folder: Path,
    details: dict[str, Any],
    interface: Interface,
    samples: int,
    addresses: NDArray[np.uint32],
    hashes: dict[str, str],
) -> None:
    """An empty campaign, whose chunks suit traces of about `samples`.

    `hashes` are those of the files that the folder has already.
    """
    packed = ZstdCodec(), Crc32cCodec()
    zarr.create_array(
        folder / "addresses",
        data=addresses,
        chunks=(1 << 16,),
        compressors=packed,
        config=EVERY_CHUNK,
    )
    hashes = hashes | file_hashes(folder, (folder / "addresses").rglob("*"))
    details = json.loads(json.dumps(details, default=lambda number: number.item()))  # NumPy's
    details |= {
        "ibexlab_campaign": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "inputs": [field.name for field in interface.inputs],
        "outputs": [field.name for field in interface.outputs],
        "rows": 0,
        "faults": 0,
        "shortest": None,
        "longest": None,
        "widths": {},
        "run_warnings": [],
        "files_hash": write_file_list(folder, hashes),
    }
    attributes = Attributes.model_validate(details)
    identity = json.dumps([attributes.plan.model_dump(), attributes.provenance.to_json()])
    details |= {"salt": zlib.crc32(identity.encode())}
    details |= {SEAL: seal_of(details)}
    group = zarr.open_group(folder, mode="a", zarr_format=3, attributes=details)

    width = min(max(samples, 1), _SAMPLES_PER_CHUNK)
    height = min(1 << ((_SAMPLES_PER_CHUNK // width).bit_length() - 1), _MOST_ROWS_PER_CHUNK)
    types = row_arrays(attributes)
    widths = {"traces": width, CHECKSUMS: len(types)}
    for kind, fields in ("inputs", interface.inputs), ("outputs", interface.outputs):
        widths |= {f"{kind}/{field.name}": max(1, min(field.max_size, 256)) for field in fields}
    for name, dtype in (types | {CHECKSUMS: "uint32"}).items():
        columns = [widths[name]] if name in widths else []
        # Gaussian noise does not compress, while a converter's few levels do.
        noise = name == "traces" and attributes.simulated
        group.create_array(
            name,
            shape=(0, *columns),
            chunks=(height if name == "traces" else _MOST_ROWS_PER_CHUNK, *columns),
            dtype=dtype,
            compressors=[Crc32cCodec()] if noise else packed,
        )


class Writer:
    """Appends rows to a campaign, and keeps other writers out."""

    def __init__(self, folder: Path) -> None:
        folder = Campaign(folder).folder  # so that no log is started in another kind of folder
        if (folder / LOG).exists():
            require_file(folder, LOG)
        with contextlib.ExitStack() as stack:
            self._log = stack.enter_context((folder / LOG).open("ab", buffering=0))
            try:
                fcntl.flock(self._log, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                cause = f"Another capture is writing to {folder}."
                raise InputError(cause, "Stop it first.") from None
            (drafts := stack.enter_context(files.draft_in(folder))).mkdir()
            self.campaign = Campaign(folder, "a", store=DurableStore(folder, drafts))
            self._rows_per_chunk = self.campaign.array("traces").chunks[0]
            self._held = stack.pop_all()
        attributes = self.campaign.attributes
        self._arrays = [*row_arrays(attributes), *[CHECKSUMS] * attributes.has_checksums]
        self._waiting: list[Shot] = []
        self._saved_at = time.monotonic()
        self._may_cut = False

    def reserve(self, rows: int) -> None:
        """Plan for this many in all, and remove what a killed writer left beyond the count."""
        self._cut()
        folder = self.campaign.folder
        unfinished = f"*.{'[0-9a-f]' * 32}.partial"  # as Zarr's own store names them
        for found in (
            folder.glob(unfinished),
            *((folder / a).rglob(unfinished) for a in self._arrays),
        ):
            for file in list(found):
                file.unlink()
        self._update(planned=max(int(rows), self.campaign.rows))
        self._may_cut = True

    def log(self, text: str) -> None:
        stamp = datetime.now(UTC).isoformat(timespec="seconds")
        self._log.write(f"{stamp} {' '.join(text.split())}\n".encode(errors="replace"))

    def add(self, shot: Shot) -> None:
        self._waiting.append(shot)
        chunk_full = (shot.job.row + 1) % self._rows_per_chunk == 0
        if chunk_full or time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self.save()

    def save(self) -> None:
        shots, self._waiting = self._waiting, []
        if not shots:
            return
        before, start = self.campaign.attributes, self.campaign.rows
        assert shots[0].job.row == start, "rows arrive in order"
        self._may_cut = False  # if this breaks off, the count on disk may be ahead of ours
        columns, end = dict(_columns(shots, self.campaign)), start + len(shots)
        widths = {
            name: max(before.widths.get(name, 0), values.shape[1])
            for name, values in columns.items()
            if values.ndim == 2
        }
        if before.has_checksums:
            sums = [row_checksums(before.salt, n, start, columns[n]) for n in row_arrays(before)]
            columns[CHECKSUMS] = np.column_stack(sums)
        # The arrays grow in large steps, since each step rewrites a file for each of them.
        capacity = max(end, min(before.planned, max(1 << end.bit_length(), 1 << 16)))
        for name, values in columns.items():
            array = self.campaign.array(name)
            wanted = tuple(map(max, array.shape, (capacity, *values.shape[1:])))
            if wanted != array.shape:
                array.resize(wanted)
            if values.ndim == 2:
                # To the full width: a writer that was killed may have left other values there.
                values = np.pad(values, ((0, 0), (0, wanted[1] - values.shape[1])))
            array[start:end] = values
        os.fsync(self._log.fileno())

        good = [shot for shot in shots if shot.mark == Mark.GOOD]
        extremes = [len(shot.samples) for shot in good]
        extremes += [n for n in (before.shortest, before.longest) if n is not None]
        warnings = before.setup.warnings + before.run_warnings
        for shot in good:
            warnings = merged(warnings, shot.warnings, shot.job.row)
        self._update(
            rows=end,
            faults=before.faults + len(shots) - len(good),
            shortest=min(extremes, default=None),
            longest=max(extremes, default=None),
            widths=widths,
            run_warnings=warnings[len(before.setup.warnings) :],
        )
        self._saved_at, self._may_cut = time.monotonic(), True

    def close(self) -> None:
        """Save what waits, and cut the arrays to the rows there are, for other readers of Zarr."""
        with self._held:
            if self._may_cut:
                self.save()
                self._cut()

    def _cut(self) -> None:
        for array in map(self.campaign.array, self._arrays):
            if array.shape[0] != self.campaign.rows:
                array.resize((self.campaign.rows, *array.shape[1:]))

    def _update(self, **changes: Any) -> None:
        campaign = self.campaign
        if campaign.attributes.has_checksums:
            changes[SEAL] = seal_of(campaign.details | changes)
        attributes = Attributes.model_validate(campaign.details | changes)
        campaign.group.update_attributes(changes)
        campaign.details |= changes
        campaign.arrays.attributes = attributes


def _columns(shots: Sequence[Shot], campaign: Campaign) -> Iterator[tuple[str, NDArray[Any]]]:
    batch = Batch.of(shots)
    yield "traces", batch.traces
    yield "lengths", batch.lengths
    yield "fixed", batch.fixed
    yield "marks", np.array([shot.mark for shot in shots], np.uint8)
    yield "cycles", np.array([shot.cycles or 0 for shot in shots], np.uint64)
    yield "run_seeds", np.array([shot.result.run_seed for shot in shots], np.uint64)
    yield "retries", np.array([shot.retries for shot in shots], np.uint8)
    yield "disturbed", np.array([shot.result.disturbed for shot in shots], np.bool_)
    inputs, outputs = [s.job.inputs for s in shots], [s.result.fields for s in shots]
    for kind, rows in ("input", inputs), ("output", outputs):
        for name in campaign.field_names(f"{kind}s"):
            lengths = np.array([len(row[name]) for row in rows], np.uint32)
            width = int(lengths.max(initial=0))
            padded = b"".join(row[name].ljust(width, b"\0") for row in rows)
            yield f"{kind}s/{name}", np.frombuffer(padded, np.uint8).reshape(len(rows), width)
            yield f"{kind}_lengths/{name}", lengths
