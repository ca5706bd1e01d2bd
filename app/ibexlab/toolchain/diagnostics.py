"""What the compiler, assembler and linker say, as places in the user's files."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from ibexlab.base import paths
from ibexlab.base.errors import InputError

Severity = Literal["error", "warning", "note"]

_LOCATED = re.compile(
    r"^(?P<file>[^\s:].*?):(?P<line>\d+):(?:(?P<column>\d+):)? +"
    r"(?P<severity>(?:fatal |internal compiler )?error|warning|note|info): +(?P<message>.*)$",
    re.MULTILINE | re.IGNORECASE,
)


@dataclass(frozen=True)
class Diagnostic:
    severity: Severity
    message: str
    file: Path | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        place = [self.file.name if self.file else None, self.line]
        where = ":".join(str(part) for part in place if part)
        return f"{where}: {self.message}" if where else self.message


class BuildError(InputError):
    """The sources do not build. Cause, file and line are those of the first error."""

    def __init__(self, diagnostics: Sequence[Diagnostic], output: str, remedy: str = "") -> None:
        first = next(found for found in diagnostics if found.severity == "error")
        super().__init__(str(first), remedy, file=first.file, line=first.line)
        self.diagnostics = tuple(diagnostics)
        self.output = output

    def with_hints(self, hints: Iterable[Diagnostic]) -> BuildError:
        """This error with `hints`: warnings that may explain why something is not defined."""
        if not re.search("not defined|no main", self.cause):
            return self
        hinted = type(self)(
            self.diagnostics, self.output, "\n".join([*map(str, hints), self.remedy])
        )
        vars(hinted).update(vars(self) | vars(hinted))  # what a subclass knows besides
        return hinted


def parse(output: str, folder: Path) -> list[Diagnostic]:
    """The messages of a compiler or assembler that ran in `folder`."""
    diagnostics: list[Diagnostic] = []
    for found in _LOCATED.finditer(output):
        word = found["severity"].lower()
        severity: Severity = "error" if "error" in word else "warning" if "warn" in word else "note"
        file = None if found["file"][0] in "<{" else Path(os.path.normpath(folder / found["file"]))
        # toolchain.declarations renames the program's own declarations.
        message = re.sub(r"\b(PROACT_(?:IN|OUT))_[0-9a-f]{8}_\d+", r"\1", found["message"])
        column = int(found["column"]) if found["column"] else None
        line = int(found["line"]) if file else None
        before = diagnostics[-1] if diagnostics else None
        if before and _in_our_header(before) and message.startswith("in expansion of macro"):
            diagnostics[-1] = replace(before, file=file, line=line, column=column)
        else:
            diagnostics.append(Diagnostic(severity, message, file, line, column))
    return diagnostics


def _in_our_header(diagnostic: Diagnostic) -> bool:
    """A mistake before a Trigger is reported inside that macro, which is of no use to anyone."""
    return diagnostic.file is not None and diagnostic.file.is_relative_to(paths.RUNTIME)


def with_an_error(
    diagnostics: list[Diagnostic], output: str, file: Path | None
) -> list[Diagnostic]:
    """For a tool that failed: if none of its messages has a place, its own words will do."""
    if any(found.severity == "error" for found in diagnostics):
        return diagnostics
    lines = [line for line in output.splitlines() if line and not line.startswith("collect2")]
    last = ([line for line in lines if "fatal error: " in line] or lines or ["failed"])[-1]
    speaker = r"^(?:\S*(?:gcc|ld|cc1|as|clang[\d-]*)|<command-line>): (?:fatal )?(?:error: )?"
    words = re.sub(speaker, "", last)
    return [*diagnostics, Diagnostic("error", words, file)]
