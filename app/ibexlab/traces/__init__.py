"""Power traces: probes and scopes, campaigns, their store, statistics and export.

The public names are those of `api`. They load on first use, because NumPy and Zarr take longer to
import than most commands take to run.
"""

import importlib.util
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ibexlab.traces.api import *  # noqa: F403
else:

    def __getattr__(name):
        # `from ibexlab.traces import plan` asks here first, and must not load the rest.
        if name == "__all__" or not (name.startswith("_") or _is_module(name)):
            api = importlib.import_module(f"{__name__}.api")
            if name == "__all__" or name in api.__all__:
                return getattr(api, name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def _is_module(name):
        return importlib.util.find_spec(f"{__name__}.{name}") is not None
