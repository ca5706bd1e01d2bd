"""Catching a write past the end of an output, on any target, without moving a single address.

The bytes behind each output are spare: padding, or words of the run-time that a program which ends
well leaves alone. The host knows what they hold before a run, and reads them again after it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ibexlab.chip.memory_map import Chip, Runtime, Target
from ibexlab.chip.protocol import padded
from ibexlab.experiment.interface import OUTPUT, Field, Interface
from ibexlab.measure.faults import RuntimeWords
from ibexlab.measure.frames import RunAnswers
from ibexlab.measure.result import Finding

# Not zero, so that an overrun of zeros shows too.
_CANARY = bytes.fromhex("f5c1f8fe")
_BUFFER_GUARD_BYTES = 16


@dataclass(frozen=True)
class _Guard:
    """Whole words. From the end of `field` on, they must be as they were before the run."""

    field: Field
    address: int
    size: int
    canaries: tuple[int, ...] = ()
    """The addresses of the words that the host fills. The others are zero, or hold a length."""

    @property
    def field_bytes(self) -> int:
        """How many of its first bytes are the field's last."""
        return self.field.address + self.field.max_size - self.address

    def is_broken(self, found: bytes, placed: dict[int, bytes], log_length: int) -> bool:
        start = self.field_bytes
        if self.address == Target.LOG:
            start = log_length  # the log has a right to these
        words = range(self.address, self.address + self.size, 4)
        before = b"".join(placed.get(address) or bytes(4) for address in words)
        return found[start:] != before[start:]


class Guards:
    """What to write before each run of a program, what to read after it, and what that shows."""

    def __init__(self, interface: Interface) -> None:
        self._guards = list(_guards_of(interface))
        self.canaries = [(word, _CANARY) for guard in self._guards for word in guard.canaries]
        self.ranges = [(guard.address, guard.size) for guard in self._guards]
        below = (f for f in interface.inputs + interface.outputs if f.address <= Target.RUNTIME)
        self._below_runtime = max(below, key=_place, default=None)

    def overrun(
        self, answers: RunAnswers, placed: dict[int, bytes], words: RuntimeWords, ended_well: bool
    ) -> Finding | None:
        """Takes the `ranges` from `answers`. `placed` is all that was written, by address."""
        broken = []
        for guard in self._guards:
            answers.repeats_output(answers.position, guard.field_bytes)
            if guard.is_broken(answers.take(guard.size), placed, words.log_length):
                broken.append(guard.field)
        # A write that leaps over a guard may still land on the words that describe a fault.
        fault_words = words.fault_pc, words.fault_value, words.fault_sp, words.fault_ra
        if self._below_runtime and ended_well and any(fault_words):
            broken.append(self._below_runtime)
        if not broken:
            return None
        return Finding(
            f"The program wrote past the end of the field {broken[0].name}, which holds "
            f"{broken[0].max_size:,} bytes.",
            "Check the lengths in its loops, or declare a larger field in experiment.toml.",
        )


def _place(field: Field) -> tuple[int, int]:
    return field.address, field.max_size  # an empty field shares its address with the next


def _guards_of(interface: Interface) -> Iterator[_Guard]:
    """A guard for each output that is not followed at once by the next."""
    last = max((f for f in interface.outputs if f.name != OUTPUT), key=_place, default=None)
    for field in interface.outputs:
        end = field.address + field.max_size
        start = end & ~3
        if field is last:
            # Up to the run-time's first word, which is the length of PROACT_IN or else unused.
            stop = Target.RUNTIME + Runtime.INPUT_LENGTH + 4
            lengths = {other.length_address for other in interface.inputs}
            spare = tuple(word for word in range(padded(end), stop, 4) if word not in lengths)
            yield _Guard(field, start, stop - start, spare)
        elif field.name != OUTPUT:
            if start < end:
                yield _Guard(field, start, 4)
        elif field.max_size == Chip.BUFFER_BYTES:
            yield _Guard(field, Target.LOG, 4, (Target.LOG,))
        else:  # programs may rely on zeros in all of PROACT_OUT, so it gets no canary
            yield _Guard(field, start, min(_BUFFER_GUARD_BYTES, Target.LOG - start))
