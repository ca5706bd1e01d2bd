"""Riscure's TRS. The library reads the header, and NumPy the rows, as records."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.traces.export import SET_INDEX, SETTINGS
from ibexlab.traces.importing.source import Source

_TYPES = {
    "BYTE": "u1",
    "SHORT": "<i2",
    "INT": "<i4",
    "LONG": "<i8",
    "FLOAT": "<f4",
    "DOUBLE": "<f8",
    "BOOL": "?",
}


def read_trs(source: Source, stack: ExitStack) -> None:
    import trsfile
    from trsfile import Header

    with trsfile.open(str(source.file), "r", engine="TrsEngine", ignore_unknown_tags=True) as file:
        headers = dict(file.get_headers())
    title, data = (headers.get(key, 0) for key in (Header.TITLE_SPACE, Header.LENGTH_DATA))
    coding = np.dtype(headers[Header.SAMPLE_CODING].format).newbyteorder("<")
    samples = np.dtype((coding, (headers[Header.NUMBER_SAMPLES],)))
    members: dict[str, tuple[Any, int]] = {"traces": (samples, title + data)}
    for name, one in (headers.get(Header.TRACE_PARAMETER_DEFINITIONS) or {}).items():
        if (kind := _TYPES.get(one.param_type.name)) is None:
            source.unread[name] = "is text"
        else:
            shape = (one.length,) if one.length != 1 or kind == "u1" else ()
            members["traces_" if name == "traces" else name] = (kind, shape), title + one.offset
    if data and len(members) == 1 and not source.unread:  # version 1 does not say what is where
        members["LEGACY_DATA"] = ("u1", (data,)), title
    formats, offsets = zip(*members.values(), strict=True)
    size, count = title + data + samples.itemsize, headers[Header.NUMBER_TRACES]
    layout: Any = {"names": [*members], "formats": formats, "offsets": offsets, "itemsize": size}
    record, stream = np.dtype(layout), stack.enter_context(source.file.open("rb"))
    start = source.file.stat().st_size - count * size  # the library has checked the length

    def read(rows: range) -> NDArray[Any]:
        stream.seek(start + rows.start * size)
        return np.frombuffer(stream.read(len(rows) * size), record, len(rows))

    source.add("", (count,), record, read)
    of_set = {k: one.value for k, one in (headers.get(Header.TRACE_SET_PARAMETERS) or {}).items()}
    parts = [SETTINGS, *(f"{SETTINGS}:{number + 1}" for number in range(len(of_set)))]
    source.settings = "".join(of_set.get(part, "") for part in parts) or None
    fixed = [index for index in (0, 1) if str(of_set.get(f"TVLA:SET{index}")).upper() == "FIXED"]
    if len(fixed) == 1 and SET_INDEX in members:
        source.fixed = f"{SET_INDEX}={fixed[0]}"
