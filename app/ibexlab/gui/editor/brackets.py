"""Finding the partner of a bracket. Those in comments and strings do not count."""

from __future__ import annotations

from typing import NamedTuple

from PySide6.QtGui import QTextBlock, QTextCursor

from ibexlab.gui.editor.languages import Language
from ibexlab.gui.editor.syntax import code_of, column_of, cursor_in

CLOSERS = {"(": ")", "[": "]", "{": "}"}
OPENERS = {closer: opener for opener, closer in CLOSERS.items()}
_MOST_LINES = 5000  # it is done at each move of the cursor


class Bracket(NamedTuple):
    block: QTextBlock
    column: int

    def selected(self) -> QTextCursor:
        return cursor_in(self.block, self.column, self.column + 1)


class TooFarError(Exception):
    """The search gave up, so the bracket may well have a partner."""


def bracket_at(cursor: QTextCursor, language: Language) -> Bracket | None:
    """The one after the cursor, or else the one before it."""
    block, column = cursor.block(), column_of(cursor)
    for index in column, column - 1:
        character = block.text()[max(index, 0) : index + 1]
        if character in CLOSERS | OPENERS and code_of(block, language)[index] == character:
            return Bracket(block, index)
    return None


def partner_of(bracket: Bracket, language: Language) -> Bracket | None:
    own = bracket.block.text()[bracket.column]
    return unmatched((CLOSERS | OPENERS)[own], bracket, language)


def unmatched(wanted: str, start: Bracket, language: Language) -> Bracket | None:
    """The nearest opener before `start` that is still open there, or such a closer after it."""
    other, forwards = (CLOSERS | OPENERS)[wanted], wanted in OPENERS
    block, depth = start.block, 0
    for distance in range(_MOST_LINES):
        if not block.isValid():
            return None
        if wanted in (text := block.text()) or other in text:
            code = code_of(block, language)
            if forwards:
                columns = range(0 if distance else start.column + 1, len(code))
            else:
                columns = range((len(code) if distance else start.column) - 1, -1, -1)
            for column in columns:
                depth += (code[column] == other) - (code[column] == wanted)
                if depth < 0:
                    return Bracket(block, column)
        block = block.next() if forwards else block.previous()
    raise TooFarError
