"""Where the State is kept, and the only place from which its changes are announced."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from ibexlab.base.errors import IbexLabError, InputError
from ibexlab.base.log import report_bug
from ibexlab.base.options import options_of
from ibexlab.experiment.experiment import open_experiment
from ibexlab.experiment.parameters import applicable
from ibexlab.gui.model.glossary import Glossary
from ibexlab.gui.model.state import Recipe, State
from ibexlab.measure.session import Session
from ibexlab.toolchain.diagnostics import BuildError


class Store(QObject):
    changed = Signal(State)
    logged = Signal(str)

    def __init__(self, parent: QObject, state: State) -> None:
        super().__init__(parent)
        self.state = state
        self.glossary = Glossary()
        self.glossary.add_options(options_of(Session).values())

    def update(self, **changes: Any) -> None:
        self.state = replace(self.state, **changes)
        self.changed.emit(self.state)

    def configure(self, recipe: Recipe, *, keep_error: bool = False, **changes: Any) -> None:
        """Read the manifest again, and apply the recipe to it."""
        experiment = changes.pop("experiment", self.state.experiment)
        configuration, error = None, self.state.error if keep_error else None
        try:
            experiment = open_experiment(experiment.path)
            recipe = replace(recipe, parameters=applicable(experiment.manifest, recipe.parameters))
            configuration = experiment.configure(recipe.parameters, recipe.flags, recipe.core)
        except InputError as fault:
            error = fault
        self.update(
            experiment=experiment,
            recipe=recipe,
            configuration=configuration,
            error=error,
            **changes,
        )

    def report(self, error: BaseException, **changes: Any) -> None:
        """Show an error in place. One that is not ours is a bug, and is called that."""
        if not isinstance(error, IbexLabError):
            error = report_bug(error)
        text = self.glossary.translate(str(error))
        self.logged.emit(error.output.rstrip() if isinstance(error, BuildError) else text)
        self.update(error=error, **changes)
