"""The boxes that name a build to compare with, for the pages that compare."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from PySide6.QtWidgets import QComboBox

from ibexlab.base.options import options_of
from ibexlab.gui.model.job import Context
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


@contextmanager
def other_session(context: Context, values: Mapping[str, Any]) -> Iterator[Session]:
    state = context.state
    assert state.experiment is not None
    setup = state.build_values | state.observed.run_values()
    with other_build(state.experiment, setup, context.progress, **values) as session:
        yield session
        manifest = session.configuration.experiment.manifest_path
        context.depends_on({*session.program.dependencies, manifest})
