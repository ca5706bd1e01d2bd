"""A user at the Debug page, and a program for them to step through."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QTreeWidgetItemIterator

from gui.driver import PATIENCE_MS
from ibexlab.gui.pages.debug.page import DebugPage

SUMS = """int total;
static inline __attribute__((always_inline)) void add(int x) {
    total += x;
}
__attribute__((noinline)) int twice(int x) {
    add(x);
    return 2 * x;
}
int main(void) {
    int sum = 0;
    Trigger(1);
    for (int i = 0; i < 4; i++) {
        // no code
        sum += twice(PROACT_IN[i]);
    }
    Trigger(0);
    PROACT_OUT[0] = sum;
    return 0;
}
"""
MANIFEST = 'flags = ["-Og"]\nwindows = ["sums"]\ninputs.input.example = "01020304"\n'
LEFT = Qt.MouseButton.LeftButton


class Debugging:
    def __init__(self, user):
        self.user, self.page = user, user.window.page_area.page(DebugPage)
        self.inspector = self.page.inspector

    def settle(self):
        def still():
            debugger = self.page.debugger
            return self.user.state.idle and (debugger is None or debugger.machine.idle)

        self.user.wait(still, PATIENCE_MS)
        assert self.user.state.error is None

    def click(self, widget):
        self.user.click(widget)
        self.settle()

    def start(self):
        self.user.turn_to("Debug")
        self.click(self.user.window.header.run)

    def step(self, *titles):
        for title in titles:
            self.click(self.page.steps.buttons[title])

    def enter(self, box, text):
        self.user.fill(box, text)
        self.user.qtbot.keyClick(box, Qt.Key.Key_Return)
        self.settle()

    def click_margin(self, line):
        editor = self.user.editor
        block = editor.document().findBlockByNumber(line - 1)
        area = editor.blockBoundingGeometry(block).translated(editor.contentOffset())
        self.user.qtbot.mouseClick(editor.gutter, LEFT, pos=QPoint(8, int(area.center().y())))
        self.settle()

    def set_condition(self, line, condition):
        self.user.editor.go_to(line)
        self.user.on_dialog(lambda dialog: (dialog.setTextValue(condition), dialog.accept()))
        self.user.choose("Breakpoint with a condition…")
        self.settle()

    def variable(self, name):
        items = (each.value() for each in QTreeWidgetItemIterator(self.inspector.variables))
        return next(item for item in items if item.text(0) == name)

    def choose_variable(self, name):
        tree = self.inspector.variables
        self.inspector.state_tabs.setCurrentIndex(0)
        centre = tree.visualItemRect(self.variable(name)).center()
        self.user.qtbot.mouseClick(tree.viewport(), LEFT, pos=centre)

    def choose_register(self, name):
        grid = self.inspector.registers
        self.inspector.state_tabs.setCurrentWidget(grid)
        cells = (grid.model().index(row, column) for row in range(8) for column in range(4))
        cell = next(each for each in cells if each.data().split()[0] == name)
        self.user.qtbot.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(cell).center())
        return int(cell.data().split()[1], 16)

    def field(self, name, size):
        """As the memory's grid shows it."""
        memory, shown = self.inspector.memory, []
        start = next(each.addresses.start for each in memory.regions if each.name == name)
        for address in range(start, start + size):
            memory.go_to(address)
            shown.append(memory.currentIndex().data())
        return bytes.fromhex("".join(shown))

    @property
    def line(self):
        return self.user.editor.gutter.halt_line

    @property
    def cycle(self):
        return int(self.page.cycle.text().replace(",", ""))

    @property
    def status(self):
        return self.page.status.text()
