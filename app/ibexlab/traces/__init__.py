"""Power traces: probes and scopes, campaigns, their store, statistics and export.

The public names are those of `api`. They load on first use, because NumPy and Zarr take longer to
import than most commands take to run.
"""

from typing import TYPE_CHECKING

from ibexlab import lazy

if TYPE_CHECKING:
    from ibexlab.traces.api import *  # noqa: F403
else:
    __getattr__, __dir__ = lazy.exports(__name__, "api")
