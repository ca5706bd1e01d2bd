"""An experiment, and one choice of its parameters. Opening either runs none of its code."""

from __future__ import annotations

import contextlib
import os
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ibexlab.base import paths
from ibexlab.base.arguments import require
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Block, Facts, Presentable
from ibexlab.chip.core import Core
from ibexlab.experiment import cores
from ibexlab.experiment import parameters as choosing
from ibexlab.experiment.interface import Interface
from ibexlab.experiment.layout import lay_out
from ibexlab.experiment.manifest import FILE_NAME, Manifest, Settings, mistake, read_manifest
from ibexlab.experiment.sources import SOURCE_SUFFIXES
from ibexlab.experiment.upstream.harness import with_harness

CODE_IMAGE = "code.vmem"
DATA_IMAGE = "data.vmem"


@dataclass(frozen=True)
class Experiment(Presentable):
    """Something to run, and what its manifest says of it."""

    path: Path
    """A folder of sources, a folder of VMEM images, or an ELF file."""
    manifest: Manifest = field(repr=False)
    prebuilt: bool = False

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def bundled(self) -> bool:
        return self.path.parent == paths.EXPERIMENTS

    @property
    def manifest_path(self) -> Path:
        return self.path / FILE_NAME

    def core(self, text: str | Core) -> Core:
        """The core that `text` names, in which the experiment's own extensions may occur."""
        return Core.parse(text, cores.own_extensions(self.manifest, self.manifest_path))

    def configure(
        self,
        parameters: choosing.Choices | None = None,
        flags: str | Sequence[str] = (),
        core: str | Core = "ibex",
    ) -> Configuration:
        """Choose one way to build the experiment.

        Args:
            parameters: A value for each parameter that is not to have its default.
            flags: Compiler flags, which follow the manifest's.
            core: The least core. Extensions that the experiment needs are added.
        """
        core, path = self.core(core), self.manifest_path
        picked = cores.pick_for(core, parameters or {}, self.manifest, path)
        chosen = choosing.choose(self.manifest, picked)
        settings = choosing.settings_for(self.manifest, chosen, path)
        try:
            own = _words(settings.flags)
        except ValueError as error:
            raise mistake(path, ["flags"], str(error).lower()) from error
        try:
            given = _words([flags] if isinstance(flags, str) else flags)
        except ValueError as error:
            raise InputError(f"Cannot read the compiler flags: {str(error).lower()}.") from error
        if given and self.prebuilt:
            raise InputError(
                f"{self.name} is already built, so compiler flags would change nothing.",
                "Leave them out, or open its sources.",
            )
        interface = lay_out(settings, path)
        core = cores.needed_core(core, settings, self.manifest, path)
        return Configuration(self, chosen, (*own, *given), settings, interface, core)

    def to_json(self) -> dict[str, Any]:
        """With the fields and windows of the default parameters."""
        manifest, interface = self.manifest, self.configure().interface
        return {
            "name": self.name,
            "path": str(self.path),
            "description": manifest.description,
            "parameters": {
                name: {"values": manifest.parameters[name].values, "default": default}
                for name, default in choosing.defaults(manifest).items()
            },
            "inputs": {field.name: field.sizes for field in interface.inputs},
            "outputs": {field.name: field.sizes for field in interface.outputs},
            "windows": list(interface.windows),
            "sweeps": {name: sweep.description for name, sweep in manifest.sweeps.items()},
        }

    def present(self) -> Iterator[Block]:
        manifest, interface = self.manifest, self.configure().interface
        rows = [(self.name, manifest.description)]
        for name, default in choosing.defaults(manifest).items():
            values = ", ".join(manifest.parameters[name].values)
            rows.append((f"parameter {name}", f"{values} (default {default})"))
        rows += [(f"input {field.name}", field.sizes) for field in interface.inputs]
        rows += [(f"output {field.name}", field.sizes) for field in interface.outputs]
        rows.append(("windows", ", ".join(interface.windows) or "unnamed"))
        rows += [(f"sweep {name}", sweep.description) for name, sweep in manifest.sweeps.items()]
        yield Facts(rows)


@dataclass(frozen=True)
class Configuration:
    experiment: Experiment
    parameters: choosing.Parameters
    flags: tuple[str, ...]
    settings: Settings
    interface: Interface
    """What the manifest declares. A prebuilt program carries its own: see Program.interface."""
    core: Core
    """The chosen one, with the extensions that the manifest needs."""

    @property
    def named_files(self) -> set[Path]:
        """What the manifest brings to a result besides code: its modules, and its examples."""
        examples = (each.example or "" for each in (self.settings.inputs or {}).values())
        files = {self.experiment.path / text[1:] for text in examples if text.startswith("@")}
        return files | {own.file for own in self.core.custom}

    @property
    def extra_flags(self) -> tuple[str, ...]:
        """Those of `flags` that were given, and follow the manifest's."""
        return self.flags[len(_words(self.settings.flags)) :]

    @property
    def folder_flags(self) -> list[list[str]]:
        """The flags that came with the folder: the manifest's, and those of its named sweeps.

        A sweep hands its flags over as if the user had typed them: they are known by their words.
        """
        found = [_words(self.settings.flags)]
        for sweep in self.experiment.manifest.sweeps.values():
            for line in sweep.flags:
                with contextlib.suppress(ValueError):  # such a line is refused when it is used
                    if set(words := shlex.split(line)) <= set(self.extra_flags):
                        found.append(words)
        return found


def _words(lines: Sequence[str]) -> list[str]:
    return [word for line in lines for word in shlex.split(line)]


def bundled_experiments() -> list[Experiment]:
    """Those that come with Ibex Lab, in the order of their names."""
    return [open_experiment(each) for each in paths.experiments_in(paths.EXPERIMENTS).values()]


def open_experiment(where: str | os.PathLike[str] | Experiment) -> Experiment:
    """Open an experiment, and check its manifest.

    Args:
        where: A folder of sources or of VMEM images, an ELF file, or a bundled experiment's name.
    """
    if isinstance(where, Experiment):
        return where
    require("experiment", where, str | os.PathLike, "a folder, or the name of a bundled one")
    path = Path(os.path.expanduser(where))  # noqa: PTH111 - Path's raises for unknown users
    bundled = paths.experiments_in(paths.EXPERIMENTS)
    if str(where) in bundled and not path.is_dir():
        path = paths.EXPERIMENTS / path
    if not str(where) or not os.path.exists(path):  # noqa: PTH110 - Path's raises for long names
        raise InputError(
            f"There is no folder, file or bundled experiment called {str(where)!r}.",
            f"Check the path. The bundled experiments are: {', '.join(bundled)}.",
        )
    path = path.resolve()

    if path.is_file():
        if path.name in (FILE_NAME, CODE_IMAGE, DATA_IMAGE):
            return open_experiment(path.parent)
        if path.suffix in SOURCE_SUFFIXES:
            raise InputError(
                f"{path.name} is a source file, and an experiment is a folder.",
                f"Open {path.parent} instead.",
            )
        return Experiment(path, Manifest(), prebuilt=True)
    return _open_folder(path)


def _open_folder(path: Path) -> Experiment:
    try:
        names = {file.name for file in path.iterdir()}
    except OSError as error:
        cause = f"Cannot open {path} as a folder: {error.strerror}."
        raise InputError(cause, "Check the path and its permissions.") from error
    if FILE_NAME in names:
        return Experiment(path, with_harness(path, read_manifest(path / FILE_NAME)))
    # Without its flags and defines, the folder would quietly give other cycle counts.
    if misnamed := sorted(name for name in names if name.lower().removesuffix(".txt") == FILE_NAME):
        cause = f"{misnamed[0]} would be ignored: a manifest must be called {FILE_NAME}."
        raise InputError(cause, "Rename it.", file=path / misnamed[0])
    # Sources win over images that were built into the same folder, which may be out of date.
    has_sources = any(name.endswith(SOURCE_SUFFIXES) for name in names)
    has_images = CODE_IMAGE in names or DATA_IMAGE in names
    if has_images and not has_sources:
        return Experiment(path, Manifest(), prebuilt=True)
    return Experiment(path, with_harness(path, Manifest()))
