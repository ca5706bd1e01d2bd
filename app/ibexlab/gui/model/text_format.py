"""How a text file is spelt on disk, so that saving changes only what the user changed."""

from __future__ import annotations

from dataclasses import dataclass

_MARK = "\ufeff"
_NEWLINES = {"\n": "LF", "\r\n": "CRLF", "\r": "CR"}


@dataclass(frozen=True)
class TextFormat:
    encoding: str = "utf-8"
    byte_order_mark: bool = False
    newline: str = "\n"

    def encode(self, text: str) -> bytes:
        mark = _MARK if self.byte_order_mark else ""
        return (mark + text.replace("\n", self.newline)).encode(self.encoding)

    def __str__(self) -> str:
        mark = " with BOM" if self.byte_order_mark else ""
        return f"{self.encoding.upper()}{mark} · {_NEWLINES[self.newline]}"


def decode(raw: bytes) -> tuple[str, TextFormat]:
    """The text with plain line feeds, and its format. Of mixed line endings the commonest wins."""
    for encoding in _unicode_encoding(raw), "cp1252", "latin-1":  # the last accepts any bytes
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        break
    pairs = text.count("\r\n")
    counts = {"\n": text.count("\n") - pairs, "\r\n": pairs, "\r": text.count("\r") - pairs}
    text_format = TextFormat(encoding, text.startswith(_MARK), max(counts, key=counts.__getitem__))
    return text.removeprefix(_MARK).replace("\r\n", "\n").replace("\r", "\n"), text_format


def _unicode_encoding(raw: bytes) -> str:
    """A codec that leaves the byte order mark in the text, and has a byte order of its own."""
    marked = (name for name in ("utf-16-le", "utf-16-be") if raw.startswith(_MARK.encode(name)))
    return next(marked, "utf-8")
