"""How the engines put a result into the library, which must never cost them that result."""

from __future__ import annotations

import functools
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

from ibexlab.base import limits, log
from ibexlab.base.errors import IbexLabError
from ibexlab.base.presentation import Message, Tone
from ibexlab.base.progress import Progress
from ibexlab.library import store
from ibexlab.library.description import StoredResult, dumps
from ibexlab.library.entry import Summary, hash_of

_Parameters = ParamSpec("_Parameters")
_PAUSED = ContextVar("paused", default=False)
_LONGEST_WORD = 131_071  # that Linux passes to a program
_LETTERS_SHOWN = 28


@contextmanager
def paused() -> Iterator[None]:
    """Within this block, this thread's results are not kept: for a loop over many analyses, say."""
    token = _PAUSED.set(True)
    try:
        yield
    finally:
        _PAUSED.reset(token)


def harmless(
    keep: Callable[Concatenate[Progress, _Parameters], object],
) -> Callable[Concatenate[Progress, _Parameters], None]:
    """For a function that keeps a result. Its failure, even by a bug, costs only a note."""

    @functools.wraps(keep)
    def keeping(
        progress: Progress, /, *given: _Parameters.args, **named: _Parameters.kwargs
    ) -> None:
        try:
            if not _PAUSED.get():
                keep(progress, *given, **named)
        except Exception as error:  # noqa: BLE001
            known = error if isinstance(error, IbexLabError) else log.report_bug(error)
            progress.note(f"{known.cause} This result is not in the library. {known.remedy}")

    return keeping


def record(
    stored: StoredResult,
    kind: str,
    experiment: str,
    options: Sequence[str],
    command: Sequence[str] | None,
    files: Iterable[Path] = (),
    **more: Any,
) -> tuple[Summary, str]:
    """An entry's summary and description.

    `options` are words of a command, from which the list's line of settings is made. `command` is
    what follows "ibexlab", or None if none does the same. It reads `files`.
    """
    description, names = dumps(stored), sorted(set(map(str, files)))
    limits.LIBRARY_ENTRY.check(len(description.encode()))
    passable = command is not None and max(map(len, command)) <= _LONGEST_WORD
    origin = {True: ["simulated"], False: ["measured"], None: []}[stored.simulated]
    values = {
        "time": datetime.now(UTC),
        "kind": kind,
        "experiment": experiment,
        "settings": ", ".join([*_settings(options), *origin]),
        "tone": stored.verdict.tone.name.lower(),
        "verdict": str(stored.verdict.headline),
        "figures": len(stored.charts),
        "command": command if passable else None,
        "files": names,
        "files_hash": hash_of(names),
    }
    return Summary.model_validate(values | more), description


def as_incomplete(stored: StoredResult, error: Exception | None) -> StoredResult:
    """Of work that was stopped, or that `error` has ended. The list shows only the headline."""
    verdict, *remarks = stored.messages
    tone = Tone.BAD if verdict.tone is Tone.BAD else Tone.WARNING
    headline = f"Incomplete{', after an error' * bool(error)}. {verdict.headline}"
    why = [Message(Tone.BAD, "The error was:", str(error))] * bool(error)
    return replace(stored, messages=[Message(tone, headline, verdict.detail), *why, *remarks])


def add(progress: Progress, summary: Summary, description: str, error: Exception | None) -> None:
    """After an `error` the user gets no result, and so is told where it is."""
    number = store.add(summary, description)
    if error:
        progress.note(f"What was measured before the error is entry {number} of the library.")


def _settings(words: Sequence[str]) -> Iterator[str]:
    """`--set IMPL=asm --runs 100` becomes "IMPL=asm" and "runs 100"."""
    groups: list[list[str]] = []
    for word in words:
        if word.startswith("--") or not groups:
            groups.append(word.removeprefix("--").split("=", 1))
        else:
            groups[-1].append(word)
    for name, *values in groups:
        texts = [Path(text).name if text.startswith(("/", "{")) else text for text in values]
        shown = (textwrap.wrap(text, _LETTERS_SHOWN) or ['""'] for text in texts)
        short = [lines[0] + "…" * (len(lines) > 1) for lines in shown]
        yield " ".join(short if name in ("set", "field", "name", "plan") else [name, *short])
