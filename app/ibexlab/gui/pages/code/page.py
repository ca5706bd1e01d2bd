"""The Code page: the instructions beside their source, and how the last build changed them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent

from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Result
from ibexlab.base.progress import Progress
from ibexlab.gui.model.command_line import words_against
from ibexlab.gui.model.job import Context, Needs
from ibexlab.gui.model.state import Stage, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.code.line_index import LineIndex
from ibexlab.gui.pages.code.link import SourceLink
from ibexlab.gui.pages.job_page import JobPage, Request
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.panels.other_build import ANOTHER, OtherBuildForm, other_session, split_request
from ibexlab.gui.theme import code_font
from ibexlab.gui.widgets.basics import ElidedLabel, column, drop_down, frame, row
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.measure.disassembly import Disassembly, disassemble
from ibexlab.measure.other_build import other_build
from ibexlab.measure.profile_result import Profile
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session

_PREVIOUS, _NOTHING = "Against previous build", "No comparison"
_LETTERS = 27  # of an instruction, which leaves room for its source


@dataclass(frozen=True)
class LinkedDisassembly(Disassembly):
    indexes: dict[str, LineIndex] = field(default_factory=dict, repr=False)
    """By the title of the listing."""
    names: Sequence[str] = field(default=(), repr=False)
    """Of all functions and macros to which it can be narrowed."""


@dataclass(frozen=True)
class _Build:
    state: State
    """As it was when this was compiled, or when it last ran."""
    has_run: bool = False

    @property
    def image_hash(self) -> str | None:
        return self.state.program.image_hash if self.state.program else None


class CodePage(JobPage[LinkedDisassembly]):
    """While it is on show, it lists each new build by itself. Hidden, it only notes which."""

    title, verb = "Code", "Count"
    editor_share = 0.46
    command, owners, activity = "disassemble", (disassemble, other_build), "Disassembling"
    makes_inputs = False
    needs, plots, progress_delay_ms = Needs.PROGRAM, False, 400
    introduction = (
        "See the code as compiled",
        "After Compile (F7), the instructions stand here in the colours of their lines. After a "
        "run they have their cycles, and after an edit you see what it changed.",
    )

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._latest: _Build | None = None
        self._previous: _Build | None = None
        self._listed: object = None
        self._unasked = False

        listed = "function", "window"
        self.form = OptionForm((self.options[name] for name in listed), 2, listed)
        self.against = drop_down("Comparison")
        self.against.addItems([_PREVIOUS, ANOTHER, _NOTHING])
        self.other = OtherBuildForm(self.against)
        self.readout = ElidedLabel()
        view = ResultView(workbench)
        view.column.insertWidget(view.column.indexOf(view.halves) + 1, self.readout)
        self._link = SourceLink(workbench, view, self.readout)
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._catch_up)
        choices = row((self.form, 2), (self.against, 1))
        self.lay_out(frame(column(choices, self.other, spacing=6)), view)

        workbench.measured.connect(self._note_run)
        for form in self.form, self.other:
            form.changed.connect(self.redraw)
        workbench.builds_forgotten.connect(self.forget)
        self.against.activated.connect(self.redraw)

    @property
    def works_unasked(self) -> bool:
        return self._unasked and self.busy

    def request(self) -> Request:
        """That of the button. A build that has not run is listed without it."""
        chosen = self.form.values() | self.other.values()
        return {**_run_request(self.workbench.state, chosen.get("window")), **chosen}

    def go(self) -> None:
        """Compile if need be, and count the cycles."""
        if self.workbench.state.ready and self.workbench.save_all():
            self.workbench.echo(self.command_line)
            self._list(count=True)

    def words(self, state: State, request: Request) -> list[str]:
        words = super().words(state.observed, request)
        baseline = self._baseline
        return words + (words_against(baseline.state.recipe, state.recipe) if baseline else [])

    def show_result(self, result: LinkedDisassembly, content: ResultContent) -> None:
        self.view.show_content(content)
        self.form.list_values("function", result.names)
        for title in result.indexes:
            table = self.view.tables[title]
            if table.font() != code_font():
                table.setFont(code_font())
                table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 2)
                table.widest_column = table.fontMetrics().horizontalAdvance("n" * _LETTERS)
                table.show_table(content.tables[title])

    def why_outdated(self, ignoring: Collection[str] = ()) -> str | None:
        counted = self.result and self.result.profile
        of_a_run = self.options.keys() - self.other.options.keys()
        return super().why_outdated(ignoring if counted else {*ignoring, *of_a_run})

    def finished(self, result: LinkedDisassembly) -> None:
        self._listed = self._wanted()

    def forget(self) -> None:
        self._latest = self._previous = self._listed = None
        self.form.list_values("function", ())
        self.other.reset()
        super().forget()

    def draw(self, state: State, outdated: str | None) -> None:
        self._note_build(state)
        self.form.list_values("window", list(state.interface.windows if state.interface else ()))
        # After an edit the colours would lie on the wrong lines.
        linked = self.result and self.isVisible() and not self.why_outdated(self.options)
        self._link.attach(self.result.indexes if self.result and linked else {})
        if self.isVisible():
            self._soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        self.redraw()

    def hideEvent(self, event: QHideEvent) -> None:
        self._link.attach({})

    @property
    def _baseline(self) -> _Build | None:
        return self._previous if self.against.currentText() == _PREVIOUS else None

    def _note_build(self, state: State) -> None:
        if not state.is_done(Stage.COMPILE):
            return
        build, latest = _Build(state), self._latest
        if latest is None or build.image_hash != latest.image_hash:
            self._previous, self._latest = latest, build

    def _note_run(self, result: Result) -> None:
        run = result.result if isinstance(result, Profile) else result
        state, latest = self.workbench.state, self._latest
        if isinstance(result, LinkedDisassembly):
            run = result.profile.result if result.profile else result
        elif "chunk" in state.stimulus.options:  # the input is too long for one run
            return
        if latest and isinstance(run, RunResult) and run.provenance.image_hash == latest.image_hash:
            self._latest = _Build(state, has_run=run.cycles is not None)

    def _wanted(self) -> object:
        """All that a listing depends on, apart from the input and the options of a run."""
        latest, baseline = self._latest, self._baseline
        ran = (
            latest
            and latest.has_run
            and (latest.state.stimulus, self.form.boxes["window"].currentText())
        )
        function = self.form.boxes["function"].currentText()
        return self.workbench.state.built_from, ran, function, baseline and baseline.image_hash

    def _catch_up(self) -> None:
        state = self.workbench.state
        due = state.ready and state.is_done(Stage.COMPILE) and not state.error
        if due and self.isVisible() and self._listed != self._wanted():
            self._list(count=bool(self._latest and self._latest.has_run), unasked=True)

    def _list(self, *, count: bool, unasked: bool = False) -> None:
        self._listed, self._unasked = self._wanted(), unasked
        builds = [self._latest, self._previous] if self.against.currentText() == _PREVIOUS else []
        self.start(partial(_work, builds, count))


def _run_request(state: State, window: str | None) -> Request:
    return {"cycles": True, "window": window, **state.single_run()}


def _work(
    builds: list[_Build | None], count: bool, request: Request, context: Context
) -> LinkedDisassembly:
    """It is compared with the first of `builds` that is another program."""
    state, progress = context.state, context.progress
    own, named = split_request(request)
    only = own.pop("function", None)
    found = _disassemble(state, own if count else {}, progress)
    if named:
        with other_session(context, named) as session:
            found = found.against(disassemble(session, **(own if count else {})))
    others = (each for each in builds if each and each.image_hash != found.program.image_hash)
    if other := next(others, None):
        then = _run_request(other.state, request.get("window")) if count and other.has_run else {}
        with suppress(InputError):  # the manifest may no longer allow what it was built from
            found = found.against(_disassemble(other.state, then, progress, stored=True))
    code = (each for function in found.functions.values() for each in function)
    names = list(dict.fromkeys(frame.scope.name for each in code for frame in each.frames))
    found = replace(found, only=only if only in names else None)  # an edit may have removed it
    parts = {each.name: getattr(found, each.name) for each in fields(found)}
    linked = LinkedDisassembly(**parts, names=names)
    linked.indexes.update((title, LineIndex(rows)) for title, rows in linked.listings.items())
    return linked


def _disassemble(
    state: State, request: Request, progress: Progress, *, stored: bool = False
) -> Disassembly:
    """With `stored`, the state's own program, whatever has become of its sources."""
    assert state.experiment is not None
    values = state.build_values | state.observed.run_values()
    program = state.program if stored else None
    with Session(state.experiment, **values, program=program, progress=progress) as session:
        return disassemble(session, **request)
