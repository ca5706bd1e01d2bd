"""The copy of an experiment inside a campaign, so that later edits to the folder change nothing."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ibexlab.base import paths
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import CODE_IMAGE, DATA_IMAGE
from ibexlab.experiment.reference import load_python_reference
from ibexlab.experiment.sources import select_include_dirs, walk
from ibexlab.measure.session import Session
from ibexlab.targets import DEFAULT_TARGET, Target
from ibexlab.toolchain.choice import COMPILERS
from ibexlab.toolchain.code_map import Instruction
from ibexlab.toolchain.flags import FlagKind, read_flags
from ibexlab.toolchain.host import KEYWORD, HostReference
from ibexlab.toolchain.images import load_prebuilt
from ibexlab.toolchain.program import ELF
from ibexlab.traces.attributes import Attributes, Snapshot
from ibexlab.traces.integrity import DamagedCampaignError, require_file
from ibexlab.traces.plan import CapturePlan
from ibexlab.traces.python_files import watching_reads
from ibexlab.traces.schedule import Schedule

_PROGRAM, _SOURCES, _INSTRUCTIONS = "program", "sources", "instructions.json"
_LARGEST_OTHER_FILE = 4 << 20
_ROWS_TRIED = 8
_INSTALLED = {paths.RUNTIME.parent, paths.HARDWARE}  # a generator may build and run a program
_INSTRUCTION_LIST = TypeAdapter(list[Instruction])


def session_of(
    folder: Path,
    stored: Attributes,
    progress: Progress,
    target: str | Target = DEFAULT_TARGET,
    *,
    secure_send: bool = False,
) -> Session:
    """The session that made the rows of the campaign in `folder`, from its own copies."""
    session = _session(folder, stored.snapshot, target, progress, secure_send=secure_send)
    if session.program.image_hash != stored.provenance.image_hash:
        raise DamagedCampaignError(folder, _PROGRAM, "it is not the one that the rows are of")
    return session


def _session(
    folder: Path, snapshot: Snapshot, target: str | Target, progress: Progress, *, secure_send: bool
) -> Session:
    return Session(
        folder / snapshot.experiment,
        **snapshot.model_dump(exclude={"experiment", "compiler"}),
        target=target,
        secure_send=secure_send,
        program=load_prebuilt(folder / _PROGRAM, progress),
        progress=progress,
    )


def to_debug(folder: Path, snapshot: Snapshot) -> tuple[Path, dict[str, Any]]:
    """The experiment and a Session's options that give the campaign's program, with its lines.

    A build of its copy of the sources does. But a campaign may be a stranger's, so where that
    would take a flag or a compiler that needs consent, it is the stored program.
    """
    options = snapshot.model_dump(exclude={"experiment"})
    words = " ".join(snapshot.flags)
    harmless = snapshot.compiler in (None, *COMPILERS) and "@" not in words
    with suppress(InputError, ValueError):
        doubtful = not harmless or read_flags(shlex.split(words), folder).of(FlagKind.UNKNOWN)
        if snapshot.experiment != _PROGRAM and not doubtful:
            return folder / snapshot.experiment, options
    program = folder / _PROGRAM
    how = {name: options[name] for name in ("core", "seed", "max_cycles", "rng")}
    return program / ELF if (program / ELF).is_file() else program, how


def files_of_reference(session: Session, plan: CapturePlan) -> set[Path]:
    """What the reference and the generator read, as they load and work on the first rows."""
    _ = session.program  # so that its build is not watched
    named = session.configuration.settings.reference or ""
    on_host = named.partition(":")[0] == KEYWORD and session.reference
    with watching_reads() as read:
        schedule = Schedule(session, plan)
        inputs = [schedule.fixed, *schedule.rows(range(_ROWS_TRIED)).inputs]
        if named and not on_host:
            reference = load_python_reference(session.configuration)
            for values in inputs:
                reference(values, 0)
    if plan.inputs_file:
        read.discard(Path(os.path.normpath(plan.inputs_file.absolute())))
    read.update(on_host.dependencies if isinstance(on_host, HostReference) else ())
    return {file for file in read if _INSTALLED.isdisjoint(file.parents)}


def take_snapshot(
    session: Session, folder: Path, instructions: list[Instruction], needed: set[Path]
) -> Snapshot:
    """Copy program, sources and `needed` into `folder`, and note the lines of `instructions`."""
    experiment, options = session.configuration.experiment, session.options
    session.program.export(folder / _PROGRAM)
    named = set(_files_of(instructions))
    # A library or an ELF names sources that are on another computer.
    files = {file for file in named if file.is_absolute() and file.is_file()}
    files |= needed | _own_files(session)
    folders = _searched_folders(session)
    parents = [experiment.path.parent, *folders, *(file.parent for file in files)]
    root = Path(os.path.commonpath(parents))

    def copy_of(file: Path) -> Path:
        return Path(_SOURCES, file.relative_to(root)) if file in files else file

    for searched in *folders, *(file.parent for file in files):
        (folder / _SOURCES / searched.relative_to(root)).mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copyfile(file, copy := folder / copy_of(file))
        copy.chmod(copy.stat().st_mode | file.stat().st_mode & 0o111)  # a reference may run it
    moved = [_with_paths(instruction, copy_of) for instruction in instructions]
    stored = [{key: v for key, v in vars(one).items() if key != "frames"} for one in moved]
    (folder / _INSTRUCTIONS).write_text(json.dumps(stored, default=str))
    own = _PROGRAM if experiment.prebuilt else _SOURCES / experiment.path.relative_to(root)
    return Snapshot(
        experiment=str(own),
        parameters=dict(session.configuration.parameters),
        flags=list(session.given_flags),
        compiler=session.configuration.settings.compiler,
        core=session.configuration.core.name,
        seed=int(options.seed),
        max_cycles=int(options.max_cycles),
        rng=str(options.rng),
    )


def rehearse(session: Session, plan: CapturePlan, folder: Path, snapshot: Snapshot) -> list[str]:
    """See that reference and generator work in the copy. Warns of what they still read outside."""
    try:
        quiet = session.progress.quiet()
        with _session(folder, snapshot, session.target, quiet, secure_send=False) as copy:
            read = files_of_reference(copy, plan)
    except InputError as error:
        raise InputError(
            f"The experiment fails in the campaign's copy of it. {error.cause}",
            "Move what it needs into its folder, and name it by a path relative to that.",
        ) from error
    if any(folder in Path(entry).parents for entry in sys.path):
        # The copy has its own modules, though this process still finds the originals first.
        read = {file for file in read if file.suffix != ".py"}
    outside = sorted(str(file) for file in read if folder not in file.parents)
    cause = "The reference or the generator reads {}, outside the campaign: a resume depends on it."
    return [cause.format(outside[0] + " and more" * (len(outside) > 1))] if outside else []


def read_instructions(folder: Path) -> dict[int, Instruction]:
    """By address, with the paths of the campaign's own copies."""
    require_file(folder, _INSTRUCTIONS)
    try:
        found = _INSTRUCTION_LIST.validate_python(json.loads((folder / _INSTRUCTIONS).read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        why = "it cannot be read as a list of instructions"
        raise DamagedCampaignError(folder, _INSTRUCTIONS, why) from error
    return {one.address: _with_paths(one, lambda file: folder / file) for one in found}


def copy_in(folder: Path, original: Path) -> Path:
    """The campaign's copy of a file that its program names; or the file, if it has none."""
    parts = Path(os.path.normpath(original)).parts
    copies = (folder.joinpath(_SOURCES, *parts[start:]) for start in range(1, len(parts)))
    return next(filter(Path.is_file, copies), original)


def require_snapshot(folder: Path, attributes: Attributes, used: Iterable[Instruction]) -> None:
    """See that the copies are there, which is all that can be known of them without hashes."""
    names = {Path(_PROGRAM, CODE_IMAGE), Path(_PROGRAM, DATA_IMAGE)}
    names |= {f.relative_to(folder) for f in _files_of(used) if folder / _SOURCES in f.parents}
    if attributes.plan.inputs_file:
        names.add(Path(attributes.plan.inputs_file))
    for name in sorted(names):
        require_file(folder, name)
    if not (folder / attributes.snapshot.experiment).exists():
        raise DamagedCampaignError(folder, attributes.snapshot.experiment, "it is missing")


def _files_of(instructions: Iterable[Instruction]) -> list[Path]:
    pairs = ((one.file, one.macro and one.macro[0]) for one in instructions)
    return [file for pair in pairs for file in pair if file]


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
    attacks = (
        text for each in experiment.manifest.attacks.values() for text in (each.attack, each.truth)
    )
    python += [text.rpartition(":")[0] for text in attacks if text and ".py:" in text]
    examples = [field.example or "" for field in settings.inputs.values()]
    named = [*python, *(text[1:] for text in examples if text.startswith("@"))]
    named += [str(extension.file) for extension in session.configuration.core.custom]
    found = [Path(os.path.normpath(experiment.path / name)) for name in named]
    others = [*walk(experiment.path), *(f for path in found for f in path.parent.glob("*.py"))]
    small = (f for f in others if f.is_file() and f.stat().st_size <= _LARGEST_OTHER_FILE)
    return {*session.program.dependencies, *small, *filter(Path.is_file, found)}


def _searched_folders(session: Session) -> list[Path]:
    """A host reference needs its include folders to exist, even those that it does not use."""
    configuration = session.configuration
    if configuration.experiment.prebuilt or not isinstance(session.reference, HostReference):
        return []
    manifest = configuration.experiment.manifest_path
    return list(select_include_dirs(configuration.settings, manifest))
