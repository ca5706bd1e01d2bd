"""The Verify page: many inputs, each checked against the reference or a file of vectors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction

from ibexlab.base.presentation import Place, Tone
from ibexlab.experiment.vectors.fitting import Fit
from ibexlab.experiment.vectors.records import FORMATS, SUFFIXES
from ibexlab.gui.model.job import Context
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_page import JobPage, Request
from ibexlab.gui.pages.links import links_to
from ibexlab.gui.pages.result_view import FactsView, ResultContent, ResultView
from ibexlab.gui.panels.options import HeldFields, SessionForm
from ibexlab.gui.widgets.basics import action, button, clear, column, frame, literal, yielding
from ibexlab.gui.widgets.fold import Fold
from ibexlab.gui.widgets.hex_view import HexView
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.measure.verification import FITS_SHOWN
from ibexlab.measure.verify import NoVerdictError, Verification, verify

_NO_REFERENCE = (
    "Random inputs need a reference, and this experiment has none.",
    "Choose a file of vectors, or name a reference: a Python function, or the same C built for "
    "this computer.",
)


def _goes_without_saying(result: Verification, name: str) -> bool:
    """After failures the verdict has the counts, and the list of failures needs their room."""
    told = name == "failed" or (name == "passed" and not result.rejected)
    return bool(result.failures) and (told or (name == "skipped" and not result.skipped))


class VerifyPage(JobPage[Verification]):
    title = verb = "Verify"
    editor_share = 0.45
    command, owners, activity = "verify", (verify,), "Verifying"
    plots = False
    introduction = (
        "Check the output for many inputs",
        "Random inputs are checked against the experiment's reference. A vector file brings its "
        f"own answers, and you can drop one on this window: {', '.join(FORMATS)}.",
    )

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.form = OptionForm(
            (self.options[n] for n in ("random", "parity", "vectors")), columns=2
        )
        self.sharing = OptionForm([self.options["jobs"]])
        self.form.boxes["vectors"].setPlaceholderText(
            "Published or your own, in place of random inputs"
        )
        self.session = SessionForm(workbench)
        self.hold = HeldFields(workbench, "They stay fixed, and fill what a file lacks")
        self._choose_file = action(self, "Choose a &vector file…", self._browse, "Ctrl+Shift+V")
        self.advice = Notice()

        self.counts, self.cause, self.bytes = FactsView(), Notice(), yielding(HexView(), lines=4)
        self.bytes.setAccessibleName("Inputs and output of the failure")
        self._offers = column(spacing=2)  # they would not fit in the verdict's row of links
        self._card = frame(column(self._offers, self.counts, spacing=2, margins=(12, 6)), "card")
        self.explanation = Notice()
        above = frame(column(self.explanation, self._card, spacing=6))
        view = ResultView(workbench, above=above, beside=frame(column(self.cause, self.bytes)))
        self.more = Fold(self.session, self.sharing)
        controls = column(self.form, self.more.link, self.more, self.hold, self.advice, spacing=6)
        self.lay_out(frame(controls), view)
        self.remembered = [self.form, self.sharing, self.hold]

        view.row_chosen.connect(self._show_failure)
        for form in self.form, self.sharing:
            form.changed.connect(self.redraw)
        self.hold.toggled.connect(self.redraw)

    def request(self) -> Request:
        held = self.workbench.state.input_values(self.hold.fields)
        return self.form.values() | self.sharing.values() | held

    @staticmethod
    def work(request: Request, context: Context) -> Verification:
        try:
            return verify(context.session, **request)
        except NoVerdictError as error:
            return error.verification

    def show_result(self, result: Verification, content: ResultContent) -> None:
        super().show_result(result, content)
        self.counts.show_facts(f for f in result.counts() if not _goes_without_saying(result, f[0]))
        clear(self._offers)
        self.explanation.hide()
        for fit in result.fits[:FITS_SHOWN]:
            offer = button(literal(f"Verify with {fit}"), partial(self._refit, fit), "link")
            self._offers.addWidget(offer, alignment=Qt.AlignmentFlag.AlignLeft)
        if result.failures:
            self._show_failure("", 0)  # the row may be the current one already
        for failures in self.view.tables.values():
            failures.setColumnHidden(1, result.file is None)
            # The chosen row's cause stands in full beside the list.
            failures.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            failures.selectRow(0)

    def forget(self) -> None:
        self.advice.hide()  # its link is to one experiment's manifest
        self.form.boxes["vectors"].clear()
        super().forget()

    def draw(self, state: State, outdated: str | None) -> None:
        self._choose_file.setEnabled(state.ready)
        self._card.setEnabled(not outdated)
        from_file = bool(self.form.texts["vectors"].strip())
        self.form.boxes["random"].setEnabled(not from_file)
        self.sharing.offer("jobs", not state.kind.exclusive)
        self.form.offer("parity", not state.kind.is_reference)
        unchecked = state.configuration and state.configuration.settings.reference is None
        if not unchecked or from_file or self.form.texts.get("parity") == "on" or state.error:
            self.advice.hide()
        elif self.advice.isHidden():
            links: dict[str, Callable[[], object]] = {"Choose a vector file…": self._browse}
            if state.editable:
                links["Name a reference…"] = partial(
                    self.workbench.form_requested.emit, "reference"
                )
            self.advice.say(Tone.STRONG, *_NO_REFERENCE, links)

    def menu_actions(self) -> Sequence[QAction]:
        return [self._choose_file]

    def take_file(self, path: Path) -> bool:
        if suits := path.suffix.lower() in SUFFIXES and path.is_file():
            self.form.boxes["vectors"].setText(str(path))
        return suits

    def _refit(self, fit: Fit) -> None:
        self.workbench.choose(fit.parameters)
        self.go()

    def _browse(self) -> None:
        self.wanted.emit()
        self.form.browse("vectors")

    def _show_failure(self, _table: str, index: int) -> None:
        assert self.result is not None
        failure, file = self.result.failures[index], self.result.file
        run, comparison = failure.result, failure.result.comparison
        places = [Place(file, failure.line)] if file else []
        places += run.error.as_message().places if run.error else ()
        links = links_to(self.workbench, places)
        detail = self.workbench.glossary.translate(failure.message)
        self.cause.say(Tone.QUIET, failure.record, detail, links)
        self.explanation.setVisible(bool(explanation := failure.explanation))
        if explanation:
            self.view.say(self.explanation, explanation)
        if comparison and run.status == "ok":
            focus = comparison.first_difference or 0
            self.bytes.show_bytes(run.fields, comparison.expected, focus, run.inputs)
        else:
            self.bytes.show_bytes({}, inputs=run.inputs)
