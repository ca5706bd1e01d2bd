"""The pages of docs/, which need no browser and no network."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QColor,
    QDesktopServices,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextTable,
)
from PySide6.QtWidgets import QTextBrowser, QTreeWidget, QTreeWidgetItem, QWidget

from ibexlab.base import paths
from ibexlab.gui.editor.find_bar import FindBar
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets.basics import action, column, row
from ibexlab.gui.widgets.reading_order import Dialog

_FIRST_PAGES = ("tutorial.md", "gui.md")
_PICTURE_WIDTH = 720
_CONTENTS_LETTERS = 24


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
        self.find_bar = FindBar(lambda: self.text)
        self.addAction(action(self, "Find", self.find_bar.begin, "Ctrl+F"))
        self.addAction(action(self, "Find next", self.find_bar.find_next, "F3"))
        self.setLayout(row(self.contents, column(self.text, self.find_bar, spacing=0), spacing=0))

        pages = sorted(paths.MANUAL.glob("*.md"), key=_title)
        first = [page for name in _FIRST_PAGES for page in pages if page.name == name]
        self._pages = list(dict.fromkeys([*first, *pages]))
        for page in self._pages:
            QTreeWidgetItem(self.contents, [title := _title(page)]).setToolTip(0, title)
        self.contents.currentItemChanged.connect(self._show)
        self.text.anchorClicked.connect(self._follow)
        self.turn_to("gui.md")
        THEME.changed.connect(self._show)

    def turn_to(self, name: str) -> None:
        for index, page in enumerate(self._pages):
            if page.name == name and (item := self.contents.topLevelItem(index)):
                self.contents.setCurrentItem(item)

    def _follow(self, link: QUrl) -> None:
        file = paths.linked_from_manual(link.path())
        if not link.isRelative():
            QDesktopServices.openUrl(link)
        elif file in self._pages or not link.path():
            self.turn_to(file.name)
            self._scroll_to(link.fragment())
        else:
            QDesktopServices.openUrl(QUrl.fromLocalFile(file))

    def _scroll_to(self, anchor: str) -> None:
        document = self.text.document()
        for block in _blocks(document):
            if block.blockFormat().headingLevel() and _anchor(block.text()) == anchor:
                top = document.documentLayout().blockBoundingRect(block).top()
                self.text.verticalScrollBar().setValue(int(top))

    def _show(self) -> None:
        page = self._pages[self.contents.currentIndex().row()]
        self.text.setMarkdown(page.read_text(encoding="utf-8"))
        _rule_tables(self.text.document())
        _space_blocks(self.text.document())


def _anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    return map(document.findBlockByNumber, range(document.blockCount()))


def _rule_tables(document: QTextDocument) -> None:
    for table in document.rootFrame().childFrames():
        if not isinstance(table, QTextTable):
            continue
        style = table.format()
        style.setCellPadding(5)
        style.setBorder(0)
        style.setBorderCollapse(True)
        style.setBottomMargin(10)
        table.setFormat(style)
        for down, across in product(range(table.rows()), range(table.columns())):
            cell = table.cellAt(down, across)
            edges = cell.format().toTableCellFormat()
            edges.setBorder(0)
            edges.setBottomBorder(1)
            edges.setBottomBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
            edges.setBottomBorderBrush(QColor(THEME.colours.border))
            cell.setFormat(edges)


def _space_blocks(document: QTextDocument) -> None:
    """Qt sets Markdown without air around headings, and code like any other text."""
    for block in _blocks(document):
        style = block.blockFormat()
        if style.headingLevel() > 1:
            style.setTopMargin(22)
            style.setBottomMargin(6)
        elif style.hasProperty(QTextFormat.Property.BlockCodeFence):
            style.setBackground(QColor(THEME.colours.hover))
        else:
            continue
        QTextCursor(block).setBlockFormat(style)
