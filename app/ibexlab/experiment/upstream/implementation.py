"""One folder with an api.h, and what it takes to build it under the harness."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ibexlab.base.errors import InputError
from ibexlab.experiment.upstream.api_header import API_HEADER, Api, read_api
from ibexlab.experiment.upstream.folders import Code, common_files, has_api
from ibexlab.experiment.upstream.preprocessor import is_valid_c
from ibexlab.experiment.upstream.schemes import HARNESS, TomlTable

_GENERATED_HEADERS = HARNESS / "include"
_DESCRIBED = {"aead": ("crypto_aead_encrypt", "crypto_aead_decrypt"), "hash": ("crypto_hash",)}


@dataclass(frozen=True)
class Implementation:
    folder: Path
    code: Code
    api: Api
    common: list[Path]
    """The headers and sources that it shares with others."""
    reading_flags: list[str]

    @classmethod
    def read(cls, folder: Path, code: Code, flags: Sequence[str]) -> Implementation:
        """`flags` are the user's -D and -I options."""
        if not has_api(folder):
            cause = f"{folder.name} has sources, but no {API_HEADER}."
            raise InputError(cause, "Add it, or name the folder under exclude.", file=folder)
        common = common_files(folder, code)
        flags = [*(f"-I{each}" for each in _include_dirs(folder, common)), *flags]
        api = read_api(folder / API_HEADER, flags)
        if not code.sources:
            cause = f"{folder.name} has an {API_HEADER}, but no source to build."
            raise InputError(cause, "Add the implementation's files.", file=folder / API_HEADER)
        return cls(folder, code, api, common, flags)

    def is_like(self, other: Implementation) -> bool:
        """Whether the two seem to implement one scheme."""
        alike = (self.api.kind, self.api.sizes) == (other.api.kind, other.api.sizes)
        return alike and self.folder.parent == other.folder.parent

    @cached_property
    def can_check_others(self) -> bool:
        """A broken one would take with it all those that it is the reference of."""
        flags = [*self.reading_flags, *(f"-D{define}" for define in self._names)]
        return self.code.is_portable and is_valid_c(self.code.sources, flags)

    def case(self, root: Path) -> TomlTable:
        """The keys of a [[case]] that build it. Paths into the user's files start at `root`."""

        def relative(found: Iterable[Path]) -> list[str]:
            return [str(f) if HARNESS in f.parents else os.path.relpath(f, root) for f in found]

        api = self.api
        shared = [file for file in self.common if file.suffix == ".c"]
        harness = [HARNESS / f"{api.kind}.c", HARNESS / "randombytes.c"]
        declared = ["HARNESS_API_DECLARES_FUNCTIONS"] if api.declares_functions else []
        return {
            "sources": relative([self.folder, *shared, *harness]),
            "exclude": relative(self.code.replaced),
            "include_dirs": relative(_include_dirs(self.folder, self.common)),
            "defines": [f"HARNESS_PREFIX={api.prefix}", *declared, *self._names],
        }

    @property
    def _names(self) -> list[str]:
        """The defines under which the harness finds the functions."""
        return [*self._namespaces, *self._from_descriptor]

    @property
    def _from_descriptor(self) -> list[str]:
        """In NIST's benchmarks the functions have any names, with which a structure ends."""
        usual = _DESCRIBED.get(self.api.kind, ())
        text = self.code.texts.get(self.folder / f"lwc_crypto_{self.api.kind}.c", "")
        found = re.search(r",\s*(\w+)\s*" * len(usual) + r",?\s*\}", text)
        pairs = zip(usual, found.groups() if found else usual, strict=True)
        return [f"{name}={own}" for name, own in pairs if name != own]

    @property
    def _namespaces(self) -> list[str]:
        """SUPERCOP passes these to the compiler. Only one implementation is ever linked here."""
        texts = self.code.texts.values()
        return [
            f"{macro}(name)=crypto_{self.api.kind}_##name"
            for macro in ("CRYPTO_NAMESPACE", "CRYPTO_SHARED_NAMESPACE")
            if any(macro in text for text in texts)
            and not any(f"define {macro}" in text for text in texts)
        ]


def _include_dirs(folder: Path, common: list[Path]) -> list[Path]:
    return [folder, *{file.parent for file in common}, _GENERATED_HEADERS]
