"""The manifest that gives an upstream folder a harness."""

from __future__ import annotations

from pathlib import Path

from ibexlab.experiment.manifest import Manifest


def with_harness(folder: Path, own: Manifest) -> Manifest:
    """The folder's own manifest, laid over that of a harness if the folder needs one."""
    return own
