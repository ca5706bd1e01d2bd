"""The jobs that take traces. Each imports what it needs, so that start-up stays light."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.gui.model.capture_choice import CaptureChoice, unused_folder
from ibexlab.gui.model.command_line import build_options, command_line, input_options, plain_command
from ibexlab.gui.model.state import SIMULATOR, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.traces.result import CampaignView
from ibexlab.gui.pages.traces.setup import SetupView

if TYPE_CHECKING:
    from ibexlab.measure.session import Session
    from ibexlab.targets import Target
    from ibexlab.traces.setup import Setup

JOBS = _CHECKING, _CAPTURING = "Checking the set-up", "Capturing"


class Capturing:
    def __init__(self, workbench: Workbench, setup: SetupView, view: CampaignView) -> None:
        self._workbench = workbench
        self._setup = setup
        self._view = view

    def command_line(self) -> str:
        state, choice = self._workbench.state, self._setup.form.choice
        options = [*build_options(state), *choice.options(), *input_options(state, choice.fields)]
        where = replace(state, address=SIMULATOR) if choice.probed else state
        return command_line("capture", where, [*options, ("out", str(self._new_folder()))])

    def start(self, *, only_check: bool) -> None:
        workbench, choice, folder = self._workbench, self._setup.form.choice, self._new_folder()

        def work(session: Session, state: State) -> None:
            workbench.jobs.post(self._setup.forget)
            self._setup.plot.preload(workbench.jobs)
            from ibexlab.gui.pages.traces.feed import Feed
            from ibexlab.traces.capture import CaptureOptions, capture, check_setup

            feed = Feed(self._view, workbench.jobs, session.progress)
            show = partial(self._post_setup, choice, state)
            options = CaptureOptions(choice.count(), on_setup=show, on_update=feed.update)
            session.options = replace(session.options, rng=choice.rng)
            if only_check:
                check_setup(session, choice.plan(), options, folder)
            else:
                feed.follow(partial(capture, session, folder, choice.plan(), options))

        launch = workbench.observe if choice.probed else workbench.measure
        launch(_CHECKING if only_check else _CAPTURING, work, lambda *_: None)

    def resume(self) -> None:
        workbench, overview = self._workbench, self._view.overview
        if overview is None:
            return
        try:
            total = self._view.wanted_total()
        except InputError as error:
            workbench.report(error)
            return
        state, folder = workbench.state, overview.campaign.folder

        def work(target: str | Target, progress: Progress) -> None:
            from ibexlab.gui.pages.traces.feed import Feed
            from ibexlab.traces.capture import CaptureOptions, resume

            feed = Feed(self._view, workbench.jobs, progress)
            options = CaptureOptions(total, on_update=feed.update)
            secure = state.secure_send
            feed.follow(partial(resume, folder, options, target, progress, secure_send=secure))

        words = [overview.campaign.attributes.provenance.experiment, "--out", str(folder)]
        words += ["--resume", "--traces", str(total)]
        if not overview.probed:
            words += ["--target", state.address, *["--secure-send"] * state.secure_send]
        workbench.echo(partial(plain_command, "capture", *words))
        if overview.probed:
            workbench.start(_CAPTURING, partial(work, SIMULATOR), lambda _: None)
        else:
            workbench.start_connected(_CAPTURING, work, lambda _: None)

    def _new_folder(self) -> Path:
        experiment = self._workbench.state.experiment
        assert experiment is not None
        return self._setup.form.chosen_folder or unused_folder(experiment.name)

    def _post_setup(self, choice: CaptureChoice, state: State, setup: Setup) -> None:
        from ibexlab.gui.pages.traces.sheet import checked

        post = self._workbench.jobs.post
        post(partial(self._setup.show_checked, checked(setup, choice.plan()), state.basis, choice))
        for warning in setup.warnings:
            post(partial(self._workbench.logged.emit, warning))
