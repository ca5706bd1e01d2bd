"""The commands that look after the installation. See docs/install.md."""

from __future__ import annotations

from dataclasses import asdict
from typing import Annotated

import typer

from ibexlab import desktop as desktop_entry
from ibexlab.base import cache as build_cache
from ibexlab.base import limits, paths
from ibexlab.base.errors import InputError
from ibexlab.base.installation import PACKAGE
from ibexlab.base.options import IntegerOption, SwitchOption
from ibexlab.base.presentation import Table, Text, number
from ibexlab.base.progress import Progress
from ibexlab.cli.command import ExitStatus, Report, command
from ibexlab.doctor import examine
from ibexlab.measure.checklist import Checklist

_SHELLS = ("bash", "zsh", "fish")
_DAY_SECONDS = 24 * 60 * 60


@command
def doctor(progress: Progress) -> Report:
    checklist = Checklist(examine(progress))
    status = ExitStatus.SUCCESS if checklist.ok else ExitStatus.UNREACHABLE
    return Report(checklist.to_json(), checklist.present, status)


@command
def cache(
    clear: Annotated[bool, SwitchOption("Remove all build output.")] = False,
    prune: Annotated[
        int | None,
        IntegerOption("Remove what lay unused that long.", metavar="DAYS", limit=limits.CACHE_DAYS),
    ] = None,
) -> Report:
    if clear and prune is not None:
        raise InputError("--clear leaves nothing for --prune to keep.", "Give only one of them.")
    removed = build_cache.Usage()
    if clear:
        removed = build_cache.clear()
    elif prune is not None:
        removed = build_cache.clear(prune * _DAY_SECONDS)
    kinds = build_cache.usage()
    total = sum(kinds.values(), build_cache.Usage())
    shown = [*kinds.items(), ("total", total)]
    if clear or prune is not None:
        shown.append(("removed", removed))
    rows = [
        (name, number(used.entries), Text(used.size, number=used.bytes)) for name, used in shown
    ]
    summary = {
        "path": str(paths.cache_dir()),
        "bytes": total.bytes,
        "removed_bytes": removed.bytes,
        "kinds": {name: asdict(used) for name, used in kinds.items()},
    }
    headings = [str(paths.cache_dir()), "entries", "size"]
    return Report(summary, lambda: [Table(headings, rows)])


def completion(shell: Annotated[str, typer.Argument(metavar="|".join(_SHELLS))]) -> None:
    if shell not in _SHELLS:
        raise InputError(f"There is no completion for {shell!r}.", f"Choose {', '.join(_SHELLS)}.")
    print((PACKAGE / "completion" / f"ibexlab.{shell}").read_text(encoding="utf-8"), end="")


@command
def desktop(
    remove: Annotated[bool, SwitchOption("Take it out again.")] = False,
) -> Report:
    changed = desktop_entry.remove() if remove else desktop_entry.install()
    lines = [f"{'Removed' if remove else 'Wrote'} {file}" for file in changed]
    return Report({"files": list(map(str, changed))}, lambda: lines or ["There was no entry."])
