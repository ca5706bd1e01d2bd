"""Output bytes, with the expected ones beneath wherever the two differ."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from PySide6.QtGui import QColor, QFontMetrics, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from ibexlab.gui.theme import THEME, code_font
from ibexlab.measure.compare import differing_bytes

_ROW = 16
_MAX_BYTES = 2048  # more is for a file, not for the eye
_MARGIN = len("expected")

_Piece = tuple[str, str]
"""Text, and the name of its style."""


class HexView(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True, undoRedoEnabled=False)
        self.setProperty("role", "field")
        self.setAccessibleName("Output")
        self.setFont(code_font())
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self._pieces: list[_Piece] = []
        THEME.changed.connect(self._draw)

    def show_bytes(
        self, fields: Mapping[str, bytes], expected: bytes | None = None, focus: int = 0
    ) -> None:
        """`focus` is an offset that must be among those shown."""
        self._pieces = list(_dump(fields, expected, focus))
        self._draw()

    def _draw(self) -> None:
        colours = THEME.colours
        styles = {
            "plain": _style(colours.text),
            "aside": _style(colours.muted),
            "wrong": _style(colours.bad, colours.bad_wash),
            "wanted": _style(colours.good, colours.good_wash),
        }
        styles["wrong"].setFontUnderline(True)
        self.clear()
        cursor = QTextCursor(self.document())
        cursor.beginEditBlock()
        for text, style in self._pieces:
            cursor.insertText(text, styles[style])
        cursor.deletePreviousChar()  # the last line break
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)


def row_width() -> int:
    """The pixels that a view needs for whole rows, its frame and scroll bar included."""
    return QFontMetrics(code_font()).horizontalAdvance("0" * (_MARGIN + 1 + 3 * _ROW)) + 22


def _style(colour: str, background: str | None = None) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(QColor(colour))
    if background:
        style.setBackground(QColor(background))
    return style


def _dump(fields: Mapping[str, bytes], expected: bytes | None, focus: int) -> Iterator[_Piece]:
    output = b"".join(fields.values())
    total = max(len(output), len(expected or b""))
    first = 0 if focus < _MAX_BYTES else focus - focus % _ROW
    last = min(first + _MAX_BYTES, total)
    start = 0
    for number, (name, value) in enumerate(fields.items(), 1):
        end = total if number == len(fields) else start + len(value)
        offsets = range(max(start, first), min(end, last), _ROW)
        if offsets and len(fields) > 1:
            yield f"{name}\n", "aside"
        for offset in offsets:
            part = slice(offset, min(offset + _ROW, end))
            yield from _row(offset, output[part], None if expected is None else expected[part])
        start = end
    if last - first < total:
        yield f"Bytes {first:,} to {last - 1:,} of {total:,}. Save to see all.\n", "aside"


def _row(offset: int, got: bytes, wanted: bytes | None) -> Iterator[_Piece]:
    wrong = [] if wanted is None else differing_bytes(got, wanted)

    def line(title: str, content: bytes, marked: str, unmarked: str) -> Iterator[_Piece]:
        yield f"{title:>{_MARGIN}} ", "aside"
        for index in range(max(len(got), len(wanted or b""))):
            yield " ", "plain"
            yield content[index : index + 1].hex() or "--", marked if index in wrong else unmarked
        yield "\n", "plain"

    yield from line(str(offset), got, "wrong", "plain")
    if wanted is not None and wrong:
        yield from line("expected", wanted, "wanted", "aside")
