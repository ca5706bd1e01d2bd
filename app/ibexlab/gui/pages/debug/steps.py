"""The commands that move through a run, each with its keys and its button."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPushButton, QWidget

from ibexlab.gui.widgets.basics import action, action_button, row


class Motion(NamedTuple):
    title: str
    caption: str
    keys: str
    by_line: str
    by_instruction: str
    """GDB's names for it."""
    backwards: bool = False


# In the order of their buttons. Shift turns a key's step around.
STEPS = (
    Motion("Continue backwards", "◀◀", "Ctrl+Shift+F5", "continue", "continue", backwards=True),
    Motion("Step back out", "◀ Out", "Shift+F12", "finish", "finish", backwards=True),
    Motion("Step back over", "◀ Over", "Shift+F10", "next", "next-instruction", backwards=True),
    Motion("Step back into", "◀ Into", "Shift+F11", "step", "step-instruction", backwards=True),
    Motion("Step into", "Into ▶", "F11", "step", "step-instruction"),
    Motion("Step over", "Over ▶", "F10", "next", "next-instruction"),
    Motion("Step out", "Out ▶", "F12", "finish", "finish"),
    Motion("Continue", "▶▶", "Ctrl+F5", "continue", "continue"),
)


class StepButtons(QWidget):
    def __init__(self, take: Callable[[Motion], object]) -> None:
        super().__init__()
        self.commands: list[QAction] = []
        self.buttons: dict[str, QPushButton] = {}
        self.setLayout(layout := row(spacing=2))
        for step in STEPS:
            self.commands.append(made := action(self, step.title, partial(take, step), step.keys))
            button = action_button(made, step.caption, "step", f"{step.title} ({step.keys})")
            button.setAccessibleName(step.title)
            self.buttons[step.title] = button
            layout.addWidget(button)
        layout.insertSpacing(len(STEPS) // 2, 8)
