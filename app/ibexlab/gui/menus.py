"""Every command of the window, with its place in the menus and its shortcut."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu

from ibexlab.experiment.experiment import bundled_experiments
from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.model.state import Stage, State
from ibexlab.gui.theme import MODES, THEME
from ibexlab.gui.widgets.basics import action, literal

if TYPE_CHECKING:
    from ibexlab.gui.window import MainWindow

_STAGE_KEYS = {Stage.CONNECT: "F6", Stage.COMPILE: "F7", Stage.UPLOAD: "F8"}


class Menus:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._conditions: dict[QAction, Callable[[State], bool]] = {}
        self.experiments = QMenu(window)
        """What opens an experiment: the start of the File menu, and the header's own menu."""
        self.run_or_stop = action(window, "&Run", self._run_or_stop, "F5")
        self.run_or_stop.setAutoRepeat(False)

        bar = window.menuBar()
        self._fill_experiments()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(bar.addMenu("&Edit"))
        self._fill_run(bar.addMenu("&Run"))
        self._fill_view(bar.addMenu("&View"))

    def draw(self, state: State) -> None:
        for each, condition in self._conditions.items():
            each.setEnabled(condition(state))
        title = self._window.page_area.current.title
        self.run_or_stop.setText(title if state.idle else "Stop")
        self.run_or_stop.setIconText(f"▶  {title}" if state.idle else "■  Stop")
        self.run_or_stop.setEnabled(state.ready if state.idle else not state.stopping)

    def _add(
        self,
        menu: QMenu,
        text: str,
        on_trigger: Callable[[], object],
        keys: str = "",
        when: Callable[[State], bool] | None = None,
    ) -> QAction:
        menu.addAction(made := action(menu, text, on_trigger, keys))
        if when:
            self._conditions[made] = when
        return made

    def _fill_experiments(self) -> None:
        window, menu = self._window, self.experiments
        self._add(menu, "&Open folder…", window.ask_folder, "Ctrl+O")
        self._add(menu, "Open E&LF…", window.ask_elf, "Ctrl+Shift+O")
        recent, bundled = menu.addMenu("Open &recent"), menu.addMenu("Open &bundled")
        recent.aboutToShow.connect(partial(self._list_recent, recent))
        bundled.aboutToShow.connect(partial(self._list_bundled, bundled))
        self._add(menu, "&New experiment…", window.ask_new, "Ctrl+N")
        self._conditions |= dict.fromkeys(menu.actions(), lambda state: state.idle)
        self._add(menu, "Make a &copy to edit…", window.ask_copy, when=_is_bundled)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._window.preferences.recent():
            self._add(menu, literal(str(path)), partial(self._window.open_experiment, path))

    def _list_bundled(self, menu: QMenu) -> None:
        menu.clear()
        for each in bundled_experiments():
            self._add(menu, literal(each.name), partial(self._window.open_experiment, each.path))

    def _fill_file(self, menu: QMenu) -> None:
        editors, workbench = self._window.editors, self._window.workbench
        menu.addActions(self.experiments.actions())
        menu.addSeparator()
        self._add(menu, "&Save", editors.save_current, "Ctrl+S")
        self._add(
            menu,
            "Save &all",
            lambda: workbench.save(workbench.documents.unsaved),
            "Ctrl+Shift+S",
            lambda state: state.unsaved,
        )
        self._add(menu, "Close &file", editors.close_current, "Ctrl+W")
        menu.addSeparator()
        self._add(menu, "&Quit", self._window.close, "Ctrl+Q")

    def _fill_edit(self, menu: QMenu) -> None:
        find_bar = self._window.editors.find_bar
        for text, command, keys in [
            ("&Undo", CodeEdit.undo, "Ctrl+Z"),
            ("&Redo", CodeEdit.redo, "Ctrl+Shift+Z"),
        ]:
            self._add(menu, text, partial(self._in_editor, command), keys)
        menu.addSeparator()
        self._add(menu, "&Find…", find_bar.begin, "Ctrl+F")
        self._add(menu, "Find &next", find_bar.find_next, "F3")
        self._add(menu, "Find &previous", find_bar.find_previous, "Shift+F3")

    def _in_editor(self, command: Callable[[CodeEdit], None]) -> None:
        if (editor := self._window.editors.editor) and not editor.isReadOnly():
            command(editor)

    def _fill_run(self, menu: QMenu) -> None:
        menu.addAction(self.run_or_stop)
        copy = self._window.page_area.copy_command_line
        self._add(menu, "Copy command &line", copy, "Ctrl+Shift+C", lambda s: bool(s.experiment))
        menu.addSeparator()
        self._add(menu, "&Target…", self._window.show_connection, "Ctrl+T")
        for stage, keys in _STAGE_KEYS.items():
            do = partial(self._window.workbench.do_stage, stage)
            self._add(menu, stage.value, do, keys, partial(State.can_do, stage=stage))
        for page in self._window.page_area.pages:
            menu.addSeparator()
            menu.addActions(page.menu_actions())

    def _fill_view(self, menu: QMenu) -> None:
        area = self._window.page_area
        for number, page in enumerate(area.pages, 1):
            self._add(menu, f"{page.title} page", partial(area.show_page, page), f"Ctrl+{number}")
        self._add(menu, "Show or hide the &editor", area.toggle_editor, "Ctrl+0")
        menu.addSeparator()
        group = QActionGroup(menu)
        for mode in MODES:
            choice = self._add(menu, f"&{mode.capitalize()} theme", partial(self._set_theme, mode))
            choice.setCheckable(True)
            choice.setChecked(mode == THEME.mode)
            group.addAction(choice)
        menu.addSeparator()
        self._add(menu, "&Reset layout", self._window.reset_layout)

    def _set_theme(self, mode: str) -> None:
        self._window.preferences.theme = mode
        THEME.choose(mode)

    def _run_or_stop(self) -> None:
        if self._window.workbench.state.idle:
            self._window.page_area.current.start()
        else:
            self._window.workbench.stop()


def _is_bundled(state: State) -> bool:
    return state.idle and state.experiment is not None and state.experiment.bundled
