"""The Run page: one run, its result, and what can be done with the output."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction

from ibexlab.base.presentation import Tone
from ibexlab.base.run_point import RunPoint
from ibexlab.experiment.hexdata import read_data, save_data
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.repeating import take_run
from ibexlab.gui.model.state import State, data_text, read_options
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_page import JobPage, Origin, Request
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.pages.run.output import OutputView
from ibexlab.gui.pages.run.timer_card import TimerCard
from ibexlab.gui.panels.inputs import CHUNK, InputForm
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import action, action_button, button, column, frame, label, row
from ibexlab.gui.widgets.data_edit import DataEdit
from ibexlab.gui.widgets.notice import Notice
from ibexlab.measure.compare import compare
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session


def _record(path: Path, request: Request, context: Context) -> RunResult:
    with context.session.on_simulator(waves=path) as recording:
        result = recording.run(**request)
    context.progress.note(f"Wrote {path}.")
    return result


def _compared(result: RunResult, expected: str, _: Context) -> RunResult:
    return compare(result, read_data(expected, "The expected output"), "the expected output")


class RunPage(JobPage[RunResult]):
    title = verb = "Run"
    editor_share = 0.58
    command, owners, activity = "run", (Session.run,), "Running"
    progress_delay_ms, plots, makes_inputs = 600, False, False
    introduction = (
        "Count the cycles of one run",
        "The program is compiled, sent to the chip and run on the input above. You get its output, "
        "and the exact number of cycles between Trigger(1) and Trigger(0).",
    )

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.inputs = InputForm(workbench)
        self._save = action(self, "Save &output…", self._save_output, "Ctrl+D")
        self._compare = action(self, "Co&mpare output", self._compare_output, "Ctrl+M")
        self._waves = action(self, "Record a &waveform…", self._record_waves, "Ctrl+Shift+W")
        self.save_button = action_button(self._save, "Save output…", "link")
        self.compare_button = action_button(self._compare, "Compare")
        self.expected = DataEdit("Expected output", "Hex or @FILE")
        self.expected_file = button("File…", self.expected.browse, tip="Select a comparison file")

        self.timer, self.output = TimerCard(), OutputView(self.save_button)
        self.other_program = Notice()
        self._found_with: str | None = None
        """The image of the finding whose run is being made again."""
        self._answer = ""
        """What a finding has put into the box Expected."""
        body = frame(column(self.other_program, self.timer, (self.output, 1)))
        view = ResultView(workbench, above=body)
        view.column.setStretchFactor(body, 1)
        self.timer.top.addWidget(view.origin)
        self.lay_out(self.inputs, view)
        comparing = self.expected, self.expected_file, self.compare_button
        self.body.addLayout(row(label("Expected", "muted"), *comparing, spacing=5))
        self.remembered = [self.expected]
        self.expected.edited.connect(self.redraw)
        self.inputs.examples.clicked.connect(self._drop_answer)

    def request(self) -> Request:
        state, expected = self.workbench.state, self.expected.text.strip()
        values = state.single_run() | read_options([CHUNK], state.stimulus.options)
        return values | ({"expect": data_text(expected)} if expected else {})

    @staticmethod
    def work(request: Request, context: Context) -> RunResult:
        return context.session.run(**request)

    def go(self) -> None:
        self._found_with = None
        super().go()

    def repeat(self, point: RunPoint, found_in: State) -> None:
        """Make the run of a finding. What the point does not say is as in `found_in`."""
        if take_run(self.workbench, point, found_in):
            self._answer = (point.expected or b"").hex()
            self.expected.show_text(self._answer)
            self.wanted.emit()
            self.go()
            self._found_with = point.image_hash

    def show_result(self, result: RunResult, content: ResultContent) -> None:
        super().show_result(result, content)
        self.timer.show_result(result, self.workbench.state.program)
        self.output.show_result(result)
        found_with, self._found_with = self._found_with, None
        self.other_program.hide()
        if found_with not in (None, result.provenance.image_hash):
            cause = "The program has changed since that finding."
            self.other_program.say(
                Tone.WARNING, cause, "This is its input, on the present sources."
            )

    def finished(self, result: RunResult) -> None:
        self.workbench.log(f"{self.timer.cycles.text()}.")
        files, wrong = self.workbench.state.files, result.first_wrong_note
        if result.error and result.error.file in files and not result.match:
            self.workbench.reveal(result.error.file, result.error.line)
        elif wrong and wrong.place and wrong.place.file in files and not result.passed:
            self.workbench.reveal(*wrong.place)

    def forget(self) -> None:
        self.expected.show_text("")
        super().forget()

    def why_outdated(self, ignoring: Collection[str] = ()) -> str | None:
        """Typing a first expected output leaves the result as it is, ready for Compare."""
        compared = self.origin is not None and "expect" in self.origin.request
        return super().why_outdated(ignoring if compared else ["expect"])

    def draw(self, state: State, outdated: str | None) -> None:
        has_output = state.idle and self.result is not None
        current = not (outdated and self.why_outdated(ignoring=["expect"]))
        self.timer.setEnabled(current)
        self._save.setEnabled(has_output)
        self._compare.setEnabled(has_output and current and bool(self.expected.text.strip()))
        for widget in self.expected, self.expected_file, self._waves:
            widget.setEnabled(state.ready)

    def menu_actions(self) -> Sequence[QAction]:
        return [self._save, self._compare, self._waves]

    def _drop_answer(self) -> None:
        """A vector's answer is of no other input."""
        if self.expected.text == self._answer:
            self.expected.show_text("")
            self.redraw()

    def _save_output(self) -> None:
        if self.result:
            kinds = "Hex text, or raw bytes if the name ends in .bin (*)"
            output = self.result.output
            self.export(Path("output.txt"), kinds, "--save", lambda path: save_data(path, output))

    def _record_waves(self) -> None:
        def command() -> str:
            origin = Origin(self.workbench.state.observed, self.request())
            return self.command_line("--waves", str(path), origin=origin)

        kinds = "Waveforms (*.vcd *.fst)"
        if path := dialogs.ask_destination(self, "Record a waveform", Path("run.vcd"), kinds):
            self.workbench.echo(command)
            self.start(partial(_record, path), Needs.OBSERVABLE_SESSION)

    def _compare_output(self) -> None:
        if self.result and self.origin:
            origin = Origin(self.origin.state, self.request())
            self.workbench.echo(self.command_line)
            job = Job("Comparing", partial(_compared, self.result, origin.request["expect"]))
            self.workbench.submit(job, partial(self.adopt, origin))
