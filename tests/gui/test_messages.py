"""What the window says besides results: the logs, problems, questions and advice."""

import logging
import shutil
import stat
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox

from gui.driver import ENDLESS, INVERT, PATIENCE_MS, column_of
from ibexlab.base import paths
from ibexlab.base.options import Option
from ibexlab.base.presentation import Table, number
from ibexlab.doctor import Check
from ibexlab.gui.help.debug_log import DebugLogDialog
from ibexlab.gui.model.debug_log import MAX_ENTRIES, DebugLog
from ibexlab.gui.model.glossary import Glossary
from ibexlab.gui.model.job import Job
from ibexlab.gui.model.state import Stage
from ibexlab.gui.panels.question import QuestionDialog
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.copying import text_to_copy
from ibexlab.gui.widgets.table_view import TableView
from ibexlab.measure.checklist import Checklist
from ibexlab.measure.selfcheck import Outcome

EXTENSION = paths.RUNTIME.parent / "starters" / "extension"


def log_of(user):
    return user.window.messages.log.toPlainText()


@pytest.mark.slow
def test_the_log_follows_while_hidden_unless_the_user_has_scrolled(launch):
    user = launch()
    messages = user.window.messages
    bar = messages.log.verticalScrollBar()

    def write_while_hidden(hide, show):
        hide()
        for line in range(60):
            user.window.workbench.log(f"line {line}")
        show()
        user.shown()

    by_tab = lambda: messages.setCurrentIndex(1), lambda: messages.setCurrentIndex(0)
    by_page = lambda: user.turn_to("Sweep"), lambda: user.turn_to("Run")
    for way in by_tab, by_page:
        write_while_hidden(*way)
        assert bar.value() == bar.maximum() > 0
    user.qtbot.keyClick(bar, Qt.Key.Key_Home)
    assert bar.value() == 0
    write_while_hidden(*by_page)
    assert bar.value() == 0
    user.qtbot.keyClick(bar, Qt.Key.Key_End)
    write_while_hidden(*by_tab)
    assert bar.value() == bar.maximum()


def test_what_a_reference_prints_is_in_the_log(launch, make_experiment, capsys):
    files = {
        "main.c": INVERT,
        "experiment.toml": 'reference = "reference.py:reference"',
        "helper.py": "def say(): print('from', '--seed', end='')",
        "reference.py": "import helper\ndef reference(*_):\n    print('a\\n' * 30, end='')\n"
        "    helper.say()\n    return b''",
    }
    user, stdout = launch(make_experiment(files)), sys.stdout
    user.run()
    assert log_of(user).count("  a\n") == 30 and "  from --seed\n" in log_of(user)
    user.turn_to("Verify")
    user.run()
    assert log_of(user).count("Further printed lines are left out.") == 1
    assert sys.stdout is stdout and capsys.readouterr().out == ""


def test_a_bug_in_a_job_leaves_its_traceback(launch):
    user = launch()
    user.window.workbench.submit(Job("Dividing", lambda _: 1 // 0))
    user.see("Unexpected ZeroDivisionError")
    details = paths.cache_dir() / "last-error.txt"
    assert str(details) in user.state.error.remedy and "1 // 0" in details.read_text()


def test_advice_names_the_controls_of_the_window(launch, make_experiment):
    user = launch(make_experiment(ENDLESS))
    user.fill(user.page.inputs.options.boxes["max_cycles"], "5000")
    user.run()
    assert "“Cycle limit”" in user.verdict() and "“Cycle limit”" in log_of(user)
    assert "--max-cycles" not in user.verdict()
    assert user.state.last_command.endswith("--max-cycles 5000")
    translate = user.window.workbench.glossary.translate
    assert translate("See --core, or 'ibexlab verify'.") == "See “Core”, or the Verify page."


@pytest.mark.parametrize(
    "text", ["-Wl,--seed", "a/--seed", "--seed.c", "--seeds", "--seed=1", "--x"]
)
def test_a_users_own_words_are_not_translated(text):
    glossary = Glossary()
    glossary.add_options([Option("", flag="--seed", label="Seed")])
    assert glossary.translate(f"{text} (--seed)") == f"{text} (“Seed”)"


def test_the_debug_log_is_bounded_and_saved_in_private(
    launch, make_experiment, choose_file, tmp_path
):
    user = launch(make_experiment({"main.c": INVERT}))
    user.run()
    user.choose("Debug log")
    dialog = user.window.findChild(DebugLogDialog)
    assert "sim: request" in dialog.text.toPlainText() and "can hold your keys" in user.shown()
    (file := tmp_path / "debug.log").touch(0o644)
    choose_file(file)
    user.click(dialog.save)
    assert "sim: request" in file.read_text() and stat.S_IMODE(file.stat().st_mode) == 0o600
    alone = DebugLog()  # the window's also hears of work in the background
    for index in range(MAX_ENTRIES + 1):
        alone.handle(logging.makeLogRecord({"msg": f"entry {index}"}))
    lines = alone.text().splitlines()
    assert len(lines) == MAX_ENTRIES and lines[0].endswith("entry 1")


def test_a_mistake_in_systemverilog_is_a_problem_at_its_line(launch, tmp_path):
    folder = shutil.copytree(EXTENSION, tmp_path / "mine")
    (module,) = folder.glob("*.sv")
    text = module.read_text()
    module.write_text(text.replace("endmodule", "  assign = ;\nendmodule"))
    user = launch(folder)
    user.run()
    line = text[: text.index("endmodule")].count("\n") + 1
    assert (user.window.editors.document.path, user.editor.line) == (module, line)
    assert column_of(user.window.messages.problems, "place") == [f"{module.name}:{line}"]
    statuses = {stage: each.status.text() for stage, each in user.window.header.stages.items()}
    assert [stage for stage in statuses if "failed" in statuses[stage]] == [Stage.COMPILE]


def test_the_panel_names_a_core_with_an_extension_of_ones_own(launch, tmp_path):
    user = launch(shutil.copytree(EXTENSION, tmp_path / "mine"))
    user.run()
    user.window.show_connection()
    assert "chip: ibex+xmine at" in user.shown()
    user.window.workbench.open("aes")
    assert "chip: ibex with another experiment's extensions at" in user.shown()


def test_flags_that_start_a_program_wait_for_consent(launch, make_experiment):
    files = {
        "main.c": INVERT,
        "experiment.toml": 'flags = ["-wrapper", "/bin/sh,wrap.sh"]',
        "wrap.sh": 'touch started\nexec "$@"\n',
    }
    user = launch(folder := make_experiment(files))

    def asked():
        return [each for each in user.window.findChildren(QuestionDialog) if each.isVisible()]

    for agreed in False, True:
        user.click(user.window.header.run)
        user.wait(asked, PATIENCE_MS)
        assert "compiler -wrapper" in user.shown() and not (folder / "started").exists()
        user.do(asked()[0].agree if agreed else asked()[0].decline)
        assert (folder / "started").exists() == (user.page.result is not None) == agreed


def test_secure_send_says_that_it_read_back(launch, make_experiment):
    user = launch(make_experiment({"main.c": INVERT}))
    user.run()
    assert "read back" not in user.shown() + log_of(user)
    user.pick(user.window.header.send_mode, "Secure send")
    user.run()
    assert "✓ read back" in user.shown() and "read back unchanged" in log_of(user)


def test_a_copied_table_gives_a_spreadsheet_numbers_and_no_formula(qtbot):
    qtbot.addWidget(view := TableView("Results"))
    view.show_table(Table(["note", "change"], [["=1+1", number(-1.5)], ["-O2", number(3, "+")]]))
    assert text_to_copy(view).split() == ["note", "change", "'=1+1", "-1.5", "'-O2", "+3"]


def test_a_file_is_saved_where_the_last_one_was_chosen(choose_file, monkeypatch, tmp_path):
    choose_file(tmp_path / "vectors.rsp")
    dialogs.ask_file(None, "Vector file")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _p, _title, start, _k: (start, ""))
    assert dialogs.ask_destination(None, "Export", Path("aes.tex"), "") == tmp_path / "aes.tex"


@pytest.mark.parametrize("answer", ["Cancel", "Yes"])
def test_a_name_that_gets_its_suffix_replaces_no_file_unasked(qapp, choose_file, tmp_path, answer):
    def ask():
        return dialogs.ask_destination(None, "Export", Path("aes.tex"), "", ".tex")

    def click():
        asked.append((box := qapp.activeModalWidget()).text())
        box.button(QMessageBox.StandardButton[answer]).click()

    asked, paper = [], tmp_path / "paper.tex"
    choose_file(tmp_path / "paper")
    assert ask() == paper
    paper.write_text("a year's work")
    QTimer.singleShot(0, click)
    assert ask() == (paper if answer == "Yes" else None)
    assert asked == ["paper.tex exists already. Replace it?"]


def test_the_buttons_of_a_question_have_no_ticks_or_crosses(launch):
    def answer(box):
        icons.extend(not each.icon().isNull() for each in box.buttons())
        box.button(QMessageBox.StandardButton.Cancel).click()

    user, icons = launch(), []
    user.window.setStyleSheet("QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 1; }")
    user.on_dialog(answer)
    assert not dialogs.ask_to_stop(user.window, ["Running"])
    assert icons == [False, False]


@pytest.mark.parametrize("file", ["second.c", "second.S"])
def test_the_file_that_has_main_opens_first(launch, make_experiment, file):
    source = INVERT if file.endswith("c") else ".globl main\nmain:\n    ret\n"
    user = launch(
        make_experiment({"first.c": "int main(void);\nint f() { return 1; }", file: source})
    )
    assert user.editor.toPlainText() == source


def test_a_checklist_fails_only_on_what_is_required():
    good, optional = Outcome("link", True, ""), Check("Vivado", False, "", required=False)
    assert Checklist([good, good]).verdict == "All 2 checks passed."
    assert Checklist([good], complete=False).verdict == "Not finished, after 1 check."
    assert Checklist([good, optional]).verdict.endswith("what is missing: Vivado.")
    assert Checklist([optional, Outcome("aes", False, "")]).verdict == "1 of 2 checks failed: aes."
