"""The button that names the target core, and the dialog in which its options are ticked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Tone
from ibexlab.chip.core import MEMORY_SIZES, Core
from ibexlab.chip.core_options import MEMORY, CoreOption
from ibexlab.chip.extensions import BUILT_IN, BUNDLES, VECTOR_WIDTHS
from ibexlab.experiment.cores import described_options
from ibexlab.gui.model.state import PLAIN_CORE, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import (
    ElidedButton,
    ElidedLabel,
    button,
    clear,
    column,
    frame,
    grid,
    heading,
    label,
    literal,
    row,
    set_tone,
    tooltip,
)
from ibexlab.gui.widgets.reading_order import Dialog

_ABOUT = "Extensions and memory of the target core. Each new core's simulator is built once."
_MEMORIES = {"code_bytes": "Code", "data_bytes": "Data"}
_GROUPS_ON_THE_LEFT = 2


def _split(name: str) -> tuple[Core, list[str]]:
    """The built-in part of a core's name, and its other options, which may have gone since."""
    core, others = Core(), []
    for option in name.split("+")[1:]:
        try:
            core = core.plus([option])
        except InputError:
            others.append(option)
    return core, others


def _is_ticked(core: Core, name: str) -> bool:
    return set(BUNDLES.get(name, [name])) <= set(core.extensions)


def toggled(chosen: str, name: str) -> str:
    """The name of the core with one option ticked or unticked."""
    core, others = _split(chosen)
    if name not in (*BUILT_IN, *BUNDLES):
        others = [each for each in others if each != name] + [name] * (name not in others)
    elif _is_ticked(core, name):
        suites = (each for each in BUNDLES if each != name and _is_ticked(core, each))
        shared = {part for each in suites for part in BUNDLES[each]} - {name}
        core = _without(core, set(BUNDLES.get(name, [name])) - shared)
    else:
        core = _without(core, set(VECTOR_WIDTHS) if name in VECTOR_WIDTHS else set()).plus([name])
    return "+".join([core.name, *others])


def _without(core: Core, names: set[str]) -> Core:
    return replace(core, extensions=tuple(each for each in core.extensions if each not in names))


def _needed(state: State) -> str:
    """The core that the program runs on, if it needs more than was chosen."""
    chosen, configuration = state.recipe.core, state.configuration
    used = configuration.core.name if configuration else chosen
    return used if set(used.split("+")) != set(chosen.split("+")) else ""


class CoreDialog(Dialog):
    """Each tick holds at once, as the choice of a parameter does."""

    def __init__(self, parent: QWidget, workbench: Workbench) -> None:
        super().__init__(parent, "Core")
        self._workbench = workbench
        self._options: Sequence[CoreOption] = ()
        self.ticks: dict[str, QCheckBox] = {}
        self._sides = [grid(stretching=1, across=12, down=3) for _ in range(2)]
        self.memories = {field: self._memory_list(field) for field in _MEMORIES}
        memory = row()
        for field, box in self.memories.items():
            memory.addWidget(label(_MEMORIES[field]))
            memory.addWidget(box, 1)
        left, right = self._sides
        sides = column(left, None), column(right, _group_title(MEMORY), memory, None, spacing=3)
        self._choices = frame(row(*sides, spacing=28))

        self.name, self.note = ElidedLabel("strong"), label(role="muted", wrap=True)
        self.plain = button("Plain Ibex", partial(workbench.set_core, PLAIN_CORE))
        self.plain.setAutoDefault(False)
        bottom = row((self.name, 1), self.plain, button("Close", self.accept))
        self.setLayout(column(self._choices, bottom, self.note, spacing=10, margins=(16, 10)))
        workbench.changed.connect(self._draw)
        self._draw(workbench.state)

    def _memory_list(self, field: str) -> QComboBox:
        def choose() -> None:
            core, others = _split(self._workbench.state.recipe.core)
            resized = replace(core, **{field: box.currentData()})
            self._workbench.set_core("+".join([resized.name, *others]))

        box = QComboBox()
        box.setAccessibleName(f"{_MEMORIES[field]} memory")
        for size in MEMORY_SIZES:
            box.addItem(f"{size // 1024} KB", size)
        box.activated.connect(choose)
        return box

    def _draw(self, state: State) -> None:
        core, others = _split(state.recipe.core)
        described = described_options(state.experiment.manifest if state.experiment else None)
        options = [each for each in described if each.group != MEMORY]
        gone = (name for name in others if name not in (each.name for each in options))
        options += [CoreOption(name, "Unknown", "Untick it to go on") for name in gone]
        if options != self._options:
            self._list(options)
        for name, tick in self.ticks.items():
            tick.setChecked(name in others or _is_ticked(core, name))
        for field, box in self.memories.items():
            box.setCurrentIndex(box.findData(getattr(core, field)))
        for control in self._choices, self.plain:
            control.setEnabled(state.ready)
        self.name.setText(f"--core {state.recipe.core}")
        refusal = state.error if state.configuration is None else None
        needed = _needed(state) and f"The program needs more, so it runs on {_needed(state)}."
        self.note.setText(str(refusal or needed or _ABOUT))
        set_tone(self.note, Tone.BAD if refusal else Tone.QUIET)

    def _list(self, options: Sequence[CoreOption]) -> None:
        self._options, self.ticks = options, {}
        for side in self._sides:
            clear(side)
        for number, (group, members) in enumerate(groupby(options, lambda each: each.group)):
            side = self._sides[number >= _GROUPS_ON_THE_LEFT]
            side.addWidget(_group_title(group), side.rowCount(), 0, 1, 2)
            for option in members:
                self._add_tick(side, option)

    def _add_tick(self, side: QGridLayout, option: CoreOption) -> None:
        tick = self.ticks[option.name] = QCheckBox(literal(option.name))
        tick.setAccessibleDescription(option.description)
        tick.clicked.connect(lambda: self._toggle(option.name))
        side.addWidget(tick, line := side.rowCount(), 0)
        side.addWidget(label(option.description), line, 1)

    def _toggle(self, name: str) -> None:
        self._workbench.set_core(toggled(self._workbench.state.recipe.core, name))


def _group_title(text: str) -> QWidget:
    title = heading(text)
    title.setContentsMargins(0, 10, 0, 2)
    return title


class CoreChooser(QWidget):
    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.dialog: CoreDialog | None = None
        self.button = ElidedButton()
        self.button.clicked.connect(self.choose)
        self.button.setAccessibleName("Core")
        self._needed = label(role="muted", wrap=True)
        self.setLayout(column(self.button, self._needed, spacing=2))
        workbench.changed.connect(self._draw)

    def choose(self) -> None:
        self.dialog = self.dialog or CoreDialog(self.window(), self._workbench)
        self.dialog.show()
        self.dialog.raise_()

    def _draw(self, state: State) -> None:
        self.button.show_caption(f"Core: {state.recipe.core}")
        self.button.setToolTip(tooltip(f"{state.recipe.core}\n{_ABOUT}"))
        self.button.setEnabled(state.ready)
        self._needed.setText(f"Runs on {_needed(state)}")
        self._needed.setVisible(bool(_needed(state)))
