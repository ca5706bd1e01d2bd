"""`ibexlab gui`, which is also what no command at all does."""

from __future__ import annotations

import contextlib
import sys
from typing import Annotated

import typer

from ibexlab.base import log
from ibexlab.base.errors import ToolError
from ibexlab.cli.command import Verbose


def gui(
    experiment: Annotated[str | None, typer.Argument(metavar="[EXP]")] = None,
    verbose: Verbose = False,
) -> int:
    try:
        from ibexlab.gui import main  # loads Qt, which nothing else needs

        with log.written_to(sys.stderr) if verbose else contextlib.nullcontext():
            return main(experiment)
    except ImportError as error:
        raise ToolError(f"The window cannot start: {error}.", "Run 'ibexlab doctor'.") from error
