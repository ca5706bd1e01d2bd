"""From a name at the cursor to its definition, or to several where nothing decides among them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ibexlab.base import paths
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.experiment.manifest import line_of
from ibexlab.experiment.parameters import macro_name, parameter_macros
from ibexlab.experiment.sources import select_include_dirs
from ibexlab.gui.editor import languages
from ibexlab.gui.editor.definitions import (
    ARGUMENT,
    DECLARATION,
    LABELLING_MACRO,
    MEMBER,
    Definition,
    definitions,
)
from ibexlab.gui.editor.languages import PROGRAMS, Language, language_of
from ibexlab.gui.editor.project import Project, Spot
from ibexlab.toolchain.build import generated_folders
from ibexlab.toolchain.elf import read_elf
from ibexlab.toolchain.lines import locate

_INCLUDE = re.compile(r'\s*(?:#\s*|[.`])include\s*["<]([^">\0]+)')
_FILE_IN_MANIFEST = re.compile(r"""["']@?([^"':\0]+)(?::(\w+))?["']""")
_FIELD = re.compile(r"(?:proact_(in|out)(?:\s*\.\s*|_)|PROACT_(IN)_LENGTH\s*\(\s*)(\w+)$")


class Lookup:
    def __init__(self, project: Project, at: Spot) -> None:
        self._project, self._at = project, at
        self._language = language_of(at.file)
        self._text = project.text(at.file) or ""
        self._lines = self._text.split("\n")
        self._line = self._lines[at.line - 1]
        letters = r"[\w.$]+" if self._language in languages.ASSEMBLIES else r"\w+"
        words = re.finditer(letters, self._line)
        word = next((each for each in words if each.start() <= at.column <= each.end()), None)
        self.name = word[0] if word else ""
        self._before = self._line[: word.start()] if word else ""
        self._is_member = languages.expects_member(self._language, self._before)

    def find(self) -> list[Spot]:
        if included := _INCLUDE.match(self._line):
            self.name = included[1]
            return self._included()
        if self._language is languages.TOML:
            return self._named_in_manifest()
        if not self.name:
            return []
        return self._local() or self._declared_in_manifest() or self._in_sources()

    def _spot(self, file: Path, found: Definition) -> Spot:
        return Spot(file, found.line, found.column, len(found.name))

    def _included(self) -> list[Spot]:
        project = self._project
        folders = [self._at.file.parent, *self._run_time_folders()]
        with suppress(InputError):
            if configuration := project.state.configuration:
                manifest = configuration.experiment.manifest_path
                folders += select_include_dirs(configuration.settings, manifest)
        if found := next(filter(os.path.isfile, (each / self.name for each in folders)), None):
            return [Spot(Path(os.path.normpath(found)))]
        # A header of the C library, or one that only other parameters put on the path.
        known = [*(project.extent.read if project.extent else ()), *project.state.files]
        alike = {file for file in known if str(file).endswith(f"/{self.name}")}
        depth = min((len(file.parts) for file in alike), default=0)
        return [Spot(file) for file in sorted(alike) if len(file.parts) == depth]

    def _run_time_folders(self) -> list[Path]:
        with suppress(InputError):
            if configuration := self._project.state.configuration:
                return [paths.RUNTIME, *generated_folders(configuration, Progress())]
        return [paths.RUNTIME]

    def _named_in_manifest(self) -> list[Spot]:
        for found in _FILE_IN_MANIFEST.finditer(self._line):
            file = Path(os.path.normpath(self._at.file.parent / found[1]))
            if found.start() <= self._at.column <= found.end() and os.path.isfile(file):  # noqa: PTH113
                known = definitions(self._project.text(file) or "", language_of(file))
                functions = (each for each in known if each.name == found[2] and not each.scope)
                return [next((self._spot(file, each) for each in functions), Spot(file))]
        return []

    def _local(self) -> list[Spot]:
        file, line = self._at.file, self._at.line
        if self._language in languages.ASSEMBLIES and re.fullmatch(r"\d+[bf]", self.name):
            forwards = self.name.endswith("f")
            for number in range(line + 1, len(self._lines) + 1) if forwards else range(line, 0, -1):
                if found := re.match(rf"\s*({self.name[:-1]}):", self._lines[number - 1]):
                    return [Spot(file, number, found.start(1), len(found[1]))]
            return []
        in_scope = [
            ((each.scope[0], -each.line), each)
            for each in definitions(self._text, self._language)
            if each.name == self.name and each.scope and not self._is_member
            if each.kind != DECLARATION and not self._is_skipped(file, self._text, each.line)
            if each.kind == "label" or each.line <= line
            if each.scope[0] <= line <= each.scope[1]
        ]
        return [self._spot(file, max(in_scope)[1])] if in_scope else []

    def _declared_in_manifest(self) -> list[Spot]:
        configuration = self._project.state.configuration
        if not configuration or self._language not in PROGRAMS:
            return []
        experiment, keys = configuration.experiment, list[list[str]]()
        if field := _FIELD.search(self._before + self.name):
            table, name = f"{(field[1] or field[2]).lower()}puts", field[3].removesuffix("_length")
            fields = getattr(configuration.settings, table)
            keys += [[table, each] for each in (field[3], name) if each in fields]
        elif not self._is_member:
            macros = parameter_macros(experiment.manifest)
            keys += [["parameters", name] for macro, name, _ in macros if macro == self.name]
            if self.name in map(macro_name, configuration.settings.defines):
                keys.append(["defines"])
        lines = (line_of(experiment.manifest_path, key) for key in keys)
        return [Spot(experiment.manifest_path, line) for line in lines if line][:1]

    def _in_sources(self) -> list[Spot]:
        """The best by these, in turn: built, in reach, more than a declaration, and near."""
        project, here = self._project, self._at.file
        seen, outside = project.seen_from(here), project.leaves_out(here)
        ranked: dict[tuple[bool, ...], list[Spot]] = {}
        for file, text, found in self._candidates():
            is_here, is_ours = file == here, file.parent == paths.RUNTIME
            in_reach = found.is_global or file.resolve() in seen or is_ours
            in_reach |= file.suffix not in (".c", ".S", ".s") and (outside or not project.extent)
            rank = (
                (found.kind == MEMBER) != self._is_member,
                (project.leaves_out(file) and not outside)
                or self._is_skipped(file, text, found.line),
                not in_reach,
                found.kind == DECLARATION,
                not is_here,
                is_ours,
                outside and file.parent != here.parent,
            )
            ranked.setdefault(rank, []).append(self._spot(file, found))
        best = min(ranked, default=None)
        if (best is None or any(best[:4])) and (linked := self._in_program()):
            return linked
        return list(dict.fromkeys(ranked[best])) if best else []

    def _candidates(self) -> Iterator[tuple[Path, str, Definition]]:
        project = self._project
        kin = PROGRAMS if self._language in PROGRAMS else (self._language,)
        files = [self._at.file, *project.own_files]
        if self._language in PROGRAMS:
            files += sorted(project.extent.read if project.extent else ())
            files += [
                file for folder in self._run_time_folders() for file in sorted(folder.iterdir())
            ]
        once = {file.resolve(): file for file in reversed(files) if language_of(file) in kin}
        texts = {file: project.text(file) or "" for file in reversed(once.values())}
        for file, text in texts.items():
            if self.name in text and not _is_for_the_other(file, self._language):
                for found in definitions(text, language_of(file)):
                    if found.name != self.name or found.scope or found.kind == LABELLING_MACRO:
                        continue
                    if found.kind != ARGUMENT or _makes_a_label(found.macro, texts):
                        yield file, text, found

    def _is_skipped(self, file: Path, text: str, line: int) -> bool:
        """A branch that the cursor is in counts as taken."""
        extent, cursor = self._project.extent, self._at.line if file == self._at.file else 0
        skipped = extent.skipped(file.resolve(), text) if extent else []
        return any(a <= line <= b and not a <= cursor <= b for a, b in skipped)

    def _in_program(self) -> list[Spot]:
        """A function whose name a macro has put together is known only to the built program."""
        state = self._project.state
        if not (state.program and state.program.elf and state.built_from == state.recipe):
            return []
        address = read_elf(state.program.elf).symbols.get(self.name)
        place = None if address is None else locate(state.program.elf, address)
        if place and place.file and place.line and not place.in_library:
            return [Spot(place.file, place.line)]
        return []


def _is_for_the_other(file: Path, language: Language) -> bool:
    """The run-time has some names twice: in a header for C, and in an .inc for assembly."""
    if not file.name.startswith("proact"):
        return False
    is_assembly = language in languages.ASSEMBLIES
    other = file.with_suffix(".inc" if is_assembly else ".h")
    return other != file and file.suffix in (".h", ".inc") and other.exists()


def _makes_a_label(macro: str, texts: dict[Path, str]) -> bool:
    """As `function NAME` does, given a macro of that name with `\\name:` in its body."""
    return any(
        (each.name, each.kind) == (macro, LABELLING_MACRO)
        for file, text in texts.items()
        if re.search(rf"\.macro\s+{macro}\b", text)
        for each in definitions(text, language_of(file))
    )
