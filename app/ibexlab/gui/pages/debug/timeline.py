"""The run from left to right: its windows, its calls, and where the debugger stands."""

from __future__ import annotations

import zlib
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip, QWidget

from ibexlab.debugger.survey import NamedCycles, Survey
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets.basics import tooltip

_CALL_LANES = 3
_FEWEST_CYCLES = 40
_ZOOM = 2
_NEARLY_ALL = 0.85
_KEY_STEPS = 50
_HINT = "Click to go there. The wheel zooms, as do + and -."


class Timeline(QWidget):
    chosen = Signal(object)
    """A cycle to go to."""
    zoomed = Signal()
    """`view` has changed, and needs a new survey."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        font = self.font()
        font.setPointSizeF(0.82 * font.pointSizeF())
        self.setFont(font)
        self._lane = self.fontMetrics().height() + 2
        self.setFixedHeight((_CALL_LANES + 2) * self._lane + 2)
        self.survey: Survey | None = None
        self.view: range | None = None
        """None for the whole run."""
        self._cycle = 0
        self._dragged: int | None = None
        THEME.changed.connect(self.update)

    def reset(self) -> None:
        self.survey = self.view = None
        self.update()

    def show_survey(self, survey: Survey) -> None:
        self.survey = survey
        self.update()

    def show_cycle(self, cycle: int) -> None:
        self._cycle = cycle
        if self.view and cycle not in self.view:
            self._look_at(cycle - len(self.view) // 2, len(self.view))
        self.update()

    def x_of(self, cycle: int) -> float:
        return (cycle - self._shown.start) * self.width() / len(self._shown)

    def cycle_at(self, x: float) -> int:
        shown = self._shown
        return shown[min(max(int(x * len(shown) / self.width()), 0), len(shown) - 1)]

    @property
    def _shown(self) -> range:
        return self.view or range(self.survey.last + 1 if self.survey else 1)

    def _look_at(self, first: int, cycles: int) -> None:
        whole = self.survey.last + 1 if self.survey else 0
        first = max(0, min(first, whole - cycles))
        self.view = range(first, first + cycles) if cycles < whole else None
        self.zoomed.emit()
        self.update()

    def _zoom(self, inwards: bool, around: int) -> None:
        before = self._shown
        cycles = max(len(before) // _ZOOM if inwards else len(before) * _ZOOM, _FEWEST_CYCLES)
        self._look_at(around - (around - before.start) * cycles // len(before), cycles)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if turn := event.angleDelta().y():
            self._zoom(turn > 0, self.cycle_at(event.position().x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, key = max(len(self._shown) // _KEY_STEPS, 1), Qt.Key
        goals: dict[int, int] = {
            key.Key_Left: max(self._cycle - step, 0),
            key.Key_Right: self._cycle + step,
            key.Key_Home: 0,
            key.Key_End: self.survey.last if self.survey else self._cycle,
        }
        if event.key() in goals:
            self.chosen.emit(goals[event.key()])
        elif event.text() in ("+", "=", "-"):
            self._zoom(event.text() != "-", self._cycle)
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.survey and event.button() == Qt.MouseButton.LeftButton:
            self._dragged = self.cycle_at(event.position().x())
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        cycle = self.cycle_at(event.position().x())
        if self._dragged is not None:
            self._dragged = cycle
            self.update()
        if self.survey:
            windows = [f" in {name}" for name in _names_at([self.survey.windows], cycle)]
            calls = " > ".join(_names_at(self.survey.calls, cycle))
            text = f"Cycle {cycle:,}{''.join(windows)}\n{calls}\n{_HINT}"
            QToolTip.showText(event.globalPosition().toPoint(), tooltip(text), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        cycle, self._dragged = self._dragged, None
        if cycle is not None:
            self.chosen.emit(cycle)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, survey = THEME.colours, self.survey
        lanes = QRectF(0.5, 0.5, self.width() - 1, (_CALL_LANES + 1) * self._lane + 1)
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.accent if self.hasFocus() else colours.border))
            painter.setBrush(QColor(colours.surface))
            painter.drawRect(lanes)
            if survey is None:
                return
            for span in survey.windows:
                self._draw_span(painter, 0, span, colours.good_wash, colours.good)
            # A row that is nearly all one call says less than those below it.
            rows = list(survey.calls)
            while len(rows) > _CALL_LANES and _longest(rows[0]) > _NEARLY_ALL * len(survey.cycles):
                del rows[0]
            washes = colours.info_wash, colours.simulated_wash, colours.warning_wash, colours.hover
            for lane, spans in enumerate(rows[:_CALL_LANES], 1):
                for span in spans:
                    wash = washes[zlib.crc32(span.name.encode()) % len(washes)]
                    self._draw_span(painter, lane, span, wash, colours.text)
            painter.setPen(QColor(colours.muted))
            scale = QRectF(0, lanes.bottom(), self.width(), self._lane)
            more = " and on" * (self.view is None and not survey.complete)
            painter.drawText(scale, Qt.AlignmentFlag.AlignLeft, f"{self._shown.start:,}")
            painter.drawText(scale, Qt.AlignmentFlag.AlignRight, f"{self._shown[-1]:,}{more}")
            x = self.x_of(self._cycle if self._dragged is None else self._dragged)
            x = min(max(x, 1), self.width() - 1) if 0 <= x <= self.width() else x
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.drawLine(QPointF(x, 0), QPointF(x, lanes.bottom() + 3))

    def _draw_span(
        self, painter: QPainter, lane: int, span: NamedCycles, wash: str, ink: str
    ) -> None:
        left, right = max(self.x_of(span.first), 1), min(self.x_of(span.end), self.width() - 1)
        if right < left:
            return
        box = QRectF(left, lane * self._lane + 1, max(right - left - 1, 1), self._lane - 1)
        painter.fillRect(box, QColor(wash if box.width() > 2 or lane else ink))
        if (room := int(box.width()) - 6) > 3 * self.fontMetrics().averageCharWidth():
            painter.setPen(QColor(ink))
            name = self.fontMetrics().elidedText(span.name, Qt.TextElideMode.ElideRight, room)
            painter.drawText(box.adjusted(3, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, name)


def _longest(spans: Sequence[NamedCycles]) -> int:
    return max(span.end - span.first for span in spans)


def _names_at(rows: Sequence[Sequence[NamedCycles]], cycle: int) -> list[str]:
    return [span.name for spans in rows for span in spans if span.first <= cycle < span.end]
