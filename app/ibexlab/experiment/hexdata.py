"""Bytes as people type and save them: hex text in its many spellings, and raw .bin files."""

from __future__ import annotations

import itertools
import os
import re
import string
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.experiment import pasted

_BYTES_PER_LINE = 32
_TOO_WIDE = "is wider than a byte, so its order is unclear"
_REMEDY = "Write two hex digits a byte, such as 00 1f a0 or {0x00, 0x1f, 0xa0}."

_SEPARATORS = " \t\n,:"
_PLAIN = re.compile(f"(?:[0-9a-fA-F]{{2}}|[{_SEPARATORS}])*+")
# A comment holds no control character, or raw bytes could pass for one.
_GAP = re.compile(r"(?:[\s,:]+|(?://|#)[^\r\n\0-\x08\x0e-\x1f]*|/\*.*?\*/)*+", re.DOTALL)
_NUMBER = r"(?P<prefix>0[xX]|\\x)?(?P<digits>[0-9a-fA-F]+(?!(?<=0)[xX]))"
_TOKEN = re.compile(rf"(?:{_NUMBER}|(?P<mark>[{{}}\[\];])|(?P<stray>.)){_GAP.pattern}", re.DOTALL)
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


@dataclass(frozen=True)
class _Text:
    """Hex text, with the place in its source at which it starts."""

    text: str
    source: str
    file: Path | None = None
    line: int = 1
    column: int = 1

    def after(self, position: int) -> _Text:
        lines = self.text.count("\n", 0, position)
        column = position - self.text.rfind("\n", 0, position) if lines else self.column + position
        return replace(self, text=self.text[position:], line=self.line + lines, column=column)

    def error(self, position: int, fault: str, remedy: str = "") -> InputError:
        at = self.after(position)
        return InputError(
            f"{self.source}, line {at.line}, column {at.column}: {fault}.",
            remedy or _REMEDY + " A file of raw bytes must end in .bin." * bool(self.file),
            file=self.file,
            line=at.line if self.file else None,
        )

    def end_of(self, pattern: re.Pattern[str]) -> int:
        return found.end() if (found := pattern.match(self.text)) else 0

    def refuse_dump(self) -> None:
        if _DUMP.match(self.text, start := self.end_of(_GAP)):
            remedy = "Remove the addresses, or dump with xxd -p."
            raise self.error(start, "this looks like the address in a hex dump", remedy)


def _parse(hex_text: _Text) -> bytes:
    """Any spelling. Between brackets, a number must mean what it would in C."""
    text, start, error = hex_text.text, hex_text.end_of(_GAP), hex_text.error
    hex_text.refuse_dump()
    with suppress(ValueError):
        return bytes.fromhex(text)
    size, prefixed = "", None
    if declaration := _DECLARATION.match(text, start):
        if wide := _WIDE_TYPE.search(declaration[0]):
            raise error(start + wide.start(), f"{wide[0]} {_TOO_WIDE}")
        size, prefixed, start = declaration["size"].strip(), True, declaration.end()
        array, brace, rest = text.partition("}")
        text = array + brace + _LENGTH.sub(lambda found: " " * len(found[0]), rest)

    closers: list[str] = []
    content, elements, decimal = bytearray(), 0, True
    for token in _TOKEN.finditer(text, start):
        at, (prefix, digits, mark) = token.start(), token.group("prefix", "digits", "mark")
        if digits and closers:
            elements += 1
            decimal &= not prefix and len(digits) == 2 and bool(_DECIMAL.fullmatch(digits))
            prefixed = bool(prefix) if prefixed is None else prefixed
            if prefixed != bool(prefix):
                which = digits[:16] if prefixed else "the number before this"
                raise error(at, f"{which} has no 0x, so in C it is not hexadecimal")
            if prefix and len(digits) > 2:
                raise error(at, f"0x{digits[:16]} {_TOO_WIDE}")
        if not mark:
            content += _bytes_of(token, hex_text)
        elif mark in _CLOSER:
            closers.append(_CLOSER[mark])
        elif mark == ";":
            continue
        elif not closers or closers.pop() != mark:
            raise error(at, f"this {mark} closes nothing")
        elif not closers and _DECIMAL.fullmatch(size) and int(size) != elements:  # C would pad it
            fault = f"the array is declared with {size} bytes, and lists {elements}"
            raise error(at, fault, "List every byte, or leave the size out.")
        elif not closers and decimal and elements > 1:  # as Python prints a list of bytes
            remedy = "If they are hex, put 0x before each, or leave out the brackets."
            raise error(at, "the numbers in this list may be decimal", remedy)
    if closers:
        raise error(len(text), f"the closing {closers[-1]} is missing")
    return bytes(content)


def _bytes_of(token: re.Match[str], hex_text: _Text) -> bytes:
    if digits := token["digits"]:
        if len(digits) % 2 == 0 or (token["prefix"] and len(digits) == 1):
            return bytes.fromhex(digits.zfill(2))
        following = _TOKEN.match(token.string, token.end())
        if token.end() > token.end("digits") or not following or not following["stray"]:
            fault = f"the {len(digits)} digits that start here are an odd number"
            raise hex_text.error(token.start(), f"{fault}, which leaves half a byte")
        token = following  # which has cut the number short
    if token.string.startswith(("0x", "0X"), token.start()):
        raise hex_text.error(token.start(), "0x has no digits")
    raise hex_text.error(token.start(), f"{pasted.describe(token['stray'])} is not a hex digit")


def _stream_plain(pieces: Iterable[str], rest: _Text) -> Iterator[bytes]:
    """Pairs of digits and separators, in flat memory."""
    for piece in itertools.chain(pieces, ["\n\n"]):  # which shows up a last half byte
        rest = replace(rest, text=rest.text + piece)
        end = rest.end_of(_PLAIN)
        if end < len(rest.text) - 1:  # one digit may wait for its partner in the next piece
            at = end + (rest.text[end] in string.hexdigits)
            if rest.text[at] in _SEPARATORS:
                raise rest.error(end, "this digit has no partner, which leaves half a byte")
            fault = f"{pasted.describe(rest.text[at])} is not a hex digit"
            limit = f"a file above {limits.DECORATED_HEX} must be plain hex"
            raise rest.error(at, f"{fault}, and {limit}", "Write it as xxd -p does, or as .bin.")
        yield bytes.fromhex(rest.text[:end].replace(",", "").replace(":", ""))
        rest = rest.after(end)


def _stream_hex(path: Path) -> Iterator[bytes]:
    pieces = map(pasted.as_it_looks, files.stream_text(path, limits.DATA_FILE.most))
    head, size = [], 0
    for piece in pieces:  # its size is counted, since a pipe has none
        head.append(piece)
        if (size := size + len(piece)) > limits.DECORATED_HEX.most:
            _Text(head[0], str(path), path).refuse_dump()
            yield from _stream_plain(itertools.chain(head, pieces), _Text("", str(path), path))
            return
    yield _parse(_Text("".join(head), str(path), path))


def parse_hex(text: str, source: str = "Hex text") -> bytes:
    """The bytes that `text` spells. An error calls the text `source` and names the position."""
    if text.isalnum():  # as nearly all values in a vector file are
        with suppress(ValueError):
            return bytes.fromhex(text)
    return _parse(_Text(pasted.as_it_looks(text), source))


def is_raw(path: Path) -> bool:
    return path.suffix.lower() == ".bin"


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
        raw = is_raw(file)
        yield from files.stream_bytes(file, limits.DATA_FILE.most) if raw else _stream_hex(file)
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


@contextmanager
def saving(path: Path) -> Iterator[Callable[[bytes], object]]:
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
