"""One-line forms of what a Session does."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict, Unpack

from ibexlab.chip.core import Core
from ibexlab.experiment.experiment import Experiment
from ibexlab.experiment.hexdata import Data
from ibexlab.experiment.parameters import Choices
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.progress import Progress
from ibexlab.targets import Target
from ibexlab.toolchain.program import Program

Where = str | os.PathLike[str] | Experiment


class Options(TypedDict, total=False):
    """The keyword arguments of Session."""

    parameters: Choices
    flags: str | Sequence[str]
    core: str | Core
    target: str | Target
    seed: int
    max_cycles: int | None
    secure_send: bool
    waves: Path | None
    progress: Progress | None


def build(experiment: Where, **options: Unpack[Options]) -> Program:
    """Compile an experiment. Raises BuildError for a mistake in its sources."""
    return Session(experiment, **options).build()


def run(
    experiment: Where,
    input: Data | None = None,
    *,
    fields: Mapping[str, Data] | None = None,
    expect: Data | None = None,
    chunk: int | None = None,
    **options: Unpack[Options],
) -> RunResult:
    """Build, upload and run an experiment once. A trap or a mismatch is a result, not an error."""
    with Session(experiment, **options) as session:
        return session.run(input, fields=fields, expect=expect, chunk=chunk)
