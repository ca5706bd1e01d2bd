"""The Run page: one run, its result, and what can be done with the output."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction

from ibexlab.experiment.hexdata import read_data, save_data
from ibexlab.gui.model.choices import whole_number
from ibexlab.gui.model.command_line import (
    Option,
    build_options,
    command_line,
    data,
    input_options,
)
from ibexlab.gui.model.state import SIMULATOR, Basis, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.page import Page, mark_outdated
from ibexlab.gui.pages.run.result import ResultView, verdict
from ibexlab.gui.panels.inputs import InputForm
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import action, button, column, count, label, row
from ibexlab.gui.widgets.data_edit import DataEdit
from ibexlab.gui.widgets.notice import Notice
from ibexlab.measure.compare import compare
from ibexlab.measure.result import RunResult

if TYPE_CHECKING:
    from ibexlab.measure.session import Session
    from ibexlab.toolchain.program import Program

_JOB = "Running"
_QUICK_MS = 600
_INVITATION = (
    "Count the cycles of one run",
    "The program is compiled, sent to the chip and run on the input above. You get its output, "
    "and the exact number of cycles between Trigger(1) and Trigger(0).",
)


def _run(expected: str, session: Session, state: State) -> RunResult:
    interface, typed = session.program.interface, state.stimulus.fields
    fields = {field.name: typed[field.name] for field in interface.inputs if field.name in typed}
    return session.run(
        fields.pop(interface.primary, None),
        fields=fields,
        expect=expected if expected.strip() else None,
        chunk=whole_number(state.stimulus.options.get("chunk", ""), "chunk size"),
    )


def _record(path: Path, expected: str, session: Session, state: State) -> RunResult:
    with session.on_simulator(waves=path) as recording:
        return _run(expected, recording, state)


def _command(state: State, expected: str, *more: Option) -> str:
    options = [
        *build_options(state),
        *input_options(state, state.edited_fields),
        ("chunk", whole_number(state.stimulus.options.get("chunk", ""), "chunk size")),
        ("expect", data(expected) if expected.strip() else None),
    ]
    return command_line("run", state, [*options, *more])


class RunPage(Page):
    title = verb = "Run"

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.result: RunResult | None = None
        self._basis: Basis | None = None
        self._program: Program | None = None
        self._compared_with = ""

        self.inputs = InputForm(workbench)
        self._save = action(self, "Save &output…", self._save_output, "Ctrl+D")
        self._compare = action(self, "Co&mpare output", self._compare_output, "Ctrl+M")
        self._waves = action(self, "Record a &waveform…", self._record_waves, "Ctrl+Shift+W")
        self.save_button = button("Save output…", self._save.trigger, "link")
        self.compare_button = button("Compare", self._compare.trigger)
        self.expected = DataEdit("Expected output", "Hex or @FILE")
        self.expected.edited.connect(lambda: self._draw(workbench.state))
        self.expected_file = button("File…", self.expected.browse, tip="Select a comparison file")

        self.outdated = Notice()
        self.view = ResultView(workbench, self.save_button)
        self._invitation = self.invite(*_INVITATION)
        self.progress = JobProgress(workbench, _JOB, delay_ms=_QUICK_MS)
        self.remembered = [self.expected]
        self.setLayout(
            layout := column(self.inputs, self.progress, self.outdated, margins=(14, 10))
        )
        layout.addWidget(self._invitation, 1)
        layout.addWidget(self.view, 1)
        comparing = self.expected, self.expected_file, self.compare_button
        layout.addLayout(row(label("Expected", "muted"), *comparing, spacing=5))

        workbench.changed.connect(self._draw)
        workbench.opened.connect(self._forget)
        self._draw(workbench.state)

    def start(self) -> None:
        expected = self.expected.text
        self.workbench.measure(_JOB, partial(_run, expected), partial(self._finish, expected))

    def command_line(self) -> str:
        return _command(self.workbench.state, self.expected.text)

    def menu_actions(self) -> Sequence[QAction]:
        return [self._save, self._compare, self._waves]

    def _finish(self, expected: str, result: RunResult, basis: Basis) -> None:
        self._basis, self._program = basis, self.workbench.state.program
        self._show(expected, result)
        if result.error and result.error.file in self.workbench.state.files and not result.match:
            self.workbench.reveal(result.error.file, result.error.line)

    def _show(self, expected: str, result: RunResult) -> None:
        self.result, self._compared_with = result, expected.strip()
        self.view.show_result(result, self._program)
        _, headline, detail = verdict(result)
        cycles = "not measured" if result.cycles is None else count(result.cycles, "cycle")
        self.workbench.logged.emit(f"{cycles.capitalize()}. {detail or headline}")

    def _forget(self) -> None:
        self.result = self._basis = None
        self.expected.show_text("")
        self._draw(self.workbench.state)

    def _draw(self, state: State) -> None:
        has_result = self.result is not None
        self._invitation.setVisible(not has_result)
        self.view.setVisible(has_result)
        reason = state.outdates(self._basis) if self._basis else None
        retyped = has_result and self._compared_with not in ("", self.expected.text.strip())
        stale = reason or ("The expected output has changed" if retyped else None)
        mark_outdated(self.outdated, None if state.job == _JOB else stale)
        self.view.timer.setEnabled(reason is None)
        # An old fault still helps while it is being fixed; an old pass would vouch for new code.
        faulty = self.result and not self.result.passed and self.result.status != "stopped"
        self.view.verdict.setVisible(bool(faulty or not stale))

        for control in self._save, self.save_button:
            control.setEnabled(state.idle and has_result)
        for control in self._compare, self.compare_button:
            control.setEnabled(
                state.idle and has_result and not reason and bool(self.expected.text.strip())
            )
        for widget in self.expected, self.expected_file, self._waves:
            widget.setEnabled(state.ready)

    def _save_output(self) -> None:
        path = dialogs.ask_data_destination(self, "Save output", Path("output.txt"))
        if path and self.result and self._basis:
            then = self.workbench.state.at(self._basis)
            output = self.result.output
            said = f"Saved {count(len(output), 'byte')} to {path}."
            self.workbench.echo(partial(_command, then, self._compared_with, ("save", str(path))))
            self.workbench.start(
                "Saving",
                lambda _: save_data(path, output),
                lambda _: self.workbench.logged.emit(said),
            )

    def _record_waves(self) -> None:
        def finish(result: RunResult, basis: Basis) -> None:
            self.workbench.logged.emit(f"Wrote {path}.")
            self._finish(expected, result, basis)

        kinds, expected = "Waveforms (*.vcd *.fst)", self.expected.text
        if path := dialogs.ask_destination(self, "Record a waveform", Path("run.vcd"), kinds):
            simulated = replace(self.workbench.state, address=SIMULATOR)
            self.workbench.echo(partial(_command, simulated, expected, ("waves", str(path))))
            self.workbench.observe(_JOB, partial(_record, path, expected), finish)

    def _compare_output(self) -> None:
        if result := self.result:
            expected = partial(read_data, self.expected.text, "The expected output")
            self.workbench.echo(self.command_line)
            self.workbench.start(
                "Comparing",
                lambda _: compare(result, expected(), "the expected output"),
                partial(self._show, self.expected.text),
            )
