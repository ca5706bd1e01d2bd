"""The editor's commands and their keys. The window puts them into its menus."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit

from ibexlab.gui.editor import file_dialogs
from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.editor.tabs import EditorTabs
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workspace import Workspace
from ibexlab.gui.panels.sources import SourceTree
from ibexlab.gui.widgets.basics import action

OTHER_KEYS = {
    "In the editor": [
        ("Indent, unindent", "Tab, Shift+Tab"),
        ("Go to definition", "Ctrl+click"),
        ("The same, unless debugging", "F12"),
        ("Take a completion", "Tab, Return"),
        ("Leave the editor", "Esc, then Tab"),
    ],
    "In the list of sources": [("Rename", "F2"), ("Delete", "Del")],
}
"""Those that no menu shows."""


class EditorCommands:
    def __init__(
        self,
        workspace: Workspace,
        editors: EditorTabs,
        sources: SourceTree,
        show_editor: Callable[[], None],
    ) -> None:
        self._workspace, self._editors, self._sources = workspace, editors, sources
        self._show_editor = show_editor
        navigator, add = editors.navigator, partial(action, editors)
        self.finding = add("Find in file&s…", self._find_in_files, "Ctrl+Shift+F")
        comment = add("Toggle co&mment", partial(self._edit, CodeEdit.toggle_comment), "Ctrl+/")
        self.editing = [
            add("&Indent", partial(self._edit, CodeEdit.indent), "Ctrl+]"),
            add("Unind&ent", partial(self._edit, CodeEdit.unindent), "Ctrl+["),
            comment,
            add("Complete the &word", partial(self._edit, editors.complete), "Ctrl+Space"),
        ]
        to_definition = partial(self._in_editor, lambda _: navigator.go_to_definition())
        to_bracket = partial(self._in_editor, CodeEdit.go_to_bracket)
        definition = add("Go to &definition", to_definition, "Ctrl+Return")
        bracket = add("Go to matc&hing bracket", to_bracket, "Ctrl+Shift+\\")
        back = add("Go bac&k", navigator.go_back, "Alt+Left")
        forward = add("Go f&orward", navigator.go_forward, "Alt+Right")
        self.moving = [definition, back, forward, bracket]
        self._needing_a_file = [*self.editing, definition, bracket]
        self._on_right_click = [definition, back, self.finding, comment]
        self.of_files = [
            add("Rena&me file…", partial(self._on_file, file_dialogs.ask_rename), "Ctrl+Alt+R"),
            add("Dele&te file…", partial(self._on_file, file_dialogs.ask_delete), "Ctrl+Shift+Del"),
        ]
        self.declaring = add("Fiel&ds, parameters and reference…", editors.declare, "Ctrl+Shift+D")
        editors.search_panel.wanted.connect(show_editor)
        workspace.changed.connect(self._draw)
        editors.tabs.currentChanged.connect(lambda: self._draw(workspace.state))
        editors.menu_requested.connect(self._show_menu)

    def _draw(self, state: State) -> None:
        for each in *self.of_files, self.declaring:
            each.setEnabled(state.idle and state.editable)
        for each in self._needing_a_file:
            each.setEnabled(self._editors.editor is not None)

    def _in_editor(self, do: Callable[[CodeEdit], None]) -> None:
        if editor := self._editors.editor:
            self._show_editor()
            editor.setFocus()
            do(editor)

    def _edit(self, do: Callable[[CodeEdit], None]) -> None:
        """A key that is pressed in another box must not change a file."""
        box = QApplication.focusWidget()
        if box is self._editors.editor or not isinstance(box, QLineEdit | QPlainTextEdit):
            self._in_editor(do)

    def _find_in_files(self) -> None:
        self._show_editor()
        selected = editor.textCursor().selectedText() if (editor := self._editors.editor) else ""
        self._editors.search_panel.begin("" if "\u2029" in selected else selected)

    def _on_file(self, ask: Callable[[EditorTabs, Workspace, Path | None], None]) -> None:
        """The one on show, or the one chosen in the list of sources if that has the keyboard."""
        shown = document.path if (document := self._editors.document) else None
        path = self._sources.chosen if self._sources.hasFocus() else shown
        if file_dialogs.may_move(self._workspace, path):
            ask(self._editors, self._workspace, path)
        else:
            self._workspace.log("Choose a file in the experiment's folder first.")

    def _show_menu(self, editor: CodeEdit, point: QPoint) -> None:
        if not editor.textCursor().hasSelection():
            editor.setTextCursor(editor.cursorForPosition(point))
        menu = editor.createStandardContextMenu()
        first = menu.actions()[0]
        menu.insertActions(first, self._on_right_click)
        menu.insertSeparator(first)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(editor.viewport().mapToGlobal(point))
