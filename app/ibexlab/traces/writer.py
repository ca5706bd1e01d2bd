"""Writing a campaign.

Arrays are written first and the count of rows last, each file in one step. So whenever a writer is
killed, or the disk fills up, the rows that the count includes are whole.
"""

from __future__ import annotations

import fcntl
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from ibexlab.errors import InputError
from ibexlab.experiment.interface import Interface
from ibexlab.traces.probe import NOTICE
from ibexlab.traces.shots import Mark, Shot
from ibexlab.traces.store import EVERY_CHUNK, FORMAT, Batch, Campaign

LOG = "events.log"

_ROW_ARRAYS = {
    "lengths": "uint32",
    "marks": "uint8",
    "fixed": "bool",
    "cycles": "uint64",
    "run_seeds": "uint64",
    "retries": "uint8",
    "disturbed": "bool",
}
_SAMPLES_PER_CHUNK = 1 << 20
_MOST_ROWS_PER_CHUNK = 1024
_SAVE_SECONDS = 2.0


def create_store(
    folder: Path,
    details: dict[str, Any],
    interface: Interface,
    samples: int,
    addresses: NDArray[np.uint32],
) -> None:
    """An empty campaign, whose chunks suit traces of about `samples`."""
    attributes: dict[str, Any] = details | {
        "ibexlab_campaign": FORMAT,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        "notice": NOTICE if details["simulated"] else "Measured.",
        "inputs": [field.name for field in interface.inputs],
        "outputs": [field.name for field in interface.outputs],
        "rows": 0,
        "faults": 0,
        "shortest": None,
        "longest": None,
        "widths": {},
    }
    group = zarr.open_group(folder, mode="a", zarr_format=3, attributes=attributes)
    width = min(max(samples, 1), _SAMPLES_PER_CHUNK)
    rows = min(1 << ((_SAMPLES_PER_CHUNK // width).bit_length() - 1), _MOST_ROWS_PER_CHUNK)

    def add(
        name: str, dtype: str, *columns: int, chunk_rows: int = _MOST_ROWS_PER_CHUNK, **more: Any
    ) -> None:
        group.create_array(
            name, shape=(0, *columns), chunks=(chunk_rows, *columns), dtype=dtype, **more
        )

    # Gaussian noise does not compress, while a converter's few levels do.
    add(
        "traces",
        "float32",
        width,
        chunk_rows=rows,
        compressors=None if details["simulated"] else "auto",
    )
    for name, dtype in _ROW_ARRAYS.items():
        add(name, dtype)
    for kind, fields in ("input", interface.inputs), ("output", interface.outputs):
        for field in fields:
            add(f"{kind}s/{field.name}", "uint8", max(1, min(field.max_size, 256)))
            add(f"{kind}_lengths/{field.name}", "uint32")
    group.create_array("addresses", data=addresses, chunks=(1 << 16,), config=EVERY_CHUNK)


class Writer:
    """Appends rows to a campaign, and keeps other writers out."""

    def __init__(self, folder: Path) -> None:
        Campaign(folder)  # so that no log is started in a folder that is something else
        self._log = (folder / LOG).open("ab", buffering=0)
        try:
            fcntl.flock(self._log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self._log.close()
            raise InputError(f"Another capture is writing to {folder}.", "Stop it first.") from None
        self.campaign = Campaign(folder, "r+")
        self._waiting: list[Shot] = []
        self._saved_at = time.monotonic()
        self._rows_per_chunk = self.campaign.array("traces").chunks[0]
        self._save_broke_off = False

    def reserve(self, rows: int) -> None:
        """Plan for this many in all."""
        self._update(planned=max(rows, self.campaign.rows))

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
        details, start = self.campaign.details, self.campaign.rows
        assert shots[0].job.row == start, "rows arrive in order"
        self._save_broke_off = True
        widths, end = dict(details["widths"]), start + len(shots)
        # The arrays grow in large steps, since each step rewrites a file for each of them.
        capacity = max(end, min(details["planned"], max(1 << end.bit_length(), 1 << 16)))
        for name, values in _columns(shots, self.campaign):
            array = self.campaign.array(name)
            wanted = tuple(map(max, array.shape, (capacity, *values.shape[1:])))
            if wanted != array.shape:
                array.resize(wanted)
            if values.ndim == 2:
                widths[name] = max(widths.get(name, 0), values.shape[1])
                # To the full width: a writer that was killed may have left other values there.
                values = np.pad(values, ((0, 0), (0, wanted[1] - values.shape[1])))
            array[start:end] = values

        good = [len(shot.samples) for shot in shots if shot.mark == Mark.GOOD]
        extremes = good + [n for n in (details["shortest"], details["longest"]) if n is not None]
        self._update(
            rows=end,
            faults=details["faults"] + len(shots) - len(good),
            shortest=min(extremes, default=None),
            longest=max(extremes, default=None),
            widths=widths,
        )
        self._saved_at, self._save_broke_off = time.monotonic(), False

    def close(self) -> None:
        """Save what waits, and cut the arrays to the rows there are, for other readers of Zarr."""
        with self._log:
            if self._save_broke_off:
                return  # the count on disk may be ahead of ours, so nothing may be cut
            self.save()
            for name, _ in _columns([], self.campaign):
                array = self.campaign.array(name)
                if array.shape[0] != self.campaign.rows:
                    array.resize((self.campaign.rows, *array.shape[1:]))

    def _update(self, **changes: Any) -> None:
        self.campaign.group.update_attributes(changes)
        self.campaign.details |= changes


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
