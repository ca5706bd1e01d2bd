"""Every run of a timing session, kept in a temporary file so that memory stays flat."""

from __future__ import annotations

import bisect
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator, Sequence
from typing import overload

from ibexlab.measure.timing.trials import Runs, Trial

_BYTES_IN_MEMORY = 1 << 20


class TrialLog(Sequence[Trial]):
    """Reads like a list of trials."""

    def __init__(self, blocks: Iterable[Runs] = ()) -> None:
        self._spool = _Spool()
        self._offsets: list[int] = []
        self._starts = [0]
        """The index of each block's first trial, and at the end the number of all."""
        self._last_read: tuple[int, Runs] | None = None
        for runs in blocks:
            self.add(runs)

    def add(self, runs: Runs) -> None:
        self._offsets.append(self._spool.append(runs))
        self._starts.append(len(self) + len(runs.kinds))

    def copy(self) -> TrialLog:
        """One that later runs do not change, and that another thread may read."""
        twin = TrialLog()
        twin._spool = self._spool
        twin._offsets, twin._starts = list(self._offsets), list(self._starts)
        return twin

    def __reduce__(self) -> tuple[object, ...]:
        return TrialLog, (list(map(self._spool.read, self._offsets)),)

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> Trial: ...
    @overload
    def __getitem__(self, index: slice) -> list[Trial]: ...
    def __getitem__(self, index: int | slice) -> Trial | list[Trial]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        block = bisect.bisect(self._starts, index) - 1
        last = self._last_read
        if last is None or last[0] != block:
            last = self._last_read = block, self._spool.read(self._offsets[block])
        return last[1].trial(index - self._starts[block])

    def __iter__(self) -> Iterator[Trial]:
        for runs in map(self._spool.read, self._offsets):
            yield from map(runs.trial, range(len(runs.kinds)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TrialLog | list) and list(self) == list(other)


class _Spool:
    """A file without a name, which only this process writes, and which goes with its last user."""

    def __init__(self) -> None:
        self._file = tempfile.SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115
        self._lock = threading.Lock()
        self._size = 0
        weakref.finalize(self, self._file.close)

    def append(self, runs: Runs) -> int:
        with self._lock:
            offset = self._file.seek(self._size)
            self._size += self._file.write(pickle.dumps(runs))
        return offset

    def read(self, offset: int) -> Runs:
        with self._lock:
            self._file.seek(offset)
            runs: Runs = pickle.load(self._file)
        return runs
