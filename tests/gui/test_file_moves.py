"""Renaming and deleting files, and the manifest's form, lose nothing."""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt

from gui.audit import MARKUP, faults
from ibexlab.base import paths

MANIFEST = """\
# What is built
sources = [
    "main.c",  # the start
    "lib/step.c",  # the work
]
reference = "model.py:reference"
"""
FILES = {
    "experiment.toml": MANIFEST.replace("\n", "\r\n"),
    "main.c": '#include "lib/step.h"\nint main(void) { return step(); }\n',
    "lib/step.h": "int step(void);\n",
    "lib/step.c": "int step(void) {\n    return 0;\n}\n",
    "model.py": "def reference(inputs, parameters):\n    return inputs['input']\n",
}


@pytest.fixture
def user(launch, make_experiment):
    user = launch(make_experiment(FILES))
    user.wait(lambda: user.window.editors.editor)
    return user


def in_the_list(user, name, key, answer):
    path, tree = user.state.experiment.path / name, user.window.sources
    user.wait(lambda: path in tree.entries)
    tree.setCurrentItem(tree.entries[path])
    user.on_dialog(answer)
    user.qtbot.keyClick(tree, key)


def rename(user, old, *attempts):
    refusals = []

    def answer(dialog):
        for name in attempts:
            user.fill(dialog.name, name)
            user.qtbot.keyClick(dialog.name, Qt.Key.Key_Return)
            refusals.extend([dialog.notice.title.text()] * dialog.isVisible())
        dialog.reject()

    in_the_list(user, old, Qt.Key.Key_F2, answer)
    return refusals


def drafts():
    return [json.loads(file.read_text()) for file in paths.data_dir().glob("drafts/*/*.json")]


@pytest.mark.slow
def test_edits_drafts_breakpoints_and_the_manifest_follow_a_renamed_file(user):
    workbench, folder = user.window.workbench, user.state.experiment.path
    workbench.reveal(folder / "lib/step.c")
    workbench.breakpoints.put(folder / "lib/step.c", 2, "x > 1")
    user.append("// mine")
    workbench.drafts.write()

    refusals = rename(user, "lib/step.c", "main.c", "../out.c", ".hidden.c", "src/work.c")
    assert len(refusals) == 3 and (folder / "main.c").read_text() == FILES["main.c"]
    new = folder / "src/work.c"
    assert new.read_text() == FILES["lib/step.c"] and not (folder / "lib/step.c").exists()
    assert [(each["path"], each["text"][-7:]) for each in drafts()] == [(str(new), "// mine")]
    expected = FILES["experiment.toml"].replace("lib/step.c", "src/work.c")
    assert (folder / "experiment.toml").read_bytes() == expected.encode()
    user.editor.go_to(1)
    user.qtbot.keyClick(user.editor, Qt.Key.Key_Return)
    assert [(each.place, each.condition) for each in workbench.breakpoints] == [((new, 3), "x > 1")]

    rename(user, "model.py", "check.py")
    rename(user, "src", "core")
    user.run()
    assert user.state.error is None and user.page.result
    assert (folder / "core/work.c").read_text().endswith("// mine") and drafts() == []

    rename(user, "lib/step.h", "lib/work.h")
    user.see("1 line in 1 file.")  # the #include that still has the old name


def test_a_deleted_file_is_in_the_trash_with_its_edits(user, monkeypatch):
    workbench, folder = user.window.workbench, user.state.experiment.path
    (data := Path(os.environ["XDG_DATA_HOME"])).mkdir(exist_ok=True)
    workbench.reveal(folder / "lib/step.c")
    workbench.breakpoints.put(folder / "lib/step.c", 2)
    user.append("// mine")
    user.on_dialog(lambda dialog: dialog.reject())
    user.choose("Delete file…")
    assert (folder / "lib/step.c").read_text() == FILES["lib/step.c"]

    user.on_dialog(lambda dialog: (user.click(dialog.confirm), dialog.reject()))
    user.choose("Delete file…")
    assert (data / "Trash/files/step.c").read_text().endswith("// mine")
    assert not (folder / "lib/step.c").exists() and list(workbench.breakpoints) == drafts() == []
    assert user.state.configuration.settings.sources == ["main.c"]
    assert "# the work" in (folder / "experiment.toml").read_text()

    without_trash = SimpleNamespace(moveToTrash=lambda: False)
    monkeypatch.setattr("ibexlab.gui.model.file_moves.QFile", lambda _: without_trash)
    seen = []

    def press_return_twice(dialog):
        for _ in range(2):
            user.qtbot.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

    def insist(dialog):
        user.click(dialog.confirm)
        seen.extend([dialog.confirm.text(), faults(dialog)])
        user.click(dialog.confirm)

    in_the_list(user, "main.c", Qt.Key.Key_Delete, press_return_twice)
    assert (folder / "main.c").exists()
    in_the_list(user, "main.c", Qt.Key.Key_Delete, insist)
    assert seen == ["Delete for good", []] and not (folder / "main.c").exists()
    assert user.state.configuration.settings.sources == ["main.c"], "none would mean all"


def test_the_form_declares_what_a_program_then_uses_and_undo_takes_it_back(user):
    folder, seen = user.state.experiment.path, []

    def declare(form):
        def fill(table, **texts):
            for key, text in texts.items():
                user.fill(form.grids[table].rows[-1].boxes[key], text)

        fill("inputs", name="key", size="2", example="0102", description=MARKUP)
        user.click(form.grids["inputs"].add)
        fill("inputs", name="data", max_size="many")
        fill("outputs", name="sum", size="1")
        fill("parameters", name="MORE", values="1, 2", default="2")
        user.fill(form.function, "new.py:check")
        for mend in (
            lambda: fill("inputs", max_size="0x10"),
            form.grids["inputs"].rows[1].boxes["primary"].click,
        ):
            user.click(form.apply)
            seen.append(form.notice.title.text() + form.notice.detail.text())
            mend()
        seen.append(faults(form))
        user.click(form.apply)
        form.reject()

    user.on_dialog(declare)
    user.choose("Fields, parameters and reference…")
    assert "inputs.data.max_size: should be an integer" in seen[0]
    assert "0 inputs are primary" in seen[1] and "the primary input" in seen[1] and seen[2] == []
    assert (folder / "experiment.toml").read_text().startswith(MANIFEST.partition("model")[0])

    workbench = user.window.workbench
    user.window.editors.document.replace_text("def check(i, p): return bytes([sum(i['key']) + 2])")
    source = "int main(void) { *proact_out.sum = proact_in.key[0] + proact_in.key[1] + MORE; }"
    workbench.documents.open(folder / "main.c").replace_text(source)
    user.run()
    assert user.state.error is None and user.page.result.output == b"\x05"

    workbench.reveal(folder / "experiment.toml")
    user.qtbot.keyClick(user.editor, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    assert user.editor.toPlainText() == MANIFEST
