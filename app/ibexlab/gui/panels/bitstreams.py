"""Building the chip for a board, and loading it there."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ibexlab.base.presentation import Tone
from ibexlab.chip.core import Core
from ibexlab.gateware.bitstream.boards import BOARDS
from ibexlab.gateware.bitstream.build import Bitstream, build_bitstream
from ibexlab.gateware.bitstream.vivado import BUILD_COMMAND
from ibexlab.gui.model.command_line import experiment_word, plain_command
from ibexlab.gui.model.job import Job, Needs
from ibexlab.gui.model.state import PLAIN_CORE, State
from ibexlab.gui.model.workbench import Workbench
from ibexlab.gui.panels.target_form import TargetForm
from ibexlab.gui.widgets import dialogs
from ibexlab.gui.widgets.basics import button, column, drop_down, grid, label, line_edit
from ibexlab.gui.widgets.notice import Notice, mark_outdated
from ibexlab.targets import loading

BUILDING, LOADING = "Building the bitstream", "Loading the bitstream"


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
        self.build = button("Build", self._build, tip="The first build takes minutes")
        self.file = line_edit("Bitstream", "A .bit file, or a build's folder")
        self.load = button("Load", self._load)
        self._way = label(role="muted", wrap=True)
        self.outcome, self.outdated = Notice(), Notice()
        self._built_for: tuple[str, Core] | None = None

        table = grid(stretching=1, down=6)
        table.addWidget(label("Board"), 0, 0)
        table.addWidget(self.board, 0, 1, 1, 2)
        table.addWidget(self.build, 0, 3)
        browse = button("File…", self._browse)
        for place, widget in enumerate([label("Bitstream"), self.file, browse, self.load]):
            table.addWidget(widget, 1, place)
        self.setLayout(column(table, self._way, self.outdated, self.outcome, None, margins=(0, 6)))
        for change in self.file.textChanged, self.board.currentIndexChanged:
            change.connect(lambda: self.draw(workbench.state))
            change.connect(self.changed)

    def command_line(self) -> str:
        if (file := dialogs.typed_path(self.file.text())) and (way := self._way_in):
            return plain_command("load", str(file), "--target", way)
        return self._build_command()

    def _build_command(self) -> str:
        state = self._workbench.state
        words = ["--core", state.core.name] if state.core.name != PLAIN_CORE else []
        words += ["--experiment", experiment_word(state)] if state.core.custom else []
        return plain_command("bitstream", self.board.currentData(), *words)

    def draw(self, state: State) -> None:
        if self._built_for not in (None, (self.board.currentData(), state.core)):
            self._built_for = None
            self.outcome.hide()
            self.file.clear()  # or Load would put another design on the board than is chosen
            mark_outdated(self.outdated, "The last build was for another core or board")
        way = self._way_in
        self.setEnabled(state.idle)
        self.load.setEnabled(bool(way and self.file.text().strip()))
        through = "over JTAG" if way == loading.JTAG else f"through {way or 'the host named above'}"
        self._way.setText(
            f"Build makes the core {state.core.name}, as chosen in Target > Core. "
            f"Load replaces the design in the FPGA, {through}."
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
        self.outcome.hide()
        self.outdated.hide()
        board, core = self.board.currentData(), self._workbench.state.core
        job = Job(BUILDING, lambda context: build_bitstream(board, core, None, context.progress))
        self._workbench.echo(self._build_command)
        self._workbench.submit(job, partial(self._show_built, board, core))

    def _show_built(self, board: str, core: Core, built: Bitstream) -> None:
        manifest, self._built_for = built.manifest, (board, core)
        self.file.setText(str(built.file or ""))
        if built.file:
            speed = f", of at most {built.fmax_mhz:.1f}" if built.fmax_mhz else ""
            facts = f"Design {manifest.design_hash} at {manifest.clock_mhz} MHz{speed}."
            self.outcome.say(Tone.GOOD, f"✓ Built for {manifest.board}", facts)
        else:
            self.outcome.say(
                Tone.WARNING,
                "Vivado is not on the PATH, so this is a folder to build, not a bitstream.",
                f"Copy {built.folder} to a machine that has Vivado, and run in it: {BUILD_COMMAND}",
            )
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
