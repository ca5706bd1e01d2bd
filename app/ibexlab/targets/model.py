"""The native model behind a Link. hw/model/library.cpp is the other side."""

from __future__ import annotations

import logging
import struct
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from ctypes import c_bool, c_char_p, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path

from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.identity import Identity
from ibexlab.chip.memory_map import Chip, Observation, Reply
from ibexlab.gateware.design import design_hash
from ibexlab.gateware.model import NotModelledError, model_library, module_libraries
from ibexlab.targets.link import Simulator
from ibexlab.targets.native import (
    CHIP_SIGNATURES,
    NativeChip,
    Signatures,
    bytes_from,
    freed_with,
    loader,
)
from ibexlab.targets.observers import Breach, Observed
from ibexlab.version import VERSION

_LOG = logging.getLogger(__name__)
_SLICE_CYCLES = 2_000_000  # 5 ms, and 50 with an observer: how soon a cancellation is noticed
_FOLLOWED_SLICE_CYCLES = 30_000  # whose samples fit in the processor's cache
_LONG_RUN_CYCLES = 100_000_000

_SIGNATURES: Signatures = {
    **CHIP_SIGNATURES,
    "chip_create": (c_void_p, [c_uint32, c_uint32]),
    "chip_add_module": (None, [c_void_p, c_void_p, c_void_p, c_bool]),
    "chip_accept": (None, [c_void_p, c_char_p, c_size_t]),
    "chip_serve_for": (c_bool, [c_void_p, c_uint64]),
    "chip_stop": (None, [c_void_p]),
    "chip_response": (c_size_t, [c_void_p, c_void_p]),
    "chip_take_breaches": (c_size_t, [c_void_p, c_void_p]),
}
_MODULE_SIGNATURES: Signatures = {
    "module_create": (c_void_p, []),
    "module_destroy": (None, [c_void_p]),
    "module_remembers": (c_bool, [c_void_p]),
}
_BRIEF = "chip_accept", "chip_response", "chip_take_observed", "chip_take_breaches"
_load = loader(_SIGNATURES, _BRIEF)
_load_module = loader(_MODULE_SIGNATURES, brief=_MODULE_SIGNATURES)


class ModelChip(NativeChip):
    def __init__(self, library: Path, core: Core, modules: Mapping[str, Path]) -> None:
        super().__init__(_load(library), core.code_bytes, core.data_bytes)
        for name, path in modules.items():
            module = _load_module(path)
            instance = module.module_create()
            freed_with(self, module.module_destroy, instance)
            built_in = name in core.extensions
            if not built_in and module.module_remembers(instance):
                raise NotModelledError(
                    f"the module {name} gives two answers to one question, and so may hold state"
                )
            self._library.chip_add_module(self._chip, module.module_evaluate, instance, built_in)

    def accept(self, request: bytes) -> int:
        """Returns the chip's pointer, for a function that is to serve the request."""
        self._library.chip_accept(self._chip, request, len(request))
        return self._chip

    def serve(self, request: bytes, progress: Progress) -> bytes:
        self.accept(request)
        cycles, at_once = 0, _FOLLOWED_SLICE_CYCLES if self._follower else _SLICE_CYCLES
        try:
            while not (self._library.chip_serve_for(self._chip, at_once) or progress.cancelled):
                self._feed_follower()
                if (cycles := cycles + at_once) >= _LONG_RUN_CYCLES:
                    progress.step("Running, cycles so far", cycles)
        finally:  # after Ctrl-C too, so that no run is left behind
            self._library.chip_stop(self._chip)
        return bytes_from(self._library.chip_response, self._chip)

    def take_breaches(self) -> list[Breach]:
        noted = bytes_from(self._library.chip_take_breaches, self._chip)
        return list(map(Breach._make, struct.iter_unpack("<3I", noted)))


class ModelLink(Simulator):
    """Raises NotModelledError for what the model cannot do exactly."""

    engine = "model"
    simulator = f"Ibex Lab's model {VERSION}"
    packet_bytes = 1 << 24

    def __init__(self, core: Core, waves: Path | None, progress: Progress) -> None:
        if waves is not None:
            raise NotModelledError("only the RTL has the signals for a waveform")
        self.core = core
        modules = module_libraries(core, progress)
        self.library = self._library_for(progress)
        self._chip = ModelChip(self.library, core, modules)
        self.identity = Identity(
            protocol=Chip.PROTOCOL.value,
            extensions=core.identity_word,
            clock_hz=Chip.NOMINAL_HZ.value,
            code_bytes=core.code_bytes,
            data_bytes=core.data_bytes,
            design_hash=design_hash(core, progress),
            simulated=True,
        )

    def _library_for(self, progress: Progress) -> Path:
        return model_library(progress)

    def exchange(self, requests: Sequence[bytes], progress: Progress) -> list[bytes]:
        responses = []
        for request in requests:
            responses.append(self._chip.serve(request, progress))
            if int.from_bytes(responses[-1][:4], "little") != Reply.OK:
                break
        return responses

    def observing(self, kind: Observation, *arguments: int) -> AbstractContextManager[Observed]:
        return self._chip.observing(kind, *arguments)

    def following(self, follower: Callable[[bytes], None]) -> AbstractContextManager[None]:
        return self._chip.following(follower)

    def take_breaches(self) -> list[Breach]:
        return self._chip.take_breaches()

    def close(self) -> None:
        self._chip.close()


def model_or_rtl(core: Core, waves: Path | None, progress: Progress) -> Simulator:
    try:
        return ModelLink(core, waves, progress)
    except NotModelledError as error:
        from ibexlab.targets.simulator import SimulatorLink

        _LOG.debug("Using the RTL: %s", error.reason)
        if waves is None:
            progress.note(f"This runs on the RTL, which is slower: {error.reason}.")
        return SimulatorLink(core, waves, progress)
