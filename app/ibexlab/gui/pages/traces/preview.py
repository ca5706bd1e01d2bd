"""The live preview: the run is repeated while the user turns the scope's knobs."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from ibexlab.base.errors import IbexLabError, InputError
from ibexlab.base.figure import BLANK, Figure
from ibexlab.base.presentation import Message, Tone
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.result_view import ResultContent
from ibexlab.gui.plots.plot import Plot
from ibexlab.gui.widgets.basics import ElidedLabel, button, column, label, row, set_tone
from ibexlab.gui.widgets.notice import marked
from ibexlab.gui.widgets.origin_badge import OriginBadge
from ibexlab.traces.knobs import Knobs
from ibexlab.traces.plan import CapturePlan

if TYPE_CHECKING:
    from ibexlab.traces.preview import Preview

    Frame = tuple[Preview, ResultContent] | IbexLabError

_ACTIVITY = "Previewing"
_HINT = "Drag to choose the cycles"
_INVITATION = (
    "Set the scope by eye",
    "Preview repeats the run while you change gain and trigger, and stores nothing. "
    "Without a scope, rehearse on the one called demo.",
)


def _watch(knobs: Knobs, context: Context) -> None:
    from ibexlab.traces.previewing import watch

    def publish(seen: Preview | IbexLabError) -> None:
        context.publish(seen if isinstance(seen, IbexLabError) else (seen, ResultContent.of(seen)))

    watch(context.session, knobs, publish)


class PreviewView(QWidget):
    cycles_chosen = Signal(str)
    """As the option is typed. Empty for the whole window."""
    gain_found = Signal(float)
    gain_asked = Signal()

    def __init__(self, workbench: Workbench, plan: Callable[[], CapturePlan]) -> None:
        """`plan` gives what the form asks for, or raises InputError."""
        super().__init__()
        self._workbench, self._plan = workbench, plan
        self._knobs: Knobs | None = None
        self._frame: Frame | None = None
        self._form_error: InputError | None = None
        self.seen: Preview | None = None
        """What is on show."""
        # Frames that come faster than they are drawn are passed over.
        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self._draw_frame)

        self.headline, self.detail = ElidedLabel("strong"), label(wrap=True)
        self.headline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.detail.setAlignment(Qt.AlignmentFlag.AlignTop)
        # So that the plot does not jump when a warning comes and goes.
        self.detail.setMinimumHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self.origin, self.plot = OriginBadge(), Plot("Preview", workbench.export)
        tip = "Find the gain at which the signal fills three quarters of the range"
        self.auto_gain = button("Set the gain", self.gain_asked.emit, tip=tip)
        self.whole = button("Whole window", partial(self.cycles_chosen.emit, ""))
        top = row(self.origin, (self.headline, 1), self.whole, self.auto_gain)
        self.setLayout(column(top, self.detail, (self.plot, 1), spacing=4, margins=(0, 4)))
        self.forget()

    @property
    def running(self) -> bool:
        return self._workbench.state.job == _ACTIVITY

    def start(self, needs: Needs, *, auto_gain: bool = False) -> None:
        """Raises InputError. If it is running, this only asks for the gain."""
        if not (self.running and self._knobs):
            self._knobs, self._form_error = Knobs(self._plan()), None
            self._prepare_plot()
        if auto_gain:
            self._knobs.gain_wanted.set()
        job = Job(_ACTIVITY, partial(_watch, self._knobs), needs)
        self._workbench.submit(job, on_partial=self._take)

    def follow_form(self) -> None:
        if self.running and self._knobs:
            try:
                self._knobs.plan, self._form_error = self._plan(), None
            except InputError as error:  # most likely it is still being typed
                self._form_error = error
            self._redraw.start()

    def draw(self, state: State, has_gain: bool) -> None:
        self.auto_gain.setVisible(has_gain)
        for control in self.auto_gain, self.whole:
            control.setEnabled(state.ready or self.running)
        self.plot.save.setEnabled(state.idle)
        self._redraw.start()

    def forget(self) -> None:
        self._frame = self.seen = None
        self.plot.clear()
        self._draw_frame()

    def _prepare_plot(self) -> None:
        if self.plot.canvas is None:
            from ibexlab.gui.plots.selection import DragSelection

            DragSelection(self.plot.make_canvas()).chosen.connect(self._choose)

    def _take(self, frame: Frame) -> None:
        self._frame = frame
        self._redraw.start()
        if isinstance(frame, tuple) and frame[0].gain is not None:
            self.gain_found.emit(frame[0].gain)

    def _draw_frame(self) -> None:
        frame = self._form_error if self.running and self._form_error else self._frame
        self.seen, content = frame if isinstance(frame, tuple) else (None, None)
        if isinstance(frame, IbexLabError):
            content = ResultContent(Message.of_error(frame))
        if content is None:
            self._invite()
            return
        verdict = self._workbench.glossary.message(content.verdict)
        tone, headline = verdict.tone, marked(verdict.tone, verdict.headline)
        if not self.running:  # the form may have changed since
            tone, headline = Tone.QUIET, f"Stopped. The last seen: {verdict.headline}"
        self.headline.setText(headline)
        set_tone(self.headline, tone)
        self.detail.setText(" ".join([verdict.detail, *content.remarks]).strip())
        self.origin.show_origin(simulated=content.simulated, engine=content.engine)
        self.origin.setVisible(content.simulated is not None)
        plan = self.seen.plan if self.seen else CapturePlan()
        self.whole.setVisible(bool(plan.first_cycle or plan.end_cycle))
        self._show_figures(content.figures)

    def _invite(self) -> None:
        self.headline.setText(_INVITATION[0])
        set_tone(self.headline, Tone.PLAIN)
        self.detail.setText(_INVITATION[1])
        self.origin.hide()
        self.whole.hide()
        self._show_figures({})

    def _show_figures(self, figures: Mapping[str, Figure]) -> None:
        self.plot.show_figures({name: replace(f, hint=_HINT) for name, f in figures.items()})
        if self.plot.canvas and not figures:  # an old trace would pass for a live one
            self.plot.canvas.show_figure(BLANK)

    def _choose(self, low: float, high: float) -> None:
        if (figure := self.plot.figure) and (clock := figure.clock):
            samples = len(figure.series[0].x)
            first = clock.cycle_of(max(low, 0))
            end = math.ceil(clock.cycle_at(min(high, samples)) - 1e-6)
            if first < end:
                self.cycles_chosen.emit(f"{first}:{end}")
                self.plot.make_canvas().fit()
