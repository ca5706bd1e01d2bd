"""A Zarr store whose files are on the disk, and not only in its cache, once they are written."""

from __future__ import annotations

import asyncio
import uuid
from pathlib import Path

from zarr.core.buffer import Buffer
from zarr.storage import LocalStore

from ibexlab.base import files


class DurableStore(LocalStore):
    """A chunk is rewritten as rows join it. A power cut leaves its old content or its new one."""

    def __init__(self, root: Path, drafts: Path) -> None:
        """`drafts` is a folder on the same file system, for the files that are being written."""
        super().__init__(root)
        self._drafts = drafts

    async def set(self, key: str, value: Buffer) -> None:
        await asyncio.to_thread(self.set_sync, key, value)

    def set_sync(self, key: str, value: Buffer) -> None:
        draft, final = self._drafts / uuid.uuid4().hex, self.root / key
        draft.write_bytes(value.as_numpy_array().data)
        files.make_folders(final.parent)
        files.publish(draft, final)
