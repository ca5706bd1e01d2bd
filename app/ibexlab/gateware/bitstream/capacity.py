"""Whether a core's memories fit in a board's block RAM, known before any tool is started."""

from __future__ import annotations

import math

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import MEMORY_OPTIONS, Core
from ibexlab.chip.memory_map import Chip
from ibexlab.gateware.bitstream.boards import Board
from ibexlab.gateware.firmware import firmware_image


def block_rams_needed(board: Board, core: Core, progress: Progress) -> int:
    memories = [
        core.code_bytes,
        core.data_bytes,
        core.data_bytes,  # its image
        Chip.CONTROLLER_BYTES,
        len(firmware_image(progress)),
    ]
    if board.has_host_port:  # without it, synthesis removes the mailbox
        memories += [Chip.PACKET_BYTES] * 2
    return sum(math.ceil(size / board.fpga.block_ram_bytes) for size in memories)


def require_room(board: Board, core: Core, progress: Progress) -> None:
    needed = block_rams_needed(board, core, progress)
    if needed <= board.fpga.block_rams:
        return
    fitting = [
        option
        for option in MEMORY_OPTIONS
        if block_rams_needed(board, Core().plus([option]), progress) <= board.fpga.block_rams
    ]
    raise InputError(
        f"The core {core.name} needs {needed} block RAMs, and the FPGA of {board.name} has "
        f"{board.fpga.block_rams}. Data memory counts twice, since the chip keeps an image of it.",
        f"Each of these fits: {', '.join(fitting)}. The simulator takes any size.",
    )
