"""The boxes that name a build to compare with, for the pages that compare."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QComboBox

from ibexlab.base.options import options_of
from ibexlab.base.progress import Progress
from ibexlab.gui.model.state import State
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.measure.other_build import other_build
from ibexlab.measure.session import Session

ANOTHER = "Against another build"


class OtherBuildForm(OptionForm):
    """It is on show, and counts, while ANOTHER is chosen in `comparison`."""

    def __init__(self, comparison: QComboBox) -> None:
        super().__init__(options_of(other_build).values(), columns=2)
        self._comparison = comparison
        self.boxes["against"].setPlaceholderText("this one, or a folder or ELF")
        self.boxes["against_set"].setPlaceholderText("NAME=VALUE")
        comparison.activated.connect(self.draw)
        self.hide()

    @property
    def chosen(self) -> bool:
        return self._comparison.currentText() == ANOTHER

    def values(self) -> dict[str, Any]:
        return super().values() if self.chosen else {}

    def draw(self) -> None:
        self.setVisible(self.chosen)


def split_request(request: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The page's own options, and those that name the other build."""
    names = options_of(other_build)
    own = {name: value for name, value in request.items() if name not in names}
    return own, {name: value for name, value in request.items() if name in names}


def other_session(state: State, values: Mapping[str, Any], progress: Progress) -> Session:
    assert state.experiment is not None
    setup = state.build_values | state.observed.run_values()
    return other_build(state.experiment, setup, progress, **values)
