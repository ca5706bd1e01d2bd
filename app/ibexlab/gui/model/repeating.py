"""Setting the window to the run of a finding, so that the Run page makes that run again."""

from __future__ import annotations

from contextlib import suppress

from ibexlab.base.errors import InputError
from ibexlab.base.run_point import RunPoint
from ibexlab.gui.model.state import RUN_SEED, SESSION_OPTIONS, State, Stimulus, read_options
from ibexlab.gui.model.workbench import Workbench
from ibexlab.measure.provenance import run_seed


def take_build(workbench: Workbench, point: RunPoint, found_in: State) -> bool:
    """Its experiment, parameters, flags, core and compiler. The sources stay as they are now.

    What the point does not say is as in `found_in`. False if the window cannot be set to it.
    """
    if not (workbench.state.ready and workbench.save_all()):
        return False
    folder = point.experiment or found_in.recipe.path
    if folder and folder != workbench.state.recipe.path and not workbench.open(folder):
        return False
    then, own = found_in.recipe, point.options
    workbench.set_recipe(
        own.get("parameters", then.parameters),
        " ".join(own.get("flags", [then.flags])),
        own.get("core", then.core),
        own.get("compiler", then.compiler) or "",
    )
    return workbench.state.configuration is not None


def stimulus_of(point: RunPoint, found_in: State) -> Stimulus:
    """What the Run page's boxes hold for it."""
    texts = {}
    for option in SESSION_OPTIONS:
        texts[option.name] = found_in.stimulus.options.get(option.name, "")
        if option.name in point.options:
            wanted = point.options[option.name]
            with suppress(InputError):  # the same number in another spelling outdates results
                if read_options([option], texts).get(option.name, option.default) == wanted:
                    continue
            texts[option.name] = "" if wanted == option.default else option.spell(wanted)[0]
    seed = read_options(SESSION_OPTIONS, texts).get("seed", 0)
    if point.run_seed != run_seed(seed, 0):
        texts[RUN_SEED.name] = f"{point.run_seed:016x}"
    fields = {name: value.hex() for name, value in point.inputs.items()}
    return Stimulus(fields, {name: text for name, text in texts.items() if text})


def take_run(workbench: Workbench, point: RunPoint, found_in: State) -> bool:
    """Its build, and its inputs and seeds too."""
    if taken := take_build(workbench, point, found_in):
        workbench.set_stimulus(stimulus_of(point, found_in))
    return taken
