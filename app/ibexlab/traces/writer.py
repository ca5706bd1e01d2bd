"""Writing a campaign.

Arrays are written first and the count of rows last, each file in one step, and each is on the disk
before the next begins. So after a kill, a full disk or a power cut, the rows that the count
includes are whole.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.traces.arrays import checksums_of, row_arrays
from ibexlab.traces.attributes import SEAL, Attributes, seal_of
from ibexlab.traces.durable import DurableStore
from ibexlab.traces.integrity import CHECKSUMS, require_file
from ibexlab.traces.samples import stacked
from ibexlab.traces.shots import Shots, merged
from ibexlab.traces.store import LOG, Campaign

_SAVE_SECONDS = 2.0
_LOCK_TRIES, _LOCK_PAUSE_SECONDS = 10, 0.05
_MOST_BYTES_AHEAD = 1 << 24  # of the disk
_TALLIED = "faults", "shortest", "longest", "widths", "run_warnings"


class Writer:
    """Appends rows to a campaign, and keeps other writers out."""

    def __init__(self, folder: Path) -> None:
        # First, so that no log is started in another kind of folder, or in an imported campaign.
        _ = (opened := Campaign(folder)).recipe
        folder = opened.folder
        if (folder / LOG).exists():
            require_file(folder, LOG)
        with contextlib.ExitStack() as stack:
            self._log = stack.enter_context((folder / LOG).open("ab", buffering=0))
            if not self._lock():
                raise InputError(f"Another capture is writing to {folder}.", "Stop it first.")
            (drafts := stack.enter_context(files.draft_in(folder))).mkdir()
            self.campaign = Campaign(folder, "a", store=DurableStore(folder, drafts))
            self._thread = stack.enter_context(ThreadPoolExecutor(1))
            self._held = stack.pop_all()
        attributes = self.campaign.attributes
        self._arrays = [*row_arrays(attributes), *[CHECKSUMS] * attributes.has_checksums]
        self._columns: dict[str, GrowingArray] = {}
        self._next = attributes.model_dump(include=set(_TALLIED))
        self._end, self._saved_at = attributes.rows, time.monotonic()
        self._pending: deque[tuple[Future[None], int]] = deque()
        self._sound = True

    def _lock(self) -> bool:
        """The library takes the lock for a moment, to see whether a capture has it."""
        for _ in range(_LOCK_TRIES):
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(self._log, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            time.sleep(_LOCK_PAUSE_SECONDS)
        return False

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
        self._update(planned=(planned := max(int(rows), self._end)))
        self._columns = {
            name: GrowingArray(self.campaign.array(name), self._end, planned)
            for name in self._arrays
        }

    def go_on_with(self, engine: str | None, simulator: str | None) -> None:
        """Note with the next rows which simulator makes them, if it is not that of the last."""
        stored = self.campaign.recipe
        if engine and stored.engines and stored.engines[-1].engine != engine:
            change = {"row": self._end, "engine": engine, "simulator": simulator}
            self._next["later_engines"] = [*self.campaign.details.get("later_engines", []), change]

    def log(self, text: str) -> None:
        stamp = datetime.now(UTC).isoformat(timespec="seconds")
        self._log.write(f"{stamp} {' '.join(text.split())}\n".encode(errors="replace"))

    def add(self, shots: Shots) -> None:
        """The next rows. Raises the error of any write that has failed meanwhile."""
        self._in_background(partial(self._take, shots), shots.arrays["traces"].nbytes)

    def close(self) -> None:
        """Save what waits, and cut the arrays to the rows there are, for other readers of Zarr."""
        with self._held:
            self._in_background(self._finish, 0)
            while self._pending:
                self._pending.popleft()[0].result()

    def _in_background(self, work: Callable[[], None], size: int) -> None:
        """In order, on one thread, so that capturing goes on while that waits for the disk."""

        def unless_broken() -> None:
            if self._sound:
                self._sound = False  # if this breaks off, the count on disk may be ahead of ours
                work()
                self._sound = True

        pending = self._pending
        pending.append((self._thread.submit(unless_broken), size))
        while pending and (
            pending[0][0].done() or sum(size for _, size in pending) > _MOST_BYTES_AHEAD
        ):
            pending.popleft()[0].result()

    def _take(self, shots: Shots) -> None:
        assert shots.rows.start == self._end, "rows arrive in order"
        self._end = shots.rows.stop
        arrays, attributes = dict(shots.arrays), self.campaign.attributes
        if attributes.has_checksums:
            arrays[CHECKSUMS] = checksums_of(attributes, shots.rows.start, arrays)
        for name, column in self._columns.items():
            column.append(arrays[name])
        self._tally(shots)
        # The marks have the highest chunks, so all arrays have just been written when they have.
        filled = self._columns["marks"].written > self.campaign.rows
        if filled or time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._save()

    def _tally(self, shots: Shots) -> None:
        """Work out the attributes that the next save writes."""
        stored, now = self.campaign.recipe, self._next
        extremes = shots.arrays["lengths"][shots.good].tolist()
        extremes += [n for n in (now["shortest"], now["longest"]) if n is not None]
        found = shots.warnings + shots.scope_warnings()
        if stored.plan.function:
            found += shots.range_warnings(stored.window_cycles)
        warnings = stored.setup.warnings + now["run_warnings"]
        for row, warning in sorted(found, key=lambda pair: pair[0]):
            warnings = merged(warnings, [warning], row)
        now["faults"] += len(shots.faults)
        now["shortest"], now["longest"] = min(extremes, default=None), max(extremes, default=None)
        now["run_warnings"] = warnings[len(stored.setup.warnings) :]
        now["widths"] = {
            name: max(now["widths"].get(name, 0), shots.arrays[name].shape[1])
            for name in ("traces", *stored.field_arrays)
        }

    def _save(self) -> None:
        if self._end > self.campaign.rows:
            for column in self._columns.values():
                column.write(self._end)
            os.fsync(self._log.fileno())
            self._update(rows=self._end, **self._next)
        self._saved_at = time.monotonic()

    def _finish(self) -> None:
        if self._columns:
            self._save()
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


class GrowingArray:
    """The rows on their way into one array. Each chunk is written as soon as it is full."""

    def __init__(self, array: Any, written: int, planned: int) -> None:
        self.written = self._end = written
        self._array, self._planned = array, planned
        self._height = array.chunks[0]
        self._waiting: list[NDArray[Any]] = []

    def append(self, values: NDArray[Any]) -> None:
        self._waiting.append(values)
        self._end += len(values)
        self.write(self._end - self._end % self._height)

    def write(self, end: int) -> None:
        """The rows before `end`."""
        if end <= self.written:
            return
        array, waiting = self._array, stacked(self._waiting)
        values, rest = np.split(waiting, [end - self.written])
        # An array grows in large steps, since each step rewrites a file.
        capacity = max(end, min(self._planned, max(1 << end.bit_length(), 1 << 16)))
        wanted = tuple(map(max, array.shape, (capacity, *values.shape[1:])))
        if wanted != array.shape:
            array.resize(wanted)
        if values.shape[1:] != wanted[1:]:
            # To the full width: a writer that was killed may have left other values there.
            values = np.pad(values, ((0, 0), (0, wanted[1] - values.shape[1])))
        array[self.written : end] = values
        self.written, self._waiting = end, [rest] if len(rest) else []
