"""The files that .include and .incbin name, which the preprocessor knows nothing of."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ibexlab.base.errors import InputError
from ibexlab.experiment.sources import read_source

# Within a string of C, the quotes have backslashes, and the gap may be a \t.
_NAMED = re.compile(rb'\.(include|incbin)[\s\\t"]*"([^"\\\n\0]+)', re.IGNORECASE)
_LONE_RETURN = re.compile(rb"\r[^\r\n]")


def assembler_inputs(text: bytes, search: Sequence[Path]) -> list[Path]:
    """Those of preprocessed `text` and of all that it includes, even within an .if that is false.

    Raises InputError for an included file that the assembler would misread.
    """
    found: dict[str, Path] = {}
    pending = [text]
    while pending:
        for directive, name in _NAMED.findall(pending.pop()):
            places = (folder / os.fsdecode(name) for folder in search)
            file = next(filter(os.path.isfile, places), None)
            if file and (real := os.path.realpath(file)) not in found:
                found[real] = file
                if directive.lower() == b"include":
                    pending.append(_included(file))
    return list(found.values())


def _included(file: Path) -> bytes:
    """The assembler ends no line at a lone CR, so a comment would swallow the code after it."""
    content = read_source(file)
    if _LONE_RETURN.search(content):
        cause = f"{file.name} ends lines with CR alone, which .include cannot read."
        raise InputError(cause, "Save it with LF or CRLF.", file=file)
    return content
