"""The verdict on a list of checks: those of a target, or those of the installation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ibexlab.base.presentation import Message, Result, Tone, count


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
    def verdict(self) -> Message:
        checks, found = count(len(self.checks), "check"), list(self.remarks())
        if failed := [each.headline for each in found if each.tone is Tone.BAD]:
            return Message(Tone.BAD, f"{len(failed)} of {checks} failed: {', '.join(failed)}.")
        if not self.complete:
            return Message(Tone.WARNING, f"Not finished, after {checks}.")
        if missing := [each.headline for each in found if each.tone is Tone.WARNING]:
            lacking = f"Only some uses need what is missing: {', '.join(missing)}."
            return Message(Tone.GOOD, "All required checks passed.", lacking)
        return Message(Tone.GOOD, f"All {checks} passed.")

    def remarks(self) -> Iterator[Message]:
        """One for each check."""
        for check in self.checks:
            failure = Tone.BAD if getattr(check, "required", True) else Tone.WARNING
            detail = f"{check.detail}\n{getattr(check, 'remedy', '')}".strip()
            yield Message(Tone.GOOD if check.ok else failure, check.name, detail)
