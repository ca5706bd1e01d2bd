"""Ways of saving a source file that the compiler or the assembler would misread."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.experiment import pasted
from ibexlab.experiment.sources import read_source
from ibexlab.toolchain.diagnostics import Diagnostic

# Only in front of a comment or a string, where the character becomes part of a name.
_HIDDEN_IN_DIRECTIVE = re.compile(
    rf'^[ \t]*#[ \t]*(?:define|undef|if|elif)[^\n/"]*?([{pasted.INVISIBLE}])', re.MULTILINE
)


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
