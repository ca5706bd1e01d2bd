"""The panels around the editor and the page: where they start, and how they are moved."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QToolBar, QToolButton, QWidget

from ibexlab.gui.model.preferences import Preferences
from ibexlab.gui.theme import ICONS
from ibexlab.gui.widgets.basics import action, column, frame, heading, label, row

_Area, _Feature = Qt.DockWidgetArea, QDockWidget.DockWidgetFeature
_DOWN, _ACROSS = Qt.Orientation.Vertical, Qt.Orientation.Horizontal
_SIDES = {
    "left": _Area.LeftDockWidgetArea,
    "right": _Area.RightDockWidgetArea,
    "bottom": _Area.BottomDockWidgetArea,
}
_SIDEBAR_LETTERS = 25
_MESSAGES_SHARE, _LIST_SHARE = 0.12, 0.28  # of the height


class Panel(QDockWidget):
    """It is dragged by its title. One that has tabs for a title gets a grip at its side."""

    def __init__(self, title: str, content: QWidget, *, has_tabs: bool = False) -> None:
        super().__init__(title)
        self.setObjectName(title)  # by which the stored layout knows it
        self.setWidget(content)
        close = QToolButton()
        close.setIcon(QIcon(str(ICONS / "close.svg")))
        close.setToolTip("Close this panel")
        close.setAccessibleName(f"Close {title}")
        close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        close.clicked.connect(self.close)
        features = _Feature.DockWidgetClosable | _Feature.DockWidgetMovable
        if has_tabs:
            features |= _Feature.DockWidgetVerticalTitleBar
            grip = label("⋮", "muted")
            grip.setAlignment(Qt.AlignmentFlag.AlignCenter)
            bar = column(close, (grip, 1), spacing=0, margins=(1, 4))
        else:
            bar = row(heading(title), None, close)
            bar.setContentsMargins(12, 6, 6, 2)
        self.setFeatures(features)
        self.handle = frame(bar)
        self.handle.setToolTip("Drag or right-click to move this panel")
        self.handle.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setTitleBarWidget(self.handle)

    def bring_up(self) -> None:
        self.show()
        self.raise_()  # it may be a tab behind another

    def toggle(self) -> None:
        if self.isHidden():
            self.bring_up()
        else:
            self.close()


class Docks(QMainWindow):
    """One arrangement holds for all pages, so turning to another page moves no panel."""

    rearranged = Signal()

    def __init__(
        self,
        centre: QWidget,
        chooser: QWidget,
        *,
        sources: QWidget,
        parameters: QWidget,
        messages: QWidget,
    ) -> None:
        super().__init__(dockNestingEnabled=True, animated=False)
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCentralWidget(centre)
        self.sources, self.parameters = Panel("Sources", sources), Panel("Parameters", parameters)
        self.messages = Panel("Messages", messages, has_tabs=True)
        self.panels = self.sources, self.parameters, self.messages
        self._sidebar = _SIDEBAR_LETTERS * self.fontMetrics().horizontalAdvance("n")
        parameters.setMinimumWidth(self._sidebar)
        self._messages_share, self._enlarged, self._height_at_press = _MESSAGES_SHARE, False, 0

        # A tool bar lies outside all docks, so no panel can push the pages' tabs aside.
        rail = QToolBar("Pages", movable=False)
        rail.setObjectName("Pages")
        rail.addWidget(chooser)
        self.addToolBar(Qt.ToolBarArea.RightToolBarArea, rail)
        self.setCorner(Qt.Corner.BottomLeftCorner, _Area.LeftDockWidgetArea)
        self.setCorner(Qt.Corner.BottomRightCorner, _Area.RightDockWidgetArea)
        self._place_panels()
        self.messages.toggleViewAction().toggled.connect(self._size_messages)
        for panel in self.panels:
            panel.toggleViewAction().toggled.connect(self.rearranged)
            for side, area in _SIDES.items():
                move = partial(self._move, panel, area)
                panel.handle.addAction(action(panel, f"Move to the {side}", move))

    def restore(self, preferences: Preferences) -> None:
        if self.restoreState(preferences.layout("panels")):
            self._messages_share = preferences.share("messages") or _MESSAGES_SHARE
            self._size_messages()
        else:
            self.reset()

    def keep(self, preferences: Preferences) -> None:
        preferences.set_layout("panels", self.saveState())
        preferences.set_share("messages", self._messages_share)

    def reset(self) -> None:
        for panel in self.panels:
            self.removeDockWidget(panel)
        self._place_panels()
        self.resizeDocks([self.sources], [self._sidebar], _ACROSS)
        self.resizeDocks([self.sources, self.parameters], [self.height() // 2] * 2, _DOWN)
        self._messages_share = _MESSAGES_SHARE
        self._size_messages()

    def enlarge_messages(self, wanted: bool) -> None:
        """For a list that is no use in a few lines. Afterwards the page has its room back."""
        self._enlarged = wanted
        self._size_messages()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._size_messages()

    def event(self, event: QEvent) -> bool:
        """Qt tells of a dragged edge by no signal."""
        handled = super().event(event)
        if event.type() == QEvent.Type.MouseButtonPress:
            self._height_at_press = self.messages.height()
        elif event.type() == QEvent.Type.MouseButtonRelease:
            self._note_drag()
        return handled

    def _note_drag(self) -> None:
        if self._messages_below and self.messages.height() != self._height_at_press:
            self._messages_share, self._enlarged = self.messages.height() / self.height(), False

    @property
    def _messages_below(self) -> bool:
        return self.dockWidgetArea(self.messages) == _SIDES["bottom"]

    def _size_messages(self) -> None:
        """They keep their share of the height. Qt would keep their pixels."""
        if self._messages_below:
            share = max(self._messages_share, _LIST_SHARE * self._enlarged)
            self.resizeDocks([self.messages], [round(share * self.height())], _DOWN)

    def _place_panels(self) -> None:
        for panel, side in zip(self.panels, ("left", "left", "bottom"), strict=True):
            self._move(panel, _SIDES[side])

    def _move(self, panel: Panel, area: Qt.DockWidgetArea) -> None:
        self.addDockWidget(area, panel)
        panel.show()
