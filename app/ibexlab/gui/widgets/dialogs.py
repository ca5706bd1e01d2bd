"""The few questions that cannot be asked in place."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from ibexlab.base.options import FileOption
from ibexlab.gui.model.breakpoints import Breakpoints

Answer = QMessageBox.StandardButton

_last_folder: list[Path] = []


def ask_file(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    return _chosen(QFileDialog.getOpenFileName(parent, title, _starting_at(start))[0])


def ask_folder(parent: QWidget, title: str, start: Path | None = None) -> Path | None:
    return _chosen(QFileDialog.getExistingDirectory(parent, title, _starting_at(start)))


def ask_destination(
    parent: QWidget, title: str, start: Path, kinds: str, suffix: str = ""
) -> Path | None:
    """A name that is typed without a suffix gets `suffix`."""
    typed = _chosen(QFileDialog.getSaveFileName(parent, title, _starting_at(start), kinds)[0])
    if not (typed and suffix) or typed.suffix:
        return typed
    file = typed.with_suffix(suffix)
    if file.exists():  # the dialog has only looked for the name as it was typed
        captions = {Answer.Cancel: "Keep it", Answer.Yes: "Replace"}
        if _ask(parent, title, f"{file.name} exists already. Replace it?", captions) != Answer.Yes:
            return None
    return file


def _starting_at(start: Path | None) -> str:
    """A bare name, or none, is in the folder where the user last chose something."""
    return str(Path(*_last_folder, start or ""))


def _chosen(name: str) -> Path | None:
    if path := _path(name):
        _last_folder[:] = [path.parent]
    return path


def ask_line(parent: QWidget, current: int, last: int) -> int | None:
    line, accepted = QInputDialog.getInt(parent, "Go to line", f"1 to {last:,}:", current, 1, last)
    return line if accepted else None


def ask_condition(parent: QWidget, breakpoints: Breakpoints, file: Path, line: int) -> None:
    """And put a breakpoint with that condition on the line."""
    known = breakpoints.in_file(file).get(line)
    question = f"Stop at line {line} only if this is true, as in round == 3:"
    condition, accepted = QInputDialog.getText(
        parent, "Breakpoint", question, text=known.condition if known else ""
    )
    if accepted:
        breakpoints.put(file, line, condition)


def ask_to_save(parent: QWidget, names: Sequence[str]) -> Answer:
    """Save, Discard or Cancel."""
    captions = {Answer.Save: "Save", Answer.Discard: "Discard", Answer.Cancel: "Cancel"}
    return _ask(parent, "Unsaved edits", f"Save your edits to {', '.join(names)}?", captions)


def ask_to_stop(parent: QWidget, jobs: Sequence[str]) -> bool:
    which = " and ".join(job[:1].lower() + job[1:] for job in jobs)
    text = f"Still under way: {which}. Stop {'them' if jobs[1:] else 'it'}, and quit?"
    kept = "Captured traces and a sweep's finished cells are kept, and can be resumed."
    captions = {Answer.Cancel: "Keep going", Answer.Yes: "Stop and quit"}
    return _ask(parent, "Quit", f"{text}\n\n{kept}", captions) == Answer.Yes


def _ask(parent: QWidget, title: str, text: str, captions: Mapping[Answer, str]) -> Answer:
    """The first of the answers is the default."""
    box = QMessageBox(parent, text=text, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle(title)
    for each, caption in captions.items():
        box.addButton(each).setText(caption)
        box.button(each).setIcon(QIcon())  # the desktop's tick and cross would contradict captions
    box.setDefaultButton(next(iter(captions)))
    box.defaultButton().setProperty("role", "primary")
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


def dropped_path(data: QMimeData) -> Path | None:
    urls = data.urls()
    return _path(urls[0].toLocalFile()) if len(urls) == 1 else None


def typed_path(text: str) -> Path | None:
    return next(map(Path, FileOption("").split(text)), None)


def _path(name: str) -> Path | None:
    return Path(name) if name else None
