"""A package whose public names load on first use."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Callable


def exports(package: str, source: str) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a package that offers what its module `source` does."""

    def get(name: str) -> object:
        # `from package import module` asks here before it imports the module, and PySide asks every
        # module for names such as __wrapped__, in the middle of other imports.
        wanted = name in ("__all__", "__version__") or (name.isidentifier() and name[0] != "_")
        if wanted and importlib.util.find_spec(f"{package}.{name}") is None:
            module = importlib.import_module(f"{package}.{source}")
            if name in (*module.__all__, "__all__"):
                return getattr(module, name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    def names() -> list[str]:
        offered = importlib.import_module(f"{package}.{source}").__all__
        return sorted({*vars(sys.modules[package]), *offered})

    return get, names
