"""The strip that is always in view: experiment, target, the stages, and Run or Stop."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QComboBox, QFrame, QMenu, QPushButton

from ibexlab.base.presentation import Tone
from ibexlab.gui.model.state import Stage, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    button,
    column,
    label,
    literal,
    menu_button,
    row,
    set_tone,
    tooltip,
)
from ibexlab.gui.widgets.origin_badge import OriginBadge

_MAX_TARGET_LETTERS = 20
_NAME_WIDTHS = 60, 400  # the least and the most
_WIDEST = "not connected"
_TIPS = {
    Stage.CONNECT: "Connect to the target (F6)",
    Stage.COMPILE: "Save and compile the sources (F7)",
    Stage.UPLOAD: "Load the program into the chip (F8)",
}
_DOING = {Stage.CONNECT: "connecting…", Stage.COMPILE: "compiling…", Stage.UPLOAD: "uploading…"}


def _describe(stage: Stage, state: State) -> tuple[str, Tone]:
    if state.stage is stage:
        return ("✗ failed", Tone.BAD) if state.idle else (_DOING[stage], Tone.STRONG)
    if stage is not Stage.COMPILE and state.why_held(state.address):
        return "in use", Tone.WARNING
    if not state.is_done(stage):
        return "to do", Tone.QUIET
    if stage is Stage.COMPILE and state.program:
        return f"✓ {state.program.code_bytes:,} B code", Tone.GOOD
    if stage is Stage.CONNECT:
        return "✓ connected", Tone.GOOD
    return "✓ read back" if state.read_back else "✓ on the chip", Tone.GOOD


class StageButton(QPushButton):
    def __init__(self, stage: Stage) -> None:
        super().__init__()
        self.status = label()
        self.setLayout(
            column(label(stage.value, "strong"), self.status, spacing=0, margins=(10, 3))
        )
        metrics = self.fontMetrics()
        self.setFixedSize(
            metrics.horizontalAdvance("✓ 88,888 B code") + 22, 2 * metrics.height() + 10
        )
        self.setAccessibleName(stage.value)


class TargetButton(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.name = label(role="strong")
        self.status = label(role="muted")
        self.setLayout(column(self.name, self.status, spacing=0, margins=(10, 3)))
        self.setAccessibleName("Target")

    def draw(self, state: State) -> None:
        metrics, identity = self.name.fontMetrics(), state.identity
        name = state.target_name
        room = _MAX_TARGET_LETTERS * metrics.averageCharWidth()
        self.name.setText(f"{metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)} ▾")
        self.status.setText(
            f"{identity.clock_hz / 1e6:g} MHz clock" if identity else "not connected"
        )
        widest = self.fontMetrics().horizontalAdvance(_WIDEST)
        self.setFixedWidth(max(self.name.sizeHint().width(), widest) + 22)
        self.setAccessibleDescription(f"{name}, {self.status.text()}")
        self.setToolTip(tooltip(f"{name}\nChoose, check or load a target (Ctrl+T)"))


class Header(QFrame):
    def __init__(self, workbench: Workbench, experiments: QMenu, run_or_stop: QAction) -> None:
        super().__init__()
        self.setProperty("role", "header")
        self._run_or_stop = run_or_stop

        self.experiment = menu_button("", experiments, "title")
        self.experiment.setAccessibleName("Experiment")
        self.experiment.setMinimumWidth(_NAME_WIDTHS[0])
        self._name = ""
        self._description = ElidedLabel()
        self.origin = OriginBadge(real="HARDWARE")  # a profile is simulated even then
        self.origin.setToolTip("What the target is. Each result says where it came from")
        self.target = TargetButton()

        self.stages = {stage: StageButton(stage) for stage in Stage}
        for stage, each in self.stages.items():
            each.clicked.connect(partial(workbench.do_stage, stage))
        self.send_mode = QComboBox()
        self.send_mode.addItems(["Fast send", "Secure send"])
        self.send_mode.setAccessibleName("Send method")
        self.send_mode.setToolTip("Secure send reads the program back after writing it")
        height = self.stages[Stage.UPLOAD].height()
        for each_box in self.target, self.send_mode:
            each_box.setFixedHeight(height)
        self.send_mode.activated.connect(lambda index: workbench.set_secure_send(bool(index)))
        self.run = button("", run_or_stop.trigger, "primary", "Do whichever steps are due (F5)")
        self.run.setFixedSize(self.fontMetrics().horizontalAdvance("▶  Capture") + 46, height)

        steps = row(self.target, *self.stages.values(), self.send_mode, spacing=6)
        parts = self.experiment, (self._description, 1), column(None, self.origin, None), steps
        self._layout = row(*parts, self.run, spacing=12, margins=(10, 5))
        self.setLayout(self._layout)

        workbench.changed.connect(self._draw)
        run_or_stop.changed.connect(self._draw_run)
        self._draw(workbench.state)

    def _draw(self, state: State) -> None:
        experiment = state.experiment
        self._name = experiment.name if experiment else "Open an experiment"
        self.experiment.setToolTip(tooltip(str(experiment.path) if experiment else ""))
        self.experiment.setEnabled(state.idle)
        self._description.setText(
            (experiment.manifest.description or str(experiment.path.parent)) if experiment else ""
        )

        self.origin.show_origin(simulated=state.simulated)
        self.target.draw(state)
        self._fit_name()

        for stage, each in self.stages.items():
            status, tone = _describe(stage, state)
            each.status.setText(status)
            set_tone(each.status, tone)
            each.setAccessibleDescription(status)
            each.setEnabled(state.can_do(stage))
            held = stage is not Stage.COMPILE and state.why_held(state.address)
            each.setToolTip(tooltip(held or _TIPS[stage]))
        self.send_mode.setCurrentIndex(int(state.secure_send))
        self.send_mode.setEnabled(state.idle)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_name()

    def _fit_name(self) -> None:
        """It gets the room that the controls leave, so that it never widens the window."""
        least, most = _NAME_WIDTHS
        room = min(self.width() - self._layout.minimumSize().width() + least, most)
        metrics = self.experiment.fontMetrics()
        around = 3 * metrics.horizontalAdvance("n")  # the padding and the menu's arrow
        shown = metrics.elidedText(self._name, Qt.TextElideMode.ElideRight, room - around)
        self.experiment.setText(literal(shown))

    def _draw_run(self) -> None:
        self.run.setText(self._run_or_stop.iconText())
        self.run.setEnabled(self._run_or_stop.isEnabled())
        set_tone(self.run, Tone.BAD if self._run_or_stop.text() == "Stop" else None)
