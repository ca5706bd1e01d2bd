"""Which files and which branches of #if a configuration builds, as its own compiler says.

Each source is preprocessed twice with the flags of the build. The first time names the files that
it reads. The second time reads copies of them in which every branch starts by defining a macro of
its own, and lists the macros that came about. So no condition is evaluated here.
"""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ibexlab.base import files, limits, paths
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.sources import (
    PRECOMPILED_SUFFIXES,
    RESERVE_SUFFIXES,
    SOURCE_SUFFIXES,
    reserve_sources,
    select_sources,
)
from ibexlab.toolchain import build
from ibexlab.toolchain.assembler_inputs import assembler_inputs
from ibexlab.toolchain.bounded import run_compiler
from ibexlab.toolchain.branches import Branch, Directive, branches, directives
from ibexlab.toolchain.choice import chosen_compiler
from ibexlab.toolchain.clang import installed_clang
from ibexlab.toolchain.flags import FlagKind, read_flags
from ibexlab.toolchain.objects import CompileError, UnitCompiler

CODE_SUFFIXES = (*SOURCE_SUFFIXES, *RESERVE_SUFFIXES, ".h", ".hpp", ".inc")
_MARK = "IBEXLAB_BRANCH"
_MARKS = re.compile(rf"^#define {_MARK}_(\d+)_(\d+|SEEN)\b".encode(), re.MULTILINE)
_PATH_FLAG = re.compile(r"(-I|-include|-imacros|-isystem|-iquote|-idirafter|)(/.*)", re.DOTALL)


@dataclass(frozen=True)
class _Conditionals:
    wording: list[tuple[str, str]]
    skipped: Collection[int]
    """Positions among the file's branches."""


@dataclass(frozen=True)
class Extent:
    """All its paths are resolved."""

    units: Mapping[Path, frozenset[Path]]
    """By source, all that is read for it: itself, the run-time's headers and the library's too."""
    read: frozenset[Path]
    own: frozenset[Path]
    """Those of `read` that are the user's."""
    awaits_link: bool
    """Whether files count as built only because the linker has not yet said otherwise."""
    unused_modules: frozenset[Path] = frozenset()
    """The experiment's SystemVerilog that the core goes without."""
    conditionals: Mapping[Path, _Conditionals] = field(default_factory=dict)

    def leaves_out(self, file: Path) -> bool:
        """Never true of what is no code, such as a manifest or a reference."""
        unread = file.suffix in CODE_SUFFIXES and file not in self.read
        return (unread and not file.is_relative_to(paths.RUNTIME)) or file in self.unused_modules

    def skipped(self, file: Path, text: str) -> list[Branch]:
        """The branches that no source takes, in `text`, which may be an edited version of `file`.

        If a directive has been edited, the answer is not known, and is empty.
        """
        if not (known := self.conditionals.get(file)):
            return []
        found = list(directives(text))
        if _wording(found) != known.wording:
            return []
        return [each for index, each in enumerate(branches(found)) if index in known.skipped]


def find_extent(
    configuration: Configuration, progress: Progress, linked: Collection[Path] | None = None
) -> Extent:
    """It installs nothing, and runs no flag that needs consent. Raises InputError or ToolError.

    Only the linker knows whether C++, objects and libraries that lie in the folder are needed. They
    count as built unless `linked`, the dependencies of this configuration's program, lacks them.
    """
    where = configuration.settings, configuration.experiment.manifest_path
    generated = build.generated_folders(configuration, progress)
    compiler, sources = _unit_compiler(configuration, generated, progress), select_sources(*where)
    units = {source: _read_for(source, compiler) for source in sources}
    reserve = [source for source in reserve_sources(*where) if source not in units]
    for source in reserve:
        if linked is None or source in linked:
            with suppress(InputError):  # such as a test driver for another processor
                units[source] = _read_for(source, compiler)

    modules = configuration.experiment.manifest.own_extensions
    unused = (modules[name].module for name in modules.keys() - configuration.core.extension_names)
    used = (modules[name].module for name in modules.keys() & configuration.core.extension_names)
    folder = configuration.experiment.path
    resolved = {source.resolve(): _resolved(read) for source, read in units.items()}
    names = {str(file) for read in (linked or (), *units.values()) for file in read}
    return Extent(
        resolved,
        _resolved([*(linked or ()), *_entries(generated)]).union(*resolved.values()),
        _resolved(compiler.compiler.users_files(names, folder)),
        bool(reserve) and linked is None,
        _resolved([folder / m for m in unused]) - _resolved([folder / m for m in used]),
        _conditionals(units, compiler),
    )


def _resolved(names: Collection[Path]) -> frozenset[Path]:
    return frozenset(map(Path.resolve, names))


def _wording(found: Sequence[Directive]) -> list[tuple[str, str]]:
    """Without what depends on how the file was decoded."""
    return [(each.name, re.sub(r"[^!-~]+", " ", each.argument)) for each in found]


def _unit_compiler(
    configuration: Configuration, generated: Sequence[Path], progress: Progress
) -> UnitCompiler:
    folder = configuration.experiment.path
    if configuration.settings.compiler == "clang":
        compiler = installed_clang(progress)
    else:
        compiler = chosen_compiler(configuration, progress)
    given = read_flags(configuration.flags, folder, compiler.optimisations)
    if unknown := given.of(FlagKind.UNKNOWN):
        raise InputError(f"The flag {unknown[0]} is passed to the compiler only by a build.")
    flags = [
        *build.path_flags(configuration, compiler, generated),
        *build.program_flags(configuration, configuration.core, given),
        "-w",
    ]
    return UnitCompiler(compiler, flags, folder, "", progress)


def _is_preprocessed(source: Path) -> bool:
    return source.suffix not in (".s", *PRECOMPILED_SUFFIXES)


def _stopped_at(source: Path) -> InputError:
    return InputError(f"The preprocessor stops at an error in {source.name} or its headers.")


def _read_for(source: Path, compiler: UnitCompiler) -> list[Path]:
    if source.suffix in PRECOMPILED_SUFFIXES:
        return [source]
    try:
        text, _, names = compiler.preprocess(source)
    except CompileError:
        raise _stopped_at(source) from None
    assembled = assembler_inputs(text, compiler.assembler_path(source))
    return [source, *(compiler.folder / name for name in names), *map(Path.resolve, assembled)]


def _conditionals(
    units: Mapping[Path, Sequence[Path]], compiler: UnitCompiler
) -> dict[Path, _Conditionals]:
    names = {str(file) for source in filter(_is_preprocessed, units) for file in units[source]}
    copied = compiler.compiler.users_files(names, compiler.folder)
    copied += [Path(name) for name in names if Path(name).parent == paths.RUNTIME]
    texts = {file: _as_text(file) for file in _resolved(copied)}
    found = {file: list(directives(text)) for file, text in texts.items()}
    numbers = {file: number for number, file in enumerate(texts)}

    taken: dict[Path, set[int]] = {}
    unseen: set[Path] = set()
    with files.scratch_folder() as root:
        marked = {file: _marked(texts[file], found[file], numbers[file]) for file in texts}
        _overlay(root, {file: marked[file.resolve()] for file in copied}, compiler.folder)
        for source in filter(_is_preprocessed, units):
            marks = set(_MARKS.findall(_macros_of_copy(root, source, compiler)))
            for file in texts.keys() & _resolved(units[source]):
                own = {branch for number, branch in marks if int(number) == numbers[file]}
                taken.setdefault(file, set()).update(map(int, own - {b"SEEN"}))
                if not own:  # as when it is included by its absolute path, or by the assembler
                    unseen.add(file)
    return {
        file: _Conditionals(_wording(found[file]), skipped)
        for file in taken.keys() - unseen
        if (skipped := set(range(len(branches(found[file])))) - taken[file])
    }


def _macros_of_copy(root: Path, source: Path, compiler: UnitCompiler) -> bytes:
    """Those that are defined at the end of the source's copy below `root`."""
    program, *flags = compiler.command_for(source)
    copy, folder = (Path(_within(root, str(each))) for each in (source, compiler.folder))
    command = [program, *(_within(root, str(flag)) for flag in flags), "-dM"]
    done = run_compiler([*command, *compiler.preprocessing(copy)], copy, folder, compiler.progress)
    if done.status:
        raise _stopped_at(source)
    return done.stdout


def _as_text(file: Path) -> str:
    """A character for each byte, so that a copy has the same bytes."""
    content = files.read_bytes(file, limits.SOURCE_FILE.most)
    return re.sub(r"\r\n?", "\n", content.removeprefix(b"\xef\xbb\xbf").decode("latin-1"))


def _marked(text: str, found: Sequence[Directive], number: int) -> bytes:
    lines = text.split("\n")
    for index, branch in enumerate(branches(found)):
        lines[branch.first - 2] += f"\n#define {_MARK}_{number}_{index}"
    return "\n".join([f"#define {_MARK}_{number}_SEEN", *lines]).encode("latin-1")


def _overlay(root: Path, contents: Mapping[Path, bytes], folder: Path) -> None:
    """Write the files below `root`, with links to their neighbours for __has_include to find."""
    parents = {folder, *(file.parent for file in contents)}
    for parent in parents:
        _below(root, parent).mkdir(parents=True, exist_ok=True)
    for file, content in contents.items():  # before the links, so that none is written through
        _below(root, file).write_bytes(content)
    for neighbour in _entries(parents):
        with suppress(FileExistsError):
            _below(root, neighbour).symlink_to(neighbour)


def _entries(folders: Collection[Path]) -> Iterator[Path]:
    for folder in folders:
        with suppress(OSError):
            yield from folder.iterdir()


def _below(root: Path, path: Path) -> Path:
    return root / os.path.normpath(path).lstrip("/")


def _within(root: Path, word: str) -> str:
    """A word of a command, with the copy of the file or folder that it names, if there is one."""
    found = _PATH_FLAG.fullmatch(word)
    copy = _below(root, Path(found[2])) if found else None
    return f"{found[1]}{copy}" if found and copy and os.path.lexists(copy) else word
