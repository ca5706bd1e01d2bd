"""The line behind a sample, in the campaign's own copy of the sources."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from ibexlab.base.errors import InputError
from ibexlab.experiment.experiment import Experiment
from ibexlab.gui.editor.code_edit import CodeEdit
from ibexlab.gui.model.background import LatestAnswer
from ibexlab.gui.model.documents import Document, read_document
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.widgets.basics import ElidedLabel, button, column, label, row
from ibexlab.traces.plan import RANDOM

if TYPE_CHECKING:
    from ibexlab.toolchain.code_map import Instruction
    from ibexlab.traces.store import Campaign


@dataclass(frozen=True)
class _SampleOrigin:
    sample: int
    cycle: int
    instruction: Instruction | None
    original: Path | None
    """The open experiment's file, if that still reads as the campaign's copy does."""


def _look_up(campaign: Campaign, sample: int, experiment: Experiment | None) -> _SampleOrigin:
    instruction, original = campaign.instruction_at(sample), None
    if experiment and instruction and (copy := instruction.file):
        copied_folder = campaign.folder / campaign.attributes.snapshot.experiment
        file = Path(os.path.normpath(experiment.path / os.path.relpath(copy, copied_folder)))
        with suppress(OSError):
            original = file if file.read_bytes() == copy.read_bytes() else None
    return _SampleOrigin(sample, campaign.cycle_of(sample), instruction, original)


class SampleSource(QFrame):
    shown = Signal(int)
    """This sample."""

    def __init__(self, workbench: Workbench, split: Callable[[int], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._workbench = workbench
        self._answer = LatestAnswer(self, workbench.report)
        self._place: _SampleOrigin | None = None
        self._other: Callable[[], None] = lambda: None
        self.document: Document | None = None
        self.code: CodeEdit | None = None

        self.title, self.detail = ElidedLabel("strong"), ElidedLabel()
        self.other = button("Other of the pair", lambda: self._other(), "link")
        self.split = button(
            "Split by signal",
            lambda: self._place and split(self._place.sample),
            "link",
            "The t of each of the probe's signals at this sample, without noise",
        )
        self.edit = button("Edit", self._reveal, "link", "Go to this line in the editor")
        self.signals = label(wrap=True)
        top = row(self.title, self.other, self.split, self.edit, spacing=12)
        top.setStretch(0, 1)
        self._layout = column(top, self.detail, self.signals, spacing=2, margins=(8, 6))
        self._layout.addStretch()
        self.setLayout(self._layout)
        self.clear()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._centre_line()

    def clear(self) -> None:
        self._answer.forget()
        self._place = None
        self.title.setText("")
        self.detail.setText("")
        for part in self.title, self.other, self.split, self.edit, self.signals:
            part.hide()
        self._show_file(None)

    def show_samples(self, campaign: Campaign, samples: Sequence[int]) -> None:
        """The first of one or two. A link leads to the other."""
        plan = campaign.attributes.plan

        def show(place: _SampleOrigin) -> None:
            self._other = partial(self.show_samples, campaign, samples[::-1])
            self.other.setVisible(len(set(samples)) > 1)
            self.split.setVisible(plan.probed and plan.kind != RANDOM and len(samples) == 1)
            self._show_place(place)
            self.shown.emit(place.sample)

        experiment = self._workbench.state.experiment
        self._answer.ask(partial(_look_up, campaign, samples[0], experiment), show)

    def show_signals(self, sample: int, t_by_signal: Mapping[str, float]) -> None:
        if self._place and self._place.sample == sample:
            ranked = sorted(t_by_signal.items(), key=lambda item: -abs(item[1]))
            listed = ", ".join(f"{name} {t:+,.1f}" for name, t in ranked)
            self.signals.setText(f"t without noise: {listed}")
            self.signals.show()
            self._centre_line()

    def _show_place(self, place: _SampleOrigin) -> None:
        self._place, found = place, place.instruction
        facts = [f"Sample {place.sample:,}, cycle {place.cycle:,}"]
        if found:
            facts += [" ".join(found.text.split()), f"in {found.function}"]
        title = found.source_line if found else "No instruction of the fixed input's run"
        changed = found and found.file and not place.original
        self.title.setText(f"{title}, the campaign's own copy" if changed else title)
        self.title.show()
        self.detail.setText(" · ".join(facts))
        self.edit.setVisible(place.original is not None)
        self.signals.hide()
        self._show_file(found.file if found else None)
        self._centre_line()

    def _centre_line(self) -> None:
        if self.code and self._place and (found := self._place.instruction) and found.line:
            self._layout.activate()  # it has to know its height to centre a line
            self.code.mark_lines({found.line: "warning"})
            self.code.go_to(found.line)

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

    def _reveal(self) -> None:
        if (place := self._place) and place.original and place.instruction:
            self._workbench.reveal(place.original, place.instruction.line)
