"""One cause of a leak: the two lines whose values met, side by side, and the remedy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from ibexlab.base.run_point import RunPoint
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.traces.source import SourceCard
from ibexlab.gui.widgets.basics import ElidedLabel, button, column, label, row

if TYPE_CHECKING:
    from ibexlab.traces.explain.causes import Cause, Value


class ValueCard(SourceCard):
    """The line that produced one of the two values."""

    def __init__(self, workbench: Workbench, side: str) -> None:
        super().__init__()
        self._workbench, self._side = workbench, side
        self._point: RunPoint | None = None
        tip = "Open the debugger where this value was produced"
        self.debug = button("Debug", self._debug, "link", tip)
        self.story = label(wrap=True)
        top = row((self.title, 1), self.debug)
        self._layout.insertLayout(0, column(top, self.story, self.detail, spacing=2))

    def show_value(self, value: Value) -> None:
        made_by, self._point = value.instruction, value.point
        self.title.setText(f"{self._side}: {value.line}")
        self.story.setText(value.story)
        self.debug.setVisible(value.point is not None)
        # In a macro, the line of the call would not show the instruction.
        place = made_by and (made_by.macro or made_by.source)
        file, self._line = place or (None, None)
        self._show_file(file)
        self.detail.setVisible(file is not None and self.code is None)  # why it cannot be read
        self._centre_line()

    def _debug(self) -> None:
        if self._point:
            self._workbench.debug_requested.emit(self._point)


class CauseView(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self._cause: Cause | None = None
        self.title, self.where, self.advice = ElidedLabel("strong"), ElidedLabel(), label(wrap=True)
        tip = "Open the debugger in the cycle in which the two values meet"
        self.debug = button("Debug", self._debug, "link", tip)
        self.before, self.after = ValueCard(workbench, "Before"), ValueCard(workbench, "After")
        self.links = self.debug, self.before.debug, self.after.debug
        self.plot = button("t-curve", lambda: None, "link", "Show the plot in place of this cause")
        top = row((self.title, 1), self.plot, self.debug, spacing=12)
        sides = row((self.before, 1), (self.after, 1), spacing=6)
        self.setLayout(column(top, self.where, self.advice, (sides, 1), spacing=2))
        self.hide()

    def show_cause(self, cause: Cause) -> None:
        self._cause = cause
        self.title.setText(cause.headline)
        self.where.setText(f"At {cause.where}")
        self.advice.setText(f"{cause.kind.reason} {cause.kind.remedy}")
        self.show()
        self.before.show_value(cause.before)
        self.after.show_value(cause.after)

    def _debug(self) -> None:
        if self._cause:
            self._workbench.debug_requested.emit(self._cause.point)
