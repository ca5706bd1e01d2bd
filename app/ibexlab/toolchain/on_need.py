"""C++, objects and libraries that lie in a folder without being named in its manifest.

Many a folder of C holds such files by the way: a test driver, or what a Makefile has left. So they
join the program only if it does not link without them.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.sources import CXX_SUFFIXES, reserve_sources, select_sources
from ibexlab.toolchain.link_advice import UndefinedError
from ibexlab.toolchain.own_functions import definitions
from ibexlab.toolchain.precompiled import read_precompiled

_Built = TypeVar("_Built")


def with_needed_sources(
    configuration: Configuration, make: Callable[[Sequence[Path]], _Built], progress: Progress
) -> _Built:
    """What `make` builds from the sources, with those in reserve if a symbol is missing."""
    settings, manifest = configuration.settings, configuration.experiment.manifest_path
    sources = select_sources(settings, manifest)
    try:
        return make(sources)
    except UndefinedError as error:
        linked = {os.path.realpath(manifest.parent / word) for word in configuration.flags}
        reserve = [
            file
            for file in reserve_sources(settings, manifest)
            if file not in sources and os.path.realpath(file) not in linked
        ]
        if not (more := list(_useful(reserve, sources, error.names, progress))):
            raise
    return make([*sources, *more])


def _useful(
    reserve: Sequence[Path], sources: Sequence[Path], missing: Collection[str], progress: Progress
) -> Iterator[Path]:
    cxx = [file for file in reserve if file.suffix in CXX_SUFFIXES]
    products = {name for f in (*sources, *cxx) for name in (f"{f.stem}.o", f"{f.name}.o")}
    yield from cxx
    for file in reserve:
        if file in cxx or file.name in products:
            continue
        try:
            read_precompiled(file, "ilp32")
        except InputError:  # worth its error only if the program wants something of it
            if not any(found.name in missing for found in definitions([file], progress)):
                continue
        yield file
