"""What GDB's command `monitor` can ask of a replay."""

from __future__ import annotations

from collections.abc import Callable
from ctypes import c_int32

from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.chip.memory_map import Ending
from ibexlab.experiment.interface import Interface
from ibexlab.measure.replay import go_to_writer
from ibexlab.targets.replay import Explored, Recording

_MOST_ADDRESS = 0xFFFF_FFFF
_MOVED = "GDB sees this after: maintenance flush register-cache, and maintenance flush dcache"
_QUIETLY = " quietly"  # from commands.gdb, which does that


def ending_of(extent: Explored) -> str:
    if extent.ending == Ending.EXIT:
        return f"The program exits with code {c_int32(extent.value).value}"
    if extent.ending == Ending.TRAP:
        return f"This instruction traps, with mcause {extent.value}"
    return "The cycle limit is reached"


class Monitor:
    def __init__(self, recording: Recording, interface: Interface) -> None:
        self._recording, self._interface = recording, interface
        self._commands: dict[str, Callable[[str, Progress], str]] = {
            "cycles": self._cycles,
            "output": self._output,
            "goto": self._goto,
            "writer": self._writer,
            "help": self._help,
        }

    def answer(self, line: str, progress: Progress) -> str:
        name, _, argument = line.removesuffix(_QUIETLY).strip().partition(" ")
        if (command := self._commands.get(name or "help")) is None:
            raise InputError(f"There is no command {name!r}.", suggest(name, self._commands))
        before = self._recording.moment.cycle
        text = command(argument.strip(), progress)
        unseen = self._recording.moment.cycle != before and not line.endswith(_QUIETLY)
        return f"{text} {_MOVED}" if unseen else text

    def at_the_end(self) -> str:
        return f"{ending_of(self._recording.extent)}: {self._cycles()}."

    def _cycles(self, *_: object) -> str:
        """cycles: the cycle of the run, and how many of them the timer has counted"""
        moment = self._recording.moment
        text = f"cycle {moment.cycle}, of which {moment.counted} in windows"
        if moment.window is None:
            return text
        return f"{text}; {moment.window_cycles} in {self._interface.window_name(moment.window)}"

    def _output(self, *_: object) -> str:
        """output: the output fields as they are now"""
        lines = []
        for field in self._interface.outputs:
            size = field.max_size
            if field.length_address is not None:
                stated = int.from_bytes(self._recording.read(field.length_address, 4), "little")
                size = min(size, stated)
            lines.append(f"{field.name} {self._recording.read(field.address, size).hex()}")
        return "\n".join(lines)

    def _goto(self, argument: str, progress: Progress) -> str:
        """goto CYCLE: go to the instruction that is under way in that cycle"""
        self._recording.seek(_number(argument, "a cycle"), progress)
        return f"At {self._cycles()}."

    def _writer(self, argument: str, progress: Progress) -> str:
        """writer REGISTER or ADDRESS[,BYTES]: go back to the instruction that last wrote it"""
        argument, _, size = argument.partition(",")
        what = _number(argument, "an address") if argument[:1].isdecimal() else argument
        if isinstance(what, int) and not self._recording.read(min(what, _MOST_ADDRESS), 1):
            raise InputError(f"There is no memory at {argument}.")
        if go_to_writer(self._recording, what, progress, _number(size or "1", "a size") % 2**32):
            return f"At {self._cycles()}."
        return f"No instruction has written {argument} since the start of the run."

    def _help(self, *_: object) -> str:
        """help: this list"""
        return "\n".join(f"monitor {command.__doc__}" for command in self._commands.values())


def _number(text: str, what: str) -> int:
    try:
        return int(text, 16) if text.lower().startswith("0x") else int(text.replace(",", ""))
    except ValueError:
        raise InputError(f"{text!r} is not {what}.", "Write it as in 1200 or 0x4b0.") from None
