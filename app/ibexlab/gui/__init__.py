"""The window. `model` holds state and work, `panels` what all pages share, `pages` the rest."""

from __future__ import annotations

from ibexlab.errors import ToolError
from ibexlab.gui.display import require_display


def main(experiment: str | None = None) -> int:
    """Open the window on `experiment`, or else on the last one, and return when it closes."""
    require_display()
    try:
        from ibexlab.gui.application import run  # Qt is loaded only once it can be used
    except ImportError as error:
        raise ToolError(
            f"The window cannot be loaded: {error}.",
            "Install Qt's libraries: sudo apt-get install libegl1 libgl1 libxkbcommon0 "
            "libfontconfig1 libdbus-1-3",
        ) from error
    return run(experiment)
