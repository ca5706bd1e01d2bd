"""The drawing area of a Plot whose figure is a flame graph."""

from __future__ import annotations

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QSizePolicy

from ibexlab.base.figure import BLANK, Figure, FlameFrame
from ibexlab.base.presentation import Place
from ibexlab.gui.theme import LIGHT, THEME

_PADDING = 3


class Flames(QAbstractScrollArea):
    """Callers above their callees. One frame may be zoomed to the full width."""

    read = Signal(str)
    """What the pointer or the keys are at."""
    followed = Signal(object)
    """The Place of a frame that has been clicked, or None."""

    def __init__(self) -> None:
        super().__init__()
        self.figure = BLANK
        self.current: FlameFrame | None = None
        self.zoomed_span: tuple[float, float] | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.viewport().setMouseTracking(True)
        THEME.changed.connect(self.viewport().update)

    def show_figure(self, figure: Figure) -> None:
        if figure.flames != self.figure.flames:
            self.current = self.zoomed_span = None
        self.figure = figure
        self._fit_scroll_bar()
        self._point_at(self.current)

    def box_of(self, frame: FlameFrame) -> QRectF:
        """The part of it that is in view, in pixels."""
        low, high = self.zoomed_span or (0, self.figure.flame_cycles)
        scale = self.viewport().width() / (high - low)
        left, right = max(frame.start, low), min(frame.start + frame.cycles, high)
        top = (frame.depth - self.verticalScrollBar().value()) * self._row_height()
        return QRectF((left - low) * scale, top, max(right - left, 0) * scale, self._row_height())

    # What the keys do

    def zoom(self) -> None:
        if frame := self.current:
            self.zoomed_span = frame.start, frame.start + frame.cycles
            self.viewport().update()

    def fit(self) -> None:
        self.zoomed_span = None
        self.viewport().update()

    def step(self, across: int, down: int) -> None:
        """To a neighbour in the same row, to the caller, or to the dearest callee."""
        frames, now = self.figure.flames, self.current
        to: FlameFrame | None = frames[0]
        if now and across:
            row = [frame for frame in frames if frame.depth == now.depth]
            to = row[min(max(row.index(now) + across, 0), len(row) - 1)]
        elif now:
            near = (f for f in frames if f.depth == now.depth + down)
            to = next((f for f in near if f.start <= now.start < f.start + f.cycles), now)
        if to:
            if not self.box_of(to).width():
                self.fit()
            bar = self.verticalScrollBar()
            bar.setValue(min(max(bar.value(), to.depth - bar.pageStep() + 1), to.depth))
            self._point_at(to)

    def choose(self) -> None:
        if frame := self.current:
            self.followed.emit(frame.file and Place(frame.file, frame.line))

    # Drawing

    def paintEvent(self, event: QPaintEvent) -> None:
        metrics, centred = self.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        with QPainter(self.viewport()) as painter:
            for frame, box in self._boxes():
                filled = box.adjusted(0, 0, -1 * (box.width() > _PADDING), -1)
                painter.fillRect(filled, QColor.fromHsvF(frame.hue, 0.42, 1))
                room = filled.adjusted(_PADDING, 0, -_PADDING, 0)
                if room.width() >= 3 * metrics.averageCharWidth():
                    right = Qt.TextElideMode.ElideRight
                    name = metrics.elidedText(frame.name, right, int(room.width()))
                    painter.setPen(QColor(LIGHT.text))  # the boxes are light in either theme
                    painter.drawText(room, centred, name)
            if self.current:
                painter.setPen(QPen(QColor(THEME.colours.accent), 2))
                painter.drawRect(self.box_of(self.current).adjusted(1, 1, -1, -1))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bar()

    def _boxes(self) -> Iterator[tuple[FlameFrame, QRectF]]:
        boxes = ((frame, self.box_of(frame)) for frame in self.figure.flames)
        return ((frame, box) for frame, box in boxes if box.width())

    def _row_height(self) -> int:
        return self.fontMetrics().height() + 4

    def _fit_scroll_bar(self) -> None:
        rows = max((frame.depth + 1 for frame in self.figure.flames), default=0)
        room = max(self.viewport().height() // self._row_height(), 1)
        self.verticalScrollBar().setRange(0, max(rows - room, 0))
        self.verticalScrollBar().setPageStep(room)

    # The pointer

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._frame_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._frame_at(event.position()))
        if event.button() == Qt.MouseButton.LeftButton:
            self.choose()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._frame_at(event.position()))
        self.zoom()

    def leaveEvent(self, event: QEvent) -> None:
        self.read.emit("")

    def _frame_at(self, point: QPointF) -> FlameFrame | None:
        return next((frame for frame, box in self._boxes() if box.contains(point)), None)

    def _point_at(self, frame: FlameFrame | None) -> None:
        self.current = frame
        self.read.emit(self.figure.say_frame(frame) if frame else "")
        self.viewport().update()
