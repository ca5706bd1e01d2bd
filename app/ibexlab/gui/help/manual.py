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

_CONTENTS = "contents.md"
_JOB_OR_PAGE = re.compile(r"^(?:## (.+)|- \[(.+?)\]\((.+?)\))", re.MULTILINE)
_PICTURE_WIDTH = 720
_CONTENTS_LETTERS = 32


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

        self._items: dict[Path, QTreeWidgetItem] = {}
        self._list_pages()
        self.contents.currentItemChanged.connect(self._show)
        self.text.anchorClicked.connect(self._follow)
        self.turn_to("gui.md")
        THEME.changed.connect(self._show)

    def turn_to(self, name: str) -> None:
        if item := self._items.get(paths.MANUAL / name):
            self.contents.setCurrentItem(item)

    def _list_pages(self) -> None:
        """As the manual's own contents have them: under the job that they serve."""
        contents = (paths.MANUAL / _CONTENTS).read_text(encoding="utf-8")
        bold = self.font()
        bold.setBold(True)
        for job, title, name in _JOB_OR_PAGE.findall(contents):
            item = QTreeWidgetItem(self.contents, [job or title])
            item.setToolTip(0, job or title)
            if job:
                item.setFlags(Qt.ItemFlag.NoItemFlags)
                item.setFont(0, bold)
            else:
                self._items[paths.MANUAL / name] = item

    def _follow(self, link: QUrl) -> None:
        file = paths.linked_from_manual(link.path())
        if not link.isRelative():
            QDesktopServices.openUrl(link)
        elif file in self._items or not link.path():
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
        chosen = self.contents.currentItem()
        page = next(page for page, item in self._items.items() if item is chosen)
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
