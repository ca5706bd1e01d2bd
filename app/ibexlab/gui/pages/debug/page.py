"""The Debug page: it opens and ends a session, and shows where in the run that stands."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox

from ibexlab.base.errors import CancelledError, InputError
from ibexlab.base.options import options_of
from ibexlab.base.presentation import Place, Text, Tone
from ibexlab.base.run_point import RunPoint
from ibexlab.debugger.start import DebugStart
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.job import Job
from ibexlab.gui.model.repeating import stimulus_of, take_build
from ibexlab.gui.model.state import RUN_SEED, State, read_options
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.debug.debugger import Debugger, Halt
from ibexlab.gui.pages.debug.inspector import Inspector
from ibexlab.gui.pages.debug.opening import Opened, Wish, open_run, record_waves
from ibexlab.gui.pages.debug.steps import Motion, StepButtons
from ibexlab.gui.pages.debug.timeline import Timeline
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.page import Page
from ibexlab.gui.theme import code_font
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    action,
    action_button,
    button,
    column,
    frame,
    label,
    line_edit,
    row,
    set_tone,
    tooltip,
    yielding,
)
from ibexlab.gui.widgets.fold import Fold
from ibexlab.gui.widgets.invitation import Invitation
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.measure.replay import NoReplayError

_OPENING, _RECORDING = "Starting the debugger", "Recording a waveform"
_NOTICEABLE_MS = 300
_CYCLE = options_of(DebugStart)["cycle"]
_INTRODUCTION = (
    "Step through a run, in both directions",
    "The program runs on the model, with the input of the Run page. Click in the editor's margin "
    "for a breakpoint, and right-click there for one with a condition.",
)
_OTHER_CYCLES = "Built with -Og: its cycles differ from the measured ones."


def _run_of(state: State) -> object:
    return state.edited_fields, state.stimulus.options.get(RUN_SEED.name)


class DebugPage(Page):
    title = "Debug"
    verb = "Debug"

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.cursor_place: Callable[[], Place | None] = lambda: None
        """Where the editor's cursor is."""
        self.debugger: Debugger | None = None
        self._opened: Opened | None = None
        self._basis = workbench.state
        self._surveys = LatestAnswer(self, self._survey_failed)
        self._long_move = QTimer(self, singleShot=True, interval=_NOTICEABLE_MS)
        self._long_move.timeout.connect(self._announce_running)
        workbench.glossary.add_command("debug", "the Debug page")

        self.steps, self.timeline = StepButtons(self._step), Timeline()
        self.inspector = yielding(Inspector(workbench), lines=16)
        self._make_actions()
        self._lay_out()

        self.timeline.chosen.connect(self._go_to)
        self.timeline.zoomed.connect(self._survey)
        self.cycle.returnPressed.connect(self._go_to_typed_cycle)
        workbench.changed.connect(self._follow)
        workbench.leaving.connect(self._forget)
        workbench.closing.connect(self._forget)
        workbench.builds_forgotten.connect(self._forget)
        workbench.leaving.connect(self.start.reset)
        self._draw()

    def _make_actions(self) -> None:
        self._end = action(self, "&End the session", self.end, "Ctrl+F2")
        self._to_cursor = action(self, "Run to the &cursor", self._run_to_cursor, "Ctrl+F10")
        back = partial(self._run_to_cursor, backwards=True)
        self._by_instruction = action(self, "Step by &instruction", self._toggle_unit, "Ctrl+F11")
        self._by_instruction.setCheckable(True)
        self._in_session = [
            *self.steps.commands,
            self._to_cursor,
            action(self, "Run &back to the cursor", back, "Ctrl+Shift+F10"),
            action(self, "&Go to a cycle", self._enter_cycle, "Ctrl+J"),
            self._by_instruction,
            self._end,
        ]
        self.commands: list[list[QAction]] = [
            [
                action(self, "&Toggle a breakpoint", self._toggle_breakpoint, "F2"),
                action(self, "Breakpoint with a c&ondition…", self._ask_condition, "Shift+F2"),
            ],
            self._in_session[:-1],
            [*self.inspector.commands, self._end],
        ]
        """For the Debug menu, in groups."""

    def _lay_out(self) -> None:
        self.progress, self.notice = JobProgress(self.workbench, _OPENING, _RECORDING), Notice()
        self._start_button = button("Debug  (F5)", self.go)
        self.for_debugging = QCheckBox("Build with -Og")
        tip = "Optimised code hides variables. This build keeps more, but its cycles differ"
        self.for_debugging.setToolTip(tooltip(tip))
        self._invitation = Invitation(*_INTRODUCTION, self._start_button, self.for_debugging)
        where = (options_of(DebugStart)[name] for name in ("cycle", "window", "address"))
        self.start = OptionForm(where, columns=3)
        self.more = Fold(self.start)
        top = row(label("Begin at", "muted"), (self.more.link, 1))
        self._beginning = frame(column(top, self.more, spacing=6))

        self.cycle = line_edit("Cycle", "", "From reset. Type one to go there (Ctrl+J)")
        self.cycle.setFixedWidth(12 * self.fontMetrics().horizontalAdvance("0"))
        self.position = ElidedLabel("strong")
        self.by_instruction = QCheckBox("By instruction")
        self.by_instruction.setToolTip(tooltip("Step by instruction, not by line (Ctrl+F11)"))
        self.by_instruction.toggled.connect(self._by_instruction.setChecked)
        self.instruction, self.status = ElidedLabel(""), label(wrap=True)
        self.instruction.setFont(code_font())
        self.build_note = ElidedLabel()
        self.rebuild = button("", self._rebuild, "link", tip)
        to_cursor = action_button(self._to_cursor, "To cursor", "link", "Run there (Ctrl+F10)")
        end = action_button(self._end, "End", "link", "End the session (Ctrl+F2)")
        self._session = frame(
            column(
                self.steps,
                row(label("Cycle", "muted"), self.cycle, (self.position, 1), spacing=6),
                self.timeline,
                row((self.instruction, 1), self.by_instruction, to_cursor, spacing=10),
                self.status,
                (self.inspector, 1),
                row((self.build_note, 1), self.rebuild, end, spacing=12),
                spacing=4,
            )
        )
        above = self._beginning, self.progress, self.notice
        self.setLayout(
            column(*above, (self._invitation, 1), (self._session, 1), spacing=6, margins=(10, 8))
        )

    # Opening and ending

    def go(self) -> None:
        if self.debugger is None:
            self._open(self._typed_wish)
        elif self.debugger.moving:
            self.debugger.interrupt()
        else:
            self.debugger.resume("continue")

    def command_line(self) -> str:
        wish = self._opened.wish if self._opened else self._typed_wish()
        return wish.command_line(self.workbench.state)

    def open_at(self, point: RunPoint, found_in: State) -> None:
        """Where a finding leads. It was made with the options of `found_in`."""
        if point.experiment and not point.stored:  # a build of its own, as a sweep's cell has
            if not take_build(self.workbench, point, found_in):
                return
            found_in = replace(found_in, stimulus=stimulus_of(point, found_in))
            point = replace(point, experiment=None, options={})
        self._open(lambda: Wish(DebugStart.at(point), found_in.run_values(), point))

    def end(self) -> None:
        debugger, opened = self.debugger, self._opened
        if not (debugger and opened):
            return
        self.debugger = self._opened = None
        self._long_move.stop()
        self._surveys.forget()
        opened.surveyor.cancel()
        self.inspector.detach()
        debugger.close()
        debugger.deleteLater()
        self.workbench.breakpoints.set_halt(None)
        self.notice.hide()
        self._draw()

    def _break_off(self, tone: Tone, cause: str, detail: str) -> None:
        self.end()
        self.notice.say(tone, cause, detail)
        self.workbench.log(cause)

    def _typed_wish(self) -> Wish:
        state = self.workbench.state
        start = DebugStart(**state.single_run(), **self.start.values())
        return Wish(
            start, state.run_values(), None, self._may_rebuild and self.for_debugging.isChecked()
        )

    @property
    def _may_rebuild(self) -> bool:
        experiment = self.workbench.state.experiment
        return experiment is not None and not experiment.prebuilt

    def _open(self, make_wish: Callable[[], Wish], to: Place | None = None) -> None:
        workbench = self.workbench
        if not (workbench.state.ready and workbench.save_all()):
            return
        try:
            wish = make_wish()
        except InputError as error:
            workbench.report(error)
            return
        self.end()
        self.notice.hide()
        self.wanted.emit()
        workbench.echo(partial(wish.command_line, workbench.state))
        job = Job(_OPENING, partial(open_run, wish), wish.needs)
        workbench.submit(job, partial(self._begin, wish, to), on_begin=self._note_basis)

    def _note_basis(self, state: State) -> None:
        self._basis = state

    def _begin(self, wish: Wish, to: Place | None, opened: Opened | NoReplayError) -> None:
        if isinstance(opened, NoReplayError):
            offer = {"Record a waveform…": partial(self._record_waves, wish)}
            self.notice.say(Tone.WARNING, opened.cause, "The RTL can record its signals.", offer)
            return
        self._opened = opened
        self.debugger = debugger = Debugger(self, opened, self.workbench.breakpoints)
        self.inspector.attach(debugger, opened)
        debugger.halted.connect(self._show_halt)
        debugger.said.connect(self._say)
        debugger.changed.connect(self._follow_moves)
        debugger.machine.died.connect(self._report_death)
        if opened.other_program:
            cause = "The program has changed since that finding."
            self.notice.say(Tone.WARNING, cause, "This is its input, from the start.")
        self.timeline.reset()
        for text in self.cycle, self.position, self.instruction:
            text.setText("")
        self._say(Text("Starting GDB…", Tone.QUIET))
        debugger.begin(run=opened.wish.start.at_entry, to=to)
        self._survey()

    def _rebuild(self) -> None:
        """The same run in the other build, where only the line can be found again."""
        if self._opened and self.debugger:
            wish = self._opened.wish.from_entry()
            other = replace(wish, for_debugging=not wish.for_debugging)
            self.for_debugging.setChecked(other.for_debugging)
            self._open(lambda: other, self.debugger.halt.place if self.debugger.halt else None)

    def _record_waves(self, wish: Wish) -> None:
        kinds = "Waveforms (*.vcd *.fst)"
        if file := dialogs.ask_destination(self, "Record a waveform", Path("run.vcd"), kinds):
            job = Job(_RECORDING, partial(record_waves, wish, file), wish.needs)
            self.workbench.submit(job, lambda _: self.notice.say(Tone.GOOD, f"Wrote {file}."))

    def _report_death(self, reason: str) -> None:
        self._break_off(Tone.BAD, f"{reason}.", "Start again: a run is the same every time.")

    def _forget(self) -> None:
        self.end()
        self.notice.hide()

    def _follow(self, state: State) -> None:
        if self._opened and not self._opened.stored:
            reason = state.outdates(replace(self._basis, address=state.address))
            if not self._opened.wish.point and _run_of(state) != _run_of(self._basis):
                reason = reason or "The input has changed"
            if reason:
                kept = "The breakpoints stay for the next one."
                self._break_off(Tone.STRONG, f"{reason}, so the session has ended.", kept)
        self._draw()

    # Moving

    def _step(self, step: Motion) -> None:
        if self.debugger:
            self.wanted.emit()
            command = step.by_instruction if self.by_instruction.isChecked() else step.by_line
            self.debugger.resume(command, backwards=step.backwards)

    def _toggle_unit(self) -> None:
        self.by_instruction.setChecked(self._by_instruction.isChecked())

    def _run_to_cursor(self, *, backwards: bool = False) -> None:
        if self.debugger and (place := self.cursor_place()):
            self.wanted.emit()
            self.debugger.run_to(place, backwards=backwards)

    def _go_to(self, cycle: int) -> None:
        if self.debugger:
            self.debugger.go_to(cycle)

    def _enter_cycle(self) -> None:
        self.wanted.emit()
        self.cycle.setFocus()
        self.cycle.selectAll()

    def _go_to_typed_cycle(self) -> None:
        try:
            self._go_to(read_options([_CYCLE], {"cycle": self.cycle.text()}).get("cycle", 0))
        except InputError as error:
            self._say(Text(f"{error.cause} {error.remedy}", Tone.WARNING))

    def _toggle_breakpoint(self) -> None:
        if (place := self.cursor_place()) and place.line:
            self.workbench.breakpoints.toggle(place.file, place.line)

    def _ask_condition(self) -> None:
        if (place := self.cursor_place()) and place.line:
            dialogs.ask_condition(self, self.workbench.breakpoints, place.file, place.line)

    # Showing

    def _show_halt(self, halt: Halt) -> None:
        assert self._opened is not None
        moment, interface = halt.standing.moment, self._opened.server.program.interface
        window = "outside the windows"
        if moment.window is not None:
            window = f"{moment.window_cycles:,} in {interface.window_name(moment.window)}"
        self.cycle.setText(f"{moment.cycle:,}")
        self.position.setText(f"{window} · {moment.counted:,} counted")
        self.instruction.setText(self._opened.texts.get(moment.pc, f"{moment.pc:#x}"))
        self._say(halt.reason)
        self.timeline.show_cycle(moment.cycle)
        if (survey := self.timeline.survey) and moment.cycle > survey.last:
            self._survey()
        self._reveal(halt.place)
        self._draw()

    def _reveal(self, place: Place | None) -> None:
        assert self._opened is not None
        self.workbench.breakpoints.set_halt(place)
        if place and self.isVisible():
            focused = self.window().focusWidget()
            self.workbench.reveal(*place, read_only=self._opened.stored)
            if focused:  # or the space bar, meant for a button, would type into the source
                focused.setFocus()

    def _say(self, message: Text) -> None:
        self.status.setText(message.content or " ")
        set_tone(self.status, message.tone)

    def _follow_moves(self) -> None:
        if not (self.debugger and self.debugger.moving):
            self._long_move.stop()
            self._draw()
        elif not self._long_move.isActive():
            self._long_move.start()

    def _announce_running(self) -> None:
        if self.debugger and self.debugger.halt:
            self._say(Text("Running… F5 interrupts it.", Tone.STRONG))
        self._draw()

    def _survey(self) -> None:
        if self._opened and self.debugger:
            reached = self.debugger.halt.standing.moment.cycle if self.debugger.halt else 0
            question = partial(self._opened.surveyor.survey, self.timeline.view, reached)
            self._surveys.ask(question, self.timeline.show_survey)

    def _survey_failed(self, error: Exception) -> None:
        if not isinstance(error, CancelledError):
            self.workbench.report(error)

    def _draw(self) -> None:
        state, debugger = self.workbench.state, self.debugger
        self._invitation.setVisible(debugger is None)
        self._invitation.content.setVisible(state.job not in (_OPENING, _RECORDING))
        self._beginning.setVisible(debugger is None)
        for part in self._invitation, self._beginning:
            part.setEnabled(state.ready)
        self._session.setVisible(debugger is not None)
        self.for_debugging.setVisible(self._may_rebuild)
        for each in self._in_session:
            each.setEnabled(debugger is not None)
        if self._opened:
            self._draw_build(self._opened)
        running = debugger and debugger.moving and not self._long_move.isActive()
        verb = "Interrupt" if running else "Continue" if debugger else "Debug"
        if verb != self.verb:
            self.verb = verb
            self.verb_changed.emit()

    def _draw_build(self, opened: Opened) -> None:
        rebuilt = opened.wish.for_debugging
        own = "A campaign's copy of the program." if opened.stored else "The measured build."
        self.build_note.setText(_OTHER_CYCLES if rebuilt else own)
        set_tone(self.build_note, Tone.WARNING if rebuilt else Tone.QUIET)
        self.rebuild.setText("Undo" if rebuilt else "Rebuild with -Og")
        self.rebuild.setVisible(self._may_rebuild and not opened.stored)
        self.rebuild.setEnabled(self.workbench.state.ready)
