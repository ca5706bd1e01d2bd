"""What core options cost in logic. The synthesis runs in the background."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import InputError
from ibexlab.base.options import options_of
from ibexlab.chip.core import Core
from ibexlab.gateware.area import AreaComparison, areas, cores_to_compare
from ibexlab.gui.model.command_line import extension_words, plain_command
from ibexlab.gui.model.job import Context, Job
from ibexlab.gui.model.state import PLAIN_CORE, Background, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.result_view import ResultContent, ResultFeed, ResultView
from ibexlab.gui.widgets.basics import button, column, label, row
from ibexlab.gui.widgets.notice import Notice, mark_outdated
from ibexlab.gui.widgets.option_form import OptionForm

SYNTHESIZING, AREA_TAB = "Synthesizing", "the Area tab"
_PURPOSE = (
    "Counts each core's LUTs, flip-flops and gate equivalents, against the plain core. "
    "A core's first synthesis takes minutes, and you can work meanwhile."
)


def _compare(values: dict[str, Any], context: Context) -> AreaComparison:
    cores = cores_to_compare(context.state.experiment, **values)  # a Core holds its own sources
    context.detach()
    return AreaComparison(areas(cores, context.progress))


def _cores(state: State, values: dict[str, Any]) -> list[Core]:
    """With the sources that the user's extensions have now. Empty if one of them is gone."""
    with suppress(InputError):
        return cores_to_compare(state.experiment, **values)
    return []


class AreaView(QWidget):
    changed = Signal()

    def __init__(self, workbench: Workbench) -> None:
        super().__init__()
        self._workbench = workbench
        self.form = OptionForm(options_of(cores_to_compare).values())
        self.start = button("Synthesize", self._start)
        self._purpose, self.view = label(_PURPOSE, "muted", wrap=True), ResultView(workbench)
        self.view.hide()
        self.outdated = Notice()
        self._asked: tuple[dict[str, Any], list[Core]] = {}, []
        """The form's values at the latest start, and the cores that they meant then."""
        self._shown = self._asked
        self._feed: ResultFeed[AreaComparison] = ResultFeed(workbench, self._show)
        top = row((self.form, 1), self.start)
        parts = top, self._purpose, self.outdated, (self.view, 9), None
        self.setLayout(column(*parts, margins=(0, 6)))
        self.form.changed.connect(self.changed)
        self.form.boxes["core"].returnPressed.connect(self._start)
        workbench.glossary.add_command("area", AREA_TAB)

    def command_line(self) -> str:
        names = self.form.values().get("core", ())
        extensions = extension_words(self._workbench.state, names)
        return plain_command("area", *self.form.words(), *extensions)

    def draw(self, state: State) -> None:
        for control in self.form, self.start:
            control.setEnabled(state.idle and not state.why_held(AREA_TAB))
        values, cores = self._shown
        changed = any(core.custom for core in cores) and _cores(state, values) != cores
        mark_outdated(self.outdated, "An extension of your own has changed" if changed else None)

    def showEvent(self, event: QShowEvent) -> None:
        core, box = self._workbench.state.core.name, self.form.boxes["core"]
        if core != PLAIN_CORE and box.isEnabled() and not box.text():
            box.setText(core)

    def _start(self) -> None:
        if self._workbench.save_all():
            self._workbench.echo(self.command_line)
            behind = Background(AREA_TAB, "the synthesis for area")
            values = self.form.values()
            self._asked = values, _cores(self._workbench.state, values)
            work = partial(_compare, values)
            self._feed.submit(Job(SYNTHESIZING, work, background=behind))

    def _show(self, _: AreaComparison, content: ResultContent) -> None:
        self._shown = self._asked
        self.view.show_content(content)
        self._purpose.hide()
        self.view.show()
