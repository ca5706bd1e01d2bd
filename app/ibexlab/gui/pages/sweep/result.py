"""The results of sweeps, one at a time: table, failures and warnings, and the chart."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.page import link_to_source
from ibexlab.gui.pages.sweep.sheet import Remark, Sheet
from ibexlab.gui.widgets.bar_chart import BarChart
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    clear,
    column,
    drop_down,
    frame,
    label,
    row,
    scrolling,
)
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.origin_badge import OriginBadge
from ibexlab.gui.widgets.table import Table

_MAX_REMARKS = 20
_LEAST_HEIGHT = 160


class SweepView(QWidget):
    def __init__(self, workbench: Workbench, export: QWidget) -> None:
        super().__init__()
        self._workbench = workbench
        self.sheets: Sequence[Sheet] = ()
        self._remarks: Sequence[Remark] = ()
        self._picked = False

        self.picker = drop_down()
        self.picker.setAccessibleName("Sweep on show")
        self.picker.activated.connect(self._pick)
        self._title = ElidedLabel("strong")
        self.table = Table("Results of the sweep")
        self.table.setProperty("role", "card")
        self.notes = label(role="muted", wrap=True)
        self._notices = column(spacing=6)
        self._quantity = label(role="strong", wrap=True)
        self.chart = BarChart()
        self._plot = frame(column(self._quantity, self.chart, spacing=4, margins=(12, 8)), "card")

        top = row()
        for title in self.picker, self._title:
            top.addWidget(title, 1)
        self.origin = OriginBadge()
        top.addWidget(self.origin)
        top.addWidget(export)
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._splitter.setProperty("role", "gap")
        self._splitter.addWidget(self.table)
        self._splitter.addWidget(scrolling(frame(column(self._notices, self._plot, None))))
        self._splitter.setMinimumHeight(_LEAST_HEIGHT)
        self._splitter.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self._splitter.setSizes([_LEAST_HEIGHT, _LEAST_HEIGHT])
        self.setLayout(layout := column(top, spacing=6))
        layout.addWidget(self._splitter, 1)
        layout.addWidget(self.notes)

    def show_sheets(self, sheets: Sequence[Sheet]) -> None:
        """Until the user picks one, show the first that failed, or else the one under way."""
        self.sheets = sheets
        if len(sheets) != self.picker.count():
            self._picked = False
            self.picker.clear()
            self.picker.addItems([""] * len(sheets))
        for index, sheet in enumerate(sheets):
            self.picker.setItemText(index, sheet.title)
        self.picker.setVisible(len(sheets) > 1)
        self._title.setVisible(len(sheets) == 1)
        if not sheets:
            return
        if not self._picked:
            failed = [index for index, sheet in enumerate(sheets) if sheet.failed]
            begun = [index for index, sheet in enumerate(sheets) if sheet.rows]
            self.picker.setCurrentIndex(min(failed, default=max(begun, default=0)))
        self._show(sheets[self.picker.currentIndex()])

    def _pick(self, index: int) -> None:
        self._picked = True
        self._show(self.sheets[index])

    def _show(self, sheet: Sheet) -> None:
        self._title.setText(sheet.title)
        self.origin.show_origin(simulated=sheet.simulated)
        self.origin.setVisible(sheet.simulated is not None)
        self.table.show_rows(sheet.headings, sheet.rows)
        self.notes.setText(" ".join(sheet.notes))
        self._quantity.setText(sheet.quantity[:1].upper() + sheet.quantity[1:])
        self.chart.show_bars(sheet.bars)
        self._plot.setVisible(any(bar.value is not None for bar in sheet.bars))
        remarks = sheet.remarks[:_MAX_REMARKS]
        if rest := sheet.remarks[_MAX_REMARKS:]:
            remarks.append(Remark("muted", f"And {len(rest):,} more, which the JSON export has."))
        if remarks != self._remarks:
            self._remarks = remarks
            clear(self._notices)
            for tone, title, detail, file, line in remarks:
                self._notices.addWidget(notice := Notice())
                notice.say(tone, title, detail, link_to_source(self._workbench, file, line))
