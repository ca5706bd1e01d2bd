"""Ibex Lab: exact cycle counts for cryptographic code, on a chip with two Ibex cores.

The API is in `ibexlab.public`, whose names are also this package's. They load on first use, so
that a command starts with only the modules that it needs.
"""

import importlib
import importlib.util
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ibexlab.public import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # `from ibexlab import cache` asks here before it imports the module, and PySide asks every
        # module for names such as __wrapped__, in the middle of other imports.
        wanted = name in ("__all__", "__version__") or (name.isidentifier() and name[0] != "_")
        if wanted and importlib.util.find_spec(f"ibexlab.{name}") is None:
            public = importlib.import_module("ibexlab.public")
            if name in (*public.__all__, "__all__"):
                return getattr(public, name)
        raise AttributeError(f"module 'ibexlab' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
