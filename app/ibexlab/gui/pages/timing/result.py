"""A timing session: the plot, and where two runs part."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.page import link_to_source
from ibexlab.gui.pages.timing.sheet import SPREAD_HEADINGS, Snapshot
from ibexlab.gui.plots.plot import Plot
from ibexlab.gui.widgets.basics import column, frame, label, row, tab_set
from ibexlab.gui.widgets.halves import Halves
from ibexlab.gui.widgets.hex_view import HexView
from ibexlab.gui.widgets.notice import Notice
from ibexlab.gui.widgets.origin_badge import OriginBadge
from ibexlab.gui.widgets.table import Entry, Heading, Table
from ibexlab.measure.timing.summary import Timing
from ibexlab.measure.timing.trials import Divergence
from ibexlab.toolchain.code_map import Instruction

_DIFFERENCE, _SPREAD, _ADDRESSES = range(3)
_ACCESS_HEADINGS = (Heading("instructions", numeric=True), Heading("place"))
_ABOUT_ADDRESSES = (
    "For information: these loads and stores use addresses that depend on the input. That is "
    "harmless on this chip, and a leak on one with a cache."
)


class TimingView(QWidget):
    def __init__(self, workbench: Workbench, export: QWidget) -> None:
        super().__init__()
        self._workbench = workbench
        self.snapshot = Snapshot({}, ())
        self._culprit: Instruction | None = None
        self._accesses: Sequence[Instruction] = ()

        self.origin = OriginBadge()
        self.plot = Plot("Cycles of the runs", workbench.export)
        self.parting = Notice()
        self.pair = HexView()
        self.pair.setAccessibleName("Two inputs that the program treats differently")
        self.pair.setMinimumHeight(3 * self.pair.fontMetrics().lineSpacing() + 12)
        self.pair.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        difference = column(self.parting, spacing=4)
        difference.addWidget(self.pair, 1)
        self.spreads, self.addresses = Table("Spread"), Table("Addresses that depend on the input")
        for table in self.spreads, self.addresses:
            table.setProperty("role", "card")
        about = label(_ABOUT_ADDRESSES, "muted", wrap=True)
        parts: dict[str, QWidget] = {
            "Difference": frame(difference),
            "Spread": self.spreads,
            "Addresses": frame(column(about, self.addresses, spacing=4)),
        }
        self.tabs = tab_set("Details", parts)
        self.tabs.setCornerWidget(frame(row(self.origin, export, spacing=12)))
        self.setLayout(column(Halves(self.plot, self.tabs, (1, 1))))

        self.plot.clicked.connect(lambda: self._reveal(self._culprit))
        self.addresses.picked.connect(lambda index: self._reveal(self._accesses[index]))
        self.clear()

    def clear(self) -> None:
        self.snapshot, self._culprit = Snapshot({}, ()), None
        self.plot.clear()
        for tab in _DIFFERENCE, _ADDRESSES:
            self.tabs.setTabVisible(tab, False)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.origin.show_origin(simulated=snapshot.simulated)
        self.spreads.show_rows(SPREAD_HEADINGS, snapshot.spreads)
        self.plot.show_figures(snapshot.figures)

    def show_findings(self, timing: Timing) -> None:
        """What is known only once the session has ended."""
        counts = Counter(access.place for access in timing.moving_accesses)
        self._accesses = list({access.place: access for access in timing.moving_accesses}.values())
        rows = [[Entry(f"{number:,}", number), Entry(where)] for where, number in counts.items()]
        self.addresses.show_rows(_ACCESS_HEADINGS, rows)
        self.tabs.setTabText(_ADDRESSES, f"Addresses ({len(timing.moving_accesses):,})")
        self.tabs.setTabVisible(_ADDRESSES, bool(rows))
        self.tabs.setTabVisible(_DIFFERENCE, timing.divergence is not None)
        self.tabs.setCurrentIndex(_DIFFERENCE if timing.divergence else _SPREAD)
        if timing.divergence:
            self._show_divergence(timing.divergence, stopped=not timing.complete)

    def _show_divergence(self, divergence: Divergence, *, stopped: bool) -> None:
        self.pair.show_pair(*divergence.inputs)
        times = "A takes {:,} cycles, and B {:,}.".format(*divergence.cycles)
        if found := divergence.instruction:
            links = dict(link_to_source(self._workbench, found.file, found.line))
            if found.macro:
                links |= link_to_source(self._workbench, *found.macro)
            title = f"The runs part at {found.text} ({divergence.why})"
            self.parting.say("info", title, f"{times} Window: {divergence.window}.", links)
        elif stopped:
            self.parting.say("muted", "Let a session finish to find the instruction.", times)
        else:
            self.parting.say("warning", "In the simulator these two runs do not differ.", times)
        self._culprit = found

    def _reveal(self, instruction: Instruction | None) -> None:
        if instruction and instruction.file and instruction.file.is_file():
            self._workbench.reveal(instruction.file, instruction.line)
