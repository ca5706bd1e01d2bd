"""Every command of the window, with its place in the menus and its shortcut."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QPlainTextEdit

from ibexlab.experiment.experiment import bundled_experiments
from ibexlab.gui.closing import Closer
from ibexlab.gui.editor.commands import EditorCommands
from ibexlab.gui.help.about import About
from ibexlab.gui.help.debug_log import DebugLogDialog
from ibexlab.gui.help.shortcuts import Shortcuts
from ibexlab.gui.model.debug_log import DebugLog
from ibexlab.gui.model.state import Stage, State
from ibexlab.gui.opening import Opener
from ibexlab.gui.pages.debug.page import DebugPage
from ibexlab.gui.panes import Panes
from ibexlab.gui.theme import MODES, THEME
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import action, literal, tooltip
from ibexlab.gui.widgets.copying import text_to_copy

if TYPE_CHECKING:
    from ibexlab.gui.help.manual import Manual

Condition = Callable[[State], bool]


class Menus:
    def __init__(self, window: Panes, opener: Opener, closer: Closer, log: DebugLog) -> None:
        self._window, self._opener, self._closer, self._log = window, opener, closer, log
        self._conditions: dict[QAction, Condition] = {}
        self._ticks: dict[QAction, Condition] = {}
        self._manual: Manual | None = None
        self._run_is_due = False
        self.experiments = QMenu(window)
        """What opens an experiment: the start of the File menu, and the header's own menu."""
        self.run_or_stop = action(window, "Run", self._run_or_stop, "F5")
        self.run_or_stop.setAutoRepeat(False)
        self._editing = EditorCommands(
            window.workbench, window.editors, window.sources, window.page_area.show_editor
        )

        self._fill_experiments()
        self.all: list[QMenu] = []
        for title, fill in {
            "&File": self._fill_file,
            "&Edit": self._fill_edit,
            "&Run": self._fill_run,
            "&Debug": self._fill_debug,
            "&Target": self._fill_target,
            "&View": self._fill_view,
            "&Help": self._fill_help,
        }.items():
            self.all.append(menu := window.menuBar().addMenu(title))
            fill(menu)

    def draw(self, state: State) -> None:
        for each, condition in self._conditions.items():
            each.setEnabled(condition(state))
        for each, condition in self._ticks.items():
            each.setChecked(condition(state))
        page = self._window.page_area.current
        verb, state = page.verb, state.within(page.place)
        runs = state.idle or self._job_is_unasked
        self.run_or_stop.setText(verb if runs else "Stop")
        self.run_or_stop.setIconText(f"▶  {verb}" if runs else "■  Stop")
        self.run_or_stop.setEnabled(state.ready if state.idle else not state.stopping)
        if self._run_is_due and state.idle:
            self._run_is_due = False
            QTimer.singleShot(0, self._window, self._run_or_stop)

    @property
    def _job_is_unasked(self) -> bool:
        return any(page.works_unasked for page in self._window.page_area.pages)

    def _add(
        self,
        menu: QMenu,
        text: str,
        on_trigger: Callable[[], object],
        keys: str = "",
        when: Condition | None = None,
        ticked: Condition | None = None,
    ) -> QAction:
        menu.addAction(made := action(menu, text, on_trigger, keys))
        if when:
            self._conditions[made] = when
        if ticked:
            made.setCheckable(True)
            self._ticks[made] = ticked
        return made

    # File

    def _fill_experiments(self) -> None:
        menu = self.experiments
        self._add(menu, "&New experiment…", self._opener.ask_new, "Ctrl+N")
        self._add(menu, "&Open folder…", self._opener.ask_folder, "Ctrl+O")
        self._add(menu, "Open E&LF…", self._opener.ask_elf, "Ctrl+Shift+O")
        self.recent, self.bundled = menu.addMenu("Open &recent"), menu.addMenu("Open &bundled")
        self.recent.aboutToShow.connect(self._list_recent)
        self.bundled.aboutToShow.connect(self._list_bundled)
        self.bundled.setToolTipsVisible(True)
        self._conditions |= dict.fromkeys(menu.actions(), _is_idle)
        self._add(menu, "Make a &copy to edit…", self._opener.ask_copy, "Ctrl+Shift+N", _is_bundled)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.preferences.recent():
            self._add(self.recent, literal(str(path)), partial(self._opener.open, path))
        if self.recent.isEmpty():
            self.recent.addAction("None yet").setEnabled(False)

    def _list_bundled(self) -> None:
        self.bundled.clear()
        for each in bundled_experiments():
            opener = partial(self._opener.open, each.path)
            made = self._add(self.bundled, literal(each.name), opener)
            made.setToolTip(tooltip(each.manifest.description))

    def _fill_file(self, menu: QMenu) -> None:
        editors, workbench = self._window.editors, self._window.workbench
        menu.addActions(self.experiments.actions())
        menu.addSeparator()
        self._add(menu, "N&ew file…", self._opener.ask_new_file, "Ctrl+Alt+N", _is_editable)
        self._add(menu, "&Save", editors.save_current, "Ctrl+S")
        self._add(
            menu,
            "Save &all",
            lambda: workbench.save(workbench.documents.unsaved),
            "Ctrl+Shift+S",
            lambda state: state.unsaved,
        )
        self._add(menu, "Close &file", editors.close_current, "Ctrl+W")
        menu.addActions(self._editing.of_files)
        menu.addSeparator()
        menu.addAction(self._editing.declaring)
        menu.addSeparator()
        self._add(menu, "&Quit", self._closer.quit, "Ctrl+Q")

    # Edit

    def _fill_edit(self, menu: QMenu) -> None:
        editors = self._window.editors
        for text, method, keys in [
            ("&Undo", "undo", "Ctrl+Z"),
            ("&Redo", "redo", "Ctrl+Shift+Z"),
            ("Cu&t", "cut", "Ctrl+X"),
            ("&Copy", "copy", "Ctrl+C"),
            ("&Paste", "paste", "Ctrl+V"),
        ]:
            self._add(menu, text, partial(self._edit, method), keys)
        menu.addSeparator()
        menu.addActions(self._editing.editing)
        menu.addSeparator()
        self._add(menu, "&Find…", self._find, "Ctrl+F")
        self._add(menu, "Find &next", editors.find_bar.find_next, "F3")
        self._add(menu, "Find pre&vious", editors.find_bar.find_previous, "Shift+F3")
        self._add(menu, "Rep&lace…", partial(self._find, replacing=True), "Ctrl+H")
        menu.addAction(self._editing.finding)
        menu.addSeparator()
        menu.addActions(self._editing.moving)
        self._add(menu, "&Go to line…", self._go_to_line, "Ctrl+G")
        self._add(
            menu,
            "Next pro&blem",
            self._window.messages.go_to_next_problem,
            "F4",
            lambda state: bool(state.diagnostics),
        )

    def _edit(self, method: str) -> None:
        """In the box that has the keyboard, or else in the editor."""
        box = QApplication.focusWidget()
        if method == "copy" and (text := text_to_copy(box)):
            QApplication.clipboard().setText(text)
        if not isinstance(box, QLineEdit | QPlainTextEdit):
            box = self._window.editors.editor if method in ("undo", "redo") else None
        if box and (method == "copy" or not box.isReadOnly()):
            getattr(box, method)()

    def _find(self, *, replacing: bool = False) -> None:
        self._window.page_area.show_editor()
        self._window.editors.find_bar.begin(replacing=replacing)

    def _go_to_line(self) -> None:
        self._window.page_area.show_editor()
        self._window.editors.ask_line()

    # Run, Debug and Target

    def _fill_run(self, menu: QMenu) -> None:
        menu.addAction(self.run_or_stop)
        self._add_stage(menu, "&Compile", Stage.COMPILE, "F7")
        self._add_stage(menu, "&Upload", Stage.UPLOAD, "F8")
        self._add(menu, "Save the program…", self._save_program, "Shift+F7", _is_ready)
        for page in self._window.page_area.pages:
            menu.addSeparator()
            menu.addActions(page.menu_actions())

    def _save_program(self) -> None:
        window = self._window
        if folder := dialogs.ask_folder(window, "Save the ELF, the listing and the VMEM images in"):
            window.workbench.save_program(folder, window.status.confirm)

    def _fill_debug(self, menu: QMenu) -> None:
        for group in self._window.page_area.page(DebugPage).commands:
            menu.addSeparator()
            menu.addActions(group)

    def _fill_target(self, menu: QMenu) -> None:
        window, workbench = self._window, self._window.workbench
        self._add(menu, "Choose a &target…", window.show_connection, "Ctrl+T")
        self._add_stage(menu, "&Connect", Stage.CONNECT, "F6")
        self._add(menu, "&Disconnect", workbench.disconnect_target, "Shift+F6", _is_connected)
        menu.addSeparator()
        self._add(menu, "C&ore…", window.parameters.core.choose, "Ctrl+Alt+C", lambda s: s.ready)
        self._add(
            menu,
            "S&ecure send",
            lambda: workbench.set_secure_send(not workbench.state.secure_send),
            "Shift+F8",
            _is_idle,
            ticked=lambda state: state.secure_send,
        )
        menu.addSeparator()
        self._add(
            menu,
            "&Self-check",
            lambda: window.show_connection().self_check(),
            "F9",
            lambda state: state.target_free,
        )
        self._add(
            menu,
            "Check &parity",
            window.check_parity,
            "Shift+F9",
            lambda state: state.can_do(Stage.UPLOAD) and not state.kind.is_reference,
        )
        self._add(menu, "&Bitstream…", lambda: window.show_connection().show_bitstreams(), "Ctrl+B")
        self._add(menu, "&Area…", lambda: window.show_connection().show_area(), "Ctrl+Shift+B")

    def _add_stage(self, menu: QMenu, text: str, stage: Stage, keys: str) -> None:
        do = partial(self._window.workbench.do_stage, stage)
        self._add(menu, text, do, keys, partial(State.can_do, stage=stage))

    def _run_or_stop(self) -> None:
        workbench, page = self._window.workbench, self._window.page_area.current
        if self._job_is_unasked:  # the user cannot mean to stop what they did not start
            self._run_is_due = True
        elif not workbench.state.idle:
            workbench.stop()
        elif page.place and page.place in workbench.state.ongoing:
            workbench.stop(page.place)
        else:
            page.go()

    # View

    def _fill_view(self, menu: QMenu) -> None:
        window, area = self._window, self._window.page_area
        for number, page in enumerate(area.pages, 1):
            self._add(menu, f"{page.title} page", partial(area.enter_page, page), f"Ctrl+{number}")
        menu.addSeparator()
        self._add(menu, "&Sources", window.enter_sources, "Alt+1")
        self._add(menu, "Ed&itor", window.enter_editor, "Alt+2")
        for index, title in enumerate(["&Log", "&Problems", "&History"]):
            self._add(menu, title, partial(window.enter_messages, index), f"Alt+{index + 3}")
        self._add(menu, "&Next file", window.editors.show_next, "Ctrl+Tab")
        menu.addSeparator()
        self._add(menu, "Show the &editor", area.toggle_editor, "Ctrl+0", ticked=self._has_editor)
        menu.addMenu("P&anels").addActions([one.toggleViewAction() for one in window.docks.panels])
        self._add(
            menu,
            "Show the &command line",
            window.toggle_commands,
            "Ctrl+L",
            ticked=lambda _: not window.commands.isHidden(),
        )
        self._add(menu, "C&opy the command line", window.copy_command, "Ctrl+Shift+C")
        menu.addSeparator()
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for mode in MODES:
            choice = self._add(themes, f"&{mode.capitalize()}", partial(self._set_theme, mode))
            choice.setCheckable(True)
            choice.setChecked(mode == THEME.mode)
            group.addAction(choice)
        self._add(menu, "&Reset layout", window.reset_layout, "Ctrl+Shift+R")

    def _has_editor(self, _: State) -> bool:
        return not self._window.page_area.wide

    def _set_theme(self, mode: str) -> None:
        self._window.preferences.theme = mode
        THEME.choose(mode)

    # Help

    def _fill_help(self, menu: QMenu) -> None:
        window, workbench = self._window, self._window.workbench
        self._add(menu, "&Manual", self._show_manual, "F1")
        self._add(menu, "&Keyboard shortcuts", lambda: Shortcuts(window, self.all).show(), "Ctrl+K")
        self._add(menu, "&Check the installation", self._show_doctor, "Ctrl+F1", _is_idle)
        self._add(menu, "Cac&he…", self._show_cache, "Ctrl+Shift+F1")
        self._add(
            menu, "&Debug log", lambda: DebugLogDialog(window, self._log).show(), "Ctrl+Shift+L"
        )
        self._add(
            menu, "&About Ibex Lab", lambda: About(window, workbench.state).show(), "Shift+F1"
        )

    def _show_manual(self) -> None:
        from ibexlab.gui.help.manual import Manual

        self._manual = self._manual or Manual(self._window)
        self._manual.show()
        self._manual.raise_()

    def _show_cache(self) -> None:
        from ibexlab.gui.help.cache import CacheDialog

        CacheDialog(self._window, self._window.workbench).show()

    def _show_doctor(self) -> None:
        from ibexlab.gui.help.doctor import Doctor

        Doctor(self._window, self._window.workbench).show()


def _is_idle(state: State) -> bool:
    return state.idle


def _is_ready(state: State) -> bool:
    return state.ready


def _is_connected(state: State) -> bool:
    return state.target_free and state.identity is not None


def _is_editable(state: State) -> bool:
    return state.editable


def _is_bundled(state: State) -> bool:
    return state.idle and state.experiment is not None and state.experiment.bundled
