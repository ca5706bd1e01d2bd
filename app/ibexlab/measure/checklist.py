"""The verdict on a list of checks: those of a target, or those of the installation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from ibexlab.base.installation import with_own_command
from ibexlab.base.presentation import Message, Result, Table, Text, Tone, count

_WORDS = {Tone.GOOD: "ok", Tone.WARNING: "missing", Tone.BAD: "FAILED"}


class Checked(Protocol):
    """It may also have a `remedy`, and say that it is not `required`."""

    @property
    def name(self) -> str: ...
    @property
    def ok(self) -> bool: ...
    @property
    def detail(self) -> str: ...


@dataclass(frozen=True)
class Checklist(Result):
    checks: Sequence[Checked]
    complete: bool = True

    @property
    def ok(self) -> bool:
        return self.verdict.tone is Tone.GOOD

    @property
    def verdict(self) -> Message:
        checks = count(len(self.checks), "check")
        if failed := [each.name for each in self.checks if _tone(each) is Tone.BAD]:
            return Message(Tone.BAD, f"{len(failed)} of {checks} failed: {', '.join(failed)}.")
        if not self.complete:
            return Message(Tone.WARNING, f"Not finished, after {checks}.")
        if missing := [each.name for each in self.checks if _tone(each) is Tone.WARNING]:
            lacking = f"Only some uses need what is missing: {', '.join(missing)}."
            return Message(Tone.GOOD, "All required checks passed.", lacking)
        return Message(Tone.GOOD, f"All {checks} passed.")

    def tables(self) -> dict[str, Table]:
        rows = [(Text(_WORDS[_tone(c)], _tone(c)), c.name, _found(c)) for c in self.checks]
        return {"Checks": Table(["", "check", "found"], rows)}

    def to_json(self) -> dict[str, Any]:
        checks = [dict(vars(check)) for check in self.checks]
        return {"verdict": self.verdict, "ok": self.ok, "checks": checks}


def _tone(check: Checked) -> Tone:
    failure = Tone.BAD if getattr(check, "required", True) else Tone.WARNING
    return Tone.GOOD if check.ok else failure


def _found(check: Checked) -> str:
    return f"{check.detail}\n{with_own_command(getattr(check, 'remedy', ''))}".strip()
