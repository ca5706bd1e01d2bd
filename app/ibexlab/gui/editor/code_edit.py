"""The text area of one document."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QResizeEvent,
    QTextBlock,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from ibexlab.gui.editor import brackets, languages, line_edits
from ibexlab.gui.editor.gutter import Gutter
from ibexlab.gui.editor.languages import Language
from ibexlab.gui.editor.syntax import Highlighter, column_of, cursor_in
from ibexlab.gui.model.documents import Document
from ibexlab.gui.theme import THEME, code_font

_Key, _Modifier = Qt.Key, Qt.KeyboardModifier
_EDITING_KEYS = (_Key.Key_Return, _Key.Key_Enter, _Key.Key_Backspace, _Key.Key_Delete)
_PREPROCESSED = re.compile(r"//|^\s*#(?:include|define|if)", re.MULTILINE)


class CodeEdit(QPlainTextEdit):
    refused = Signal()
    """The user tried to edit a document that is read-only."""
    typed = Signal()
    """A key has put a character in."""
    definition_requested = Signal()
    """Of the name at the cursor."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.source = document
        self.setDocument(document.content)
        self.setFont(code_font())
        document.content.setDefaultFont(code_font())
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabStopDistance(self.fontMetrics().horizontalAdvance(" " * line_edits.TAB_COLUMNS))
        if document.read_only:
            flag = Qt.TextInteractionFlag
            self.setReadOnly(True)
            self.setTextInteractionFlags(flag.TextSelectableByMouse | flag.TextSelectableByKeyboard)
        self._highlighter = Highlighter(document.content)
        self.follow_name()

        self._marks: list[tuple[QTextCursor, str]] = []
        self._bands: list[tuple[QTextCursor, int]] = []
        self._dimmed: list[QTextCursor] = []
        self.gutter = Gutter(self)
        self.cursorPositionChanged.connect(self._shade_lines)
        self.gutter.halt_moved.connect(self._shade_lines)
        THEME.changed.connect(self._shade_lines)

    @property
    def line(self) -> int:
        return self.textCursor().blockNumber() + 1

    @property
    def column(self) -> int:
        """From 0."""
        return column_of(self.textCursor())

    def follow_name(self) -> None:
        self.setAccessibleName(f"Source of {self.source.path.name}")
        self.language = languages.language_of(self.source.path)
        self._highlighter.set_language(self.language)

    def go_to(self, line: int, column: int = 0, length: int = 0) -> None:
        """So many characters are selected there."""
        self.setTextCursor(cursor_in(self._block(line), column, column + length))
        self.centerCursor()

    def show_line(self, line: int) -> None:
        """As `go_to`, but it scrolls no further than it must."""
        self.setTextCursor(self._cursor_at(line))

    def band_lines(self, bands: Mapping[int, int]) -> None:
        """Give lines the colours that their instructions have in a listing."""
        if bands or self._bands:
            self._bands = [(self._cursor_at(line), band) for line, band in bands.items()]
            self._shade_lines()

    def mark_lines(self, severities: Mapping[int, str]) -> None:
        """Shade the lines that have a problem. The marks move with the text."""
        self._marks = [(self._cursor_at(line), severity) for line, severity in severities.items()]
        self._shade_lines()

    def dim_lines(self, ranges: Sequence[tuple[int, int]]) -> None:
        """Grey out each range, from its first line to its last."""
        self._dimmed = []
        for first, last in ranges:
            if first <= last:
                cursor, end = self._cursor_at(first), self._block(last)
                cursor.setPosition(end.position() + end.length() - 1, cursor.MoveMode.KeepAnchor)
                self._dimmed.append(cursor)
        self._shade_lines()

    def indent(self) -> None:
        self._edit(line_edits.indent, self.language)

    def unindent(self) -> None:
        self._edit(line_edits.unindent, self.language)

    def toggle_comment(self) -> None:
        # An .inc may be for .include, and then the preprocessor never sees it.
        plain = self.source.path.suffix == ".inc" and not _PREPROCESSED.search(self.source.text)
        self._edit(line_edits.toggle_comment, languages.PLAIN_ASSEMBLY if plain else self.language)

    def go_to_bracket(self) -> None:
        """To the partner of the one at the cursor, or else to the brace that is open there."""
        cursor = self.textCursor()
        with suppress(brackets.TooFarError):
            if here := brackets.bracket_at(cursor, self.language):
                found = brackets.partner_of(here, self.language)
            else:
                start = brackets.Bracket(cursor.block(), self.column)
                found = brackets.unmatched("{", start, self.language)
            if found:
                self.setTextCursor(cursor_in(*found))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, modifiers = event.key(), event.modifiers()
        if key != _Key.Key_Shift:  # Escape and then Tab or Shift+Tab leave the editor
            self.setTabChangesFocus(key == _Key.Key_Escape)
        if self.isReadOnly() and _edits(event):
            self.refused.emit()
        elif key in (_Key.Key_Tab, _Key.Key_Backtab) and not self.isReadOnly():
            self._take_tab(back=key == _Key.Key_Backtab or modifiers == _Modifier.ShiftModifier)
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self._edit(line_edits.break_line, self.language)
        elif key == _Key.Key_Home and not modifiers & _Modifier.ControlModifier:
            self._go_home(selecting=bool(modifiers & _Modifier.ShiftModifier))
        elif key == _Key.Key_F12 and not modifiers:  # it gets here unless the debugger takes it
            self.definition_requested.emit()
        elif not self._mind_margin(event):
            super().keyPressEvent(event)
            if _types(event):
                self.typed.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        clicked = event.button() == Qt.MouseButton.LeftButton
        held = event.modifiers() == _Modifier.ControlModifier
        if clicked and held and not self.textCursor().hasSelection():
            self.definition_requested.emit()

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.setTabChangesFocus(False)
        super().focusInEvent(event)

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """A dropped folder is for the window to open."""
        return not source.hasUrls() and super().canInsertFromMimeData(source)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.gutter.setFixedHeight(self.viewport().height())

    def _edit(self, edit: Callable[[QTextCursor, Language], None], language: Language) -> None:
        if self.isReadOnly():
            self.refused.emit()
            return
        edit(cursor := self.textCursor(), language)
        self.setTextCursor(cursor)

    def _take_tab(self, *, back: bool) -> None:
        if back:
            self.unindent()
        elif self.textCursor().hasSelection():
            self.indent()
        else:
            self.insertPlainText(line_edits.step_of(self.document(), self.language))

    def _mind_margin(self, event: QKeyEvent) -> bool:
        if event.key() == _Key.Key_Backspace and not event.modifiers():
            return line_edits.erase_step(self.textCursor(), self.language)
        return line_edits.close_block(self.textCursor(), event.text(), self.language)

    def _go_home(self, *, selecting: bool) -> None:
        """To where the line's text starts, and from there to its very start."""
        cursor, mode = self.textCursor(), QTextCursor.MoveMode
        margin = len(line_edits.margin_of(cursor.block().text()))
        position = cursor.block().position() + (0 if self.column == margin else margin)
        cursor.setPosition(position, mode.KeepAnchor if selecting else mode.MoveAnchor)
        self.setTextCursor(cursor)

    def _block(self, line: int) -> QTextBlock:
        return self.document().findBlockByNumber(min(max(line, 1), self.blockCount()) - 1)

    def _cursor_at(self, line: int) -> QTextCursor:
        return QTextCursor(self._block(line))

    def _shade_lines(self) -> None:
        colours = THEME.colours
        washes = {"error": colours.bad_wash, "warning": colours.warning_wash}
        shades = [(cursor, colours.band(band)) for cursor, band in self._bands]
        current = colours.selection if self._bands else colours.window
        shades.append((QTextCursor(self.textCursor().block()), current))
        shades += [(cursor, washes[severity]) for cursor, severity in self._marks]
        if line := self.gutter.halt_line:
            shades.append((self._cursor_at(line), colours.selection))
        selections = [_selection(cursor, paper=colour) for cursor, colour in shades]
        for each in selections:
            each.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
        selections += [_selection(cursor, ink=dimmed_ink()) for cursor in self._dimmed]
        self.setExtraSelections([*selections, *self._paired_brackets()])

    def _paired_brackets(self) -> list[QTextEdit.ExtraSelection]:
        colours = THEME.colours
        with suppress(brackets.TooFarError):
            if here := brackets.bracket_at(self.textCursor(), self.language):
                if not (partner := brackets.partner_of(here, self.language)):
                    return [_selection(here.selected(), colours.bad, colours.bad_wash)]
                pair = here.selected(), partner.selected()
                return [_selection(each, colours.text, colours.selection) for each in pair]
        return []


def dimmed_ink() -> str:
    """Paler than a comment, and still to be read."""
    muted, faint = (bytes.fromhex(name[1:]) for name in (THEME.colours.muted, THEME.colours.faint))
    return (
        "#" + bytes((one + 2 * other) // 3 for one, other in zip(muted, faint, strict=True)).hex()
    )


def _selection(cursor: QTextCursor, ink: str = "", paper: str = "") -> QTextEdit.ExtraSelection:
    selection = QTextEdit.ExtraSelection()
    selection.cursor = cursor
    if ink:
        selection.format.setForeground(QColor(ink))
    if paper:
        selection.format.setBackground(QColor(paper))
    return selection


def _types(event: QKeyEvent) -> bool:
    return bool(event.text()) and event.text().isprintable()


def _edits(event: QKeyEvent) -> bool:
    keys = QKeySequence.StandardKey
    pastes_or_cuts = any(map(event.matches, (keys.Paste, keys.Cut)))
    return _types(event) or event.key() in _EDITING_KEYS or pastes_or_cuts
