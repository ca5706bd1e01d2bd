"""HDF5, with ASCAD's groups and records and the ETS layout. No other file is ever opened."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

from ibexlab.traces.importing.source import Source

_CACHE_BYTES = 1 << 25  # of unpacked chunks, so that a high one is not unpacked for each read


def read_hdf5(source: Source, stack: ExitStack) -> None:
    import h5py

    file = stack.enter_context(h5py.File(source.file, "r", rdcc_nbytes=_CACHE_BYTES))

    def take(path: bytes) -> None:
        name = path.decode(errors="replace")
        if file.id.links.get_info(path).type != h5py.h5l.TYPE_HARD:
            source.unread[name] = "is a link, which is not followed"
        elif not isinstance(found := file[path], h5py.Dataset):
            return
        elif found.external or found.is_virtual:
            source.unread[name] = "has its values in other files, which are not opened"
        else:
            _add(source, name, found)

    paths: list[bytes] = []
    file.id.links.visit(paths.append)  # which itself goes only along hard links
    for path in paths:
        take(path)
    if isinstance(settings := file.attrs.get("settings"), str):
        source.settings = settings


def _add(source: Source, name: str, dataset: Any) -> None:
    shape = dataset.shape or ()
    dtype = dataset.dtype
    source.add(name, shape + dtype.shape, dtype.base, lambda rows: dataset[rows.start : rows.stop])
