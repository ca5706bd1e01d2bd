"""Bytes as people type and save them: hex text in its many spellings, and raw .bin files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NoReturn, Protocol

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.experiment import pasted

_BLOCK = 1 << 16
_BYTES_PER_LINE = 32
_REMEDY = "Write two hex digits a byte, such as 00 1f a0 or {0x00, 0x1f, 0xa0}."

_PLAIN = re.compile("[0-9a-fA-F]*")
_TOKEN = re.compile(
    r"""
      (?P<gap>[\s,:]+)
    | (?P<comment>(?://|\#)[^\r\n\0-\x08\x0e-\x1f]*|/\*.*?\*/)  # or raw bytes could pass for one
    | (?P<prefix>0[xX]|\\x)?(?P<digits>[0-9a-fA-F]+(?!(?<=0)[xX]))
    | (?P<mark>[{}\[\];])
    """,
    re.VERBOSE | re.DOTALL,
)
# What comes before the brace in `static const uint8_t key[16] = {`.
_DECLARATION = re.compile(r"[A-Za-z_][\w \t]{0,200}\[(?P<size>[^\]\n]*)\]\s*=\s*(?=\{)")
_WIDE_TYPE = re.compile(r"\b(?:(?:u|u?int)(?:16|32|64)(?:_t)?|short|int|long)(?=\s)")
# What `xxd -i` writes after the array.
_LENGTH = re.compile(r"unsigned int \w+_len = \d+;", re.IGNORECASE)
# The first line of what xxd, gdb or od print, whose address would pass for data.
_DUMP = re.compile(
    r"(?:0x)?[0-9a-f]{6,16}:[ \t]+(?:0x)?[0-9a-f]{2,8}[ \t]|0{4,8}(?:[ \t]+[0-9a-f]{2}\b){4}"
)
_DECIMAL = re.compile("[1-9][0-9]{0,17}")
_CLOSER = {"{": "}", "[": "]"}


class _HexReader:
    """Turns text into bytes piece by piece, so that a file of any size can stream through."""

    def __init__(self, source: str, file: Path | None) -> None:
        self._source = source
        self._file = file
        self._line = 1
        self._column = 1
        self._open: list[str] = []
        self._started = False
        self._in_array = False
        self._prefixed: bool | None = None  # whether the numbers between brackets have 0x
        self._declared: int | None = None  # the array's size, where that is a plain number
        self._elements = 0
        self._decimal = True  # whether every element so far could be a decimal number
        self._in_number = False  # the previous piece ended inside a long run of digits

    def read(self, pieces: Iterable[str]) -> Iterator[bytes]:
        rest = ""
        for piece in pieces:
            content, rest = self._scan(rest + pasted.as_it_looks(piece), last=False)
            if len(rest) > limits.HEX_COMMENT.most:
                self._fail(rest, 0, f"this comment does not end within {limits.HEX_COMMENT}")
            yield content
        yield self._scan(rest, last=True)[0]
        if self._open:
            self._fail("", 0, f"the closing {self._open[-1]} is missing")

    def _scan(self, text: str, *, last: bool) -> tuple[bytes, str]:
        """The bytes in `text`, and its end, which may be a token that the next piece completes."""
        content = bytearray()
        position = 0
        while position < len(text):
            if not last and len(text) - position < _BLOCK:
                break
            if not self._started and _DUMP.match(text, position):
                fault = "this looks like the address in a hex dump"
                self._fail(text, position, fault, "Remove the addresses, or dump with xxd -p.")
            if not self._started and (declaration := _DECLARATION.match(text, position)):
                if wide := _WIDE_TYPE.search(declaration[0]):
                    fault = f"{wide[0]} is wider than a byte, so its order is unclear"
                    self._fail(text, position + wide.start(), fault)
                self._started = self._in_array = self._prefixed = True
                size = declaration["size"].strip()
                self._declared = int(size) if _DECIMAL.fullmatch(size) else None
                position = declaration.end()
            if self._in_array and not self._open and (length := _LENGTH.match(text, position)):
                position = length.end()
                continue
            token = _TOKEN.match(text, position)
            if not last and _ends_in_comment(text, position, token):
                break
            if token is None:
                self._refuse_character(text, position)
            if token["digits"] and not last and token.end() >= len(text) - 1:
                self._check_element(token)
                digits = token["digits"][: (len(token["digits"]) - 2) & ~1]
                content += bytes.fromhex(digits)
                position = token.start("digits") + len(digits)
                self._started = self._in_number = True
                break
            content += self._take(token)
            position = token.end()
        self._line, self._column = self._place(text, position)
        return bytes(content), text[position:]

    def _take(self, token: re.Match[str]) -> bytes:
        if token["digits"]:
            self._check_element(token)
        continued, self._in_number = self._in_number, False
        text, start = token.string, token.start()
        if mark := token["mark"]:
            self._started = True
            if mark in _CLOSER:
                self._open.append(_CLOSER[mark])
            elif mark != ";" and (not self._open or self._open.pop() != mark):
                self._fail(text, start, f"this {mark} closes nothing")
            elif mark != ";" and not self._open:
                self._check_list(token)
        if not (digits := token["digits"]):
            return b""
        self._started = True
        if token["prefix"] and len(digits) == 1:
            return bytes([int(digits, 16)])
        if len(digits) % 2:
            if token.end() < len(text) and not _TOKEN.match(text, token.end()):
                self._refuse_character(text, token.end())
            what = "the digits that end" if continued else f"the {len(digits)} digits that start"
            where = token.end() if continued else start
            self._fail(text, where, f"{what} here are an odd number, which leaves half a byte")
        return bytes.fromhex(digits)

    def _check_element(self, token: re.Match[str]) -> None:
        """Between brackets, a number must mean what it would in C."""
        if not self._open or self._in_number:
            return
        text, start, digits = token.string, token.start(), token["digits"]
        self._elements += 1
        self._decimal &= len(token[0]) == 2 and bool(_DECIMAL.fullmatch(token[0]))
        if self._prefixed is None:
            self._prefixed = bool(token["prefix"])
        if self._prefixed != bool(token["prefix"]):
            which = digits[:16] if self._prefixed else "the number before this"
            self._fail(text, start, f"{which} has no 0x, so in C it is not hexadecimal")
        if token["prefix"] and len(digits) > 2:
            fault = f"0x{digits[:16]} is wider than a byte, so its order is unclear"
            self._fail(text, start, fault)

    def _check_list(self, closer: re.Match[str]) -> None:
        """C pads a short array with zeros, and Python prints a list of bytes in decimal."""
        text, start = closer.string, closer.start()
        if self._declared not in (None, self._elements):
            fault = f"the array is declared with {self._declared} bytes, and lists {self._elements}"
            self._fail(text, start, fault, "List every byte, or leave the size out.")
        if self._decimal and self._elements > 1:
            remedy = "If they are hex, put 0x before each, or leave out the brackets."
            self._fail(text, start, "the numbers in this list may be decimal", remedy)

    def _refuse_character(self, text: str, position: int) -> NoReturn:
        if text.startswith(("0x", "0X"), position):
            self._fail(text, position, "0x has no digits")
        self._fail(text, position, f"{pasted.describe(text[position])} is not a hex digit")

    def _place(self, text: str, position: int) -> tuple[int, int]:
        lines = text.count("\n", 0, position)
        column = position - text.rfind("\n", 0, position) if lines else self._column + position
        return self._line + lines, column

    def _fail(self, text: str, position: int, fault: str, remedy: str = "") -> NoReturn:
        line, column = self._place(text, position)
        if not remedy:
            remedy = _REMEDY + (" A file of raw bytes must end in .bin." if self._file else "")
        raise InputError(
            f"{self._source}, line {line}, column {column}: {fault}.",
            remedy,
            file=self._file,
            line=line if self._file else None,
        )


def _ends_in_comment(text: str, position: int, token: re.Match[str] | None) -> bool:
    if token is None:
        return text.startswith("/*", position)
    return bool(token["comment"]) and token.end() == len(text)


def parse_hex(text: str, source: str = "Hex text") -> bytes:
    """The bytes that `text` spells. An error calls the text `source` and names the position."""
    if _PLAIN.fullmatch(text) and len(text) % 2 == 0:  # as nearly all values in a vector file are
        return bytes.fromhex(text)
    return b"".join(_HexReader(source, None).read([text]))


def is_raw(path: Path) -> bool:
    return path.suffix.lower() == ".bin"


def stream_file(path: Path) -> Iterator[bytes]:
    """The bytes of a .bin or hex file, in pieces of no particular size."""
    if is_raw(path):
        return files.stream_bytes(path, limits.DATA_FILE.most)
    return _HexReader(str(path), path).read(files.stream_text(path, limits.DATA_FILE.most))


Data = bytes | str | Path
"""Bytes themselves, hex text, or a file: a Path, or its name after an @."""


def file_of(data: Data) -> Path | None:
    if isinstance(data, str) and data.startswith("@"):
        return Path(os.path.expanduser(data[1:]))  # noqa: PTH111 - Path's raises for unknown users
    return data if isinstance(data, Path) else None


def stream_data(data: Data, source: str = "Hex text") -> Iterator[bytes]:
    if isinstance(data, bytes | bytearray | memoryview):
        yield bytes(data)
    elif isinstance(data, str) and data == "@":
        raise InputError("@ is not followed by the name of a file.", "Write @FILE, unspaced.")
    elif file := file_of(data):
        yield from stream_file(file)
    elif isinstance(data, str):
        yield parse_hex(data, source)
    else:
        raise InputError(f"{source} is {type(data).__name__}.", "Give bytes, hex text or a Path.")


def read_data(data: Data, source: str = "Hex text") -> bytes:
    return b"".join(stream_data(data, source))


def read_at_most(data: Data, most: int, source: str) -> bytes:
    """All the bytes, or else some more than `most`, which shows that there are too many."""
    content = bytearray()
    for piece in stream_data(data, source):
        content += piece
        if len(content) > most:
            break
    return bytes(content)


class Sink(Protocol):
    def __call__(self, content: bytes, /) -> object: ...


@contextmanager
def saving(path: Path) -> Iterator[Sink]:
    """A function that appends bytes to a .bin or hex file, which appears when the block ends."""
    with files.replacing(path) as stream:
        if is_raw(path):
            yield stream.write
            return
        pending = bytearray()

        def write(content: bytes) -> None:
            pending.extend(content)
            whole = len(pending) - len(pending) % _BYTES_PER_LINE
            if whole:
                stream.write(pending[:whole].hex("\n", _BYTES_PER_LINE).encode() + b"\n")
                del pending[:whole]

        yield write
        if pending:
            stream.write(pending.hex().encode() + b"\n")


def save_data(path: Path, content: bytes) -> None:
    with saving(path) as write:
        write(content)
