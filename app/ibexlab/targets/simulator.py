"""The RTL in Verilator, driven through the same port and firmware as a board."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from ibexlab.base import files
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.identity import Identity
from ibexlab.chip.memory_map import Observation
from ibexlab.gateware.verilate import WaveFormat, simulator_library, simulator_name
from ibexlab.targets.link import Simulator
from ibexlab.targets.mailbox import Mailbox
from ibexlab.targets.observers import Observed
from ibexlab.targets.verilated import VerilatedChip

MAX_WAVE_CYCLES = 250_000
_LONG_RUN_CYCLES = 1_000_000
_WAVE_FORMATS: dict[str, WaveFormat] = {".vcd": "vcd", ".fst": "fst"}


class SimulatorLink(Simulator):
    engine = "rtl"

    def __init__(self, core: Core, waves: Path | None, progress: Progress) -> None:
        self.core = core
        wave_format = None
        if waves is not None:
            if (wave_format := _WAVE_FORMATS.get(waves.suffix.lower())) is None:
                raise InputError(f"Cannot write waves to {waves.name}.", "End it in .vcd or .fst.")
            files.require_writable(waves)
        self._chip = VerilatedChip(simulator_library(core, wave_format, progress))
        self.simulator = simulator_name(progress)
        self._mailbox = Mailbox(self._chip)
        self._waves = waves
        self._recording = False
        self.identity = Identity.accept(self._mailbox.identity())

    def before_runs(self) -> None:
        if self._waves is None:
            return
        waves, self._waves = self._waves, None
        if not self._chip.open_waves(waves, MAX_WAVE_CYCLES):
            raise InputError(f"Cannot write {waves}.", "Choose a file that is yours.")
        self._recording = True

    def exchange(self, requests: Sequence[bytes], progress: Progress) -> list[bytes]:
        def report_and_ask() -> bool:
            if (cycles := self._chip.waited_cycles) >= _LONG_RUN_CYCLES:
                progress.step("Running, cycles so far", cycles)
            return progress.cancelled

        responses = self._mailbox.exchange(requests, report_and_ask)
        if self._recording:
            self._recording = False
            if not self._chip.close_waves():
                progress.note(f"The waveform holds only the first {MAX_WAVE_CYCLES:,} cycles.")
        return responses

    def observing(self, kind: Observation, *arguments: int) -> AbstractContextManager[Observed]:
        self._end_run()
        return self._chip.observing(kind, *arguments)

    def following(self, follower: Callable[[bytes], None]) -> AbstractContextManager[None]:
        self._end_run()
        return self._chip.following(follower)

    def _end_run(self) -> None:
        """Any that an interruption has left behind."""
        self._mailbox.exchange([], lambda: True)

    def close(self) -> None:
        self._chip.close()
