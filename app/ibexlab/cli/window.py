"""`ibexlab gui`, which is also what no command at all does."""

from __future__ import annotations

from typing import Annotated

import typer

from ibexlab.errors import ToolError


def gui(experiment: Annotated[str | None, typer.Argument(metavar="[EXP]")] = None) -> int:
    """Open the window, on an experiment if one is given."""
    try:
        from ibexlab.gui import main  # loads Qt, which nothing else needs

        return main(experiment)
    except ImportError as error:
        raise ToolError(f"The window cannot start: {error}.", "Run 'ibexlab doctor'.") from error
