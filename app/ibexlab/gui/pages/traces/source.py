"""The line behind a sample, in the campaign's own copy of the sources."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from ibexlab.base.errors import InputError
from ibexlab.experiment.experiment import Experiment
from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.model.documents import Document, read_document
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import ElidedLabel, button, column, label, row
from ibexlab.traces.plan import RANDOM

if TYPE_CHECKING:
    from ibexlab.traces.store import Campaign


def _original(copy: Path, campaign: Campaign, experiment: Experiment | None) -> Path | None:
    """The open experiment's file, if that still reads as the campaign's copy does."""
    copied_folder = campaign.folder / campaign.recipe.snapshot.experiment
    if experiment:
        file = Path(os.path.normpath(experiment.path / os.path.relpath(copy, copied_folder)))
        with suppress(OSError):
            return file if file.read_bytes() == copy.read_bytes() else None
    return None


class SourceCard(QFrame):
    """A title and a detail, above a file that is read-only and has one line marked."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._line: int | None = None
        self.document: Document | None = None
        self.code: CodeEdit | None = None
        self.title, self.detail = ElidedLabel("strong"), ElidedLabel()
        self._layout = column(spacing=2, margins=(8, 6))
        self._layout.addStretch()
        self.setLayout(self._layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._centre_line()

    def _centre_line(self) -> None:
        if self.code and self._line:
            self._layout.activate()  # it has to know its height to centre a line
            self.code.mark_lines({self._line: "warning"})
            self.code.go_to(self._line)

    def _show_file(self, file: Path | None) -> None:
        if self.code and self.document:
            if self.document.path == file:
                return
            self.code.hide()
            self.code.deleteLater()
            self.document.deleteLater()
        self.code = self.document = None
        if file is None:
            return
        try:
            self.document = read_document(file, self)
        except InputError as error:
            self.detail.setText(error.cause)
            return
        self.document.read_only = True
        self.code = CodeEdit(self.document)
        self.code.setMinimumHeight(3 * self.code.fontMetrics().lineSpacing())
        self.code.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._layout.insertWidget(self._layout.count() - 1, self.code, 1)
        self.code.show()


class SampleSource(SourceCard):
    shown = Signal(int)
    """This sample."""

    def __init__(self, workbench: Workbench, split: Callable[[int], object]) -> None:
        super().__init__()
        self._workbench = workbench
        self._campaign: Campaign | None = None
        self._samples: Sequence[int] = ()
        self._original: Path | None = None

        self.other = button("Other of the pair", self._show_other, "link")
        tip = "The t of each of the probe's signals at this sample, without noise"
        self.split = button("Split by signal", lambda: split(self._samples[0]), "link", tip)
        self.edit = button("Edit", self._reveal, "link", "Go to this line in the editor")
        self.debug = button("Debug", self._debug, "link", "Open the debugger at this sample")
        self.signals = label(wrap=True)
        top = row((self.title, 1), self.other, self.split, self.edit, self.debug, spacing=12)
        self._layout.insertLayout(0, column(top, self.detail, self.signals, spacing=2))
        self.hide()

    def show_samples(self, campaign: Campaign, samples: Sequence[int]) -> None:
        """The first of one or two. A link leads to the other."""
        found, stored = campaign.instruction_at(sample := samples[0]), campaign.attributes
        file, self._line = (found.file, found.line) if found else (None, None)
        self._campaign, self._samples = campaign, samples
        self._original = file and _original(file, campaign, self._workbench.state.experiment)
        title = found.source_line if found else "No instruction of the fixed input's run"
        title = "Imported traces have no source" if campaign.imported else title
        self.title.setText(title + ", the campaign's own copy" * bool(file and not self._original))
        facts = [
            f"Sample {sample:,}"
            + (f", cycle {stored.clock.cycle_of(sample):,}" if stored.clock else "")
        ]
        facts += [" ".join(found.text.split()), f"in {found.function}"] if found else []
        self.detail.setText(" · ".join(facts))
        self.other.setVisible(len(set(samples)) > 1)
        replays = stored.probed and not campaign.imported
        self.split.setVisible(replays and stored.kind != RANDOM and len(samples) == 1)
        self.edit.setVisible(self._original is not None)
        self.debug.setVisible(found is not None)
        self.signals.hide()
        self.show()
        self.shown.emit(sample)
        self._show_file(file)
        self._centre_line()

    def show_signals(self, sample: int, t_by_signal: Mapping[str, float]) -> None:
        if sample == self._samples[0]:
            ranked = sorted(t_by_signal.items(), key=lambda item: -abs(item[1]))
            listed = ", ".join(f"{name} {t:+,.1f}" for name, t in ranked)
            self.signals.setText(f"t without noise: {listed}")
            self.signals.show()
            self._centre_line()

    def _show_other(self) -> None:
        if self._campaign:
            self.show_samples(self._campaign, self._samples[::-1])

    def _debug(self) -> None:
        try:
            if self._campaign and (point := self._campaign.point_at(self._samples[0])):
                self._workbench.debug_requested.emit(point)
        except InputError as error:
            self._workbench.report(error)

    def _reveal(self) -> None:
        if self._original:
            self._workbench.reveal(self._original, self._line)
