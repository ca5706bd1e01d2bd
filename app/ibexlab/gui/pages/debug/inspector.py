"""The lower part of the Debug page: what the program holds at a stop, and what stops it."""

from __future__ import annotations

import bisect
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QWidget

from ibexlab.base.presentation import Table, Text, Tone
from ibexlab.chip.registers import REGISTERS
from ibexlab.gui.model.breakpoints import Breakpoint
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.debug.debugger import Debugger, Halt
from ibexlab.gui.pages.debug.grids import Memory, Registers
from ibexlab.gui.pages.debug.inspection import Whereabouts
from ibexlab.gui.pages.debug.opening import Opened
from ibexlab.gui.pages.debug.variables import Variables
from ibexlab.gui.theme import THEME, code_font
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    action,
    action_button,
    button,
    column,
    drop_down,
    frame,
    line_edit,
    relist,
    row,
    tab_set,
    yielding,
)
from ibexlab.gui.widgets.table_view import TableView

_INSTRUCTIONS_AROUND = 60
_STACK = "the stack"


def _list(name: str) -> TableView:
    view = yielding(TableView(name), lines=2)
    view.horizontalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 3)
    return view


class Inspector(QSplitter):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False)
        self.setProperty("role", "gap")
        self._workbench = workbench
        self._debugger: Debugger | None = None
        self._halt: Halt | None = None
        self._before: Halt | None = None
        self._texts: Mapping[int, str] = {}
        self._addresses: list[int] = []
        self._stops: list[Breakpoint | str] = []

        self.writer = action(self, "Who &wrote this?", self._go_to_writer, "Ctrl+F12")
        self.watch = action(self, "W&atch it for changes", self._watch, "Ctrl+Shift+F12")
        reads = action(self, "Watch it for reads", partial(self._watch, reads=True))
        locate = action(self, "Show it in memory", self._locate)
        self._forget = action(self, "Remove the expression", self._remove_expression)

        self.variables = yielding(Variables(), lines=3)
        self.registers, self.memory = yielding(Registers(), lines=3), yielding(Memory(), lines=3)
        self.code = _list("Instructions")
        self.code.setFont(code_font())
        self.expression = line_edit("Expression", "An expression, such as *state@16")
        self.address = line_edit("Address", "An address, or an expression")
        self.region = drop_down("Field")
        self.writer_button = action_button(
            self.writer, "Who wrote this?", "link", "Go back to the instruction (Ctrl+F12)"
        )
        self.watch_button = action_button(self.watch, "Watch", "link", "Stop when it changes")
        self._memory_tab = frame(
            column(row((self.region, 2), (self.address, 3), spacing=4), self.memory, spacing=4)
        )
        self._variables_tab = frame(column(self.variables, self.expression, spacing=4))
        parts = {"Variables": self._variables_tab, "Registers": self.registers}
        self.state_tabs = tab_set(
            "State", parts | {"Memory": self._memory_tab, "Instructions": self.code}
        )

        self.stack, self.stops = _list("Call stack"), _list("Breakpoints")
        self.condition = button("Condition…", self._ask_condition, "link")
        self.remove = button("Remove", self._remove_stop, "link")
        editing = row(self.condition, self.remove, None, spacing=14)
        stops = frame(column(self.stops, editing, spacing=2))
        self.stop_tabs = tab_set("Stops", {"Call stack": self.stack, "Breakpoints": stops})
        self.stop_tabs.setCornerWidget(
            frame(row(self.writer_button, self.watch_button, spacing=14))
        )
        for part in self.state_tabs, self.stop_tabs:
            self.addWidget(part)
        self.setSizes([240, 115])

        for view in self.variables, self.registers, self.memory:
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            view.addActions([self.writer, self.watch])
            view.selectionModel().currentChanged.connect(self._enable)
        self.memory.addAction(reads)
        self.variables.addActions([reads, locate, self._forget])
        self.state_tabs.currentChanged.connect(self._draw)  # only now has the tab its size
        self.expression.returnPressed.connect(self._add_expression)
        self.address.returnPressed.connect(self._go_to_address)
        self.region.textActivated.connect(self._go_to_region)
        self.stack.chosen.connect(self._select_frame)
        self.stops.followed.connect(workbench.go_to)
        self.stops.chosen.connect(self._enable)
        workbench.breakpoints.changed.connect(self._list_stops)
        THEME.changed.connect(self._draw)
        self._enable()

    @property
    def commands(self) -> list[QAction]:
        return [self.writer, self.watch]

    def attach(self, debugger: Debugger, opened: Opened) -> None:
        self._debugger, self._halt, self._before = debugger, None, None
        self._texts, self._addresses = opened.texts, sorted(opened.texts)
        self.memory.mark_fields(opened.server.program.interface)
        relist(self.region, [*(each.name for each in self.memory.regions), _STACK])
        debugger.halted.connect(self._take_halt)
        debugger.changed.connect(self._list_stops)
        debugger.located.connect(self._show_address)
        self._list_stops()

    def detach(self) -> None:
        self._debugger = self._halt = None
        self._enable()

    def _take_halt(self, halt: Halt) -> None:
        first = self._halt is None
        if self._halt and self._halt.standing.moment.cycle != halt.standing.moment.cycle:
            self._before = self._halt
        self._halt = halt
        self._draw()
        if first:
            self._go_to_region(self.region.currentText())

    def _draw(self) -> None:
        if (halt := self._halt) is None:
            return
        self.variables.show_halt(halt, self._before)
        for grid in self.registers, self.memory:
            grid.show_standing(halt.standing, self._before.standing if self._before else None)
        self._list_code(halt.standing.moment.pc)
        rows = [
            (
                each.function,
                Text("inlined" * each.inlined, Tone.QUIET),
                each.place or f"{each.address:#x}",
            )
            for each in halt.frames
        ]
        with QSignalBlocker(self.stack):
            self.stack.show_table(Table(["function", "", "place"], rows))
            self.stack.selectRow(halt.level)
        self._enable()

    def _list_code(self, pc: int) -> None:
        here = bisect.bisect_left(self._addresses, pc)
        first = max(here - _INSTRUCTIONS_AROUND, 0)
        rows = [
            (Text("▶" * (at == pc), Tone.STRONG), Text(f"{at:x}", Tone.QUIET), self._texts[at])
            for at in self._addresses[first : here + _INSTRUCTIONS_AROUND]
        ]
        self.code.show_table(Table(["", "address", "instruction"], rows))
        if pc in self._texts:
            self.code.select(here - first)

    def _list_stops(self) -> None:
        watchpoints = self._debugger.watchpoints if self._debugger else {}
        breakpoints = list(self._workbench.breakpoints)
        rows: list[tuple[object, object]] = [
            (
                each.place,
                Text(each.problem, Tone.WARNING)
                if each.problem
                else f"if {each.condition}" * bool(each.condition),
            )
            for each in breakpoints
        ]
        rows += [("watch", what) for what in watchpoints.values()]
        places = [*(each.place for each in breakpoints), *[None] * len(watchpoints)]
        self._stops = [*breakpoints, *watchpoints]
        if (table := Table(["place", "when"], rows, places)) != self.stops.table:
            self.stops.show_table(table)
        self._enable()

    @property
    def _chosen(self) -> Whereabouts | str | None:
        """What is selected in the tab on show: a register, a byte or an expression."""
        tab: QWidget = self.state_tabs.currentWidget()
        if self._halt is None or tab is self.code:
            return None
        if tab is self._variables_tab:
            return value.expression if (value := self.variables.chosen) else None
        return (self.registers if tab is self.registers else self.memory).chosen

    @property
    def _chosen_stop(self) -> Breakpoint | str | None:
        index = self.stops.currentIndex()
        return self._stops[index.row()] if index.isValid() and self._stops else None

    def _enable(self) -> None:
        chosen = self._chosen
        for each in self.commands:
            each.setEnabled(chosen is not None)
        self._forget.setVisible(bool(self._debugger and chosen in self._debugger.expressions))
        self.condition.setEnabled(isinstance(self._chosen_stop, Breakpoint))
        self.remove.setEnabled(self._chosen_stop is not None)

    def _go_to_writer(self) -> None:
        if self._debugger and (chosen := self._chosen):
            self._debugger.go_to_writer(chosen)

    def _watch(self, *, reads: bool = False) -> None:
        if self._debugger and (chosen := self._chosen):
            if isinstance(chosen, Whereabouts):
                where = chosen.where
                chosen = f"${where}" if isinstance(where, str) else f"*(unsigned char *){where:#x}"
            self._debugger.watch(chosen, reads=reads)

    def _locate(self) -> None:
        if self._debugger and isinstance(chosen := self._chosen, str):
            self._debugger.locate(chosen)

    def _add_expression(self) -> None:
        if self._debugger and (text := self.expression.text().strip()):
            others = [each for each in self._debugger.expressions if each != text]
            self._debugger.show_expressions([*others, text])
            self.expression.clear()
            self.variables.scrollToTop()

    def _remove_expression(self) -> None:
        if self._debugger:
            kept = [each for each in self._debugger.expressions if each != self._chosen]
            self._debugger.show_expressions(kept)

    def _go_to_address(self) -> None:
        if self._debugger and (text := self.address.text().strip()):
            is_address = text.startswith("$") or text[0].isdecimal()
            bare_hex = "0x" * (text[0].isdecimal() and not text.lower().startswith("0x"))
            self._debugger.locate(f"(char *)({bare_hex}{text})" if is_address else text)

    def _go_to_region(self, name: str) -> None:
        starts = {each.name: each.addresses.start for each in self.memory.regions}
        if self._halt:
            sp = self._halt.standing.moment.registers[REGISTERS.index("sp")]
            self.memory.go_to(starts.get(name, sp))

    def _show_address(self, address: int) -> None:
        self.state_tabs.setCurrentWidget(self._memory_tab)
        if not self.memory.go_to(address) and self._debugger:
            self._debugger.warn(f"{address:#x} does not lie in data memory.")

    def _select_frame(self, level: int) -> None:
        if self._debugger:
            self._debugger.select_frame(level)

    def _ask_condition(self) -> None:
        if isinstance(stop := self._chosen_stop, Breakpoint):
            dialogs.ask_condition(self, self._workbench.breakpoints, stop.file, stop.line)

    def _remove_stop(self) -> None:
        if isinstance(stop := self._chosen_stop, Breakpoint):
            self._workbench.breakpoints.remove(stop)
        elif stop and self._debugger:
            self._debugger.unwatch(stop)
