"""The Profile page: where the cycles of one run go, and how that has changed."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from PySide6.QtGui import QAction

from ibexlab.base.presentation import Table
from ibexlab.gui.model.command_line import words_against
from ibexlab.gui.model.job import Context, Needs
from ibexlab.gui.model.state import Recipe, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_page import JobPage, Request
from ibexlab.gui.pages.profile.listing import ListedProfile, listed
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.panels.other_build import ANOTHER, OtherBuildForm, other_session, split_request
from ibexlab.gui.theme import code_font
from ibexlab.gui.widgets.basics import (
    ElidedLabel,
    action,
    action_button,
    column,
    drop_down,
    frame,
    label,
    relist,
    row,
)
from ibexlab.gui.widgets.fold import Fold
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.gui.widgets.table_view import TableView
from ibexlab.measure.other_build import other_build, profile_to_compare
from ibexlab.measure.profile import profile
from ibexlab.measure.profile_comparison import ProfileComparison
from ibexlab.measure.profile_result import FLAME_GRAPH

_PREVIOUS, _PINNED, _NOTHING = "Against previous", "Against pinned", "No comparison"


def _left_out(table: Table) -> tuple[str, ...]:
    """Columns that would push more telling ones out of view."""
    if "calls" not in table.headings:
        return ("other",)
    return "other", "instructions", "share" if "change" in table.headings else ""


class _Kept(NamedTuple):
    profile: ListedProfile
    recipe: Recipe


class ProfilePage(JobPage[ListedProfile]):
    title = verb = "Profile"
    editor_share = 0.44
    command, owners, activity = "profile", (profile, other_build), "Profiling"
    needs, plots, makes_inputs = Needs.OBSERVABLE_SESSION, False, False
    introduction = (
        "See where the cycles go",
        "The Run page's input is run, and every cycle is charged to an instruction, a line and "
        "a call stack. The editor's margin then shows the cycles of each line.",
    )

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self._latest: _Kept | None = None
        self._pinned: _Kept | None = None
        self._previous: dict[str | None, _Kept] = {}
        """By window."""
        self._function = ""

        self.form = OptionForm([self.options["window"]], listed=["window"])
        self.costs = OptionForm([self.options["energy"]])
        self.against = drop_down("Comparison")
        self.against.addItems([_PREVIOUS, ANOTHER, _NOTHING])
        self.other = OtherBuildForm(self.against)
        self._pin_action = action(self, "&Pin the profile", self._pin, "Ctrl+P")
        self.pin = action_button(self._pin_action, "Pin", tip="Later profiles are compared with it")
        self.more = Fold(self.costs)
        choices = row((self.form, 4), (self.against, 4), self.pin, (self.more.link, 3))
        self._hints = label(role="muted", wrap=True)

        self.code, self._code_title = TableView("Instructions"), ElidedLabel("strong")
        self.code.setFont(code_font())
        self.code.verticalHeader().setDefaultSectionSize(self.code.fontMetrics().height() + 2)
        self._code_title.setContentsMargins(0, 5, 0, 3)
        instructions = frame(column(self._code_title, self.code, spacing=4))
        view = ResultView(workbench, beside=instructions, plot_tab=FLAME_GRAPH)
        self.lay_out(frame(column(choices, self.other, self.more, self._hints)), view)

        view.row_chosen.connect(self._list_dearest)
        self.code.followed.connect(workbench.go_to)
        for form in self.form, self.costs, self.other:
            form.changed.connect(self.redraw)
        self.form.boxes["window"].activated.connect(self._change_window)
        self.against.activated.connect(self._compare)

    def request(self) -> Request:
        chosen = self.form.values() | self.costs.values() | self.other.values()
        return chosen | self.workbench.state.single_run()

    @staticmethod
    def work(request: Request, context: Context) -> ListedProfile:
        own, named = split_request(request)
        found = listed(profile(context.session, **own))
        if not named or found.cycles is None:
            return found
        with other_session(context, named) as session:
            return replace(found, other=profile_to_compare(session, **own))

    def words(self, state: State, request: Request) -> list[str]:
        then = self._baseline.recipe if self._baseline else state.recipe
        return super().words(state, request) + words_against(then, state.recipe)

    def show_result(self, result: ListedProfile, content: ResultContent) -> None:
        super().show_result(result, content)
        for view in self.view.tables.values():
            for index, heading in enumerate(view.table.headings):
                view.setColumnHidden(index, heading in _left_out(view.table))
        kept = self._function in result.code
        self._list_function(self._function if kept else next(iter(result.functions), ""))

    def finished(self, result: ListedProfile) -> None:
        assert self.origin is not None
        if self._latest and self._latest.profile.ok:
            self._previous[self._latest.profile.window] = self._latest
        self._latest = _Kept(result, self.origin.state.recipe)
        if self._baseline or result.other:
            self._compare()

    def why_outdated(self, ignoring: Collection[str] = ()) -> str | None:
        """A profile is as good without the build that it was compared with."""
        unused = () if self.other.chosen else self.other.options
        return super().why_outdated([*ignoring, *unused])

    def forget(self) -> None:
        self._latest = self._pinned = None
        self._previous.clear()
        relist(self.against, [_PREVIOUS, ANOTHER, _NOTHING])
        self.other.reset()
        super().forget()

    def draw(self, state: State, outdated: str | None) -> None:
        latest, windows = self._latest, list(state.interface.windows if state.interface else ())
        if latest and latest.recipe.parameters == state.recipe.parameters:
            windows += [each.name for each in latest.profile.result.windows]
        self.form.list_values("window", windows)
        self.other.draw()
        can_pin = latest is not None and latest.profile.ok and latest is not self._pinned
        self._pin_action.setEnabled(state.idle and can_pin)
        self._hints.setText(hints := " ".join(self._list_hints(state)))
        self._hints.setVisible(bool(hints))
        # After an edit the numbers would stand beside the wrong lines.
        self.annotate(self.result.notes if self.result and not outdated else {})

    def menu_actions(self) -> Sequence[QAction]:
        return [self._pin_action]

    @property
    def _baseline(self) -> _Kept | None:
        if self._latest is None or self._latest.profile.result.cycles is None:
            return None
        window = self._latest.profile.window
        choices = {_PREVIOUS: self._previous.get(window), _PINNED: self._pinned}
        chosen = choices.get(self.against.currentText())
        suits = chosen and chosen is not self._latest and chosen.profile.window == window
        return chosen if suits else None

    def _compare(self) -> None:
        if result := self.result:
            kept = self._baseline.profile if self._baseline else None
            before = result.other if self.other.chosen else kept
            self.feed.present(result, ProfileComparison(before, result) if before else None)
            self.redraw()

    def _pin(self) -> None:
        self._pinned = self._latest
        relist(self.against, [_PREVIOUS, _PINNED, ANOTHER, _NOTHING])
        self.against.setCurrentText(_PINNED)
        self._compare()

    def _change_window(self) -> None:
        if self.result and self.result.window != self.form.values().get("window"):
            self.go()

    def _list_hints(self, state: State) -> Iterator[str]:
        if not state.kind.observable:
            yield "A board cannot be watched cycle by cycle, so this page uses the simulator."
        if (
            (pinned := self._pinned)
            and not self._baseline
            and self.against.currentText() == _PINNED
        ):
            window = pinned.profile.window or "all windows"
            yield (
                "This profile is pinned." if pinned is self._latest else f"The pin is on {window}."
            )

    def _list_function(self, name: str) -> None:
        assert self.result is not None
        self._function = name
        self._code_title.setText(f"Instructions of {name}" if name else "")
        self.code.show_table(self.result.code.get(name, Table((), ())))

    def _list_dearest(self, title: str, index: int) -> None:
        table = self.view.tables[title].table
        if self.result and title in ("Functions", "Macros", "Lines", "Misaligned"):
            key = table.places[index] if title == "Misaligned" else table.rows[index][0]
            if found := self.result.dearest.get(key):
                self._list_function(found[0])
                self.code.select(found[1])
