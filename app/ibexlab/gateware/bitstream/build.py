"""A board's bitstream; or, where that needs a Vivado which is not there, a folder to build it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from ibexlab.base import cache
from ibexlab.base.arguments import as_path, require
from ibexlab.base.errors import InputError
from ibexlab.base.files import sha256
from ibexlab.base.options import FileOption, SwitchOption
from ibexlab.base.presentation import Block, Facts, Message, Result, Tone
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.gateware.bitstream import ecp5, vivado
from ibexlab.gateware.bitstream.boards import Board, board_named
from ibexlab.gateware.bitstream.capacity import require_room
from ibexlab.gateware.bitstream.estimate import xc7_resources
from ibexlab.gateware.bitstream.manifest import (
    BITSTREAM,
    HANDOFF,
    MANIFEST,
    BitstreamManifest,
    BuildOutcome,
)
from ibexlab.gateware.design import design_for
from ibexlab.gateware.sources import Sources
from ibexlab.gateware.synthesis import ECP5, synthesize
from ibexlab.gateware.yowasp import YOSYS
from ibexlab.version import VERSION

_RESOURCE_TITLES = {
    "luts": "LUTs",
    "flip_flops": "flip-flops",
    "block_rams": "block RAMs",
    "multipliers": "multipliers",
}


@dataclass(frozen=True)
class Bitstream(Result):
    folder: Path
    manifest: BitstreamManifest

    @property
    def file(self) -> Path | None:
        """None if the folder has yet to be built with Vivado."""
        return self.folder / BITSTREAM if BITSTREAM in self.manifest.sha256 else None

    @property
    def fmax_mhz(self) -> float | None:
        return self.manifest.timing.fmax_mhz if self.manifest.timing else None

    @property
    def verdict(self) -> Message:
        if self.file:
            return Message(Tone.GOOD, f"Built for {self.manifest.board}.")
        cause = "Vivado is not on the PATH, so this is a folder to build, not a bitstream."
        return Message(Tone.WARNING, cause)

    def facts(self) -> Iterator[tuple[str, object]]:
        manifest = self.manifest
        yield "board", f"{manifest.board} ({manifest.part})"
        yield "design", f"{manifest.core}, {manifest.design_hash}"
        if self.fmax_mhz:
            yield "clock", f"{manifest.clock_mhz} MHz, of at most {self.fmax_mhz:.1f}"
        remark = "" if manifest.timing else " (estimate)"
        for name, usage in manifest.resources or ():
            yield _RESOURCE_TITLES[name], f"{usage.used:,} of {usage.available:,}{remark}"
        if self.file:
            yield "file", self.file
        else:
            advice = "copy the folder to a machine that has Vivado, and run in it"
            yield from (("folder", self.folder), ("next", f"{advice}: {vivado.BUILD_COMMAND}"))

    def present(self) -> Iterator[Block]:
        yield Facts(list(self.facts()))

    def to_json(self) -> dict[str, Any]:
        manifest = self.manifest.model_dump(mode="json")
        return {
            "status": "ok" if self.file else "exported",
            "verdict": self.verdict,
            "file": str(self.file) if self.file else None,
            "folder": str(self.folder),
            "fmax_mhz": self.fmax_mhz,
            "resources": manifest["resources"],
            "manifest": manifest,
            "error": None,
        }


def build_bitstream(
    board: str | Board,
    core: str | Core = "ibex",
    out: Annotated[
        str | os.PathLike[str] | None,
        FileOption("Copy the files here, out of the cache.", label="Copy to", metavar="DIR"),
    ] = None,
    progress: Progress | None = None,
    *,
    estimate: Annotated[
        bool, SwitchOption("Without Vivado, count the resources with Yosys.")
    ] = False,
) -> Bitstream:
    """Build the chip for a board. Raises ToolError if timing is not met.

    Args:
        board: A name that `ibexlab bitstream --help` lists.
        core: "ibex", with options such as "+zkn".
        out: A folder for the result, which otherwise stays in the cache.
        progress: Gets the steps and notes of the work, and can cancel it.
        estimate: Have Yosys count the resources of a design that can only be exported.
    """
    require("board", board, str | Board, "its name")
    board, core, progress = board_named(board), Core.parse(core), progress or Progress()
    require_room(board, core, progress)
    destination = None if out is None else _prepare(as_path("out", out))
    progress.step("Collecting the sources")
    design = design_for(core, progress)
    sources = board.sources(design)
    flow = ecp5 if board.fpga.family is ECP5 else vivado
    export_only = flow is vivado and not vivado.is_installed()

    def build_into(folder: Path) -> None:
        if export_only:
            vivado.export(board, sources, folder)
            outcome = _estimate(board, sources, progress) if estimate else BuildOutcome()
        else:
            outcome = flow.build(board, sources, folder, progress)
        loaded = (folder / name for name in (BITSTREAM, HANDOFF) if (folder / name).exists())
        BitstreamManifest(
            board=board.name,
            part=board.fpga.part,
            clock_mhz=board.clock_mhz,
            core=core.name,
            design_hash=design.hash,
            tools={"ibexlab": VERSION, **outcome.tools},
            resources=outcome.resources,
            timing=outcome.timing,
            sha256={file.name: sha256(file) for file in loaded},
        ).write(folder)

    key = [VERSION, board.name, sources.digest(), *flow.fingerprint(board)]
    if export_only and estimate:
        key.append(YOSYS.version())
    folder = cache.entry("bitstreams", key, build_into, progress)
    manifest = BitstreamManifest.read(folder)
    if export_only and destination is None:
        # The user will build in this folder, and what is in the cache must not change.
        destination = _prepare(folder.with_name(f"{board.name}-{folder.name[:8]}"))
        if (destination / MANIFEST).exists():
            return Bitstream(destination, manifest)
    if destination is None:
        return Bitstream(folder, manifest)
    _copy(folder, destination)
    return Bitstream(destination, manifest)


def _estimate(board: Board, sources: Sources, progress: Progress) -> BuildOutcome:
    progress.step("Synthesizing")
    cells = synthesize(sources, board.fpga.family, progress).cells
    return BuildOutcome(
        tools={YOSYS.name: YOSYS.version()}, resources=xc7_resources(cells, board.fpga)
    )


def _prepare(out: Path) -> Path:
    """Refuse a place that cannot be written before the work starts, not after it."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _unwritable(out, str(error.strerror)) from error
    if not os.access(out, os.W_OK | os.X_OK):
        raise _unwritable(out, "permission denied")
    return out.absolute()


def _copy(folder: Path, out: Path) -> None:
    try:
        # An earlier build's products must not pass for those of the design that is there now.
        for name in (MANIFEST, BITSTREAM, HANDOFF, vivado.RESULTS, *vivado.REPORTS):
            (out / name).unlink(missing_ok=True)
        for file in sorted(folder.rglob("*"), key=lambda file: file.name == MANIFEST):
            if file.is_file():
                copy = out / file.relative_to(folder)
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(file, copy)
    except OSError as error:
        raise _unwritable(out, str(error.strerror or error)) from error


def _unwritable(out: Path, reason: str) -> InputError:
    return InputError(f"Cannot write to {out}: {reason}.", "Choose a folder that is yours.")
