"""The terminal. Reports go to standard output, everything else to standard error."""

from __future__ import annotations

import contextlib
import getpass
import re
import signal
import sys
from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from ibexlab.errors import IbexLabError
from ibexlab.measure.compare import differing_bytes
from ibexlab.progress import Progress, Question, Step
from ibexlab.toolchain.diagnostics import BuildError

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_MAX_BYTES_SHOWN = 8192
_UNWRAPPED = 100_000


def plain(text: object, style: str = "") -> Text:
    """Text that neither Rich nor the terminal can take for markup."""
    return Text(_CONTROL_CHARACTERS.sub("\ufffd", str(text)), style)


def marked_hex(content: bytes, other: bytes) -> Text:
    """`content` in hex, with the bytes marked in which it differs from `other`."""
    shown = content[:_MAX_BYTES_SHOWN]
    text = Text(shown.hex() or "(empty)")
    for offset in differing_bytes(shown, other[: len(shown)]):
        text.stylize("bold red underline", 2 * offset, 2 * offset + 2)
    if len(shown) < len(content):
        text.append(f" ... {len(content):,} bytes in all: use --save or --json", "dim")
    return text


def _console(*, stderr: bool = False) -> Console:
    # In a pipe or a file nothing is wrapped, so that hex and paths stay on one line.
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = None if is_terminal else _UNWRAPPED
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def print_report(report: RenderableType) -> None:
    console = _console()
    with console.capture() as captured:
        console.print(report)
    sys.stdout.write(re.sub(r" +$", "", captured.get(), flags=re.MULTILINE))


def print_error(error: IbexLabError) -> None:
    console = _console(stderr=True)
    if isinstance(error, BuildError):
        console.print(plain(error.output.rstrip(), "dim"), soft_wrap=True)
    console.print(Text.assemble(("error: ", "bold red"), plain(error.cause)), soft_wrap=True)
    if error.remedy:
        console.print(plain(error.remedy), soft_wrap=True)


def facts(rows: Iterable[tuple[str, object]]) -> Table:
    """Labels on the left, values on the right."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in rows:
        grid.add_row(plain(label), value if isinstance(value, Text) else plain(value))
    return grid


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], numbers: int = 0) -> Table:
    """A table whose last `numbers` columns are aligned to the right."""
    grid = Table(box=None, pad_edge=False, header_style="bold")
    for index, heading in enumerate(headings):
        right = index >= len(headings) - numbers
        grid.add_column(plain(heading), justify="right" if right else "left", overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else plain(cell) for cell in row))
    return grid


@contextlib.contextmanager
def showing_progress() -> Iterator[Progress]:
    """Notes are always printed; a spinner with the current step appears only on a terminal."""
    console = _console(stderr=True)

    def note(text: str) -> None:
        console.print(plain(text, "dim"), soft_wrap=True)

    if not sys.stderr.isatty():
        yield Progress(on_note=note)
        return

    from rich.live import Live
    from rich.spinner import Spinner

    spinner = Spinner("dots")
    latest = Step("")

    def remember(step: Step) -> None:
        nonlocal latest
        latest = step

    def draw() -> Spinner:
        count = f" {latest.done:,}/{latest.total:,}" if latest.total else ""
        spinner.update(text=plain(latest.title + count))
        return spinner

    def ask(question: Question) -> str | None:
        live.stop()
        try:
            return _ask(question)
        finally:
            live.start()

    with Live(console=console, get_renderable=draw, transient=True, redirect_stdout=False) as live:
        yield Progress(remember, note, ask if sys.stdin.isatty() else None)


def _ask(question: Question) -> str | None:
    prompt = f"{plain(question.text)} "
    # A command's own handler only takes note of Ctrl-C, which would leave the prompt waiting.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        if question.secret:
            return getpass.getpass(prompt, sys.stderr)
        print(f"{prompt}[y/N] ", end="", file=sys.stderr, flush=True)
        return "yes" if sys.stdin.readline().strip().lower() in ("y", "yes") else None
    except (KeyboardInterrupt, EOFError):
        print(file=sys.stderr)
        return None
    finally:
        signal.signal(signal.SIGINT, previous)
