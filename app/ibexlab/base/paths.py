"""Where the bundled files are, in a checkout and in a wheel, and where a user's files go."""

from __future__ import annotations

import os
from pathlib import Path

import platformdirs

from ibexlab.base.installation import CHECKOUT, PACKAGE

_BUNDLE = CHECKOUT or PACKAGE / "bundled"

HARDWARE = _BUNDLE / "hw"
BITSTREAMS = _BUNDLE / "bitstreams"
MANUAL = _BUNDLE / "docs"
EXPERIMENTS = _BUNDLE / "experiments"
RUNTIME = _BUNDLE / "firmware_templates" / "runtime"
STARTERS = _BUNDLE / "firmware_templates" / "starters"


def experiments_in(folder: Path) -> dict[str, Path]:
    """Those in EXPERIMENTS or STARTERS, in the order of their names."""
    return {file.parent.name: file.parent for file in sorted(folder.glob("*/experiment.toml"))}


def linked_from_manual(link: str) -> Path:
    """The file that a page's relative link means, also in a wheel, which has no app/."""
    in_package = link.removeprefix("../app/ibexlab/")
    return (MANUAL / link if in_package == link else PACKAGE / in_package).resolve()


def cache_dir() -> Path:
    """Build output: safe to delete at any time."""
    return _user_dir("IBEXLAB_CACHE", platformdirs.user_cache_path("ibexlab"))


def data_dir() -> Path:
    """What cannot be made again, such as the history."""
    return _user_dir("IBEXLAB_DATA", platformdirs.user_data_path("ibexlab"))


def _user_dir(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).absolute()
