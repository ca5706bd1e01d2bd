"""Output bytes, with the expected ones beneath wherever the two differ."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping

from PySide6.QtGui import QColor, QFontMetrics, QResizeEvent, QTextCharFormat, QTextCursor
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
        self._dump: Callable[[int], Iterable[_Piece]] = lambda _: ()
        """What is on show, for so many bytes a row."""
        self._columns = _ROW
        THEME.changed.connect(self._draw)

    def show_bytes(
        self,
        fields: Mapping[str, bytes],
        expected: bytes | None = None,
        focus: int = 0,
        inputs: Mapping[str, bytes] | None = None,
    ) -> None:
        """`focus` is an offset that must be among those shown. `inputs` follow the output."""

        def dump(columns: int) -> Iterator[_Piece]:
            named = len(fields) > 1 or bool(inputs)
            yield from _dump(fields, expected, focus, columns, named=named)
            for name, value in (inputs or {}).items():
                yield f"{name} (input)\n", "aside"
                yield from _dump({name: value}, None, 0, columns, named=False)

        self._dump = dump
        self._draw()

    def show_pair(self, first: Mapping[str, bytes], second: Mapping[str, bytes]) -> None:
        """Inputs A and B, whose fields have the same lengths. B has the rows that differ."""

        def dump(columns: int) -> Iterator[_Piece]:
            for name in sorted(first, key=lambda name: first[name] == second[name]):
                one, other = first[name], second[name]
                differing = differing_bytes(one, other)
                yield f"{name}{'' if differing else ' (the same in both)'}\n", "aside"
                focus = differing[0] if differing else 0
                yield from _dump({name: one}, other, focus, columns, named=False, beneath="in B")

        self._dump = dump
        self._draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Rows are halved in a narrow place, where a wrong byte could lie out of sight."""
        super().resizeEvent(event)
        columns = _ROW if self.width() >= row_width() else _ROW // 2
        if columns != self._columns:
            self._columns = columns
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
        first_wrong = None
        for text, style in self._dump(self._columns):
            if style == "wrong" and first_wrong is None:
                first_wrong = cursor.blockNumber()
            cursor.insertText(text, styles[style])
        cursor.deletePreviousChar()  # the last line break
        cursor.endEditBlock()
        self.moveCursor(QTextCursor.MoveOperation.Start)
        self.verticalScrollBar().setValue(max((first_wrong or 0) - 1, 0))


def row_width() -> int:
    """The pixels that a view needs for whole rows, its frame and scroll bar included."""
    return QFontMetrics(code_font()).horizontalAdvance("0" * (_MARGIN + 1 + 3 * _ROW)) + 22


def _style(colour: str, background: str | None = None) -> QTextCharFormat:
    style = QTextCharFormat()
    style.setForeground(QColor(colour))
    if background:
        style.setBackground(QColor(background))
    return style


def _dump(
    fields: Mapping[str, bytes],
    expected: bytes | None,
    focus: int,
    columns: int,
    *,
    named: bool,
    beneath: str = "expected",
) -> Iterator[_Piece]:
    output = b"".join(fields.values())
    total = max(len(output), len(expected or b""))
    first = 0 if focus < _MAX_BYTES else focus - focus % _ROW
    last = min(first + _MAX_BYTES, total)
    start = 0
    for number, (name, value) in enumerate(fields.items(), 1):
        end = total if number == len(fields) else start + len(value)
        offsets = range(max(start, first), min(end, last), columns)
        if offsets and named:
            yield f"{name}\n", "aside"
        for offset in offsets:
            part = slice(offset, min(offset + columns, end))
            wanted = None if expected is None else expected[part]
            yield from _row(offset, output[part], wanted, beneath)
        start = end
    if last - first < total:
        yield f"Bytes {first:,} to {last - 1:,} of {total:,} are shown.\n", "aside"


def _row(offset: int, got: bytes, wanted: bytes | None, beneath: str) -> Iterator[_Piece]:
    wrong = [] if wanted is None else differing_bytes(got, wanted)

    def line(title: str, content: bytes, marked: str, unmarked: str) -> Iterator[_Piece]:
        yield f"{title:>{_MARGIN}} ", "aside"
        for index in range(max(len(got), len(wanted or b""))):
            yield " ", "plain"
            yield content[index : index + 1].hex() or "--", marked if index in wrong else unmarked
        yield "\n", "plain"

    yield from line(str(offset), got, "wrong", "plain")
    if wanted is not None and wrong:
        yield from line(beneath, wanted, "wanted", "aside")
