"""The manifest that gives an upstream folder a harness."""

from __future__ import annotations

import glob
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import mode

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.experiment.manifest import FILE_NAME, Manifest, Settings, mistake
from ibexlab.experiment.sources import walk
from ibexlab.experiment.upstream import folders, schemes
from ibexlab.experiment.upstream.api_header import API_HEADER, KIND_NAMES
from ibexlab.experiment.upstream.folders import Code
from ibexlab.experiment.upstream.implementation import Implementation
from ibexlab.experiment.upstream.manifest import IMPL, ONLY, Fault, HarnessManifest
from ibexlab.experiment.upstream.schemes import TomlTable

_PLAIN_NAMES = ("ref", "clean")  # what SUPERCOP and PQClean call the plainest implementation
_POST_QUANTUM = {"extensions": ["mem256k"], "max_cycles": 4_000_000_000}


def with_harness(folder: Path, own: Manifest) -> Manifest:
    """The folder's own manifest, laid over that of a harness if the folder needs one."""
    if any(layer.sources for layer in (own, *own.case)):
        return own
    excluded = _excluded(folder, own)
    found = [each for each in folders.implementations_in(folder) if each not in excluded]
    if not found:
        return own
    code = Code.of(file for file in walk(folder) if excluded.isdisjoint([file, *file.parents]))
    if code.is_a_program(found):
        return own

    harness = _Harness(folder, own)
    if found == [folder]:
        harness.add_alone(code)
    else:
        harness.add_collection(found, code)
    return harness.manifest()


def _excluded(folder: Path, own: Manifest) -> set[Path]:
    patterns = (pattern.replace("\\", "/") for pattern in own.exclude if "**" not in pattern)
    names = (name for each in patterns for name in glob.glob(each, root_dir=folder))  # noqa: PTH207
    return {folder / name for name in names}


class _Harness:
    def __init__(self, folder: Path, own: Manifest) -> None:
        self._folder = folder
        self._own = own
        self._usable: dict[str, Implementation] = {}
        self._faults: dict[str, Fault] = {}
        self._shared: list[str] = []
        self._is_collection = False

    def add_alone(self, code: Code) -> None:
        """The folder itself and, if the host cannot run it, a neighbour to check it against."""
        self._add(ONLY, self._folder, code)
        one = self._usable.get(ONLY)
        if one is None or one.code.is_portable or self._own.reference:
            return
        for neighbour in (self._folder.with_name(name) for name in _PLAIN_NAMES):
            try:
                plain = Implementation.read(neighbour, folders.code_in(neighbour), self._flags())
            except InputError:
                continue
            if plain.is_like(one) and plain.can_check_others:
                self._usable = {self._folder.name: one, neighbour.name: plain}
                return

    def add_collection(self, found: list[Path], code: Code) -> None:
        self._is_collection = True
        beside = {
            each for parent in {f.parent for f in found} for each in folders.subfolders(parent)
        }
        for folder in sorted(beside):
            name, its_code = str(folder.relative_to(self._folder)), code.within(folder)
            if folder not in found and (name == folders.COMMON or not its_code.has_lost_its_api):
                continue
            if processor := folders.other_processor(folder):
                remedy = "To try it all the same, open that folder itself."
                self._faults[name] = Fault(f"{name} is written for {processor}.", remedy, folder)
            else:
                self._add(name, folder, its_code)
        self._shared = [file.name for file in code.sources if file.parent == self._folder]

        usual = mode([one.api.kind for one in self._usable.values()] or [""])
        for name, one in list(self._usable.items()):
            if one.api.kind != usual:
                cause = f"{name} is {KIND_NAMES[one.api.kind]}, and not {KIND_NAMES[usual]}."
                file = self._usable.pop(name).folder / API_HEADER
                self._faults[name] = Fault(cause, "Open that folder itself.", file)

    def _add(self, name: str, folder: Path, code: Code) -> None:
        try:
            self._usable[name] = Implementation.read(folder, code, self._flags())
        except InputError as error:
            self._faults[name] = Fault.of(error)

    def _flags(self) -> list[str]:
        """What the user's manifest says that may change the meaning of an api.h."""
        own = self._own
        defines = [*own.defines, *re.findall(r"(?:^|\s)-D\s*(\S+)", " ".join(own.flags))]
        flags = [f"-D{define}" for define in defines if re.match(r"\w[^{]*$", define)]
        return flags + [f"-I{self._folder / name}" for name in (*own.include_dirs, ".")]

    def manifest(self) -> HarnessManifest:
        own = self._own.model_dump(exclude_unset=True)
        # As the last case that always holds, the user's settings win over those of the harness.
        settings = {key: own.pop(key) for key in Settings.model_fields if key in own}
        kind = next((one.api.kind for one in self._usable.values()), None)
        kat_files = {
            name: file
            for name, one in self._usable.items()
            if (file := folders.find_kat_file(one.folder, one.api.kind, one.api.sizes))
        }
        table: TomlTable = {"description": _description(kind, set(kat_files.values()))}
        if kind in ("kem", "sign"):
            table |= {key: value for key, value in _POST_QUANTUM.items() if key not in settings}
        table |= own | {
            "sources": self._shared,
            "parameters": self._parameters(kind, own.get("parameters", {})),
            "case": [*self._cases(), {"when": {}, **settings}, *own.get("case", [])],
            "faults": self._faults,
            "kat_files": kat_files,
            "is_collection": self._is_collection,
        }
        if self._is_collection:
            every = {IMPL: table["parameters"][IMPL]["values"]}
            sweep = {"description": "Every implementation in the folder", "set": every}
            table["sweeps"] = {"implementations": sweep} | own.get("sweeps", {})
        return HarnessManifest.model_validate(table)

    def _parameters(self, kind: str | None, own: TomlTable) -> TomlTable:
        """The user's manifest may narrow those of the harness, and add others."""
        found: TomlTable = {}
        if (names := sorted({*self._usable, *self._faults})) != [ONLY]:
            plain = [name for name in self._usable if Path(name).name in _PLAIN_NAMES]
            liked = [*(plain if self._is_collection else []), *self._usable, *names]
            wanted = own.get(IMPL, {}).get("values", names)
            default = next((name for name in liked if name in wanted), names[0])
            description = "The folder of the implementation"
            found[IMPL] = {"description": description, "values": names, "defines": {}}
            found[IMPL]["default"] = default
        found |= schemes.parameters_of(kind) if kind else {}
        for name in found.keys() & own.keys():
            allowed = found[name]["values"]
            if unknown := [value for value in own[name]["values"] if value not in allowed]:
                key, fault = ["parameters", name, "values"], f"{name} cannot be {unknown[0]}"
                raise mistake(self._folder / FILE_NAME, key, fault, suggest(unknown[0], allowed))
        return {name: found.get(name, {}) | own.get(name, {}) for name in found | own}

    def _cases(self) -> Iterator[TomlTable]:
        for name, one in self._usable.items():
            when = {} if name == ONLY else {IMPL: name}
            yield {"when": when, **one.case(self._folder), "reference": self._reference(one)}
            for case in schemes.cases_of(one.api.kind, one.api.sizes):
                yield case | {"when": when | case["when"]}

    def _reference(self, one: Implementation) -> str | None:
        """The plain implementation beside it; else its own C; else any that the host can run."""
        offered = self._own.parameters[IMPL].values if IMPL in self._own.parameters else None
        others = [
            (name, other)
            for name, other in self._usable.items()
            if other is not one and other.is_like(one) and name in (offered or [name])
        ]
        plain = [(name, other) for name, other in others if other.folder.name in _PLAIN_NAMES]
        for name, other in plain if one.code.is_portable else [*plain, *others]:
            if other.can_check_others:
                return f"host:{IMPL}={name}"
        return "host" if one.code.is_portable else None


def _description(kind: str | None, kat_files: set[Path]) -> str:
    if kind is None:
        return f"Code with an {API_HEADER} and no main"
    answers = ", ".join(sorted({file.name for file in kat_files}))
    return f"The code of {KIND_NAMES[kind]} in a harness, with {answers or 'no KAT file'}"
