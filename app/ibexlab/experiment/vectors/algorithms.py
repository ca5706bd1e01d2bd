"""Whether the algorithm that a record names is the program's."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.vectors.file import VectorFile, VectorRecord

# How the opening comments of NIST's files name a mode or a hash.
_STATED_MODE = re.compile(
    r'test data for (\w+)|"(CCM)-|\b(GCM) (?:En|De)crypt|(?:"|KAT_)(SHA[\w/-]*\d)',
)
_CHAINING = re.compile("cbc|cfb|ofb|ctr|xts|ccm|gcm|ocb|eax|siv|wrap|kw|mac")
_NAMES_SHOWN = 4


@functools.lru_cache(maxsize=1024)
def _plain(name: str) -> str:
    """Without what libraries vary: case, punctuation, and the 2 of SHA2-256."""
    return re.sub(r"sha2(?=\d{3})", "sha", re.sub(r"[\W_]", "", name).lower())


def _key_bits(record: VectorRecord) -> str:
    return str(4 * len("".join(record.text("key").split())))


class Algorithm:
    """The program's, as its manifest names it, or else as its folder does in this file."""

    def __init__(self, configuration: Configuration, file: VectorFile) -> None:
        rules = configuration.settings.vectors
        self._file, self._rules = file, rules
        self._block_bytes = configuration.settings.block_bytes
        self._mode = _plain(rules.mode or "")
        self._names = rules.algorithm or self._guessed(configuration)

    @property
    def is_known(self) -> bool:
        return bool(self._names)

    def why_not_the_file(self) -> str | None:
        rules, comments = self._rules, self._file.comments
        found = _STATED_MODE.search(comments)
        stated = found and found[found.lastindex or 0]
        if stated and rules.mode and _plain(stated) != self._mode:
            return f"the file is for {stated}, and the parameters give {rules.mode}"
        is_aes = any(_plain(name).startswith("aes") for name in rules.algorithm)
        if "AESVS" in comments and rules.algorithm and not is_aes:
            return f"the file is for AES, and the parameters give {rules.algorithm[0]}"
        return None

    def why_not(self, record: VectorRecord) -> str | None:
        if not record.algorithm:
            return None
        names = self._names
        if not (self._is_named(record, names) if names else self._has_the_mode(record)):
            return f"the record is for {record.algorithm}"
        block = record.text("blocklen")
        if block and self._block_bytes and block != str(self._block_bytes):
            return f"the record is for {record.algorithm} with blocks of {block} bytes"
        return None

    def why_ambiguous(self, runnable: Iterable[VectorRecord]) -> str | None:
        """At most one of several algorithms is the program's, and the others would fail."""
        if self._names:
            return None
        found = {
            _plain(record.algorithm).replace(_key_bits(record), "", 1): record.algorithm
            for record in runnable
        }
        if len(found) < 2:
            return None
        names = ", ".join(list(found.values())[:_NAMES_SHOWN])
        return (
            f"records of several algorithms fit the fields ({names}), "
            "and the manifest has no vectors.algorithm to choose one"
        )

    def _guessed(self, configuration: Configuration) -> list[str]:
        """The folder's name, with a parameter's value or alone, if the file has any such name."""
        folder = configuration.experiment.name

        def variants(values: Iterable[str]) -> list[str]:
            return [v if v.startswith(folder) else f"{folder}-{v}" for v in values]

        parameters = configuration.experiment.manifest.parameters.values()
        possible = variants(value for parameter in parameters for value in parameter.values)
        chosen = variants(configuration.parameters.values())
        named = {record.algorithm: record for record in self._file.records if record.algorithm}
        for offered, taken in (possible, chosen), ([folder], [folder]):
            if any(self._is_named(record, offered) for record in named.values()):
                return taken
        return []

    def _is_named(self, record: VectorRecord, names: Iterable[str]) -> bool:
        stated, mode = _plain(record.algorithm), self._mode
        for name in map(_plain, names):
            if stated.startswith(name):
                endings = ("", "ecb") if mode in ("", "ecb", name) else (mode,)
                rest = stated.removeprefix(name)
                if rest in endings or rest.removeprefix(_key_bits(record)) in endings:
                    return True
        return False

    def _has_the_mode(self, record: VectorRecord) -> bool:
        stated = _plain(record.algorithm)
        return stated.endswith(self._mode) or (self._mode == "ecb" and not _CHAINING.search(stated))
