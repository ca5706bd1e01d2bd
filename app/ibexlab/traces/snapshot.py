"""The copy of an experiment inside a campaign, so that later edits to the folder change nothing."""

from __future__ import annotations

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ibexlab.chip.memory_map import Observation
from ibexlab.experiment.sources import walk
from ibexlab.measure.session import Session
from ibexlab.progress import Progress
from ibexlab.targets import Target
from ibexlab.toolchain.code_map import Instruction
from ibexlab.toolchain.images import load_prebuilt
from ibexlab.traces.plan import CapturePlan, Job

_PROGRAM, _SOURCES, _INSTRUCTIONS = "program", "sources", "instructions.json"
_LARGEST_OTHER_FILE = 4 << 20


@dataclass(frozen=True)
class Snapshot:
    """How to make the campaign's session again. Paths are relative to the campaign."""

    experiment: str
    parameters: dict[str, str]
    flags: list[str]
    core: str
    seed: int
    max_cycles: int
    rng: str

    def session(
        self, folder: Path, target: str | Target, progress: Progress, *, secure_send: bool = False
    ) -> Session:
        return Session(
            folder / self.experiment,
            parameters=self.parameters,
            flags=self.flags,
            core=self.core,
            target=target,
            seed=self.seed,
            max_cycles=self.max_cycles,
            rng=self.rng,
            secure_send=secure_send,
            program=load_prebuilt(folder / _PROGRAM, progress),
            progress=progress,
        )


def take_snapshot(session: Session, folder: Path, instructions: list[Instruction]) -> Snapshot:
    """Copy program and sources into `folder`, and note where each of `instructions` comes from."""
    experiment, options = session.configuration.experiment, session.options
    session.program.export(folder / _PROGRAM)
    named = {i.file for i in instructions if i.file} | {i.macro[0] for i in instructions if i.macro}
    # A library or an ELF names sources that are on another computer.
    files = {file for file in named if file.is_absolute() and file.is_file()} | _own_files(session)
    root = Path(os.path.commonpath([experiment.path.parent, *(file.parent for file in files)]))

    def copy_of(file: Path) -> Path:
        return Path(_SOURCES, file.relative_to(root)) if file in files else file

    for file in files:
        (folder / copy_of(file)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / copy_of(file))
    moved = [_with_paths(instruction, copy_of) for instruction in instructions]
    (folder / _INSTRUCTIONS).write_text(json.dumps(list(map(asdict, moved)), default=str))
    return Snapshot(
        _PROGRAM if experiment.prebuilt else str(_SOURCES / experiment.path.relative_to(root)),
        session.configuration.parameters,
        list(session.given_flags),
        session.configuration.core.name,
        options.seed,
        options.max_cycles,
        options.rng,
    )


def read_instructions(folder: Path) -> dict[int, Instruction]:
    """By address, with the paths of the campaign's own copies."""
    found = (Instruction(**entry) for entry in json.loads((folder / _INSTRUCTIONS).read_text()))
    return {one.address: _with_paths(one, lambda file: folder / file) for one in found}


def _with_paths(instruction: Instruction, change: Callable[[Path], Path]) -> Instruction:
    file, macro = instruction.file, instruction.macro
    return replace(
        instruction, file=file and change(file), macro=macro and (change(macro[0]), macro[1])
    )


def _own_files(session: Session) -> set[Path]:
    """What the build read, and whatever else the manifest and its Python may need."""
    experiment, settings = session.configuration.experiment, session.configuration.settings
    if experiment.prebuilt:
        return set()
    python = [text.partition(":")[0] for text in (settings.reference, settings.generator) if text]
    examples = [field.example or "" for field in settings.inputs.values()]
    named = [*python, *(text[1:] for text in examples if text.startswith("@"))]
    paths = [Path(os.path.normpath(experiment.path / name)) for name in named]
    others = [*walk(experiment.path), *(f for path in paths for f in path.parent.glob("*.py"))]
    small = (f for f in others if f.is_file() and f.stat().st_size <= _LARGEST_OTHER_FILE)
    return {*session.program.dependencies, *small, *filter(Path.is_file, paths)}


def addresses_by_cycle(
    session: Session, job: Job, plan: CapturePlan, window: int
) -> NDArray[np.uint32]:
    """The instruction of each captured cycle, from the simulator, whatever the target is."""
    with session.on_simulator() as simulator:
        runner = simulator.runner()
        span = (window, plan.first_cycle, plan.stop_cycle)
        with simulator.target.observing(Observation.ADDRESSES, *span) as observed:
            next(runner.run([job.inputs], session.progress.quiet(), [job.row]))
            session.progress.check()
            return np.frombuffer(observed(), np.uint32, offset=8)
