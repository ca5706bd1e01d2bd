"""What a programmer's hands expect of the editor, by the keys that they would press."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import ibexlab
from gui.audit import MARKUP, faults
from ibexlab.gui.editor.code_edit import CodeEdit, dimmed_ink
from ibexlab.gui.editor.completion import Completion
from ibexlab.gui.editor.file_dialogs import RenameDialog
from ibexlab.gui.model.documents import Document
from ibexlab.gui.theme import THEME

MANIFEST = """\
sources = ["main.c", "{IMPL}"]
[parameters.IMPL]
values = ["slow", "fast"]
[inputs.key]
size = 4
[inputs.message]
max_size = 8
primary = true
"""
MAIN = f"""\
int step(int);
int main(void) {{
#ifdef IMPL_FAST
    return step(2); // {MARKUP}
#else
    return step(proact_random());
#endif
}}
"""
STEP = "int step(int x) { return x; }\n"
FILES = {"experiment.toml": MANIFEST, "main.c": MAIN, "slow/step.c": STEP, "fast/step.c": STEP}


def press(*keys):
    for each in keys:
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(each))


def write(text):
    for number, line in enumerate(text.split("\n")):
        press(*["Return"] * bool(number))
        QTest.keyClicks(QApplication.focusWidget(), line)


def put_cursor(editor, before):
    editor.go_to(1)
    assert editor.find(before)
    press("Left")


@pytest.fixture
def editor_of(qtbot, tmp_path):
    def show(name, text=""):
        editor = CodeEdit(Document(tmp_path / name, text.encode(), QApplication.instance()))
        qtbot.addWidget(editor)
        with qtbot.waitActive(editor):
            editor.show()
            editor.activateWindow()
        return editor

    return show


@pytest.fixture
def user(launch, make_experiment):
    user = launch(make_experiment(FILES))
    user.window.activateWindow()
    user.editor.setFocus()
    user.wait(lambda: user.editor.hasFocus() and user.window.workbench.present_build.extent)
    return user


def marked(editor, colour):
    found = editor.extraSelections()
    return [
        each.cursor.selectedText().strip()
        for each in found
        if each.cursor.hasSelection()
        and colour
        in (each.format.foreground().color().name(), each.format.background().color().name())
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.c", 'void f() { // {\n    if (a) {\n        g("{");\n    }\n\n    h();\n}\nint x;'),
        ("a.c", "if (a &&\nb) {\n    f(\n        1\n    );\n}"),
        (
            "a.c",
            "switch (a) {\n    case 1:\n        f();\n    case 2:\n    default:\n        g();\n}",
        ),
        ("a.c", "for (;;)\n    if (a)\n        f();\nif (g(b))\n    h();\nelse\n{\n    i();\n}"),
        ("a.S", "main:\n    li a0, 0 # not a label:\n1:\n    ret"),
        ("a.py", "if a:\n    if b:\n        x\n    else:\n        y"),
        ("a.py", "def f():\n    x = [\n        1,\n    ]\n    return x"),
        ("a.sv", "always_comb begin\n  x = '{\n    1\n  };"),
        ("a.sv", "always begin\n  case (b)\n    0: begin end\n  endcase\n  end_x = 1;\nend\nx"),
        ("a.sv", "if (a) begin\n  x;\nend else begin\n  // begin\nend\nx"),
        ("a.S", ".macro m\n    .if 1\n        nop\n    .else\n        ret\n    .endif\n.endm\nnop"),
        ("a.toml", "values = [\n    1,\n]"),
    ],
)
def test_text_that_is_typed_without_margins_gets_them(editor_of, name, text):
    editor = editor_of(name)
    write("\n".join(line.lstrip() for line in text.split("\n")))
    assert editor.toPlainText() == text


def test_a_block_is_indented_as_the_file_is_and_each_key_is_one_step(editor_of):
    editor = editor_of(
        "a.c", original := "/* 😀 */ if (a &&\n      b) {}\nf() {\n  x;\n  {\n    y;\n"
    )
    press("Down", "End", "Left", "Return")
    assert editor.toPlainText().startswith("/* 😀 */ if (a &&\n      b) {\n  \n}\n")
    assert (editor.line, editor.column) == (3, 2)
    press("Ctrl+Z")
    assert editor.toPlainText() == original
    editor.go_to(6, 5)
    press("Home", "Backspace")
    assert editor.toPlainText().endswith("{\n  y;\n")


@pytest.mark.parametrize("step", ["    ", "\t"])
def test_tab_indents_the_selected_lines_and_shift_tab_takes_it_back(editor_of, step):
    editor = editor_of("a.c", original := f"one\n\n{step}two\nthree\n")
    press(*["Shift+Down"] * 3, "Tab", "Tab")
    assert editor.toPlainText() == f"{step * 2}one\n\n{step * 3}two\nthree\n"
    QTest.keyClick(editor, Qt.Key.Key_Backtab, Qt.KeyboardModifier.ShiftModifier)
    assert editor.toPlainText() == f"{step}one\n\n{step * 2}two\nthree\n"
    press(*["Ctrl+Z"] * 3)
    assert editor.toPlainText() == original


def test_an_else_that_was_moved_back_by_hand_stays_there(editor_of):
    editor = editor_of("a.py", text := "if a:\n    if b:\n        x\n    else:")
    press("Ctrl+End", "Return")
    assert editor.toPlainText() == text + "\n        "


def test_brackets_pair_up_outside_comments_and_strings(editor_of):
    editor = editor_of("a.c", '/* 😀 */ f(")", /* (\n) */ g(x)) ]')
    put_cursor(editor, '(")')
    assert marked(editor, THEME.colours.selection) == ["(", ")"]
    editor.go_to_bracket()
    assert (editor.line, editor.column) == (2, 9)
    press("End")
    assert marked(editor, THEME.colours.bad) == ["]"]


def test_systemverilog_is_coloured(editor_of):
    lines = ["module m; /* wire", "*/ logic [3:0] wired = 4'hf; assign y = '0; // end"]
    editor = editor_of("a.sv", "\n".join(lines))
    QApplication.processEvents()
    found = {}
    for number, line in enumerate(lines):
        for each in editor.document().findBlockByNumber(number).layout().formats():
            found[line[each.start :][: each.length]] = each.format.foreground().color().name()
    colours = THEME.colours
    assert found == {
        **dict.fromkeys(["module", "assign"], colours.keyword),
        **dict.fromkeys(["/* wire", "*/", "// end"], colours.muted),
        **dict.fromkeys(["3", "0", "4'hf", "'0"], colours.number),
        "logic": colours.type,
    }


@pytest.mark.slow
def test_what_is_commented_out_is_a_comment_to_the_real_tools(launch, make_experiment):
    junk = "  if junk\n\n  1: error\n"
    files = {
        "main.c": junk + "int main(void) { return 0; }\n",
        "a.S": junk + '#include "for_cpp.inc"\n.include "for_as.inc"\n',
        "b.s": junk,
        "for_as.inc": junk,
        "for_cpp.inc": junk + "#define X\n",
        "experiment.toml": junk + 'reference = "model.py"\n',
        "model.py": junk + "def reference(inputs, parameters): return b''\n",
    }
    user = launch(folder := make_experiment(files))
    user.window.activateWindow()
    for name, text in files.items():
        user.window.workbench.reveal(folder / name, 1)
        user.wait(user.editor.hasFocus)
        press("Shift+Down", "Shift+Down", "Shift+Down", "Ctrl+/", "Ctrl+/")
        assert user.editor.toPlainText() == text
        press("Ctrl+Z")
    press("Ctrl+Shift+S")
    assert (folder / "main.c").read_text().startswith("  // if junk\n\n  // 1: error\nint")
    assert ibexlab.run(folder).output == b""


def test_completion_offers_fields_unasked_and_other_names_on_request(user):
    def offered():
        box = user.editor.findChild(Completion)
        rows = range(box.topLevelItemCount() * box.isVisible())
        return [box.topLevelItem(row).text(0) for row in rows]

    press("Ctrl+End")
    write("proact_in.")
    assert offered() == ["key", "message", "message_length"]
    write("m")
    press("Down", "Tab")
    write(" IMPL_")
    assert offered() == []
    press("Ctrl+Space")
    assert offered() == ["IMPL_SLOW", "IMPL_FAST"]
    press("Return")
    write(" proact_ran")
    assert offered() == ["proact_random", "proact_random_bytes"]
    press("Escape")
    write(" proact_in.key\n// proact_in.")
    assert offered() == []
    typed = "proact_in.message_length IMPL_SLOW proact_ran proact_in.key\n// proact_in."
    assert user.editor.toPlainText() == MAIN + typed

    write("\nste")
    press("Ctrl+Space", "Return", "Ctrl+Z")
    assert user.editor.toPlainText().endswith("\nste")


def test_a_definition_is_that_of_the_present_build_and_there_is_a_way_back(user):
    def place():
        path = user.window.editors.document.path
        return f"{path.parent.name}/{path.name}", user.editor.line

    start = place()[0], 6
    put_cursor(user.editor, "step(proact")
    press("F12")
    user.wait(lambda: place() == ("slow/step.c", 1))
    press("Alt+Left")
    assert place() == start
    press("Alt+Right")
    assert place() == ("slow/step.c", 1)
    press("Alt+Left")

    put_cursor(user.editor, "random")
    point = user.editor.cursorRect().center()
    QTest.mouseClick(user.editor.viewport(), Qt.LeftButton, Qt.ControlModifier, point)
    user.wait(lambda: place()[0] == "runtime/proact.h")
    assert "static inline" in user.editor.textCursor().block().text()
    press("Alt+Left")
    put_cursor(user.editor, "return")
    press("Ctrl+Return")
    user.see("No definition of return was found.")
    assert user.editor.toPlainText() == MAIN


@pytest.mark.slow
def test_dimming_follows_the_parameters_and_files_of_one_name_are_told_apart(user):
    def dimmed():
        entries = user.window.sources.entries.items()
        paths = [str(path.relative_to(folder)) for path, item in entries if item.font(0).italic()]
        return paths, [text[:13] for text in marked(user.editor, dimmed_ink())]

    folder = user.state.experiment.path
    assert dimmed() == (["fast", "fast/step.c"], ["return step(2"])
    user.pick(user.window.parameters.lists["IMPL"], "fast")
    user.wait(lambda: dimmed() == (["slow", "slow/step.c"], ["return step(p"]))

    put_cursor(user.editor, "def IMPL")
    write("n")
    user.wait(lambda: dimmed()[1] == [])
    press("Ctrl+S")
    user.wait(lambda: dimmed()[1] == ["return step(2"])
    write("#\n#error")
    press("Ctrl+S")
    user.see("Nothing is dimmed")
    assert dimmed() == ([], [])
    user.window.editors.document.replace_text(MAIN)
    press("Ctrl+S")

    user.window.workbench.reveal(folder / "slow/step.c")
    user.see("does not use this file")
    tabs = user.window.editors.tabs
    assert [tabs.tabText(index) for index in range(2)] == ["main.c", "slow/step.c"]


@pytest.mark.slow
def test_find_in_files_sees_unsaved_text_and_can_keep_to_the_build(user):
    write("int STEPS; ")
    panel = user.window.editors.search_panel
    press("Ctrl+Shift+F")
    write("step\n")
    user.see("5 lines in 3 files.")
    assert faults(user.window) == []
    listed = [panel.results.topLevelItem(index).text(0) for index in range(3)]
    assert listed == ["main.c", "slow/step.c", "fast/step.c (not in this build)"]
    panel.query.setFocus()
    press("Ctrl+/")
    assert user.editor.toPlainText() == "int STEPS; " + MAIN
    user.click(panel.only_built)
    user.see("3 lines in 2 files.")
    user.fill(panel.query, "STEP")
    panel.match_case.click()
    user.see("1 line in 1 file.")
    panel.query.setFocus()
    press("Down", "Return")
    assert user.editor.hasFocus() and user.editor.textCursor().selectedText() == "STEP"
    panel.whole_word.click()
    user.see("Not found.")


def test_renaming_warns_of_paths_that_a_parameter_fills_in_and_lists_old_names(user):
    folder, warned = user.state.experiment.path, {}
    for name in "fast", "fast/step.c", "main.c":
        notice = RenameDialog(user.window, user.window.workbench, folder / name).notice
        warned[name] = notice.detail.text().endswith("{IMPL}")
    assert warned == {"fast": True, "fast/step.c": False, "main.c": False}

    def rename_the_parameter(form):
        user.fill(form.grids["parameters"].rows[0].boxes["name"], "KIND")
        user.click(form.apply)

    user.on_dialog(rename_the_parameter)
    user.choose("Fields, parameters and reference…")
    user.see("1 line in 1 file.")
    user.window.workbench.documents.open(folder / "main.c").replace_text(
        MAIN.replace("IMPL", "KIND")
    )
    user.choose("Save all")
    user.see("Not found.")
