"""Where the editor finds the notes for its margin."""

from ibexlab.gui.model.workspace import LineNotes

__all__ = ["LineNotes"]
