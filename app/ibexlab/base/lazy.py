"""A package whose public names load on first use."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from collections.abc import Callable, Mapping


def exports(
    package: str, sources: Callable[[], Mapping[str, str]], **shortcuts: str
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a package. `sources` gives each public name's module.

    `shortcuts` gives it for names that must come without what `sources` loads, and then at no cost.
    """

    def get(name: str) -> object:
        if name in shortcuts:
            value = getattr(importlib.import_module(shortcuts[name]), name)
            setattr(sys.modules[package], name, value)
            return value
        # `from package import module` asks here before it imports the module, and PySide asks every
        # module for names such as __wrapped__, in the middle of other imports.
        wanted = name in ("__all__", "__version__") or (name.isidentifier() and name[0] != "_")
        if wanted and importlib.util.find_spec(f"{package}.{name}") is None:
            if name == "__all__":
                return sorted(sources())
            if module := sources().get(name):
                return getattr(importlib.import_module(module), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return get, lambda: sorted({*vars(sys.modules[package]), *sources()})
