"""The Profile page: where the cycles of one run go, and how that has changed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtGui import QAction

from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.command_line import Option, build_options, command_line, input_options
from ibexlab.gui.model.desk import LineNotes
from ibexlab.gui.model.state import SIMULATOR, Basis, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_progress import JobProgress
from ibexlab.gui.pages.page import Page, link_to_source, mark_outdated
from ibexlab.gui.pages.profile.result import ProfileView
from ibexlab.gui.pages.profile.sheet import Sheet, Sources, read_sources, sheet_of
from ibexlab.gui.pages.run.result import verdict
from ibexlab.gui.widgets.basics import (
    action,
    button,
    column,
    drop_down,
    frame,
    label,
    relist,
    row,
)
from ibexlab.gui.widgets.notice import Notice
from ibexlab.measure.profile import Profile, profile
from ibexlab.measure.session import Session

_JOB = "Profiling"
_ALL_WINDOWS = "All windows"
_PREVIOUS, _PINNED, _NOTHING = "Against previous", "Against pinned", "No comparison"
_INVITATION = (
    "See where the cycles go",
    "The Run page's input is run once, and every cycle is charged to an instruction, a line and a "
    "function. The editor's margin then shows the cycles of each line.",
)
_ON_BOARD = "A board cannot be watched cycle by cycle, so this page uses the simulator."


@dataclass(frozen=True)
class _Taken:
    profile: Profile
    sources: Sources
    basis: Basis

    @property
    def measured(self) -> bool:
        return self.profile.result.cycles is not None

    @property
    def valid(self) -> bool:
        """A program that is wrong may be as fast as it likes, so it is nothing to compare with."""
        return self.measured and self.profile.result.passed


def _take(window: str | None, session: Session, state: State) -> _Taken:
    names, typed = {each.name for each in session.program.interface.inputs}, state.stimulus.fields
    fields = {name: text for name, text in typed.items() if name in names}
    found = profile(session, fields=fields, window=window)
    return _Taken(found, read_sources(found), state.basis)


class ProfilePage(Page):
    title = verb = "Profile"

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._latest: _Taken | None = None
        self._previous: dict[str | None, _Taken] = {}
        self._pinned: _Taken | None = None
        self._sheet: Sheet | None = None
        self._notes: LineNotes | None = None
        self._windows: list[str] = []
        self._typesetter = LatestAnswer(self, workbench.report)

        self.window_choice = drop_down()
        self.window_choice.setAccessibleName("Window")
        self.against = drop_down()
        self.against.setAccessibleName("Comparison")
        self.against.addItems([_PREVIOUS, _NOTHING])
        self.pin = button("Pin", self._pin, tip="Compare later profiles with this one")
        self._pin_action = action(self, "&Pin the profile", self._pin, "Ctrl+P")
        choices = row(self.window_choice, self.against, self.pin)
        for index in 0, 1:
            choices.setStretch(index, 1)
        self._form = frame(choices)
        self._remarks = label(role="muted", wrap=True)
        self.outdated, self.fault = Notice(), Notice()
        self.progress = JobProgress(workbench, _JOB)
        self.view = ProfileView(workbench)
        self._invitation = self.invite(*_INVITATION)
        self.remembered = [self._form]
        parts = self._form, self._remarks, self.progress, self.outdated, self.fault
        self.setLayout(layout := column(*parts, margins=(14, 10)))
        layout.addWidget(self._invitation, 1)
        layout.addWidget(self.view, 1)

        self.window_choice.activated.connect(self._change_window)
        self.against.activated.connect(self._typeset)
        workbench.changed.connect(self._draw)
        workbench.opened.connect(self._forget)
        self._draw()

    def start(self) -> None:
        self.workbench.observe(_JOB, partial(_take, self._window), self._finish)

    def command_line(self) -> str:
        state = replace(self.workbench.state, address=SIMULATOR)
        options = [
            *build_options(state),
            *input_options(state, state.edited_fields),
            ("window", self._window),
            *self._baseline_options(state),
        ]
        return command_line("profile", state, options)

    def menu_actions(self) -> Sequence[QAction]:
        return [self._pin_action]

    def _baseline_options(self, state: State) -> Iterator[Option]:
        """A command can build the baseline again only while sources and core are the same."""
        if not (baseline := self._baseline):
            return
        then, now = baseline.basis.recipe, state.recipe
        if (then.revision, then.core) == (now.revision, now.core):
            for name, value in then.parameters.items():
                if now.parameters.get(name) != value:
                    yield "against-set", f"{name}={value}"
            if then.flags != now.flags:
                yield "against-flags", then.flags

    @property
    def _window(self) -> str | None:
        return self.window_choice.currentText() if self.window_choice.currentIndex() > 0 else None

    @property
    def _baseline(self) -> _Taken | None:
        if self._latest is None:
            return None
        window = self._latest.profile.window
        choices = {_PREVIOUS: self._previous.get(window), _PINNED: self._pinned}
        chosen = choices.get(self.against.currentText())
        suits = chosen and chosen is not self._latest and chosen.profile.window == window
        return chosen if suits else None

    def _change_window(self) -> None:
        if self._latest and self._latest.profile.window != self._window:
            self.go()

    def _pin(self) -> None:
        self._pinned = self._latest
        relist(self.against, [_PREVIOUS, _PINNED, _NOTHING])
        self.against.setCurrentText(_PINNED)
        self._typeset()

    def _finish(self, taken: _Taken, _: Basis) -> None:
        if self._latest and self._latest.valid:
            self._previous[self._latest.profile.window] = self._latest
        self._latest, self._sheet = taken, None
        result = taken.profile.result
        error = result.error
        if not result.passed:
            links = link_to_source(self.workbench, error.file, error.line) if error else {}
            self.fault.say(*verdict(result), links)
        elif not taken.measured:
            self.fault.say(
                "warning", "Not measured", f"There is no profile: {result.not_measured}."
            )
        self._typeset()

    def _typeset(self) -> None:
        self._typesetter.forget()
        if (taken := self._latest) and taken.measured:
            baseline = self._baseline.profile if self._baseline else None
            self._typesetter.ask(
                partial(sheet_of, taken.profile, taken.sources, baseline), self._show
            )
        self._draw()

    def _show(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self.view.show_sheet(sheet)
        self._draw()

    def _forget(self) -> None:
        self._latest = self._pinned = self._sheet = None
        self._previous.clear()
        relist(self.against, [_PREVIOUS, _NOTHING])
        self._typeset()

    def _why_outdated(self, state: State) -> str | None:
        if self._latest is None:
            return None
        if self._latest.profile.window != self._window:
            return "Another window has been chosen"
        return state.outdates(replace(self._latest.basis, address=state.address))

    def _remark(self, state: State) -> Iterator[str]:
        if not state.kind.observable:
            yield _ON_BOARD
        latest, baseline, pinned = self._latest, self._baseline, self._pinned
        if latest and baseline:
            then, now = baseline.basis.recipe, latest.basis.recipe
            had = [f"{n}={v}" for n, v in then.parameters.items() if now.parameters.get(n) != v]
            had += [f"the flags {then.flags!r}"] * (then.flags != now.flags)
            had += [f"the core {then.core}"] * (then.core != now.core)
            had += ["earlier sources"] * (then.revision != now.revision)
            had += ["another input"] * (
                baseline.profile.result.inputs != latest.profile.result.inputs
            )
            yield f"Compared with {', '.join(had) or 'the same program'}."
        elif latest and pinned and self.against.currentText() == _PINNED:
            window = pinned.profile.window or _ALL_WINDOWS.lower()
            yield "This profile is pinned." if pinned is latest else f"The pin is on {window}."

    def _offer_windows(self, state: State) -> None:
        windows = list(state.interface.windows if state.interface else ())
        if self._latest and self._latest.basis.recipe.parameters == state.recipe.parameters:
            windows += [each.name for each in self._latest.profile.result.windows]
        windows = [_ALL_WINDOWS, *dict.fromkeys(windows)]
        if windows != self._windows:
            self._windows = windows
            relist(self.window_choice, windows)

    def _draw(self) -> None:
        state, latest = self.workbench.state, self._latest
        busy = state.job == _JOB
        self._offer_windows(state)
        self._form.setEnabled(state.ready)
        can_pin = latest is not None and latest.valid and latest is not self._pinned
        for control in self.pin, self._pin_action:
            control.setEnabled(state.idle and can_pin)
        self._remarks.setText(remarks := " ".join(self._remark(state)))
        self._remarks.setVisible(bool(remarks))
        self.fault.setVisible(latest is not None and not latest.valid and not busy)
        shown = latest is not None and latest.measured and self.view.sheet is not None
        self._invitation.content.setVisible(not (busy or latest))
        self._invitation.setVisible(not shown)
        self.view.setVisible(shown)
        reason = self._why_outdated(state)
        mark_outdated(self.outdated, None if busy else reason)

        # After an edit the numbers would stand beside the wrong lines.
        notes = self._sheet.notes if self._sheet and not reason else None
        if notes is not self._notes:
            self._notes = notes
            self.workbench.annotated.emit(notes or {})
