"""Ways of saving a source file that the compiler or the assembler would misread."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.experiment import pasted
from ibexlab.experiment.sources import read_source
from ibexlab.toolchain.diagnostics import Diagnostic

_INCLUDED = re.compile(rb'\.include\s*"([^"\n\0]+)"', re.IGNORECASE)
_LONE_RETURN = re.compile(rb"\r[^\r\n]")
# Only in front of a comment or a string, where the character becomes part of a name.
_HIDDEN_IN_DIRECTIVE = re.compile(
    rf'^[ \t]*#[ \t]*(?:define|undef|if|elif)[^\n/"]*?([{pasted.INVISIBLE}])', re.MULTILINE
)


def check_assembler_includes(text: bytes, search: Sequence[Path]) -> None:
    """The assembler ends no line at a lone CR, so a comment would swallow the code after it."""
    seen, pending = set(), [text]
    while pending:
        for name in map(os.fsdecode, _INCLUDED.findall(pending.pop())):
            places = (Path(os.path.realpath(folder / name)) for folder in search)
            path = next(filter(os.path.isfile, places), None)
            if path is None or path in seen:
                continue
            seen.add(path)
            pending.append(read_source(path))
            if _LONE_RETURN.search(pending[-1]):
                cause = f"{path.name} ends lines with CR alone, which .include cannot read."
                raise InputError(cause, "Save it with LF or CRLF.", file=path)


def hidden_characters(sources: Iterable[Path]) -> Iterator[Diagnostic]:
    """GCC takes a zero-width space for a letter, so an #ifdef can be false without a word."""
    for path in sources:
        text = files.text_decoder().decode(path.read_bytes(), final=True)
        for found in () if text.isascii() else _HIDDEN_IN_DIRECTIVE.finditer(text):
            message = f"this directive holds the invisible {pasted.describe(found[1])}"
            yield Diagnostic("warning", message, path, text.count("\n", 0, found.start()) + 1)


def remedy_for(error: Diagnostic) -> str:
    """If the way in which its file is saved or was pasted explains an error; else empty."""
    if error.file is None or not error.file.is_file():
        return ""
    try:
        content = read_source(error.file)
        text = files.decode_text(content, error.file)
    except InputError as unreadable:
        return f"{unreadable.cause} {unreadable.remedy}"
    if error.line == 1 and content.startswith(codecs.BOM_UTF8) and "\ufeff" in error.message:
        return f"Save {error.file.name} without a byte order mark, which .include cannot read."
    return pasted.lookalike_remedy(text, error.line)
