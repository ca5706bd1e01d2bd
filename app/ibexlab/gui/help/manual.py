"""The pages of docs/, which need no browser and no network."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QColor, QDesktopServices, QImage, QTextCursor, QTextDocument, QTextTable
from PySide6.QtWidgets import QTextBrowser, QTreeWidget, QTreeWidgetItem, QWidget

from ibexlab import paths
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets.basics import row
from ibexlab.gui.widgets.reading_order import Dialog

_FIRST_PAGES = ("tutorial.md", "gui.md")
_PICTURE_WIDTH = 720
_CONTENTS_LETTERS = 30


def _title(page: Path) -> str:
    with page.open(encoding="utf-8") as text:
        return text.readline().strip("# \n")


class _Browser(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture, ratio = QImage(paths.MANUAL / QUrl(name).path()), self.devicePixelRatio()
        if picture.width() > (widest := round(_PICTURE_WIDTH * ratio)):
            picture = picture.scaledToWidth(widest, Qt.TransformationMode.SmoothTransformation)
            picture.setDevicePixelRatio(ratio)
        return picture


class Manual(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Manual")
        self.resize(parent.size() * 0.85)
        self.contents = QTreeWidget()
        self.contents.setHeaderHidden(True)
        self.contents.setRootIsDecorated(False)
        self.contents.setAccessibleName("Contents")
        self.contents.setProperty("role", "sidebar")
        self.contents.setFixedWidth(_CONTENTS_LETTERS * self.fontMetrics().horizontalAdvance("n"))
        self.text = _Browser(openLinks=False)
        self.text.setAccessibleName("Page of the manual")
        self.text.document().setDocumentMargin(20)
        self.setLayout(row(self.contents, self.text, spacing=0))

        pages = sorted(paths.MANUAL.glob("*.md"), key=_title)
        first = [page for name in _FIRST_PAGES for page in pages if page.name == name]
        self._pages = list(dict.fromkeys([*first, *pages]))
        for page in self._pages:
            QTreeWidgetItem(self.contents, [_title(page)])
        self.contents.currentItemChanged.connect(self._show)
        self.text.anchorClicked.connect(self._follow)
        self.turn_to("gui.md")

    def turn_to(self, name: str) -> None:
        for index, page in enumerate(self._pages):
            if page.name == name and (item := self.contents.topLevelItem(index)):
                self.contents.setCurrentItem(item)

    def _follow(self, link: QUrl) -> None:
        if not link.isRelative():
            QDesktopServices.openUrl(link)
        elif (file := paths.MANUAL / link.path()) in self._pages:
            self.turn_to(file.name)
        elif link.path():
            QDesktopServices.openUrl(QUrl.fromLocalFile(file.resolve()))

    def _show(self, item: QTreeWidgetItem) -> None:
        page = self._pages[self.contents.indexOfTopLevelItem(item)]
        self.text.setMarkdown(page.read_text(encoding="utf-8"))
        self._loosen()

    def _loosen(self) -> None:
        """Qt sets Markdown without air around headings or in tables."""
        document = self.text.document()
        for table in document.rootFrame().childFrames():
            if isinstance(table, QTextTable):
                style = table.format()
                style.setCellPadding(5)
                style.setCellSpacing(0)
                style.setBorderCollapse(True)
                style.setBorderBrush(QColor(THEME.colours.border))
                table.setFormat(style)
        block = document.begin().next()
        while block.isValid():
            if (spacing := block.blockFormat()).headingLevel():
                spacing.setTopMargin(22)
                QTextCursor(block).setBlockFormat(spacing)
            block = block.next()
