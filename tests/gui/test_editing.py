"""The editor never loses text, and never changes more than was typed."""

import codecs

import pytest
from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QMessageBox

from gui.driver import INVERT, save_by_renaming
from ibexlab.base import limits
from ibexlab.base.errors import InputError
from ibexlab.gui.model.breakpoints import Breakpoints
from ibexlab.gui.model.documents import Documents
from ibexlab.gui.model.state import Stage

Answer = QMessageBox.StandardButton


@pytest.fixture
def source(make_experiment):
    return make_experiment({"main.c": INVERT}) / "main.c"


@pytest.fixture
def documents(qapp):
    """Without a window."""
    yield Documents(owner := QObject())
    owner.deleteLater()


def append(document, text):
    (cursor := QTextCursor(document.content)).movePosition(QTextCursor.MoveOperation.End)
    cursor.insertText(text)


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        (b"", "utf-8", "\n"),
        (b"", "cp1252", "\r\n"),
        (codecs.BOM_UTF8, "utf-8", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\n"),
    ],
)
def test_saving_keeps_encoding_and_line_endings(documents, source, mark, encoding, newline):
    original = mark + f"// café 5\N{NO-BREAK SPACE}€{newline}int x;{newline}".encode(encoding)
    source.write_bytes(original)
    document = documents.open(source)
    assert document.text.startswith("// café")
    append(document, "int y;")
    document.save()
    assert source.read_bytes() == original + "int y;".encode(encoding)


def test_a_new_character_in_a_latin_1_file_leaves_the_old_bytes_and_is_noted(
    qtbot, documents, source
):
    source.write_bytes(b"// caf\xe9\n")
    append(document := documents.open(source), "// \xe9 \N{GREEK SMALL LETTER ALPHA}")
    with qtbot.waitSignal(document.noted):
        document.save()
    assert source.read_bytes() == b"// caf\xe9\n// \xe9 \xce\xb1"


@pytest.mark.parametrize(("piece", "times"), [(b"x", limits.SHOWN_FILE.most + 1), (b"\0", 1)])
def test_a_file_that_can_no_longer_be_shown_is_not_overwritten(documents, source, piece, times):
    append(document := documents.open(source), "// mine")
    source.write_bytes(piece * times)
    with pytest.raises(InputError, match="cannot show"):
        document.save()
    assert source.stat().st_size == times and document.text.endswith("// mine")


@pytest.mark.parametrize("last_line", ["}\n", "} // 😀\n\n", ""])
def test_breakpoints_keep_their_lines_between_the_edits_of_another_program(
    documents, source, last_line
):
    breakpoints, document = Breakpoints(documents), documents.open(source)
    for line in 2, 4:
        breakpoints.put(source, line)
    source.write_text(text := "// 😀\n" + INVERT.removesuffix("}\n") + last_line)
    document.refresh()
    assert (document.text, [each.line for each in breakpoints]) == (text, [3, 5])
    document.content.undo()
    assert (document.text, [each.line for each in breakpoints]) == (INVERT, [2, 4])


def test_the_focus_stays_in_the_editor_unless_escape_comes_before_tab(launch, source):
    source.write_text("  x")
    user = launch(source.parent)
    user.editor.setFocus()

    def press(*keys):
        for key in keys:
            user.qtbot.keyClick(user.window.focusWidget(), key)

    press(Qt.Key.Key_Backtab, Qt.Key.Key_Backtab, "a", Qt.Key.Key_Tab, "b")
    assert user.editor.toPlainText() == "a    bx"
    for way_out in Qt.Key.Key_Tab, Qt.Key.Key_Backtab:
        user.editor.setFocus()
        press(Qt.Key.Key_Escape, way_out)
        assert user.window.focusWidget() is not user.editor
    user.editor.setFocus()
    press(Qt.Key.Key_Tab)
    assert user.editor.toPlainText() == "a    b    x"


def test_run_saves_edits_and_an_edit_outdates_the_result(launch, source):
    user = launch(source.parent)
    user.run()
    user.append("// mine")
    assert "The sources have changed" in user.shown()
    user.window.editors.save_current()
    assert "The sources have changed" in user.shown()
    user.append(" too")
    user.run()
    assert source.read_text().endswith("// mine too")
    assert "Out of date" not in user.shown()
    assert user.stages_done() == set(Stage)


@pytest.mark.slow
def test_edits_in_another_editor_are_noticed_every_time(launch, source):
    user = launch(source.parent)
    user.fill(user.field(), "01")
    user.run()
    for operator, output in ("-", "ff"), ("+", "01"):
        text = INVERT.replace("~", operator)
        save_by_renaming(source, text)
        user.wait(lambda text=text: user.editor.toPlainText() == text)
        assert "Out of date" in user.shown()
        user.run()
        assert user.page.result.output.hex() == output


def test_neither_a_conflict_nor_a_deletion_loses_a_text(launch, source):
    user = launch(source.parent)
    document = user.editor.source
    for choice, kept, other in ("Keep mine", "mine", "theirs"), ("Load theirs", "theirs", "mine"):
        document.replace_text(INVERT + "// mine")
        save_by_renaming(source, INVERT + "// theirs")
        user.run()
        assert user.page.result is None and source.read_text().endswith("theirs")
        user.follow_link(choice)
        assert source.read_text() == user.editor.toPlainText() == f"{INVERT}// {kept}"
        user.qtbot.keyClick(user.editor, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
        assert user.editor.toPlainText() == f"{INVERT}// {other}"
        document.replace_text(INVERT)
        user.choose("Save")
    source.unlink()
    user.follow_link("Save it again")
    assert source.read_text() == INVERT


def test_closing_asks_about_unsaved_edits(launch, source):
    user = launch(source.parent)
    user.append("// mine")
    user.on_dialog(lambda box: user.click(box.button(Answer.Cancel)))
    assert not user.window.close()
    user.on_dialog(lambda box: user.click(box.button(Answer.Save)))
    assert user.window.close()
    assert source.read_text().endswith("// mine")


def test_a_bundled_experiment_is_edited_in_a_copy(launch, tmp_path):
    user = launch("aes")
    text = user.editor.toPlainText()
    user.append("x")
    assert user.editor.toPlainText() == text

    def create(dialog):
        user.fill(dialog.folder, str(tmp_path / "my aes"))
        user.click(dialog.create_button)

    user.on_dialog(create)
    user.follow_link("Make a copy")
    user.append("// mine")
    user.window.editors.save_current()
    assert (tmp_path / "my aes" / "main.c").read_text() == text + "// mine"


def test_a_broken_manifest_can_be_mended(launch, make_experiment):
    folder = make_experiment(
        {"main.c": INVERT, "experiment.toml": "[parameters.N]\nvalues = [1, 2"}
    )
    user = launch(folder)
    user.follow_link("Go to experiment.toml")
    user.append("]")
    user.window.editors.save_current()
    user.wait(lambda: "N" in user.window.parameters.lists)
    assert not user.window.page_area.error.isVisible()


def test_find_wraps_round_and_replace_minds_the_case_and_is_one_step_to_undo(
    launch, make_experiment
):
    text = "int key, KEY;\nint keys = key;\n"
    user = launch(make_experiment({"main.c": text}))
    editor, bar = user.editor, user.window.editors.find_bar
    user.choose("Find…")
    user.qtbot.keyClicks(bar.query, "key")
    for place in (1, 12), (2, 7), (2, 14), (1, 7):
        user.qtbot.keyClick(bar.query, Qt.Key.Key_Return)
        assert (editor.line, editor.column) == place
    user.qtbot.keyClick(editor, Qt.Key.Key_Escape)
    assert bar.isHidden()

    user.choose("Replace…")
    user.qtbot.keyClick(bar.query, Qt.Key.Key_Tab)
    user.qtbot.keyClicks(user.window.focusWidget(), "my_key")
    user.click(bar.every)
    assert editor.toPlainText() == "int my_key, KEY;\nint my_keys = my_key;\n"
    user.see("3 replacements")
    editor.undo()
    assert editor.toPlainText() == text

    user.on_dialog(lambda dialog: (dialog.setIntValue(2), dialog.accept()))
    user.choose("Go to line…")
    for _ in range(2):  # the first press only finds
        user.click(bar.one)
    assert editor.toPlainText() == "int key, KEY;\nint my_keys = key;\n"


def test_a_plain_folder_gains_a_header_and_a_manifest(launch, source, choose_file):
    user = launch(source.parent)
    choose_file(header := source.with_name("rounds.h"))
    user.choose("New file…")
    user.append("// mine")
    user.choose("Save")
    user.choose("New file…")  # of the same name, which must not empty it
    assert header.read_text() == "// mine"

    def declare(form):
        boxes = form.grids["parameters"].rows[0].boxes
        user.fill(boxes["name"], "ROUNDS")
        user.fill(boxes["values"], "10, 12")
        form.on_host.click()
        user.click(form.apply)

    user.on_dialog(declare)
    user.follow_link("Declare some")
    user.wait(lambda: "ROUNDS" in user.window.parameters.lists)
    assert user.state.configuration.settings.reference == "host"
