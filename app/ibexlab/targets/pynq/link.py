"""Requests to the chip on a PYNQ board, and loading that chip."""

from __future__ import annotations

import contextlib
import weakref
from collections.abc import Sequence
from pathlib import Path

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.chip.identity import Identity
from ibexlab.targets.link import Link
from ibexlab.targets.pynq.agent.wire import MessageKind
from ibexlab.targets.pynq.bitfile import read_bitstream
from ibexlab.targets.pynq.remote import RemoteAgent


class PynqLink(Link):
    """`where` is [USER@]HOST[:PORT]."""

    def __init__(self, where: str, progress: Progress) -> None:
        self._agent = RemoteAgent(where, progress)
        # The heartbeat of a link that was dropped unclosed would keep the board from everyone.
        self._close = weakref.finalize(self, self._agent.close)
        try:
            block, found_hz = self._agent.call(MessageKind.ATTACH, [], progress)
            self.identity = Identity.accept(block)
        except BaseException:
            self.close()
            raise
        if int(found_hz) != self.identity.clock_hz:
            progress.note(
                f"The board's clock was at {int(found_hz) / 1e6:g} MHz, and has been set to "
                f"{self.identity.clock_hz / 1e6:g} MHz."
            )

    def exchange(self, requests: Sequence[bytes], progress: Progress) -> list[bytes]:
        return list(self._agent.call(MessageKind.EXCHANGE, requests, progress))

    def close(self) -> None:
        self._close()


def load_bitstream(address: str, file: Path, progress: Progress | None = None) -> Identity:
    """Load a .bit file, or the one in a folder, and return what the chip then says of itself.

    `address` is as for `--target`. The board must be free, so close any Target on it first.
    """
    progress = progress or Progress()
    kind, _, where = address.partition(":")
    if kind != "pynq":
        raise InputError(f"{address!r} is not a PYNQ board.", "Write pynq:HOST.")
    contents = read_bitstream(file)
    with contextlib.closing(RemoteAgent(where, progress)) as agent:
        progress.check()
        progress.step("Loading the bitstream")
        (block,) = agent.call(MessageKind.LOAD, contents, progress)
    return Identity.accept(block)
