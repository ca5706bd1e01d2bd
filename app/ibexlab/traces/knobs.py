"""How a front end steers a live preview from another thread. It loads without NumPy."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field

from ibexlab.traces.plan import CapturePlan


@dataclass
class Knobs:
    plan: CapturePlan
    """Replace it, and the next shot is of the new one."""
    gain_wanted: threading.Event = field(default_factory=threading.Event)
    """Set it, and one of the next frames has the gain that was found."""
