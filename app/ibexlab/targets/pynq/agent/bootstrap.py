"""The first code on the board: makes modules of the sources that came with it."""

import sys
import types


def start(sources: dict[str, str]) -> None:
    """Each module may import those before it, and the last one has `main`."""
    for name, source in sources.items():
        module = sys.modules[name] = types.ModuleType(name)
        exec(compile(source, name, "exec"), vars(module))
    module.main()
