"""A message in place: what happened, what to do, and links that do it."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QBoxLayout, QFrame

from ibexlab.base.presentation import Message, Tone
from ibexlab.gui.widgets.basics import button, clear, column, label, literal, row, set_tone

Links = Mapping[str, Callable[[], object]]
_MAX_CHARACTERS = 700
_LONG_WORD = re.compile(r"\w{42}(?=\w)")  # a label would cut it off rather than break it


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.title = label(role="strong", wrap=True)
        self.detail = label(wrap=True)
        self._links = row(spacing=16)
        self.setLayout(column(self.title, self.detail, self._links, spacing=2, margins=(12, 6)))
        self.hide()

    def show_message(self, message: Message, links: Links | None = None) -> None:
        self.say(message.tone, marked(message.tone, message.headline), message.detail, links)

    def say(self, tone: Tone, title: str, detail: str = "", links: Links | None = None) -> None:
        set_tone(self, tone)
        set_tone(self.title, tone)
        self.title.setText(_fitted(title))
        self.detail.setText(_fitted(detail))
        self.detail.setVisible(bool(detail))
        self.setAccessibleName(title)
        clear(self._links)
        self._links.setDirection(QBoxLayout.Direction.LeftToRight)
        if links:
            for text, on_click in links.items():
                self._links.addWidget(button(literal(text), on_click, "link"))
            self._links.addStretch()
        self.show()

    def list_links(self, links: Links) -> None:
        """One below the other, for a narrow place."""
        clear(self._links)
        self._links.setDirection(QBoxLayout.Direction.TopToBottom)
        for text, on_click in links.items():
            link = button(literal(text), on_click, "link", text)
            self._links.addWidget(link, 0, Qt.AlignmentFlag.AlignLeft)


def mark_outdated(notice: Notice, reason: str | None) -> None:
    if reason:
        notice.say(Tone.WARNING, f"Out of date. {reason}.")
    else:
        notice.hide()


def marked(tone: Tone, text: str) -> str:
    """With a sign for the tone, so that colour alone does not carry it."""
    return {Tone.GOOD: "✓ ", Tone.BAD: "✗ "}.get(tone, "") + text


def _fitted(text: str) -> str:
    shortened = text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "…"
    return _LONG_WORD.sub("\\g<0>\n", shortened)
