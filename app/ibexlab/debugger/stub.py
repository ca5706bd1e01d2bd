"""A replay as GDB's remote target. It runs backwards too, and nothing in it can be changed."""

from __future__ import annotations

import os
import re
import struct
from collections.abc import Callable

from ibexlab.base.errors import CancelledError, IbexLabError
from ibexlab.base.progress import Progress
from ibexlab.chip.memory_map import Ending
from ibexlab.chip.registers import REGISTERS
from ibexlab.debugger.monitor import Monitor
from ibexlab.debugger.packets import MOST_BYTES, GdbConnection
from ibexlab.targets.replay import Hit, Occasion, Recording, Sought
from ibexlab.toolchain.program import Program

_FEATURES = (
    f"PacketSize={MOST_BYTES:x};QStartNoAckMode+;ReverseStep+;ReverseContinue+;swbreak+;hwbreak+;"
    "qXfer:features:read+;qXfer:exec-file:read+"
)
_REGISTER_FILE = struct.Struct("<33I3Qi")
_TYPES = {"ra": "code_ptr", "pc": "code_ptr", "sp": "data_ptr", "gp": "data_ptr", "tp": "data_ptr"}
_CORE_REGISTERS = [
    f'<reg name="{name}" bitsize="32" type="{_TYPES.get(name, "int")}"/>'
    for name in (*REGISTERS, "pc")
]
_DESCRIPTION = f"""<?xml version="1.0"?>
<target version="1.0">
<architecture>riscv:rv32</architecture>
<osabi>none</osabi>
<feature name="org.gnu.gdb.riscv.cpu">
{"".join(_CORE_REGISTERS)}
</feature>
<feature name="ibexlab.timer">
<reg name="run_cycle" bitsize="64" type="int64" group="timer"/>
<reg name="counted_cycles" bitsize="64" type="int64" group="timer"/>
<reg name="window_cycle" bitsize="64" type="int64" group="timer"/>
<reg name="window" bitsize="32" type="int32" group="timer"/>
</feature>
</target>"""

# By the number in a Z packet. A breakpoint changes no memory here, so the first two are alike.
_EVENTS = (Occasion.EXECUTION, Occasion.EXECUTION, Occasion.WRITE, Occasion.READ, Occasion.ACCESS)
_WATCHES = {Occasion.WRITE: "watch", Occasion.READ: "rwatch", Occasion.ACCESS: "awatch"}

# GDB's own numbers for signals.
_INTERRUPT, _ILLEGAL, _TRAP, _SEGMENTATION, _SYSTEM_CALL, _TIME_LIMIT = 2, 4, 5, 11, 12, 24
_SIGNAL_OF_MCAUSE = {2: _ILLEGAL, 3: _TRAP, 8: _SYSTEM_CALL, 11: _SYSTEM_CALL}

_HEX = "([0-9a-fA-F]{1,16})"
_FAILED = "E01"


class Stub:
    def __init__(self, recording: Recording, program: Program, connection: GdbConnection) -> None:
        self._recording, self._connection = recording, connection
        self._monitor = Monitor(recording, program.interface)
        elf = os.fsencode(program.elf or "")
        self._documents = {"features": _DESCRIPTION.encode(), "exec-file": elf}
        self._sought: list[Sought] = []
        self._progress = Progress()
        self._told_of_the_end = False
        self._packets: dict[str, Callable[..., str | bytes]] = {
            r"qSupported.*": lambda: _FEATURES,
            r"QStartNoAckMode": self._stop_acknowledging,
            rf"qXfer:(features|exec-file):read:[^:]*:{_HEX},{_HEX}": self._document,
            r"qAttached": lambda: "0",
            r"[HTD].*|vKill.*": lambda: "OK",
            r"\?": lambda: self._stopped(_TRAP),
            r"g": lambda: self._registers().hex(),
            rf"m{_HEX},{_HEX}": self._memory,
            r"[GPM].*": lambda: _FAILED,  # a run that was changed could not be replayed
            rf"([Zz])([0-4]),{_HEX},{_HEX}": self._change_sought,
            r"c|C..": self._continue,
            r"s|S..": self._step,
            r"bc": self._continue_backwards,
            r"bs": self._step_backwards,
            r"qRcmd,((?:[0-9a-fA-F]{2})*)": self._monitor_command,
        }

    def interrupt(self) -> None:
        """From any thread."""
        self._progress.cancel()

    def forget_interrupt(self) -> None:
        """One that came too late would stop the next move at once."""
        self._progress = Progress()

    def serve(self) -> None:
        for packet in self._connection:
            if packet == b"k":
                return
            answer = self._answer(packet.decode("latin-1"))
            self._connection.send(answer.encode() if isinstance(answer, str) else answer)
            if packet.startswith((b"D", b"vKill")):
                return

    def _answer(self, packet: str) -> str | bytes:
        for pattern, handler in self._packets.items():
            if found := re.fullmatch(pattern, packet, re.DOTALL):
                try:
                    return handler(*found.groups())
                except CancelledError:
                    self.forget_interrupt()
                    return self._stopped(_INTERRUPT)
        return ""  # not supported

    def _stop_acknowledging(self) -> str:
        self._connection.acknowledging = False
        return "OK"

    def _document(self, name: str, offset: str, size: str) -> bytes:
        rest = self._documents[name][int(offset, 16) :]
        part = rest[: int(size, 16) // 2]  # escaping may double it
        return (b"m" if len(part) < len(rest) else b"l") + part

    def _registers(self) -> bytes:
        now = self._recording.moment
        timer = now.cycle, now.counted, now.window_cycles, (now.closed_windows + 1) * now.counting
        return _REGISTER_FILE.pack(*now.registers, now.pc, *timer)

    def _memory(self, address: str, size: str) -> str:
        start, most = int(address, 16), min(int(size, 16), MOST_BYTES // 2)
        return (self._recording.read(start, most).hex() if start < 2**32 else "") or _FAILED

    def _change_sought(self, action: str, kind: str, address: str, size: str) -> str:
        sought = Sought(_EVENTS[int(kind)], int(address, 16) % 2**32, int(size, 16) % 2**32)
        if action == "Z":
            self._sought.append(sought)
        elif sought in self._sought:
            self._sought.remove(sought)
        return "OK"

    def _monitor_command(self, command: str) -> str:
        line = bytes.fromhex(command).decode(errors="replace")
        try:
            with self._connection.busy():
                self._say(self._monitor.answer(line, self._progress))
        except CancelledError:
            self.forget_interrupt()
            self._say("Interrupted.")
        except IbexLabError as error:
            self._say(f"{error.cause} {error.remedy}".strip())
        return "OK"

    def _say(self, text: str) -> None:
        encoded, size = f"{text}\n".encode(), MOST_BYTES // 4
        for start in range(0, len(encoded), size):
            self._connection.send(b"O" + encoded[start : start + size].hex().encode())

    # On RISC-V, GDB expects a watchpoint to stop the core short of the access, in whichever
    # direction it is running. It then steps over that by itself, and compares the values.

    def _continue(self) -> str:
        if self._told_of_the_end and self._is_at_the_end():
            return self._exit()
        hit = self._recording.next_hit(self._sought, self._progress)
        return self._stopped_for(hit) if hit else self._stopped_at_the_end()

    def _continue_backwards(self) -> str:
        hit = self._recording.previous_hit(self._sought, self._progress)
        if hit and hit.sought.event in _WATCHES:
            self._recording.step(self._progress)
        return self._stopped_for(hit) if hit else self._stopped(_TRAP, "replaylog:begin;")

    def _step(self) -> str:
        self._progress.check()  # a loop within one line is a series of steps
        if self._is_at_the_end():
            return self._stopped_at_the_end()
        if hit := self._recording.hit_here(self._watches, self._progress):
            return self._stopped_for(hit)
        self._recording.step(self._progress)
        return self._stopped(_TRAP)

    def _step_backwards(self) -> str:
        self._progress.check()
        here = self._recording.moment.cycle
        if here == self._recording.extent.first:
            return self._stopped(_TRAP, "replaylog:begin;")
        self._recording.seek(here - 1, self._progress)
        if hit := self._recording.hit_here(self._watches, self._progress):
            self._recording.step(self._progress)
            return self._stopped_for(hit)
        return self._stopped(_TRAP)

    @property
    def _watches(self) -> list[Sought]:
        return [sought for sought in self._sought if sought.event in _WATCHES]

    def _is_at_the_end(self) -> bool:
        here = self._recording.moment.cycle
        return here == self._recording.explore(here, self._progress).last

    def _stopped(self, signal: int, reason: str = "") -> str:
        self._told_of_the_end = False
        return f"T{signal:02x}{reason}"

    def _stopped_for(self, hit: Hit) -> str:
        watch = _WATCHES.get(hit.sought.event)
        return self._stopped(_TRAP, f"{watch}:{hit.address:x};" if watch else "swbreak:;")

    def _stopped_at_the_end(self) -> str:
        """The program stays alive, so that one can go back from here."""
        self._say(self._monitor.at_the_end())
        signal = self._last_signal()
        answer = self._stopped(signal, "replaylog:end;" * (signal == _TRAP))
        self._told_of_the_end = True
        return answer

    def _last_signal(self) -> int:
        extent = self._recording.extent
        if extent.ending == Ending.TRAP:
            return _SIGNAL_OF_MCAUSE.get(extent.value, _SEGMENTATION)
        return _TRAP if extent.ending == Ending.EXIT else _TIME_LIMIT

    def _exit(self) -> str:
        extent = self._recording.extent
        if extent.ending == Ending.EXIT:
            return f"W{extent.value % 256:02x}"
        return f"X{self._last_signal():02x}"
