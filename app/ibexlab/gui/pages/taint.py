"""The half of the Timing page that follows the secrets."""

from __future__ import annotations

from pathlib import Path

from ibexlab.gui.model.job import Context, Needs
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.model.workspace import LineNotes
from ibexlab.gui.pages.job_page import JobPage, Request
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.panels.options import HeldFields, SessionForm
from ibexlab.gui.widgets.basics import column, frame, row
from ibexlab.gui.widgets.fold import Fold
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.measure.taint.engine import follow_secrets
from ibexlab.measure.taint.plan import DEFAULT_RUNS, TaintPlan
from ibexlab.measure.taint.result import Taint


class TaintPage(JobPage[Taint]):
    title, verb = "Timing", "Follow"
    command, owners, activity = "taint", (TaintPlan,), "Following the secrets"
    introduction = (
        "Follow the secrets to where they decide the time",
        "Each secret bit is followed through the program, so even a branch that is hardly ever "
        "taken is found from one input. You get every such place, with the lines that lead to it.",
    )
    needs, plots = Needs.OBSERVABLE_SESSION, False

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        names = "secret", "lengths", "runs", "inputs_file"
        self.form = OptionForm((self.options[name] for name in names), columns=4)
        self.session = SessionForm(workbench, columns=3)
        self.hold = HeldFields(workbench, "They replace the examples, and stay fixed")
        self._notes: LineNotes = {}
        self.more = Fold(self.session)
        below = row((self.more.link, 1), self.hold)
        controls = frame(column(self.form, below, self.more, spacing=6))
        self.lay_out(controls, ResultView(workbench))
        self.remembered = [self.form, self.hold]
        self.form.changed.connect(self.redraw)
        self.hold.toggled.connect(self.redraw)

    def request(self) -> Request:
        return self.form.values() | self.workbench.state.input_values(self.hold.fields)

    @staticmethod
    def work(request: Request, context: Context) -> Taint:
        return follow_secrets(context.session, TaintPlan(**request))

    def show_result(self, result: Taint, content: ResultContent) -> None:
        super().show_result(result, content)
        self._notes = _line_notes(result)

    def forget(self) -> None:
        self.form.reset()
        super().forget()

    def draw(self, state: State, outdated: str | None) -> None:
        boxes = self.form.boxes
        from_file = bool(boxes["inputs_file"].text().strip())
        boxes["lengths"].setEnabled(not from_file)
        boxes["runs"].setPlaceholderText("all" if from_file else str(DEFAULT_RUNS))
        secrets = state.configuration.settings.secrets if state.configuration else []
        boxes["secret"].setPlaceholderText(", ".join(secrets) or "none yet: name an input")
        # After an edit the marks would stand beside the wrong lines.
        self.annotate(self._notes if self.result and not outdated else {})


def _line_notes(result: Taint) -> LineNotes:
    marks = [(place, "secret") for place in result.secret_lines]
    marks += [(leak.place, "LEAK") for leak in result.leaks if leak.place]
    notes: dict[Path, dict[int, str]] = {}
    for (file, line), word in marks:
        if line:
            notes.setdefault(file.resolve(), {})[line] = word
    return notes
