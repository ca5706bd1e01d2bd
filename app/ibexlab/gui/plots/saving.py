"""A plot as a file. It is drawn at once, and the slow part is left to a job."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage
from PySide6.QtSvg import QSvgGenerator

from ibexlab.base import files

if TYPE_CHECKING:
    from ibexlab.gui.plots.canvas import Canvas

Write = Callable[[Path], None]
_FINENESS = 3  # times the window's, which is enough for print


def _png(canvas: Canvas) -> Write:
    image = QImage(canvas.view.size() * _FINENESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_FINENESS)
    canvas.paint_on(image, _FINENESS)

    def write(path: Path) -> None:
        image.save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
        files.write_bytes(path, bytes(buffer.data().data()))

    return write


def _svg(canvas: Canvas) -> Write:
    drawing = QSvgGenerator()
    drawing.setOutputDevice(buffer := QBuffer())
    drawing.setSize(canvas.view.size())
    drawing.setViewBox(canvas.view.rect())
    drawing.setResolution(canvas.logicalDpiX())
    drawing.setTitle(canvas.figure.name)
    canvas.paint_on(drawing, _FINENESS)
    content = bytes(buffer.data().data())
    return lambda path: files.write_bytes(path, content)


FORMATS: dict[str, Callable[[Canvas], Write]] = {
    "PNG": _png,
    "SVG": _svg,
    "CSV": lambda canvas: canvas.figure.save_csv,
}
