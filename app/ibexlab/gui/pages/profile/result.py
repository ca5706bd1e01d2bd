"""A profile: its totals, its tables, and the instructions of one function."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QWidget

from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.profile.sheet import TABLES, Listing, Sheet, change_entry
from ibexlab.gui.theme import code_font
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    column,
    count,
    frame,
    label,
    row,
    set_tone,
    tab_set,
)
from ibexlab.gui.widgets.halves import Halves
from ibexlab.gui.widgets.origin_badge import OriginBadge
from ibexlab.gui.widgets.table import Table
from ibexlab.toolchain.code_map import Instruction


class ProfileView(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.sheet: Sheet | None = None
        self._function = ""

        self._cycles, self._change = label(role="tally"), label(role="strong")
        self._facts = label(role="muted", wrap=True)
        origin = OriginBadge()
        origin.show_origin(simulated=True)
        top = row(self._cycles, self._change, None, origin, spacing=12)
        card = frame(column(top, self._facts, spacing=0, margins=(12, 6)), "card")

        self.tables = {title: Table(title) for title in TABLES}
        self.tabs = tab_set("Breakdown", self.tables)
        self.code = Table("Instructions")
        self.code.setFont(code_font())
        self._title = ElidedLabel("strong")
        self._title.setContentsMargins(0, 5, 0, 3)
        for table in *self.tables.values(), self.code:
            table.setProperty("role", "card")
        for title, table in self.tables.items():
            table.chosen.connect(partial(self._choose, title))
            table.picked.connect(partial(self._follow, title))
        self.code.picked.connect(self._follow_instruction)

        listing = frame(column(self._title, self.code, spacing=4))
        self.setLayout(layout := column(card, spacing=4))
        layout.addWidget(Halves(self.tabs, listing, (4, 6)), 1)

    def show_sheet(self, sheet: Sheet) -> None:
        self.sheet = sheet
        cycles, before = sheet.total.cycles, sheet.baseline_cycles
        self._cycles.setText(count(cycles, "cycle"))
        self._change.setVisible(before is not None)
        if before is not None:
            change = change_entry(cycles - before)
            share = f" ({cycles / before - 1:+.1%})" if before else ""
            self._change.setText(change.text + share if change.number else "no change")
            set_tone(self._change, change.tone)
        facts = [
            count(sheet.total.executions, "instruction"),
            f"peak stack {sheet.profile.result.stack_bytes or 0:,} B",
            f"{sheet.misaligned:,} misaligned",
        ]
        self._facts.setText(" · ".join(facts))
        for title, table in self.tables.items():
            table.show_rows(sheet.tables[title].headings, sheet.tables[title].rows)
        self.tabs.setTabVisible(TABLES.index("Misaligned"), bool(sheet.misaligned))
        if self._function not in sheet.code:
            dearest = next(iter(sheet.tables["Functions"].leads_to), None)
            self._function = dearest.function if dearest else ""
        self._list_function()

    @property
    def _listing(self) -> Listing:
        assert self.sheet is not None
        return self.sheet.code.get(self._function) or Listing(())

    def _list_function(self) -> None:
        self._title.setText(f"Instructions of {self._function}" if self._function else "")
        self.code.show_rows(self._listing.headings, self._listing.rows)

    def _choose(self, title: str, index: int) -> None:
        if self.sheet and (instruction := self.sheet.tables[title].leads_to[index]):
            self._function = instruction.function
            self._list_function()
            self.code.select(self._listing.leads_to.index(instruction))

    def _follow(self, title: str, index: int) -> None:
        if self.sheet:
            self._reveal(self.sheet.tables[title].leads_to[index])

    def _follow_instruction(self, index: int) -> None:
        self._reveal(self._listing.leads_to[index], in_macro=True)

    def _reveal(self, instruction: Instruction | None, *, in_macro: bool = False) -> None:
        if instruction and in_macro and instruction.macro:
            self._workbench.reveal(*instruction.macro)
        elif instruction and instruction.file and instruction.file.is_file():
            self._workbench.reveal(instruction.file, instruction.line)
