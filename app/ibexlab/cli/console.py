"""The terminal. Reports go to standard output, everything else to standard error."""

from __future__ import annotations

import contextlib
import getpass
import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator

from rich.console import Console, RenderableType
from rich.table import Table as RichTable
from rich.text import Text as RichText

from ibexlab.base import files, paths
from ibexlab.base.errors import IbexLabError, InputError
from ibexlab.base.installation import with_own_command
from ibexlab.base.presentation import Block, Facts, Table, Text, Tone, as_text
from ibexlab.base.progress import Progress, Question, Step
from ibexlab.base.progress_text import StepDescriber
from ibexlab.base.run_point import RunPoint
from ibexlab.toolchain.diagnostics import BuildError

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_UNWRAPPED = 100_000
_COMPILER_LINES = 30
_COMPILER_COLUMNS = 500
_STYLES = {
    Tone.PLAIN: "",
    Tone.STRONG: "bold",
    Tone.QUIET: "dim",
    Tone.GOOD: "green",
    Tone.WARNING: "yellow",
    Tone.BAD: "bold red",
}


def _styled(value: object) -> RichText:
    """Text that neither Rich nor the terminal can take for markup."""
    text = as_text(value)
    styled = RichText(_CONTROL_CHARACTERS.sub("\ufffd", text.content), _STYLES[text.tone])
    for position in text.marked:
        styled.stylize("bold red underline", position, position + 1)
    return styled


def _drawn(block: Block) -> RenderableType:
    if isinstance(block, Facts):
        grid = RichTable.grid(padding=(0, 2))
        grid.add_column(style="dim", no_wrap=True)
        grid.add_column(overflow="fold")
    elif isinstance(block, Table):
        grid = RichTable(box=None, pad_edge=False, header_style="bold")
        for heading, right in zip(block.headings, block.numeric, strict=True):
            grid.add_column(_styled(heading), justify="right" if right else "left", overflow="fold")
    else:
        return _styled(block)
    for row in block.rows:
        grid.add_row(*map(_styled, row))
    return grid


def _console(*, stderr: bool = False) -> Console:
    # In a pipe or a file nothing is wrapped, so that hex and paths stay on one line.
    is_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    width = None if is_terminal else _UNWRAPPED
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, width=width)


def print_report(blocks: Iterable[Block], command_of: Callable[[RunPoint], str] = str) -> None:
    console = _console()
    with console.capture() as captured:
        for block in blocks:
            rows = list(block.rows) if isinstance(block, Facts) else []
            facts = Facts([row for row in rows if not isinstance(row[1], RunPoint)])
            console.print(_drawn(facts if rows else block))
            for name, value in rows:
                if isinstance(value, RunPoint):  # below the table and unfolded, to be copied
                    console.print(_styled(f"{name}: {command_of(value)}"), soft_wrap=True)
    text = re.sub(r" +$", "", captured.get(), flags=re.MULTILINE)
    sys.stdout.write(text.encode(console.encoding, "backslashreplace").decode(console.encoding))


def print_error(error: IbexLabError) -> None:
    console = _console(stderr=True)
    if isinstance(error, BuildError):
        console.print(_styled(Text(_shortened(error.output), Tone.QUIET)), soft_wrap=True)
    console.print(RichText.assemble(("error: ", "bold red"), _styled(error.cause)), soft_wrap=True)
    if error.remedy:
        console.print(_styled(with_own_command(error.remedy)), soft_wrap=True)


def _shortened(output: str) -> str:
    """The start of what a compiler said, and where the rest is: a wrong file can fill screens."""
    lines = output.rstrip().split("\n")
    shown = [line[:_COMPILER_COLUMNS] for line in lines[:_COMPILER_LINES]]
    if shown == lines:
        return "\n".join(shown)
    log = paths.cache_dir() / "last-build.txt"
    try:
        files.write_bytes(log, output.encode(errors="replace"))
        where = f"All {len(lines):,} lines are in {log}."
    except InputError as error:
        where = error.cause
    return "\n".join([*shown, f"The compiler's output is cut short. {where}"])


@contextlib.contextmanager
def showing_progress() -> Iterator[Progress]:
    """Notes are always printed; a spinner with the current step appears only on a terminal."""
    console = _console(stderr=True)

    def note(text: str) -> None:
        console.print(_styled(Text(text, Tone.QUIET)), soft_wrap=True)

    if not sys.stderr.isatty():
        yield Progress(on_note=note)
        return

    from rich.live import Live
    from rich.spinner import Spinner

    spinner, describer = Spinner("dots"), StepDescriber()
    latest = Step("")

    def remember(step: Step) -> None:
        nonlocal latest
        latest = step

    def draw() -> Spinner:
        spinner.update(text=_styled(describer.describe(latest)))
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
    prompt = f"{_styled(question.text)} "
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
