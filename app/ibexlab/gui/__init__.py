"""The window. `model` holds state and work, `panels` what all pages share, `pages` the rest."""

from __future__ import annotations

from ibexlab.base.errors import ToolError
from ibexlab.base.tools import WINDOW_REMEDY
from ibexlab.gui.display import require_display


def main(experiment: str | None = None) -> int:
    """Open the window on `experiment`, or else on the last one, and return when it closes."""
    require_display()
    try:
        from ibexlab.gui.application import run  # Qt is loaded only once it can be used
    except ImportError as error:
        raise ToolError(f"The window cannot be loaded: {error}.", WINDOW_REMEDY) from error
    return run(experiment)
