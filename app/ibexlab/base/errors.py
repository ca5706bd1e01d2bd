"""Errors that a user can cause or cure. Anything else that is raised is a bug.

This module also runs on a PYNQ board, as part of the agent, where nothing else is installed.
"""

from __future__ import annotations

from pathlib import Path


class IbexLabError(Exception):
    """A cause, the remedy where there is one, and the place in a user's file."""

    def __init__(
        self, cause: str, remedy: str = "", *, file: Path | None = None, line: int | None = None
    ) -> None:
        super().__init__(f"{cause}\n{remedy}" if remedy else cause)
        self.cause = cause
        self.remedy = remedy
        self.file = file
        self.line = line


class InputError(IbexLabError):
    """Arguments, data, a manifest or source code are wrong."""


class ToolError(IbexLabError):
    """A program that Ibex Lab needs is missing or has failed."""


class TargetError(IbexLabError):
    """The chip cannot be reached, or does not answer as it should."""


class CancelledError(IbexLabError):
    """The user stopped the work."""

    def __init__(self, cause: str = "Stopped.") -> None:
        super().__init__(cause)


class Rejected(Exception):  # noqa: N818 - a verdict, not an error
    """Raised by a reference for an input that the program must refuse, such as a wrong tag."""
