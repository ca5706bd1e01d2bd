"""New experiment folders, from a starter or from a bundled experiment."""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.arguments import as_path, require, suggest
from ibexlab.base.errors import InputError
from ibexlab.experiment.experiment import Experiment, open_experiment
from ibexlab.experiment.manifest import FILE_NAME
from ibexlab.experiment.sources import walk

_NEIGHBOUR = re.compile(r'"\.\./([\w-]+)(?=["/])')  # as in "../aes/tables"


def templates() -> dict[str, Path]:
    """The starters, then the bundled experiments, by name."""
    return paths.experiments_in(paths.STARTERS) | paths.experiments_in(paths.EXPERIMENTS)


def create_experiment(folder: str | os.PathLike[str], template: str = "c") -> Experiment:
    """Copy the starter or bundled experiment `template` to `folder`, which is new or empty."""
    require("template", template, str, "its name")
    folder, known = as_path("folder", folder), templates()
    if template not in known:
        raise InputError(f"There is no template called {template!r}.", suggest(template, known))
    destination = Path(os.path.expanduser(folder))  # noqa: PTH111 - Path's can raise
    try:
        if destination.exists() and (destination.is_file() or any(destination.iterdir())):
            raise InputError(f"{destination} already exists.", "Choose a new or empty folder.")
        _copy_folder(known[template], destination)
        _bring_neighbours(known[template], destination)
    except OSError as error:
        raise InputError(
            f"Cannot create {destination}: {error.strerror}.", "Choose a folder that is yours."
        ) from error
    return open_experiment(destination.absolute())


def _copy_folder(source: Path, destination: Path) -> None:
    for file in walk(source):
        if file.parent.name != "__pycache__":
            copy = destination / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)  # not its mode: an installation may be read-only


def _bring_neighbours(template: Path, destination: Path) -> None:
    """Copy in the folders whose sources the template shares, so that the copy stands alone."""
    manifest = destination / FILE_NAME
    text = manifest.read_text(encoding="utf-8")
    for name in set(_NEIGHBOUR.findall(text)):
        _copy_folder(template.parent / name, destination / name)
    manifest.write_text(_NEIGHBOUR.sub(r'"\1', text), encoding="utf-8")
