"""The commands that look after the installation. See docs/install.md."""

from __future__ import annotations

from typing import Annotated

import typer

from ibexlab import desktop as desktop_entry
from ibexlab.base.cache_report import tidy_cache
from ibexlab.base.errors import InputError
from ibexlab.base.installation import PACKAGE
from ibexlab.base.options import SwitchOption
from ibexlab.base.progress import Progress
from ibexlab.cli.command import ExitStatus, OptionsOf, Report, Values, command
from ibexlab.doctor import examine
from ibexlab.measure.checklist import Checklist

_SHELLS = ("bash", "zsh", "fish")


@command
def doctor(progress: Progress) -> Report:
    checklist = Checklist(examine(progress))
    status = ExitStatus.SUCCESS if checklist.ok else ExitStatus.UNREACHABLE
    return Report(checklist.to_json(), checklist.present, status)


@command
def cache(how: Annotated[Values, OptionsOf(tidy_cache)]) -> Report:
    return Report.of(tidy_cache(**how))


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
