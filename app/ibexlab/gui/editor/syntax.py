"""Colouring a document, and reading its lines without their comments and strings."""

from __future__ import annotations

from PySide6.QtGui import (
    QColor,
    QSyntaxHighlighter,
    QTextBlock,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)

from ibexlab.gui.editor.languages import NO_SPAN, PLAIN, Language
from ibexlab.gui.model.documents import qt_length
from ibexlab.gui.theme import THEME

MAX_CHARACTERS = 200_000  # colouring or parsing more would hold up the window


class Highlighter(QSyntaxHighlighter):
    """A block's state is the index of the span that is open at its end."""

    def __init__(self, content: QTextDocument) -> None:
        super().__init__(content)
        self._content, self._language = content, PLAIN
        THEME.changed.connect(self.rehighlight)

    def set_language(self, language: Language) -> None:
        self._language = language if self._content.characterCount() <= MAX_CHARACTERS else PLAIN
        self.setDocument(None if self._language is PLAIN else self._content)

    def highlightBlock(self, text: str) -> None:
        tokens, span = self._language.scan(text, self.previousBlockState())
        self.setCurrentBlockState(span)
        for start, end, colour in tokens:
            style = QTextCharFormat()
            style.setForeground(QColor(getattr(THEME.colours, colour)))
            self.setFormat(qt_length(text[:start]), qt_length(text[start:end]), style)


def code_of(block: QTextBlock, language: Language) -> str:
    span = block.previous().userState()  # which may date from before the file was renamed
    return language.code(block.text(), span if span < len(language.spans) else NO_SPAN)


def column_of(cursor: QTextCursor) -> int:
    """As an index into the text of its line."""
    units = cursor.block().text().encode("utf-16-le", "surrogatepass")
    return len(units[: 2 * cursor.positionInBlock()].decode("utf-16-le", "surrogatepass"))


def cursor_in(block: QTextBlock, start: int, end: int | None = None) -> QTextCursor:
    """At a column of the line, or selecting from one to another."""
    cursor, text = QTextCursor(block), block.text()
    cursor.setPosition(block.position() + qt_length(text[:start]))
    if end is not None:
        position = block.position() + qt_length(text[:end])
        cursor.setPosition(position, QTextCursor.MoveMode.KeepAnchor)
    return cursor
