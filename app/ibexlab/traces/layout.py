"""A new campaign: its folder, its attributes, and the types, chunks and codecs of its arrays."""

from __future__ import annotations

import contextlib
import json
import zlib
from collections.abc import Iterator, Mapping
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
from ibexlab.traces.attributes import FORMAT, SEAL, AnyAttributes, Attributes, seal_of
from ibexlab.traces.integrity import CHECKSUMS, file_hashes, write_file_list
from ibexlab.traces.plan import PROBE

_VALUES_PER_CHUNK = 1 << 20
_MOST_TRACES_PER_CHUNK = 1024
_MOST_ROWS_PER_CHUNK = 1 << 14  # of the other arrays, whose cost is in the number of files
_MOST_BYTES_ACROSS = 256  # of a field's chunk, so that short values do not fill wide ones
_PACKED = ZstdCodec(), Crc32cCodec()


def require_new(folder: Path, remedy: str) -> None:
    files.clear_drafts(folder)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already exists, and is never overwritten.", remedy)


@contextlib.contextmanager
def appearing_whole(folder: Path) -> Iterator[Path]:
    """A draft, which becomes `folder` in one step if the block ends well."""
    nearest = next(parent for parent in folder.parents if parent.exists())
    with files.draft_in(nearest, "campaign") as draft:
        yield draft
        files.make_folders(folder.parent)
        files.publish(draft, folder)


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
    zarr.create_array(
        folder / "addresses",
        data=addresses,
        chunks=(1 << 16,),
        compressors=_PACKED,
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
        "notes_clipping": details["plan"]["scope"] != PROBE,
        "files_hash": write_file_list(folder, hashes),
    }
    attributes = Attributes.model_validate(details)
    identity = json.dumps([attributes.plan.model_dump(), attributes.provenance.to_json()])
    details |= {"salt": zlib.crc32(identity.encode())}
    details |= {SEAL: seal_of(details)}
    group = zarr.open_group(folder, mode="a", zarr_format=3, attributes=details)
    kinds = {"inputs": interface.inputs, "outputs": interface.outputs}
    sizes = {f"{kind}/{one.name}": one.max_size for kind, fields in kinds.items() for one in fields}
    create_arrays(group, attributes, samples, sizes)


def create_arrays(
    group: zarr.Group, attributes: AnyAttributes, samples: int, field_sizes: Mapping[str, int]
) -> None:
    """Those with an entry a row, empty. `field_sizes` has the most bytes of each field's array."""
    types, width = row_arrays(attributes), min(max(samples, 1), _VALUES_PER_CHUNK)
    chunks = {
        "traces": (_height(width, _MOST_TRACES_PER_CHUNK), width),
        CHECKSUMS: (_height(len(types), _MOST_ROWS_PER_CHUNK), len(types)),
    }
    for name, most in field_sizes.items():
        size = min(max(most, 1), _VALUES_PER_CHUNK)
        chunks[name] = _height(size, _MOST_ROWS_PER_CHUNK), min(size, _MOST_BYTES_ACROSS)
    for name, dtype in (types | {CHECKSUMS: "uint32"}).items():
        chunk = chunks.get(name, (_MOST_ROWS_PER_CHUNK,))
        # Gaussian noise does not compress, while a converter's few levels do.
        noise = name == "traces" and attributes.simulated
        group.create_array(
            name,
            shape=(0, *chunk[1:]),
            chunks=chunk,
            dtype=dtype,
            compressors=[Crc32cCodec()] if noise else _PACKED,
        )


def _height(width: int, most: int) -> int:
    """The rows of a chunk. As a power of two, they divide those of any higher chunk."""
    return min(1 << ((_VALUES_PER_CHUNK // width).bit_length() - 1), most)
