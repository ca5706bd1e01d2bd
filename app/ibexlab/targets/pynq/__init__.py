"""A PYNQ board, reached over SSH. docs/boards.md describes the whole."""

from ibexlab.targets.pynq.link import PynqLink, load_bitstream

__all__ = ["PynqLink", "load_bitstream"]
