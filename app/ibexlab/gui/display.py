"""Finding out whether a window can open. Where it cannot, Qt aborts the whole process."""

from __future__ import annotations

import ctypes
import os
import sys
from pathlib import Path

from ibexlab.base.errors import ToolError

_REMEDY = "Start Ibex Lab on a desktop or through 'ssh -X', or use no window: ibexlab run aes"
_X11_PACKAGES = {
    "libxcb.so.1": "libxcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def require_display() -> None:
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform != "linux" or (platform and not platform.startswith(("xcb", "wayland"))):
        return
    if platform != "xcb" and _has_wayland():
        return
    if not (display := os.environ.get("DISPLAY")):
        raise ToolError("There is no display to open the window on.", _REMEDY)
    if missing := [package for library, package in _X11_PACKAGES.items() if not _loads(library)]:
        raise ToolError(
            "The window needs libraries that are not installed.",
            f"Install them: sudo apt-get install {' '.join(missing)}",
        )
    if not _x11_answers():
        raise ToolError(f"The display {display} does not answer.", _REMEDY)


def _has_wayland() -> bool:
    socket = os.environ.get("WAYLAND_DISPLAY")
    return bool(socket and Path(os.environ.get("XDG_RUNTIME_DIR", ""), socket).exists())


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _x11_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    # A good connection stays open: an X server resets when its only client leaves.
    return not xcb.xcb_connection_has_error(connection)
