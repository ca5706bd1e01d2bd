"""A chip's clock, measured against this computer's.

A board only says what its design was built for. A PYNQ's registers add the divisors, but not the
frequency of the crystal.
"""

from __future__ import annotations

import time
from collections.abc import Callable

from ibexlab.base.progress import Progress
from ibexlab.chip import protocol
from ibexlab.chip.memory_map import Target as TargetMap
from ibexlab.targets.target import Target
from ibexlab.toolchain.program import Description, Program
from ibexlab.toolchain.vmem import Segment

_JUMP_TO_ITSELF = (0x0000_006F).to_bytes(4, "little")
_LONG_SECONDS = 0.8  # less than the second after which a serial link asks for a sign of life
_TRIES = 3


def measure_clock_hz(
    target: Target, progress: Progress, now: Callable[[], float] = time.monotonic
) -> float:
    """Good to a few per cent. Takes some seconds, and replaces the chip's program."""
    code = Segment(TargetMap.ENTRY - TargetMap.CODE, _JUMP_TO_ITSELF)
    endless = Program((code,), (), {}, Description(), 0, 0)
    target.upload(endless, progress=progress)

    def seconds_for(cycles: int) -> float:
        start = now()
        target.run(endless, [protocol.run(0, cycles, 0)], progress)
        progress.check()
        return now() - start

    # The link's delay is in both runs, and can only add to either.
    cycles = round(_LONG_SECONDS * target.identity.clock_hz)
    short, long = (min(seconds_for(1 + more) for _ in range(_TRIES)) for more in (0, cycles))
    return cycles / (long - short)
