"""The controller's commands as bytes. hw/controller/commands.c is the other side.

A request is a list of commands, served in order. The response is a Reply word and then each
command's answer. Everything is little-endian and padded to whole words.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ibexlab.chip.memory_map import Chip, Command, Ending, Flag

_WORDS = [struct.Struct(f"<{count}I") for count in range(6)]
_RUN = struct.Struct("<IQQI")
_RECORD = struct.Struct("<6I2Q2I")  # in the order of memory_map.Record

PIECE_BYTES = 2048
"""Longer ranges are cut to this, so that packets fill up well."""
WRITE_HEAD_BYTES = _WORDS[3].size
"""What comes before the content in a write."""
SEED_IN_RUN = (4, 8)
"""The offset and the size of the seed in a command to run."""


class Operation(NamedTuple):
    """One encoded command, and the most bytes that its answer can take."""

    request: bytes
    answer_bytes: int = 0


def padded(size: int) -> int:
    return (size + 3) & ~3


def _pieces(size: int) -> Iterator[tuple[int, int]]:
    return ((start, min(PIECE_BYTES, size - start)) for start in range(0, size, PIECE_BYTES))


def write(address: int, content: bytes) -> list[Operation]:
    content = content.ljust(padded(len(content)), b"\0")
    return [
        Operation(_WORDS[3].pack(Command.WRITE, address + start, size) + content[start:][:size])
        for start, size in _pieces(len(content))
    ]


def read(address: int, size: int) -> list[Operation]:
    return [
        Operation(_WORDS[3].pack(Command.READ, address + start, piece), piece)
        for start, piece in _pieces(padded(size))
    ]


def read_counted(address: int, size: int, count_address: int) -> list[Operation]:
    """Read as many of `size` bytes as the word at `count_address` says are in use."""
    return [
        Operation(
            _WORDS[5].pack(Command.READ_COUNTED, address + start, piece, count_address, start),
            4 + piece,
        )
        for start, piece in _pieces(padded(size))
    ]


def clear(address: int, size: int) -> Operation:
    return Operation(_WORDS[3].pack(Command.CLEAR, address, size))


def checksum(address: int, size: int) -> Operation:
    """Answers with the CRC-32 of the range."""
    return Operation(_WORDS[3].pack(Command.CHECKSUM, address, size), 4)


RESTORE = Operation(_WORDS[1].pack(Command.RESTORE))


def run(seed: int, max_cycles: int, options: int) -> Operation:
    return Operation(
        _RUN.pack(Command.RUN, seed, max_cycles, options), _RECORD.size + 8 * Chip.WINDOWS
    )


def pack(operations: Iterable[Operation], packet_bytes: int = Chip.PACKET_BYTES) -> Iterator[bytes]:
    """As few requests as possible whose responses are sure to fit."""
    parts: list[bytes] = []
    asked, answered = 0, 4
    for request, answer_bytes in operations:
        if max(asked + len(request), answered + answer_bytes) > packet_bytes:
            yield b"".join(parts)
            parts, asked, answered = [], 0, 4
        parts.append(request)
        asked += len(request)
        answered += answer_bytes
    if parts:
        yield b"".join(parts)


class RunRecord(NamedTuple):
    """What the hardware noted about one run, in the order of memory_map.Record."""

    ending: Ending
    window_open: bool
    disturbed: bool
    value: int
    pc: int
    lowest_sp: int
    misaligned: int
    misaligned_pc: int
    elapsed: int
    window_sum: int
    short_window_pc: int
    window_count: int
    windows: tuple[int, ...]


class Answers:
    """Takes answers from the responses to a list of commands, in the order of the commands.

    Raises EOFError for an answer that is not there, because the list was stopped.
    """

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.position = 0

    def take(self, size: int) -> bytes:
        start = self.position
        self.position += padded(size)
        if self.position > len(self.content):
            raise EOFError
        return self.content[start : start + size]

    def word(self) -> int:
        return int.from_bytes(self.take(4), "little")

    def counted(self, size: int) -> tuple[int, bytes]:
        """The count, which may exceed `size`, and the bytes that `read_counted` got."""
        count, content = 0, b""
        for start, piece in _pieces(padded(size)):
            count = self.word()
            content += self.take(max(0, min(piece, count - start)))
        return count, content[:size]

    def record(self) -> RunRecord:
        status, *words, count = _RECORD.unpack(self.take(_RECORD.size))
        kept = min(count, Chip.WINDOWS)
        windows = struct.unpack(f"<{kept}Q", self.take(8 * kept))
        flags = bool(status & Flag.WINDOW_OPEN.value), bool(status & Flag.DISTURBED.value)
        return RunRecord._make((Ending(status & 0xFF), *flags, *words, count, windows))
