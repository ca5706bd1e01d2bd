"""The core that an experiment needs, and the parameter values that depend on the core."""

from __future__ import annotations

from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.chip.core import MEMORY_OPTIONS, Core
from ibexlab.chip.core_options import CoreOption, built_in_options
from ibexlab.chip.extensions import ANY_VECTOR, BUILT_IN, BUNDLES, CustomExtension, Encoding
from ibexlab.experiment import parameters as choosing
from ibexlab.experiment.manifest import Manifest, Settings, mistake
from ibexlab.experiment.parameters import Choices, ForbiddenError, Parameters

_TAKEN = (*BUILT_IN, *BUNDLES, ANY_VECTOR, *MEMORY_OPTIONS, "pkg")


def own_extensions(manifest: Manifest, path: Path) -> list[CustomExtension]:
    found = []
    for name, declared in manifest.own_extensions.items():
        key, module = ["own_extensions", name], path.parent / declared.module
        if name != name.lower() or name in _TAKEN:
            raise mistake(path, key, "the name is taken, or is not in lower case", "Rename it.")
        if not module.is_file():
            raise mistake(path, [*key, "module"], f"there is no file {declared.module}")
        is_coprocessor = declared.kind == "coprocessor"
        if is_coprocessor and declared.instructions:
            remedy = "It is reached by loads and stores. Declare instructions under another name."
            raise mistake(path, [*key, "instructions"], "a co-processor has none", remedy)
        encodings = tuple(
            Encoding(mnemonic, one.opcode, one.funct3, one.funct7)
            for mnemonic, one in declared.instructions.items()
        )
        text = files.read_text(module, limits.SOURCE_FILE.most)
        found.append(CustomExtension(name, text, module, encodings, is_coprocessor))
    return found


def described_options(manifest: Manifest | None = None) -> list[CoreOption]:
    """All that can follow `ibex+`, group by group."""
    options = built_in_options()
    for name, own in manifest.own_extensions.items() if manifest else ():
        adds = "A co-processor" if own.kind == "coprocessor" else "Instructions"
        options.append(CoreOption(name, "The experiment's own", f"{adds}, in {own.module}"))
    return options


def needed_core(core: Core, settings: Settings, manifest: Manifest, path: Path) -> Core:
    """The chosen core, and whatever more the settings ask for."""
    available = own_extensions(manifest, path)
    try:
        return core.plus(settings.extensions, available)
    except InputError as error:
        raise mistake(path, ["extensions"], error.cause.rstrip("."), error.remedy) from error


def pick_for(core: Core, choices: Choices, manifest: Manifest, path: Path) -> Parameters:
    """`choices`, with each value such as "fastest" replaced by what it stands for on `core`."""
    chosen = dict(choosing.spell(manifest, name, value) for name, value in choices.items())

    def runs_on_core(trial: Parameters) -> bool:
        try:
            settings = choosing.settings_for(manifest, choosing.choose(manifest, trial), path)
        except ForbiddenError:
            return False
        return needed_core(core, settings, manifest, path) == core

    for name, value in (choosing.defaults(manifest) | chosen).items():
        if candidates := manifest.parameters[name].picks.get(value):
            suitable = (one for one in candidates if runs_on_core(chosen | {name: one}))
            chosen[name] = next(suitable, candidates[-1])
    return chosen
