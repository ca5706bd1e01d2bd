"""How much room the cache takes, before or after making it smaller."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from ibexlab.base import cache, limits, paths
from ibexlab.base.errors import InputError
from ibexlab.base.options import IntegerOption, SwitchOption
from ibexlab.base.presentation import Block, Message, Result, Table, Text, Tone, number

_DAY_SECONDS = 24 * 60 * 60


@dataclass(frozen=True)
class CacheReport(Result):
    path: Path
    kinds: Mapping[str, cache.Usage]
    removed: cache.Usage | None
    """None if nothing was to be removed."""

    @property
    def total(self) -> cache.Usage:
        return sum(self.kinds.values(), cache.Usage())

    @property
    def verdict(self) -> Message:
        freed = f"Removed {self.removed.size}. " if self.removed else ""
        rebuilt = "What is removed is built again when it is next needed."
        return Message(Tone.PLAIN, f"{freed}The cache takes {self.total.size}.", rebuilt)

    def tables(self) -> dict[str, Table]:
        shown = [*self.kinds.items(), ("total", self.total)]
        shown += [("removed", self.removed)] if self.removed else []
        rows = [(name, number(of.entries), Text(of.size, number=of.bytes)) for name, of in shown]
        return {"Cache": Table([str(self.path), "entries", "size"], rows)}

    def present(self) -> Iterator[Block]:
        yield from self.tables().values()

    def to_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "bytes": self.total.bytes,
            "removed_bytes": self.removed.bytes if self.removed else 0,
            "kinds": {name: asdict(used) for name, used in self.kinds.items()},
        }


def tidy_cache(
    clear: Annotated[bool, SwitchOption("Remove all build output.")] = False,
    prune: Annotated[
        int | None,
        IntegerOption(
            "Remove what lay unused that long.",
            label="Unused for days",
            metavar="DAYS",
            limit=limits.CACHE_DAYS,
        ),
    ] = None,
) -> CacheReport:
    """Without either option, nothing is removed."""
    if clear and prune is not None:
        raise InputError("--clear leaves nothing for --prune to keep.", "Give only one of them.")
    removed = None
    if clear:
        removed = cache.clear()
    elif prune is not None:
        removed = cache.clear(prune * _DAY_SECONDS)
    return CacheReport(paths.cache_dir(), cache.usage(), removed)
