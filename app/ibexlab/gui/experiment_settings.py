"""Bringing an experiment back as it was left: its parameters, its input and the pages' forms."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import QObject

from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.parameters import defaults
from ibexlab.gui.model.preferences import Preferences, Settings
from ibexlab.gui.model.state import PLAIN_CORE, Stimulus
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.page_area import PageArea
from ibexlab.gui.widgets.form_values import fill_form, read_form
from ibexlab.traces.plan import PROBE, SIGNALS

_MAX_CHARACTERS = 20_000


def _short(texts: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in texts.items() if len(text) <= _MAX_CHARACTERS}


def _upgraded(settings: Settings) -> Settings:
    """The first release kept some boxes under other names."""
    verify, run, sweep = (dict(settings.get(name, {})) for name in ("Verify", "run", "Sweep"))
    if (number := verify.pop("Number of random inputs", None)) is not None:
        file = verify.get("Path of the vector file", "") * (verify.get("Vector file") == "on")
        verify |= {"Random inputs": number, "Vector file": file}
    run.setdefault("max_cycles", run.pop("limit", ""))
    sweep.setdefault("Area", sweep.get("Area of each core", "off"))
    traces = dict(settings.get("Traces", {}))
    if "Plan" in traces:
        traces["Plan"] = traces["Plan"].lower().replace(" ", "-")
    if traces.get("Scope") == "Simulated probe":
        traces["Scope"] = PROBE
    weights = {name: traces.pop(f"Weight of {name}", "").strip() for name in SIGNALS}
    traces.setdefault("Weights", " ".join(f"{name}={w}" for name, w in weights.items() if w))
    return settings | {"Verify": verify, "run": run, "Sweep": sweep, "Traces": traces}


class ExperimentSettings(QObject):
    """Make it after the pages, which empty their forms when an experiment is opened."""

    def __init__(self, workbench: Workbench, pages: PageArea, preferences: Preferences) -> None:
        super().__init__(workbench)
        self._workbench = workbench
        self._pages = pages.pages
        self._preferences = preferences
        workbench.leaving.connect(self.keep)
        workbench.opened.connect(self._restore)

    def keep(self) -> None:
        state = self._workbench.state
        if state.experiment is None:
            return
        recipe, stimulus = state.recipe, state.stimulus
        default = defaults(state.experiment.manifest)  # not kept, since the manifest may change it
        settings: Settings = {
            "parameters": {k: v for k, v in recipe.parameters.items() if v != default.get(k)},
            "build": {"flags": recipe.flags, "core": recipe.core, "compiler": recipe.compiler},
            "fields": _short(stimulus.fields),
            "run": dict(stimulus.options),
        }
        for page in self._pages:
            for section, forms in page.remembered_forms().items():
                settings[section] = {}
                for form in forms:
                    settings[section] |= _short(read_form(form))
        self._preferences.set_settings(state.experiment.path, settings)

    def _restore(self, experiment: Experiment) -> None:
        self._preferences.add_recent(experiment.path)
        if not (settings := self._preferences.settings(experiment.path)):
            return
        settings = _upgraded(settings)
        build, run = settings.get("build", {}), settings.get("run", {})
        self._workbench.set_recipe(
            settings.get("parameters", {}),
            build.get("flags", ""),
            build.get("core", PLAIN_CORE),
            build.get("compiler", ""),
        )
        options = {name: text for name, text in run.items() if text}
        self._workbench.set_stimulus(Stimulus(settings.get("fields", {}), options))
        for page in self._pages:
            for section, forms in page.remembered_forms().items():
                for form in forms:
                    fill_form(form, settings.get(section, {}))
