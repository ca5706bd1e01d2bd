"""Shell completion. The scripts in this folder call `ibexlab --complete SHELL LINE` at each Tab.

Typer's own completion would load the whole application each time, knows nothing of ./ibexlab,
and loses bash's words at every = and colon.
"""

from __future__ import annotations

import re
import shlex

from ibexlab.base.errors import IbexLabError
from ibexlab.completion.candidates import Candidate, candidates


def answer(shell: str, line: str, replaced: str = "") -> list[str]:
    """The lines for the shell's script. `line` ends at the cursor.

    Bash replaces only the end of the last word, from an = or a colon on: that is `replaced`.
    """
    (_, *words, last), quote = _split(line)
    try:
        found = [each for each in candidates(words, last) if each.word.isprintable()]
    except (IbexLabError, OSError):  # a broken manifest, say: the command itself will explain
        return []
    if shell == "bash":
        kept = len(last) - len(_split(f"{quote}{replaced}")[0][-1])
        return [_for_bash(each, kept, quote) for each in found]
    if shell == "zsh":
        return [f"{'final' if each.final else 'open'}\t{each.word}" for each in found]
    return [f"{each.word}\t{each.description}" for each in found]


def _split(line: str) -> tuple[list[str], str]:
    """The words, of which the last may be empty, and the quote that is still open."""
    for quote in "", "'", '"':
        try:
            *words, last = shlex.split(f"{line}\0{quote}")
        except ValueError:
            continue
        return [*words, last.replace("\0", "")], quote
    return [""], ""


def _for_bash(candidate: Candidate, kept: int, quote: str) -> str:
    """Bash inserts this as it is, so a file's name must not be able to act as shell syntax."""
    text = candidate.word[kept:]
    if quote == "'":
        return text.replace("'", "'\\''")
    if quote:
        return re.sub(r'["$`\\]', r"\\\g<0>", text).replace("!", '"\\!"')
    return re.sub(r"[^\w@%+=:,./~-]", r"\\\g<0>", text) + " " * candidate.final
