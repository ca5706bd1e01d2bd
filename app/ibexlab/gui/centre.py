"""The middle of the window, which the editor and the page on show share."""

from __future__ import annotations

from PySide6.QtWidgets import QSplitter, QWidget

from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.pages.page import Page
from ibexlab.gui.pages.page_area import PageArea

_WHOLE = 100_000  # above any width, so that only the ratio counts


def _key(page: Page) -> str:
    return f"editor beside {page.title}"


class Centre(QSplitter):
    """Each page has its own share of the width, which a drag changes for that page alone."""

    def __init__(self, editor: QWidget, pages: PageArea) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self._editor, self._pages = editor, pages
        self._dragged: dict[Page, float | None] = {}
        self.addWidget(editor)
        self.addWidget(pages)
        self.splitterMoved.connect(self._note_share)
        pages.rearranged.connect(self._share)

    def reset(self) -> None:
        self._dragged.clear()
        self._pages.reset()

    def restore(self, preferences: Preferences) -> None:
        self._dragged = {page: preferences.share(_key(page)) for page in self._pages.pages}
        self._pages.restore(preferences)

    def keep(self, preferences: Preferences) -> None:
        self._pages.keep(preferences)
        for page in self._pages.pages:
            preferences.set_share(_key(page), self._dragged.get(page))

    def _note_share(self) -> None:
        self._dragged[self._pages.current] = self._editor.width() / self.width()

    def _share(self) -> None:
        page = self._pages.current
        width = round(_WHOLE * (self._dragged.get(page) or page.editor_share))
        self._editor.setVisible(not self._pages.wide)
        self.setSizes([width, _WHOLE - width])
