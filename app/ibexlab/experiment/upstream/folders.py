"""Finding the implementations in a folder, and the files that belong to them."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.experiment.sources import CXX_SUFFIXES, SOURCE_SUFFIXES, walk
from ibexlab.experiment.upstream.api_header import API_HEADER

COMMON = "common"
_READ_SUFFIXES = (*SOURCE_SUFFIXES, *CXX_SUFFIXES, ".h")
_LEVELS_ABOVE = 3  # from crypto_kem/ml-kem-512/clean to the top of PQClean

_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_MAIN = re.compile(r"^(?:[^\"#\n]*\bmain\s*\(|\s*main\s*:|\s*\.globa?l\s+main\b)", re.MULTILINE)
_OUR_NAMES = re.compile(r"\b(?:Trigger|TRIGGER_ON|PROACT_\w+|proact_\w+)\b")
_INLINE_ASSEMBLY = re.compile(r'\b_*asm_*\b[\s\w]*\(\s*(?!""\s*[:)])')
_INCLUDE = re.compile(r'#\s*include\s*["<]([\w.-]+)[">]')
_KAT_GENERATOR = re.compile(r"genkat|nistkat", re.IGNORECASE)
# The first two need OpenSSL or an operating system, the others NIST's benchmarking framework.
_REPLACED = ("rng.c", "randombytes.c", "lwc_crypto_aead.c", "lwc_crypto_hash.c")
_OTHER_PROCESSOR = re.compile(
    r"(?<![a-z])(avx\d*|s?sse\d|aesni|amd64|x86|aarch64|neon|armv\d\w*?|armcortexm|avr|xtensa)(?![a-z])"
)
_KAT_NAMES = {
    "aead": "LWC_AEAD_KAT*.txt",
    "hash": "LWC_HASH_KAT*.txt",
    "kem": "PQCkemKAT*.rsp",
    "sign": "PQCsignKAT*.rsp",
}


@dataclass(frozen=True)
class Code:
    """The sources and headers in and below a folder, without their comments."""

    texts: dict[Path, str]

    @classmethod
    def of(cls, found: Iterable[Path]) -> Code:
        wanted = (file for file in found if file.suffix in _READ_SUFFIXES)
        return cls({file: _without_comments(file) for file in wanted if file.is_file()})

    def within(self, folder: Path) -> Code:
        return Code({file: text for file, text in self.texts.items() if folder in file.parents})

    @property
    def mains(self) -> list[Path]:
        return [file for file, text in self.texts.items() if "main" in text and _MAIN.search(text)]

    @property
    def replaced(self) -> list[Path]:
        """The sources whose work the harness does."""
        named = (file for file in self.texts if file.name in _REPLACED)
        return [file for file in (*self.mains, *named) if file.suffix != ".h"]

    @property
    def sources(self) -> list[Path]:
        replaced = self.replaced
        return [file for file in self.texts if file.suffix != ".h" and file not in replaced]

    @property
    def is_portable(self) -> bool:
        only_c = all(file.suffix == ".c" for file in self.sources)
        return only_c and not any(map(_INLINE_ASSEMBLY.search, self.texts.values()))

    @property
    def missing_headers(self) -> set[str]:
        included = {name for text in self.texts.values() for name in _INCLUDE.findall(text)}
        return included - {file.name for file in self.texts}

    @property
    def has_lost_its_api(self) -> bool:
        """Whether it looks like an implementation, in a folder that has no api.h."""
        return bool(self.sources) and all(_KAT_GENERATOR.search(f.name) for f in self.mains)

    def is_a_program(self, implementations: Collection[Path]) -> bool:
        """Whether a main is the user's, and not a tool that came with the implementations."""
        mains = self.mains
        if any(_OUR_NAMES.search(self.texts[file]) for file in mains):
            return True
        if any(_KAT_GENERATOR.search(file.name) for file in mains):
            return False
        several = implementations if len(implementations) > 1 else ()
        return any(set(file.parents).isdisjoint(several) for file in mains)


def _without_comments(file: Path) -> str:
    text = files.read_bytes(file, limits.SOURCE_FILE.most).decode("latin-1")
    return _COMMENT.sub(lambda found: found[1] or " ", text)


def subfolders(folder: Path) -> list[Path]:
    """Those that are neither hidden nor unreadable."""
    names = next(os.walk(folder), ("", [], []))[1]
    return [folder / name for name in sorted(names) if not name.startswith(".")]


def has_api(folder: Path) -> bool:
    return os.path.isfile(folder / API_HEADER)  # noqa: PTH113 - Path's raises without permission


def implementations_in(folder: Path) -> list[Path]:
    """The folder itself if it has an api.h, or else those one level down, or else two."""
    level = [folder]
    for _ in range(2):
        if any(map(has_api, level)):
            break
        level = [inner for outer in level for inner in subfolders(outer)]
    return list(filter(has_api, level))


def other_processor(folder: Path) -> str | None:
    """The one that SUPERCOP's file `architectures` names, or else the folder's name."""
    if (listing := folder / "architectures").is_file():
        names = files.read_text(listing, limits.MANIFEST.most).split()
        return None if any(name.startswith("riscv") for name in names) else ", ".join(names)
    found = _OTHER_PROCESSOR.search(folder.name.lower())
    return found[1] if found else None


def common_files(folder: Path, code: Code) -> list[Path]:
    """The headers that `code` takes from a folder like PQClean's common/, and their sources."""
    for above in folder.parents[:_LEVELS_ABOVE]:
        found: list[Path] = []
        wanted = code.missing_headers
        while new := [f for f in _with_sources(above / COMMON, wanted) if f not in found]:
            found += new
            wanted = Code.of(new).missing_headers
        if found:
            return found
    return []


def _with_sources(folder: Path, headers: set[str]) -> Iterator[Path]:
    for name in sorted(headers):
        for file in dict.fromkeys([folder / name, (folder / name).with_suffix(".c")]):
            if file.name not in _REPLACED and os.path.isfile(file):  # noqa: PTH113
                yield file


def find_kat_file(folder: Path, kind: str, sizes: dict[str, int]) -> Path | None:
    """In the folder or the one above. Of several, the one whose name has the scheme's sizes."""
    numbers = {
        "aead": f"_{8 * sizes.get('KEYBYTES', 0)}_{8 * sizes.get('NPUBBYTES', 0)}",
        "hash": f"_{8 * sizes.get('BYTES', 0)}",
    }.get(kind, f"_{sizes.get('SECRETKEYBYTES')}")
    for place in folder, folder.parent:
        found = sorted(place.glob(_KAT_NAMES[kind]))
        fitting = found if len(found) == 1 else [f for f in found if f.stem.endswith(numbers)]
        if fitting:
            return fitting[0]
    return None


def code_in(folder: Path) -> Code:
    return Code.of(walk(folder))
