"""Loading a bitstream with pynq, and telling whether the last load on the board was ours."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from ibexlab.base.errors import TargetError
from ibexlab.chip.identity import WrongDesignError

_ROOT = Path(os.environ.get("IBEXLAB_BOARD_ROOT", "/"))
RUN_FOLDER = _ROOT / "run/ibexlab"  # in memory: like the FPGA, it is empty after a restart
_OUR_LOAD = RUN_FOLDER / "loaded"
_BITSTREAM = RUN_FOLDER / "ibexlab.bit"
_FIRMWARE = _ROOT / "lib/firmware"
_MANAGER_STATE = _ROOT / "sys/class/fpga_manager/fpga0/state"
_CONFIGURED = "operating"


class Loader:
    def __init__(self) -> None:
        import pynq
        from pynq.pl_server import global_state

        self._pynq = pynq
        self._state = global_state

    def load(self, bitstream: bytes, handoff: bytes) -> None:
        _OUR_LOAD.unlink(missing_ok=True)
        try:
            # They stay: before any later load, anyone's, pynq up to 3.1 reads the last .bit again.
            _BITSTREAM.write_bytes(bitstream)
            _BITSTREAM.with_suffix(".hwh").write_bytes(handoff)
            os.chdir(RUN_FOLDER)  # pynq leaves a file in the current one
            # Not Overlay: that sets all four clocks from the .hwh, and fails on some images.
            self._pynq.Bitstream(str(_BITSTREAM)).download()
        except (OSError, RuntimeError) as error:
            raise TargetError(
                f"pynq could not load the bitstream ({error}). The FPGA manager says "
                f"'{_manager_state()}'.",
                "Close any notebook that uses the FPGA, and try again. If that fails too, build "
                "the bitstream again; 'dmesg' on the board may say more.",
            ) from error
        if (state := _manager_state()) != _CONFIGURED:
            cause = f"The FPGA did not accept the bitstream: its manager says '{state}'."
            raise TargetError(cause, "Build it again.")
        _OUR_LOAD.write_text(self._signs_of_loading())

    def repair(self) -> None:
        """Drop pynq's record of the last load if pynq cannot read it, as when its .bit is gone.

        Such a record makes every load on the board fail.
        """
        if not self._state.global_state_file_exists():
            return
        try:
            self._state.load_global_state()
        except (OSError, ValueError):
            was_ours = _OUR_LOAD.exists() and _OUR_LOAD.read_text() == self._signs_of_loading()
            self._state.clear_global_state()
            if was_ours:
                _OUR_LOAD.write_text(self._signs_of_loading())

    def require_our_load(self) -> None:
        if _manager_state() != _CONFIGURED:
            raise WrongDesignError("The board's FPGA holds no design.")
        if not _OUR_LOAD.exists():
            raise WrongDesignError("Ibex Lab has not loaded its design since the board started.")
        if _OUR_LOAD.read_text() != self._signs_of_loading():
            raise WrongDesignError("Another design has been loaded since Ibex Lab loaded its own.")

    def _signs_of_loading(self) -> str:
        """Changes with a load: the kernel takes its file from one folder, and pynq keeps notes.

        All releases that share a board must write this alike.
        """
        notes = Path(self._state.STATE_DIR).glob("global_pl_state*")
        signs = []
        for file in sorted([_FIRMWARE, *_FIRMWARE.glob("*.bin"), *notes]):
            with contextlib.suppress(FileNotFoundError):
                signs.append((str(file), file.stat().st_mtime_ns))
        return ascii(signs)


def _manager_state() -> str:
    return _MANAGER_STATE.read_text().strip()
