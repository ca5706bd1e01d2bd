"""How a campaign proves that it is whole: checksums of its rows, and hashes of its other files.

Zarr's CRC shows that a chunk is as it was written, but not that it lies in its place. So each row
of each array also has a checksum that depends on its number.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.errors import InputError
from ibexlab.base.files import sha256

CHECKSUMS = "checksums"
FILE_LIST = "files.json"


class DamagedCampaignError(InputError):
    def __init__(self, folder: Path, part: str, why: str) -> None:
        super().__init__(
            f"The campaign {folder} is damaged in {part}: {why.rstrip('.')}.",
            "Copy it again from its source, or capture it again.",
        )


def row_checksums(salt: int, array: str, first_row: int, values: NDArray[Any]) -> NDArray[Any]:
    """The zeros that pad a row do not count, since an array grows wider with later rows."""
    start = zlib.crc32(array.encode(), salt) + first_row
    ordered = np.ascontiguousarray(values, values.dtype.newbyteorder("<"))
    rows = [b""] * len(values)
    if ordered.size:  # NumPy's byte strings leave out the zeros at their end
        rows = ordered.ravel().view(f"S{ordered[:1].nbytes}").tolist()
    return np.fromiter(map(zlib.crc32, rows, range(start, start + len(values))), np.uint32)


def file_hashes(folder: Path, files: Iterable[Path]) -> dict[str, str]:
    return {str(file.relative_to(folder)): sha256(file) for file in sorted(files) if file.is_file()}


def write_file_list(folder: Path, hashes: Mapping[str, str]) -> str:
    """Returns the hash of the list itself."""
    (folder / FILE_LIST).write_text(json.dumps(hashes, indent=0))
    return sha256(folder / FILE_LIST)


def require_listed_files(folder: Path, list_hash: str | None) -> None:
    require_file(folder, FILE_LIST, list_hash or "")
    for name, expected in json.loads((folder / FILE_LIST).read_bytes()).items():
        require_file(folder, name, expected)


def require_file(folder: Path, name: str | Path, expected_hash: str | None = None) -> None:
    file = folder / name
    try:
        if not file.is_file():
            why = "it is not a file" if file.exists() else "it is missing"
        elif expected_hash is not None and sha256(file) != expected_hash:
            why = "it has changed since the capture"
        else:
            return
    except OSError as error:
        why = f"it cannot be read: {error.strerror}"
    raise DamagedCampaignError(folder, str(name), why)
