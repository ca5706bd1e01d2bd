"""The library of results: keeping them, overlaying two, and reports. See docs/library.md.

The engines keep their own results, so that it makes no difference which front end started them.
"""

from typing import TYPE_CHECKING

from ibexlab.base import lazy

if TYPE_CHECKING:
    from ibexlab.library.description import StoredResult as StoredResult
    from ibexlab.library.entry import Entry as Entry
    from ibexlab.library.keeping import paused as paused
    from ibexlab.library.overlaying import overlay as overlay
    from ibexlab.library.store import entries as entries
    from ibexlab.library.store import get as get
    from ibexlab.library.store import interrupted as interrupted
    from ibexlab.library.store import load as load
    from ibexlab.library.store import relocate as relocate
    from ibexlab.library.store import remove as remove
    from ibexlab.library.store import set_note as set_note
    from ibexlab.library.store import stop_offering as stop_offering
    from ibexlab.reporting import report as report
else:
    _NAMES = {
        "description": "StoredResult",
        "entry": "Entry",
        "keeping": "paused",
        "overlaying": "overlay",
        "store": "entries get interrupted load relocate remove set_note stop_offering",
    }
    _SOURCES = {name: f"{__name__}.{at}" for at, names in _NAMES.items() for name in names.split()}
    _SOURCES["report"] = "ibexlab.reporting"  # which reads the traces, and so lies above them
    __getattr__, __dir__ = lazy.exports(__name__, lambda: _SOURCES)
