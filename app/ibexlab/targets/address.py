"""The kinds of target, what each can do, and the addresses that name one. It loads no driver."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from ibexlab.base.arguments import require
from ibexlab.base.errors import InputError


@dataclass(frozen=True)
class TargetKind:
    name: str
    title: str
    opener: str
    """MODULE:NAME of its Link, which takes the place, or for a simulator the core and waves."""
    place: str | None = None
    """What follows the colon in its address, if anything does."""
    observable: bool = False
    """Whether it shows each cycle, as profiles, waveforms and the simulated probe need."""
    exclusive: bool = True
    """Whether it takes one connection at a time and has a fixed core, as a board does."""
    simulated: bool | None = None
    """None where only the chip can say: a serial port may lead to a simulator too."""
    loads_itself: bool = False
    """Whether a bitstream goes through this connection, and not over JTAG."""
    confirmed: bool = False
    """Whether the numbers of a table are measured again on the reference target."""
    about: str = ""

    @property
    def is_reference(self) -> bool:
        return self.name == REFERENCE_TARGET

    @property
    def pattern(self) -> str:
        return f"{self.name}:{self.place}" if self.place else self.name


DEFAULT_TARGET = "sim"
REFERENCE_TARGET = "rtl"
"""What every other target must equal."""

_simulator = partial(TargetKind, observable=True, exclusive=False, simulated=True)
KINDS = {
    kind.name: kind
    for kind in (
        _simulator(
            "sim",
            "Simulator",
            "ibexlab.targets.model:model_or_rtl",
            about="The fast model where it is exact, else the RTL",
            confirmed=True,
        ),
        _simulator(
            "model",
            "Model",
            "ibexlab.targets.model:ModelLink",
            about="Only the model, which refuses what it cannot do",
        ),
        _simulator(
            "rtl",
            "RTL",
            "ibexlab.targets.simulator:SimulatorLink",
            about="Only the chip's own sources, in Verilator",
        ),
        TargetKind("serial", "Serial port", "ibexlab.targets.serial.link:SerialLink", "PORT"),
        TargetKind(
            "pynq", "PYNQ board", "ibexlab.targets.pynq:PynqLink", "HOST", loads_itself=True
        ),
    )
}
PATTERNS = ", ".join(kind.pattern for kind in KINDS.values())


@dataclass(frozen=True)
class Address:
    kind: TargetKind
    place: str = ""

    @classmethod
    def parse(cls, text: str) -> Address:
        require("target", text, str, "its name, such as 'sim'")
        name, colon, place = text.partition(":")
        kind = KINDS.get(name)
        if kind is None or (not place if kind.place else colon):
            raise InputError(f"There is no target called {text!r}.", f"Allowed: {PATTERNS}.")
        return cls(kind, place)

    def __str__(self) -> str:
        return f"{self.kind.name}:{self.place}" if self.place else self.kind.name

    @property
    def observer(self) -> Address:
        """Where to watch a run cycle by cycle: here if that can be done, else on the simulator."""
        return self if self.kind.observable else Address.parse(DEFAULT_TARGET)
