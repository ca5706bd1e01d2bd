"""A ChipWhisperer project: NAME.cwp lists segments, each of a .cfg and some .npy files.

Its own library unpickles what it opens, so it is not used.
"""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.traces.importing.numpy_files import PICKLED, Npy
from ibexlab.traces.importing.source import Source

_ARRAYS = "traces", "textin", "textout", "keylist"
_ENTRY = re.compile(r"^[ \t]*(\w+)[ \t]*=(.*)$", re.MULTILINE)

_Segment = tuple[Npy, int]
"""With the rows that count, since its arrays may have spare ones."""


def read_project(source: Source, stack: ExitStack) -> None:
    project, folder = _entries(source.file), source.file.parent
    found: dict[str, list[_Segment]] = {name: [] for name in _ARRAYS}
    numbers = sorted(int(key[9:]) for key in project if re.fullmatch(r"tracefile\d+", key))
    if not numbers:
        raise ValueError("it lists no traces")
    for number in numbers:
        if project.get(f"enabled{number}", "true").lower() != "true":
            source.unread[f"segment {number}"] = "is disabled in the project"
            continue
        config = _inside(folder, folder / project[f"tracefile{number}"].replace("\\", "/"))
        entries = _entries(config)
        if entries.get("format") != "native" or not entries.get("numTraces", "").isdecimal():
            raise ValueError(f"{config.name} does not describe a segment of the native format")
        source.parts.append(config)
        if not (rows := int(entries["numTraces"])):
            continue
        for name in _ARRAYS:
            file = _inside(folder, config.parent / f"{entries.get('prefix', '')}{name}.npy")
            array = Npy.in_file(file, stack) if file.is_file() else None
            if array and array.dtype.hasobject:
                source.unread[name] = PICKLED
            elif array and array.shape[:1] >= (rows,):
                found[name].append((array, rows))
                source.parts.append(file)
            else:
                source.unread[name] = f"lacks rows: {file.name} is missing or too short"
    for name, segments in found.items():
        if len({(array.shape[1:], array.dtype) for array, _ in segments}) > 1:
            source.unread[name] = "differs in width or type from one segment to another"
        if segments and name not in source.unread:
            first, total = segments[0][0], sum(rows for _, rows in segments)
            read = functools.partial(_read, segments)
            source.add(name, (total, *first.shape[1:]), first.dtype, read)


def _read(segments: Sequence[_Segment], rows: range) -> NDArray[Any]:
    parts, start = [], 0
    for array, count in segments:
        if own := range(max(rows.start - start, 0), min(rows.stop - start, count)):
            parts.append(array.read(own))
        start += count
    return np.concatenate(parts)


def _entries(file: Path) -> dict[str, str]:
    """Of all sections. Python's parser of INI files does not know the nested ones."""
    text = files.read_text(file, limits.MANIFEST.most)
    return {key: value.strip().strip("\"'") for key, value in _ENTRY.findall(text)}


def _inside(folder: Path, file: Path) -> Path:
    if not Path(os.path.realpath(file)).is_relative_to(os.path.realpath(folder)):
        cause = f"The project names {file}, which leads out of its folder."
        raise InputError(
            cause, "Put its data beside the .cwp file, and name it by a relative path."
        )
    return file
