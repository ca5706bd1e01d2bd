"""The Sweep page: choosing a matrix, running it, and exporting its table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QMenu, QSizePolicy

from ibexlab.base import typesetting
from ibexlab.base.errors import InputError
from ibexlab.base.options import check_values
from ibexlab.base.presentation import Tone, count
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.job import Context, Needs
from ibexlab.gui.model.state import PLAIN_CORE, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.job_page import JobPage, Request
from ibexlab.gui.pages.result_view import ResultContent, ResultView
from ibexlab.gui.pages.sweep.form import MatrixForm
from ibexlab.gui.panels.options import HeldFields, SessionForm
from ibexlab.gui.widgets.basics import (
    action,
    button,
    column,
    drop_down,
    frame,
    label,
    menu_button,
    relist,
    row,
    scrolling,
    set_tone,
)
from ibexlab.gui.widgets.fold import Fold
from ibexlab.gui.widgets.notice import Links, marked
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.measure.sweep import export, table
from ibexlab.measure.sweep.engine import SweepOptions, sweep_together
from ibexlab.measure.sweep.plan import Plan, chosen_plans, expand, named_plans, other_experiments
from ibexlab.measure.sweep.sweeps import JOINT_TITLE, Sweeps

_CUSTOM = "Custom matrix"
_FASTEST = "Fastest flags for the chosen parameters"
_FORMAT_NAMES = {suffix: each.name for suffix, each in typesetting.FORMATS.items()}
_SIDE_BY_SIDE_WIDTH = 800
_SCROLL_BAR, _LEAST_FORM_HEIGHT = 12, 70
_MAX_REASONS = 3
_GAP = 6  # that the tabs leave above a table


def _plans(experiment: Experiment, request: Request, beside: Experiment) -> list[Plan]:
    overlay = Plan(**check_values(Plan, request))
    return chosen_plans(experiment, overlay, request.get("names", ()), beside)


def _experiments(experiment: Experiment, request: Request) -> list[Experiment]:
    return [experiment, *other_experiments(request.get("also", ()))]


def _trying_flags(state: State) -> dict[str, Any]:
    """The arguments of a Plan that tries flags on the program which the other pages build."""
    built = state.build_values
    return {
        "parameters": {name: [value] for name, value in built["parameters"].items()},
        "flags": built["flags"],
        "cores": () if built["core"] == PLAIN_CORE else (built["core"],),
        "compilers": (built["compiler"],) if "compiler" in built else (),
        "fastest_flags": True,
    }


def _preview(experiment: Experiment, request: Request) -> str:
    """What a sweep will do, and what it will leave out."""
    experiments = _experiments(experiment, request)
    matrices = [
        expand(each, plan) for each in experiments for plan in _plans(each, request, experiment)
    ]
    cells = count(sum(len(matrix.cells) for matrix in matrices), "cell")
    lines = [f"Skipped: {reason}" for matrix in matrices for reason in matrix.skipped]
    lines = list(dict.fromkeys([*lines, *(text for m in matrices for text in m.warnings)]))
    if rest := lines[_MAX_REASONS:]:
        lines[_MAX_REASONS:] = [f"And {len(rest):,} more."]
    return "\n".join([f"{cells} to build, verify and time.", *lines])


class SweepPage(JobPage[Sweeps]):
    title = verb = "Sweep"
    wide, uses_parameters, needs = True, False, Needs.SOURCES
    editor_share = 0.33
    command, activity = "sweep", "Sweeping"
    owners = chosen_plans, other_experiments, Plan, SweepOptions
    introduction = (
        "Compare versions, sizes and cores",
        "Every combination is built, checked against the reference and timed. The table and its "
        "chart grow here as the cells finish, and export to CSV, Markdown or LaTeX.",
    )

    def __init__(self, workbench: Workbench) -> None:
        super().__init__(workbench)
        self.options["names"] = replace(self.options["names"], label="Sweep")
        self._experiment: Experiment | None = None
        self._patterns: dict[str, str] = {}
        self._previewer = LatestAnswer(self, self._show_mistake)
        self._content: ResultContent | None = None
        self._picked = False

        self.choice, self.picker = drop_down("Sweep"), drop_down("Sweep on show")
        self.session = SessionForm(workbench, columns=3)
        self.hold = HeldFields(workbench, "They replace the examples in the timed run")
        self.extras = OptionForm(
            (self.options[n] for n in ("columns", "energy", "also", "vectors", "jobs", "resume")),
            columns=2,
        )
        self.preview = label(wrap=True)
        self.form = MatrixForm(self.options)
        self._form_area = scrolling(self.form)
        self._form_area.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.find_flags = button("Find fastest flags", self._find_flags)
        self.find_flags.setToolTip(self.options["fastest_flags"].help)
        self.more = Fold(self.extras, self.session)
        top = row((self.choice, 1), self.find_flags, (self.more.link, 1))
        self._formats = QMenu("E&xport sweep", self)
        for suffix in export.FORMATS:
            name = _FORMAT_NAMES.get(suffix, suffix[1:].upper())
            keys = "Ctrl+Shift+E" if suffix == ".csv" else ""
            self._formats.addAction(
                action(self, f"{name}…", partial(self._export, name, suffix), keys)
            )
        self.export_button = menu_button("Export", self._formats, "link")
        self._legend = label(role="muted", wrap=True)
        view = ResultView(workbench, above=frame(column(self.picker, self._legend, spacing=4)))
        view.footer.addWidget(self.export_button)
        view.halves.stack()  # the table is wide
        self._middle = row(self._form_area, spacing=10)
        self.lay_out(frame(column(top, self.more, self.hold, self.preview, spacing=6)), view)
        self.body.removeItem(self.outcome)
        self._middle.addLayout(self.outcome)
        self.body.addLayout(self._middle, 1)
        self.remembered = [self.choice, self.form, self.hold, self.extras]

        for change in self.choice.currentIndexChanged, self.form.changed, self.hold.toggled:
            change.connect(self._take_choice)
        self.extras.changed.connect(self._take_choice)
        self.choice.currentIndexChanged.connect(self.verb_changed)
        self.picker.activated.connect(self._pick)

    @property
    def shows_parameters(self) -> bool:
        return self.choice.currentText() == _FASTEST

    def request(self) -> Request:
        chosen = self.choice.currentText()
        if chosen == _FASTEST:
            axes = _trying_flags(self.workbench.state)
        else:
            pattern = self._patterns.get(chosen)
            axes = self.form.values() if pattern is None else {"names": (pattern,)}
        return axes | self.extras.values() | self.workbench.state.input_values(self.hold.fields)

    @staticmethod
    def work(request: Request, context: Context) -> Sweeps:
        state = context.state
        assert state.experiment is not None
        experiment = open_experiment(state.experiment.path)  # the state's may be the last good one
        values = check_values(SweepOptions, {**state.run_values(), **request})
        experiments = _experiments(experiment, request)
        plans_of = partial(_plans, request=request, beside=experiment)
        options, read = SweepOptions(**values), set[Path]()
        results = sweep_together(
            experiments, plans_of, options, context.progress, context.publish, read
        )
        context.depends_on(read | {each.manifest_path for each in experiments})
        return results

    def show_result(self, result: Sweeps, content: ResultContent) -> None:
        """Until the user picks a sweep, show the first that failed, or else the one under way."""
        self._content, parts = content, content.parts
        failed = [any(remark.tone is Tone.BAD for remark in part.remarks) for part in parts]
        if self.view.content is None:
            self._picked = False
            relist(self.picker, [""] * len(parts))
        for index, each in enumerate(result):
            tone = Tone.BAD if failed[index] else Tone.PLAIN
            self.picker.setItemText(
                index, marked(tone, result.prefix(each) + (table.title(each) or _CUSTOM))
            )
        if not self._picked:
            begun = max((index for index, each in enumerate(result) if each.rows), default=0)
            self.picker.setCurrentIndex(failed.index(True) if any(failed) else begun)
        self.picker.setVisible(len(parts) > 1)
        index = self.picker.currentIndex()
        self._legend.setText(" ".join(table.explanation(result[index])))
        joint = {title: each for title, each in content.figures.items() if title == JOINT_TITLE}
        figures = {**joint, **parts[index].figures}
        super().show_result(result, replace(parts[index], verdict=content.verdict, figures=figures))
        self._fit_table()

    def _fit_table(self) -> None:
        """What a short table leaves of its share goes to the chart."""
        tabs, tables = self.view.tabs, self.view.tables.values()
        bar = tabs.tabBar().sizeHint().height() * (tabs.count() > 1)
        tabs.setMaximumHeight(max((each.full_height for each in tables), default=0) + bar + _GAP)

    def links(self, result: Sweeps) -> Links:
        if all(each.complete for each in result):
            return {}
        return {"Resume": partial(self._go_on, True), "Start again": partial(self._go_on, False)}

    def forget(self) -> None:
        self._experiment = None
        relist(self.choice, [])
        self.form.reset()
        super().forget()

    def draw(self, state: State, outdated: str | None) -> None:
        if state.experiment and state.experiment != self._experiment:
            self._offer(state.experiment)
        self.form.setEnabled(state.ready)
        self.find_flags.setEnabled(state.ready)
        self._form_area.setVisible(self.choice.currentText() == _CUSTOM)
        complete = self.result is not None and all(each.complete for each in self.result)
        self.export_button.setEnabled(state.idle and complete)
        for control in self._formats.menuAction(), *self._formats.actions():
            control.setEnabled(state.idle and complete)
        self._arrange()

    def menu_actions(self) -> Sequence[QAction]:
        return [self._formats.menuAction()]

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """The form stands beside the results where there is room, and else above them."""
        beside, ways = self.width() >= _SIDE_BY_SIDE_WIDTH, QBoxLayout.Direction
        self._middle.setDirection(ways.LeftToRight if beside else ways.TopToBottom)
        self._middle.setStretch(0, 0 if beside else 1)
        self._middle.setStretch(1, 4 if self.result else int(beside))
        width = self.form.minimumSizeHint().width() + _SCROLL_BAR
        self._form_area.setMinimumSize(width * beside, _LEAST_FORM_HEIGHT)

    def _offer(self, experiment: Experiment) -> None:
        self._experiment, plans = experiment, named_plans(experiment)
        self._patterns = {
            ": ".join(filter(None, [plan.name, plan.description])): plan.name for plan in plans
        }
        if len(plans) > 1:
            self._patterns[f"All {len(plans)} named sweeps"] = "*"
        relist(self.choice, [*self._patterns, _CUSTOM, _FASTEST])
        self.form.show_manifest(experiment.manifest)
        self._take_choice()

    def _take_choice(self) -> None:
        if self._experiment is None:
            return
        try:
            preview = partial(_preview, self._experiment, self.request())
            self._previewer.ask(preview, self._show_preview)
        except InputError as error:
            self._previewer.forget()
            self._show_mistake(error)
        self.redraw()

    def _show_preview(self, text: str, tone: Tone = Tone.QUIET) -> None:
        self.preview.setText(self.workbench.glossary.translate(text))
        set_tone(self.preview, tone)

    def _show_mistake(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self._show_preview(f"{error.cause} {error.remedy}", Tone.BAD)
        else:
            self.workbench.report(error)

    def _pick(self) -> None:
        self._picked = True
        if self.result and self._content:
            self.show_result(self.result, self._content)
            self.redraw()

    def _find_flags(self) -> None:
        self.choice.setCurrentText(_FASTEST)
        self.go()

    def _go_on(self, resume: bool) -> None:
        """This once, whatever the box says."""
        box = self.extras.boxes["resume"]
        usual = box.isChecked()
        box.setChecked(resume)
        self.go()
        box.setChecked(usual)

    def _export(self, kind: str, suffix: str) -> None:
        if (results := self.result) and (experiment := self.workbench.state.experiment):
            name = results[0].matrix.plan.name if len(results) == 1 else "sweeps"
            start = Path(f"{experiment.name}-{name or 'sweep'}{suffix}")
            self.export(start, f"{kind} (*{suffix})", "--out", results.export)
