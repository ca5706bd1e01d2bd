"""A menu of the options with which the target core can be built."""

from __future__ import annotations

from collections.abc import Sequence

from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from ibexlab.chip.core import MEMORY_OPTIONS
from ibexlab.chip.extensions import BUILT_IN, BUNDLES
from ibexlab.gui.model.state import PLAIN_CORE, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import action, column, label, literal, menu_button, tooltip

_ABOUT = "Extensions and memory of the target core. Each new core's simulator is built once."


class CoreChooser(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.menu = QMenu("C&ore", self)
        self.menu.aboutToShow.connect(self._list_options)
        self.button = menu_button("", self.menu)
        self.button.setAccessibleName("Core")
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._needed = label(role="muted", wrap=True)
        self.setLayout(column(self.button, self._needed, spacing=2))
        workbench.changed.connect(self._draw)

    @property
    def _ticked(self) -> list[str]:
        return self._workbench.state.recipe.core.split("+")[1:]

    def _list_options(self) -> None:
        experiment = self._workbench.state.experiment
        own = list(experiment.manifest.own_extensions) if experiment else []
        groups: list[Sequence[str]] = [list(BUNDLES), BUILT_IN, own, MEMORY_OPTIONS]
        # One that has left the manifest can still be unticked.
        groups.append([name for name in self._ticked if not any(name in each for each in groups)])
        self.menu.clear()
        self.menu.addAction("Plain Ibex", lambda: self._workbench.set_core(PLAIN_CORE))
        for group in filter(None, groups):
            self.menu.addSeparator()
            for name in group:
                self._add_option(name)

    def _add_option(self, name: str) -> None:
        ticked = name in self._ticked
        toggled = [each for each in self._ticked if each != name] + [name] * (not ticked)
        core = "+".join([PLAIN_CORE, *toggled])
        option = action(self.menu, literal(name), lambda: self._workbench.set_core(core))
        option.setCheckable(True)
        option.setChecked(ticked)
        self.menu.addAction(option)

    def _draw(self, state: State) -> None:
        chosen, configuration = state.recipe.core, state.configuration
        self.button.setText(literal(f"Core: {chosen}"))
        self.button.setToolTip(tooltip(f"{chosen}\n{_ABOUT}"))
        self.button.setEnabled(state.ready)
        used = configuration.core.name if configuration else chosen
        self._needed.setText(f"Runs on {used}")
        self._needed.setVisible(set(used.split("+")) != set(chosen.split("+")))
