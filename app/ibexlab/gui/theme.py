"""Colours and fonts. Widgets name a role or a tone, and style.qss gives it a look."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from ibexlab.base.presentation import Tone

ICONS = Path(__file__).with_name("icons")
MODES = ("system", "light", "dark")
_TEXT_SCALES = {"small": 0.88, "title": 1.3, "figure": 2.3}  # of the system's font
_LEAST_POINTS = 9
_BAND_HUES = 0.15, 0.45, 0.93, 0.28, 0.77, 0.07
_COLOUR_NAMES = {Tone.PLAIN: "text", Tone.STRONG: "info", Tone.QUIET: "muted"}


def colour_name(tone: Tone | str) -> str:
    """The field of Colours that shows a tone. A text is such a name already."""
    return tone if isinstance(tone, str) else _COLOUR_NAMES.get(tone, tone.name.lower())


@dataclass(frozen=True)
class Colours:
    window: str
    surface: str
    hover: str
    border: str
    text: str
    muted: str
    faint: str
    accent: str
    info: str
    info_wash: str
    good: str
    good_wash: str
    warning: str
    warning_wash: str
    bad: str
    bad_wash: str
    simulated: str
    simulated_wash: str
    selection: str
    keyword: str
    type: str
    string: str
    number: str

    def ink(self, tone: Tone) -> str:
        return str(getattr(self, colour_name(tone)))

    def band(self, number: int) -> str:
        """A wash that ties a line to its instructions. None is blue, as the selection is."""
        saturation, value = (0.13, 1) if self is LIGHT else (0.38, 0.22)
        return QColor.fromHsvF(_BAND_HUES[number % len(_BAND_HUES)], saturation, value).name()


LIGHT = Colours(
    window="#f4f5f7", surface="#ffffff", hover="#eceef2", border="#d7dbe2",
    text="#1c2330", muted="#626c7c", faint="#a3abb8", accent="#2563d4", selection="#cddffb",
    info="#1d55bd", info_wash="#e6effd", good="#17703a", good_wash="#e3f5e9",
    warning="#865600", warning_wash="#fdf2d6", bad="#bb2430", bad_wash="#fde8e9",
    simulated="#6b35b5", simulated_wash="#efe6fc",
    keyword="#8334c4", type="#0a6f80", string="#17703a", number="#b04a08",
)  # fmt: skip
DARK = Colours(
    window="#171a20", surface="#1f232b", hover="#2a2f3a", border="#373e4b",
    text="#e0e4eb", muted="#939dad", faint="#5d6675", accent="#356fdc", selection="#2d4a7a",
    info="#86b3ff", info_wash="#1f2f4a", good="#6bd391", good_wash="#1a3426",
    warning="#ecc05e", warning_wash="#3a3019", bad="#ff9097", bad_wash="#452226",
    simulated="#cfaaf8", simulated_wash="#382a52",
    keyword="#c99bf5", type="#62cbd9", string="#8fd39f", number="#f0a870",
)  # fmt: skip


class Theme(QObject):
    """The colours in use. What paints for itself reads `colours` and listens to `changed`."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colours = LIGHT
        self.mode = "system"
        self._installed = False
        self._withheld = False
        self._began_dark = False  # some desktops give a palette, but name no scheme

    def choose(self, mode: str) -> None:
        self.mode = mode if mode in MODES else "system"
        self._apply()

    @contextmanager
    def withheld(self) -> Iterator[None]:
        """Keep a new style sheet back, for under one Qt restyles each tree that gets a parent.

        A sheet in use must stay. Once it has been cleared, Qt no longer notices that older widgets
        are deleted, and crashes on them at the next change of theme.
        """
        self._withheld = True
        try:
            yield
        finally:
            self._withheld = False
            self._set_sheet()

    def _apply(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        if not self._installed:
            self._began_dark = application.palette().window().color().lightnessF() < 0.5
        scheme = application.styleHints().colorScheme()
        known = scheme != Qt.ColorScheme.Unknown
        system_is_dark = scheme == Qt.ColorScheme.Dark if known else self._began_dark
        dark = system_is_dark if self.mode == "system" else self.mode == "dark"
        colours = DARK if dark else LIGHT
        if not self._installed:
            application.setStyle("Fusion")
            application.styleHints().colorSchemeChanged.connect(self._apply)
        elif colours == self.colours:
            return
        self._installed = True
        self.colours = colours
        application.setPalette(_palette(colours))
        if not self._withheld:
            self._set_sheet()
        self.changed.emit()

    def _set_sheet(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        template = Template(Path(__file__).with_name("style.qss").read_text(encoding="utf-8"))
        points = max(QApplication.font().pointSizeF(), _LEAST_POINTS)
        sizes = {f"{name}_size": f"{points * scale:.1f}pt" for name, scale in _TEXT_SCALES.items()}
        sheet = template.substitute(asdict(self.colours) | sizes, icons=ICONS.as_posix())
        if sheet != application.styleSheet():
            application.setStyleSheet(sheet)


THEME = Theme()


def code_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSizeF(max(QApplication.font().pointSizeF() - 0.5, _LEAST_POINTS))
    return font


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    texts = [role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText]
    for colour, roles in [
        (colours.text, texts),
        (colours.surface, [role.Base, role.ToolTipBase]),
        (colours.window, [role.AlternateBase]),
        (colours.selection, [role.Highlight]),
        (colours.muted, [role.PlaceholderText]),
        (colours.info, [role.Link]),
    ]:
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.muted))
    return palette
