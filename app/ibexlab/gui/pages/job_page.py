"""A page whose job gives a Result. It owns that result, from the request until it is forgotten."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from PySide6.QtWidgets import QWidget

from ibexlab.base.errors import InputError
from ibexlab.base.options import options_of, words_for
from ibexlab.base.presentation import Result, Tone
from ibexlab.experiment.hexdata import file_of
from ibexlab.experiment.reference import files_besides_sources
from ibexlab.gui.model.command_line import experiment_word, plain_command
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.state import State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.page import Page
from ibexlab.gui.pages.result_view import ResultContent, ResultFeed, ResultView
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import button, column
from ibexlab.gui.widgets.invitation import Invitation
from ibexlab.gui.widgets.notice import Links, Notice, mark_outdated
from ibexlab.measure.session import Session

R = TypeVar("R", bound=Result)
Request = Mapping[str, Any]
"""The values of a page's options, by name."""
_CHANGE_NO_NUMBER = "jobs", "scheduler", "resume"


@dataclass(frozen=True)
class Origin:
    """What a result was made from."""

    state: State
    request: Request
    changed_files: set[Path] = field(default_factory=set)
    """The watched files that have changed on disk since."""
    files_read: set[Path] = field(default_factory=set)
    """What the job has named to `Context.depends_on`."""


class JobPage(Page, Generic[R]):
    """A subclass sets the class variables, writes `request` and `work`, and calls `lay_out`.

    The methods under "Hooks" let it show more than a ResultView does.
    """

    command: ClassVar[str]
    """The command that does the same."""
    owners: ClassVar[tuple[Callable[..., Any], ...]]
    """The functions and classes that declare the options of a request."""
    activity: ClassVar[str]
    """The job's title, such as "Verifying"."""
    introduction: ClassVar[tuple[str, str]]
    """A title and a text, shown while there is no result."""
    needs: ClassVar[Needs] = Needs.SESSION
    plots: ClassVar[bool] = True
    """Whether its results have figures, for which the canvas is then made before the job."""
    makes_inputs: ClassVar[bool] = True
    """If not, it runs the Run page's input, so its findings need no link to that page."""
    progress_delay_ms: ClassVar[int] = 0
    """For a job that mostly ends sooner than this: the page then does not flicker."""

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.result: R | None = None
        self.origin: Origin | None = None
        self._next_origin: Origin | None = None
        self.feed: ResultFeed[R] = ResultFeed(workbench, self._show)
        self.feed.arrived.connect(self._adopt_origin)
        self.feed.finished.connect(self.finished)
        self.options = {n: each for o in self.owners for n, each in options_of(o).items()}
        workbench.glossary.add_options(self.options.values())
        workbench.glossary.add_command(self.command, f"the {self.title} page")
        self.progress = JobProgress(workbench, self.activity, delay_ms=self.progress_delay_ms)
        self.outdated = Notice()
        self._start_button = button(f"{self.verb}  (F5)", self.go)
        self._invitation = Invitation(*self.introduction, self._start_button)

    def lay_out(self, controls: QWidget, view: ResultView) -> None:
        """The controls stand above the result."""
        self.controls, self.view = controls, view
        view.leads_to_run = self.makes_inputs
        self.remembered = [controls]
        self.outcome = column(self.progress, self.outdated, (self._invitation, 1), (view, 1))
        self.body = column(controls, (self.outcome, 1), margins=(14, 10))
        self.setLayout(self.body)
        self.workbench.changed.connect(self.redraw)
        self.workbench.opened.connect(self.forget)
        self.workbench.touched.connect(self._take_changed_files)
        self.redraw()

    def request(self) -> Request:
        """What the controls ask for. Raises InputError."""
        raise NotImplementedError

    @staticmethod
    def work(request: Request, context: Context) -> R:
        """Runs on the job's thread. It may publish results of the same kind on the way."""
        raise NotImplementedError

    # Hooks

    def show_result(self, result: R, content: ResultContent) -> None:
        self.view.show_content(content, self.links(result))

    def links(self, result: R) -> Links:
        """What the verdict offers to do next."""
        return {}

    def finished(self, result: R) -> None:
        """The job has ended, and its result is on show."""

    def draw(self, state: State, outdated: str | None) -> None:
        """Enable and show the page's own controls."""

    def qualify(self, job: Job[R], request: Request) -> Job[R]:
        """Add what the job uses, and what it is in the background."""
        return job

    def words(self, state: State, request: Request) -> list[str]:
        """What follows the command's name."""
        if self.needs is Needs.OBSERVABLE_SESSION:
            state = state.observed
        setup = (state.build_values if self.uses_parameters else {}) | state.run_values()
        own = words_for(request, *self.owners)
        return [experiment_word(state), *own, *words_for(setup, Session)]

    # The life of a result

    @property
    def on_show(self) -> JobPage[Any]:
        """This page, or another that it holds in a tab."""
        return self

    @property
    def busy(self) -> bool:
        state = self.workbench.state
        return state.job == self.activity or self.place in state.ongoing

    def command_line(self, *more: str, origin: Origin | None = None) -> str:
        """The command for what the controls ask for, or for what `origin` did."""
        origin = origin or Origin(self.workbench.state, self.request())
        return plain_command(self.command, *self.words(origin.state, origin.request), *more)

    def go(self) -> None:
        if self.workbench.save_all():
            self.workbench.echo(self.command_line)
            self.start()

    def start(
        self,
        work: Callable[[Request, Context], R] | None = None,
        needs: Needs | None = None,
    ) -> None:
        """The arguments replace the page's own, for a variant of its job."""
        # Saving comes first, since an edit to the manifest may change the input's fields.
        if not (self.workbench.state.ready and self.workbench.save_all()):
            return
        try:
            request = self.request()
        except InputError as error:
            self.workbench.report(error)
            return

        def begin(state: State) -> None:
            self._next_origin = Origin(state, request)

        def note_files(files: Collection[Path]) -> None:
            if origin := self._next_origin:
                origin.files_read.update(files)
            self.workbench.follow(files)

        self.workbench.follow(set(_files(request)))
        if self.plots:
            self.view.plot.make_canvas()
        job = Job(self.activity, partial(_do, work or self.work, request), needs or self.needs)
        self.feed.submit(self.qualify(job, request), begin, note_files)

    def adopt(self, origin: Origin, result: R) -> None:
        """Take a small result that some other job has made."""
        self._next_origin = origin
        self.workbench.follow(set(_files(origin.request)))
        self.feed.finish(result, ResultContent.of(result))

    def forget(self) -> None:
        """Another experiment has been opened."""
        if not self.busy:  # a job in the background goes on, and its result keeps its origin
            self.feed.forget()
            self.origin = self._next_origin = None
        self.result = None
        self.view.clear()
        self.redraw()

    def export(self, start: Path, kinds: str, flag: str, write: Callable[[Path], object]) -> None:
        """Ask for a file, and have `write` called with it on a job's thread."""
        if self.origin and (path := dialogs.ask_destination(self, "Export", start, kinds)):
            self.workbench.echo(partial(self.command_line, flag, str(path), origin=self.origin))
            confirm = partial(self.view.confirm, f"Exported to {path}.")
            self.workbench.export(path, partial(write, path), confirm)

    def why_outdated(self, ignoring: Collection[str] = ()) -> str | None:
        """What has changed since the result was made, apart from the options `ignoring`."""
        if (origin := self.origin) is None:
            return None
        basis, state = origin.state, self.workbench.state
        if self.needs is Needs.OBSERVABLE_SESSION:
            basis = replace(basis, address=state.address)
        if reason := state.outdates(basis, parameters=self.uses_parameters):
            return reason
        used = {name: value for name, value in origin.request.items() if name not in ignoring}
        if changed := origin.changed_files.intersection({*_files(used), *origin.files_read}):
            return f"{min(changed).name} has changed"
        try:
            request = self.request()
        except InputError:
            return "An option has changed"
        for name in {**origin.request, **request}:
            counts = name not in (*ignoring, *_CHANGE_NO_NUMBER)
            if counts and origin.request.get(name) != request.get(name):
                if name in ("input", "fields"):
                    return "The input has changed"
                return f"“{self.options[name].label}” has changed"
        return None

    def redraw(self) -> None:
        state, content, busy = self.workbench.state.within(self.place), self.view.content, self.busy
        for control in self.controls, self._start_button:
            control.setEnabled(state.ready)
        self._invitation.content.setVisible(not busy)
        self._invitation.setVisible(content is None)
        self.view.setVisible(content is not None)
        reason = self.why_outdated()
        mark_outdated(self.outdated, None if busy or content is None else reason)
        # An old failure helps while it is being fixed, but an old pass would vouch for new code.
        vouches = content is not None and content.verdict.tone in (Tone.GOOD, Tone.WARNING)
        pending = busy and not self.progress_delay_ms
        self.view.verdict.setVisible(not (pending or (reason and vouches)))
        self.draw(state, reason)

    def _adopt_origin(self) -> None:
        """The old result goes only when a new one comes, so a failed build leaves it on show."""
        if self.origin is not self._next_origin:
            self.origin, self.result = self._next_origin, None
            self.view.clear()

    def _show(self, result: R, content: ResultContent) -> None:
        self.result = result
        self.show_result(result, content)
        self.redraw()

    def _take_changed_files(self, paths: frozenset[Path]) -> None:
        for origin in filter(None, [self.origin, self._next_origin]):
            origin.changed_files.update(paths)
        self.redraw()


def _do(work: Callable[[Request, Context], R], request: Request, context: Context) -> R:
    result = work(request, context)
    if configuration := context.state.configuration:  # its reference may lie outside the folder
        context.depends_on(files_besides_sources(configuration))
    return result


def _files(values: Mapping[str, Any]) -> Iterator[Path]:
    for value in values.values():
        if isinstance(value, Mapping):
            yield from _files(value)
        elif isinstance(value, Path):
            yield value
        elif isinstance(value, str) and (file := file_of(value)):
            yield file
