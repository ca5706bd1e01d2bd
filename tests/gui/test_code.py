"""The Code page: the disassembly beside the source."""

import pytest
from PySide6.QtCore import Qt

from gui import audit
from gui.driver import PATIENCE_MS, column_of
from ibexlab.gui.theme import THEME

MAIN = """\
#include "step.h"
int main(void) {
    uint32_t x = PROACT_IN[0];
    Trigger(1);
    PROACT_PIN(x);
    x = step(x);
    x ^= 85;
    PROACT_PIN(x);
    Trigger(0);
    return 0;
}
"""
STEP = "static inline uint32_t step(uint32_t x) {\n    return x * x + 3;\n}\n"


def listed(user, page, condition=lambda result: True):
    user.wait(lambda: page.result and user.state.idle and condition(page.result), PATIENCE_MS)
    return page.view.tables["Instructions"]


def row_of(table, mnemonic):
    return [text.split()[0] for text in column_of(table, "instruction")].index(mnemonic)


def colour_on_screen(table, row):
    cell = table.visualRect(table.model().index(row, 0))
    return table.viewport().grab().toImage().pixelColor(cell.left() + 1, cell.center().y()).name()


def shades(editor):
    selections = editor.extraSelections()
    return {s.cursor.blockNumber() + 1: s.format.background().color().name() for s in selections}


@pytest.mark.slow
def test_source_and_instructions_follow_each_other_through_inlining(launch, make_experiment):
    user = launch(make_experiment({"main.c": MAIN, "step.h": STEP}))
    page = user.turn_to("Code")
    user.see("See the code as compiled")
    user.choose("Compile")
    table = listed(user, page)
    assert column_of(table, "cycles") == []
    multiply, xor = row_of(table, "mul"), row_of(table, "xor")
    bands = shades(user.editor)
    assert colour_on_screen(table, multiply) == bands[6] != bands[7] == colour_on_screen(table, xor)

    for _ in range(5):
        user.qtbot.keyClick(user.editor, Qt.Key.Key_Down)
    user.see("main.c:6: 2 instructions")
    assert colour_on_screen(table, multiply) == THEME.colours.selection
    assert colour_on_screen(table, xor) == bands[7]

    user.click_row(table, multiply)
    assert (user.window.editors.document.path.name, user.editor.line) == ("step.h", 2)
    user.see("step step.h:2 ‹ main main.c:6")  # noqa: RUF001
    table.setFocus()
    for _ in range(xor - multiply):
        user.qtbot.keyClick(table, Qt.Key.Key_Down)
    assert (user.window.editors.document.path.name, user.editor.line) == ("main.c", 7)
    assert user.window.focusWidget() is table
    assert audit.faults(user.window) == []

    user.append(" ")
    user.see("Out of date")
    assert 7 not in shades(user.editor)

    def press_run_once(_):
        if page.works_unasked and not pressed:
            pressed.append(user.window.header.run.text())
            user.click(user.window.header.run)

    pressed = []
    user.window.workbench.changed.connect(press_run_once)
    user.choose("Compile")
    listed(user, page, lambda result: result.profile)
    assert "Count" in pressed[0] and "Stopped" not in user.window.messages.log.toPlainText()


@pytest.mark.slow
def test_it_lists_nothing_while_hidden_and_then_what_the_edit_changed(launch, make_experiment):
    user = launch(make_experiment({"main.c": MAIN, "step.h": STEP}))
    user.turn_to("Run")
    user.run()
    before = user.page.result.cycles
    user.editor.find("x ^= 85;")
    user.qtbot.keyClicks(user.editor, "x ^= 85; x *= x;")
    user.run()
    assert "Against the other build" not in user.shown()
    (hidden,) = (page for page in user.window.page_area.pages if page.title == "Code")
    assert hidden.result is None

    page = user.turn_to("Code")
    table = listed(user, page)
    assert sum(int(text or 0) for text in column_of(table, "cycles")) == before + 3
    assert "+3 cycles; 1 instruction added and 0 removed in 1 function" in user.verdict()
    changes = page.view.tables["Changes"]
    added = column_of(changes, "").index("+")
    assert column_of(changes, "instruction")[added].split()[0] == "mul"
    assert column_of(page.view.tables["Functions"], "± cycles")[0] == "+3"

    user.pick(page.against, "No comparison")
    listed(user, page, lambda result: result.before is None)
    assert "Changes" not in page.view.tables
    assert user.run_copied_command()["verdict"] == user.verdict()
    user.turn_to("Run")
    assert len(shades(user.editor)) == 1


@pytest.mark.slow
def test_the_button_counts_the_cycles_of_assembly_in_macros(launch):
    user = launch("aes")
    page = user.turn_to("Code")
    user.pick(user.window.parameters.lists["IMPL"], "asm")
    user.pick(page.form.boxes["window"], "cipher")
    user.run()
    table = listed(user, page)
    assert "cycles in cipher" in user.verdict()
    table.select(row_of(table, "lbu"))
    assert user.window.editors.document.path.name == "rounds.inc"
    assert "lbu" in user.editor.textCursor().block().text()
    user.see("sub_byte rounds.inc:")


def test_a_mistake_in_the_source_leaves_the_listing_and_starts_no_more_jobs(
    launch, make_experiment
):
    user = launch(make_experiment({"main.c": MAIN, "step.h": STEP}))
    page = user.turn_to("Code")
    user.run()
    first = page.result
    user.append("oops")
    user.run()
    user.see("Out of date")
    assert user.state.idle and user.state.error
    assert page.result is first
