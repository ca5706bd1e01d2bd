"""Ibex Lab: exact cycle counts for cryptographic code, on a chip with two Ibex cores.

The API is in `ibexlab.api`, whose names are also this package's. They load on first use, so that a
command starts with only the modules that it needs.
"""

import importlib
import sys
from typing import TYPE_CHECKING

from ibexlab._moved import MovedModules
from ibexlab.base import lazy

sys.meta_path.append(MovedModules())

if TYPE_CHECKING:
    from ibexlab.api import *  # noqa: F403
else:
    __getattr__, __dir__ = lazy.exports(
        __name__,
        lambda: dict.fromkeys(importlib.import_module("ibexlab.api").__all__, "ibexlab.api"),
        note="ibexlab.experiment.expected_notes",  # references call it in their inner loops
    )
