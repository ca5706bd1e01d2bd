"""Building the chip for a board, and loading it there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ibexlab.base.options import options_of
from ibexlab.base.presentation import Tone
from ibexlab.chip.core import Core
from ibexlab.gateware.bitstream.boards import BOARDS
from ibexlab.gateware.bitstream.build import Bitstream, build_bitstream
from ibexlab.gui.model.command_line import core_words, plain_command
from ibexlab.gui.model.job import Context, Job, Needs
from ibexlab.gui.model.state import Background, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.pages.result_view import FactsView
from ibexlab.gui.panels.target_form import TargetForm
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import button, column, drop_down, grid, label, line_edit
from ibexlab.gui.widgets.notice import Notice, mark_outdated
from ibexlab.gui.widgets.option_form import OptionForm
from ibexlab.targets import loading

BUILDING, LOADING = "Building the bitstream", "Loading the bitstream"
BITSTREAM_TAB = "the Bitstream tab"


def _build(board: str, values: dict[str, Any], context: Context) -> Bitstream:
    context.detach()  # a Core holds the sources of its own extensions
    return build_bitstream(board, context.state.core, progress=context.progress, **values)


class Bitstreams(QWidget):
    changed = Signal()

    def __init__(
        self, workbench: Workbench, form: TargetForm, connect: Callable[[], object]
    ) -> None:
        super().__init__()
        self._workbench = workbench
        self._form = form
        self._connect = connect
        self.board = drop_down("Board")
        for board in BOARDS.values():
            self.board.addItem(board.summary, board.name)
        self.build = button("Build", self._build, tip="The first takes minutes, in the background")
        self.options = OptionForm(options_of(build_bitstream).values(), columns=2)
        self.options.boxes["out"].setPlaceholderText("nowhere: it stays in the cache")
        self.file = line_edit("Bitstream", "A .bit file, or a build's folder")
        self.load = button("Load", self._load)
        self._way = label(role="muted", wrap=True)
        self.outcome, self.outdated = Notice(), Notice()
        self.built, self.facts = Notice(), FactsView()
        self._built_for: tuple[str, Core] | None = None

        table = grid(stretching=1, down=6)
        table.addWidget(label("Board"), 0, 0)
        table.addWidget(self.board, 0, 1, 1, 2)
        table.addWidget(self.build, 0, 3)
        table.addWidget(self.options, 1, 1, 1, 3)
        browse = button("File…", self._browse)
        for place, widget in enumerate([label("Bitstream"), self.file, browse, self.load]):
            table.addWidget(widget, 2, place)
        outcomes = self.outcome, self.outdated, self.built, self.facts
        self.setLayout(column(table, self._way, *outcomes, None, margins=(0, 6)))
        self.options.changed.connect(self.changed)
        for change in self.file.textChanged, self.board.currentIndexChanged:
            change.connect(lambda: self.draw(workbench.state))
            change.connect(self.changed)

    def command_line(self) -> str:
        if (file := dialogs.typed_path(self.file.text())) and (way := self._way_in):
            return plain_command("load", str(file), "--target", way)
        return self._build_command()

    def _build_command(self) -> str:
        words = *core_words(self._workbench.state), *self.options.words()
        return plain_command("bitstream", self.board.currentData(), *words)

    def draw(self, state: State) -> None:
        if self._built_for not in (None, (self.board.currentData(), state.core)):
            self._built_for = None
            self.built.hide()
            self.file.clear()  # or Load would put another design on the board than is chosen
            mark_outdated(self.outdated, "The last build was for another core or board")
        way = self._way_in
        # Nothing tells which board is at the far end of a JTAG cable, so any that is held counts.
        held = state.why_held(*(each.board for each in state.ongoing.values()))
        self.setEnabled(state.idle)
        for control in self.board, self.options, self.build:
            control.setEnabled(not state.why_held(BITSTREAM_TAB))
        self.load.setEnabled(bool(way and self.file.text().strip()) and not held)
        through = "over JTAG" if way == loading.JTAG else f"through {way or 'the host named above'}"
        self._way.setText(
            f"Build makes the core {state.core.name}, as chosen in Target > Core. "
            + (
                f"Load must wait. {held}"
                if held
                else f"Load replaces the design in the FPGA, {through}."
            )
        )

    @property
    def _way_in(self) -> str | None:
        return self._form.address if self._form.kind.loads_itself else loading.JTAG

    def _browse(self) -> None:
        if path := dialogs.ask_file(
            self, "Select a bitstream", dialogs.typed_path(self.file.text())
        ):
            self.file.setText(str(path))

    def _build(self) -> None:
        if not self._workbench.save_all():
            return
        for notice in self.outcome, self.outdated, self.built:
            notice.hide()
        self.facts.show_facts(())
        board, core = self.board.currentData(), self._workbench.state.core
        behind = Background(BITSTREAM_TAB, f"the bitstream of {core.name} for {board}")
        job = Job(BUILDING, partial(_build, board, self.options.values()), background=behind)
        self._workbench.echo(self._build_command)
        self._workbench.submit(job, partial(self._show_built, board, core))

    def _show_built(self, board: str, core: Core, built: Bitstream) -> None:
        self.built.show_message(built.verdict)
        self.facts.show_facts(built.facts())
        self.file.setText(str(built.file or ""))
        self._built_for = board, core
        self._workbench.logged.emit(f"Wrote {built.file or built.folder}.")

    def _load(self) -> None:
        if (file := dialogs.typed_path(self.file.text())) and (way := self._way_in):
            self.outcome.hide()
            self._workbench.echo(self.command_line)
            job = Job(
                LOADING,
                lambda context: loading.load(file, way, context.progress),
                Needs.FREE_TARGET,
            )
            self._workbench.submit(job, partial(self._show_loaded, way))

    def _show_loaded(self, way: str, loaded: loading.Loaded) -> None:
        said = f"Loaded {loaded.file.name} into the {loaded.board.name}"
        links = (
            {"Connect to it": self._connect}
            if self._form.kind.place and self._form.address
            else None
        )
        self.outcome.say(Tone.GOOD, f"✓ {said}", links=links)
        self._workbench.logged.emit(f"{said}, through {way}.")
