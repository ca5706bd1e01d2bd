"""Power traces: probes and scopes, campaigns, their store, statistics and export.

The public names load on first use, because NumPy and Zarr take longer to import than most commands
take to run.
"""

from typing import TYPE_CHECKING

from ibexlab.base import lazy

if TYPE_CHECKING:
    from ibexlab.api import capture_traces as capture_traces
    from ibexlab.api import preview_traces as preview_traces
    from ibexlab.api import resume_capture as resume_capture
    from ibexlab.traces.analysis import analyze as analyze
    from ibexlab.traces.analysis.cpa import attack_aes as attack_aes
    from ibexlab.traces.analysis.cpa import correlate as correlate
    from ibexlab.traces.analysis.snr import signal_to_noise as signal_to_noise
    from ibexlab.traces.analysis.ttest import split_by_signal as split_by_signal
    from ibexlab.traces.analysis.ttest import t_test as t_test
    from ibexlab.traces.browsing.engine import browse as browse
    from ibexlab.traces.capture import Captured as Captured
    from ibexlab.traces.capture import CaptureOptions as CaptureOptions
    from ibexlab.traces.export import export_traces as export_traces
    from ibexlab.traces.export import load_traces as load_traces
    from ibexlab.traces.importing.engine import import_traces as import_traces
    from ibexlab.traces.plan import CapturePlan as CapturePlan
    from ibexlab.traces.preview import Preview as Preview
    from ibexlab.traces.saved_setup import SavedSetup as SavedSetup
    from ibexlab.traces.scopes.attached import find_scopes as find_scopes
    from ibexlab.traces.shots import Mark as Mark
    from ibexlab.traces.store import Campaign as Campaign
    from ibexlab.traces.wiring import save_wiring as save_wiring
else:
    _SOURCES = {
        "capture_traces": "ibexlab.api",
        "resume_capture": "ibexlab.api",
        "analyze": "ibexlab.traces.analysis",
        "attack_aes": "ibexlab.traces.analysis.cpa",
        "correlate": "ibexlab.traces.analysis.cpa",
        "signal_to_noise": "ibexlab.traces.analysis.snr",
        "split_by_signal": "ibexlab.traces.analysis.ttest",
        "t_test": "ibexlab.traces.analysis.ttest",
        "CaptureOptions": "ibexlab.traces.capture",
        "browse": "ibexlab.traces.browsing.engine",
        "Captured": "ibexlab.traces.capture",
        "export_traces": "ibexlab.traces.export",
        "load_traces": "ibexlab.traces.export",
        "import_traces": "ibexlab.traces.importing.engine",
        "CapturePlan": "ibexlab.traces.plan",
        "preview_traces": "ibexlab.api",
        "Preview": "ibexlab.traces.preview",
        "SavedSetup": "ibexlab.traces.saved_setup",
        "find_scopes": "ibexlab.traces.scopes.attached",
        "save_wiring": "ibexlab.traces.wiring",
        "Mark": "ibexlab.traces.shots",
        "Campaign": "ibexlab.traces.store",
    }
    __getattr__, __dir__ = lazy.exports(__name__, lambda: _SOURCES)
