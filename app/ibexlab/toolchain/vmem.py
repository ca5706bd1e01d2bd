"""VMEM images: 32-bit words in hex, addressed in words from the base of their memory."""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.base.tools import SREC_CAT, output_of
from ibexlab.experiment import pasted

_MAX_WORDS = 1 << 20
_WORDS_THAT_SHOW_A_WIDTH = 4  # objcopy -O verilog writes bytes, unless it is told otherwise
_TOKEN = re.compile(r"//[^\n]*|/\*.*?\*/|[^\s/]+|/", re.DOTALL)
_WORD = re.compile(r"@?[0-9a-fA-F]{1,8}")


class Segment(NamedTuple):
    offset: int
    """In bytes from the base of the memory."""
    content: bytes

    @property
    def end(self) -> int:
        return self.offset + len(self.content)

    def in_whole_words(self) -> Segment:
        """And at least one: srec_cat swaps whole words only, and refuses an empty file."""
        padding = -len(self.content) % 4 if self.content else 4
        return self._replace(content=self.content + bytes(padding))


Image = tuple[Segment, ...]


def write_vmem(path: Path, segment: Segment, comment: str, progress: Progress) -> None:
    """Convert one segment with srec_cat. `comment` becomes the first line."""
    raw = path.with_suffix(".bin")
    raw.write_bytes(segment.in_whole_words().content)
    command = [raw.name, "-binary", "-offset", str(segment.offset), "-byte-swap", "4"]
    words = output_of(
        [SREC_CAT.find(), *command, "-disable=header", "-output", "-", "-vmem", "32"],
        progress,
        cwd=path.parent,
    )
    raw.unlink()
    path.write_text(f"/* {comment} */\n{words}")


def read_vmem(path: Path) -> tuple[Image, str]:
    """The image in a file, and the file's text."""
    text = files.read_text(path, limits.VMEM_FILE.most)
    return parse_vmem(pasted.as_it_looks(text), path), text


def parse_vmem(text: str, path: Path) -> Image:
    def fault(token: re.Match[str], what: str, remedy: str) -> InputError:
        line = text.count("\n", 0, token.start()) + 1
        cause = f"{path.name}, line {line}: {token[0][:20]!r} {what}."
        return InputError(cause, remedy, file=path, line=line)

    words: dict[int, int] = {}  # as in $readmemh, a later word replaces an earlier one
    widths: set[int] = set()
    address = 0
    for token in _TOKEN.finditer(text):
        word = token[0].replace("_", "")
        if word.startswith(("//", "/*")):
            continue
        if not _WORD.fullmatch(word):
            remedy = "A VMEM file holds words such as 0000a117, and addresses such as @20."
            raise fault(token, "is neither a 32-bit word nor an address", remedy)
        if word[0] == "@":
            address = int(word[1:], 16)
        if address >= _MAX_WORDS:
            remedy = "Addresses count words from the base of the file's own memory."
            raise fault(token, "lies beyond any memory of the chip", remedy)
        if word[0] != "@":
            words[address] = int(word, 16)
            widths.add(len(word))
            address += 1

    if widths in ({2}, {4}) and len(words) >= _WORDS_THAT_SHOW_A_WIDTH:
        raise InputError(
            f"{path.name} seems to hold {4 * min(widths)}-bit values, not 32-bit words.",
            "Write eight digits a word, as srec_cat does with -byte-swap 4 and -vmem 32.",
            file=path,
        )
    return _joined(words)


def _joined(words: dict[int, int]) -> Image:
    segments: list[tuple[int, bytearray]] = []
    for address, value in sorted(words.items()):
        if address - 1 not in words:
            segments.append((4 * address, bytearray()))
        segments[-1][1].extend(value.to_bytes(4, "little"))
    return tuple(Segment(offset, bytes(content)) for offset, content in segments)
