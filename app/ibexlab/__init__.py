"""Ibex Lab: exact cycle counts for cryptographic code, on a chip with two Ibex cores.

The API is in `ibexlab.api`, whose names are also this package's. They load on first use, so that a
command starts with only the modules that it needs.
"""

import importlib
from typing import TYPE_CHECKING

from ibexlab import lazy

if TYPE_CHECKING:
    from ibexlab.api import *  # noqa: F403
else:
    __getattr__, __dir__ = lazy.exports(
        __name__,
        lambda: dict.fromkeys(importlib.import_module("ibexlab.api").__all__, "ibexlab.api"),
    )
