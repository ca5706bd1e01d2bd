"""What a Target needs from the way to its chip."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.identity import Identity
from ibexlab.chip.memory_map import Chip, Observation
from ibexlab.targets.observers import Breach, Observed


class Link(ABC):
    """Carries requests to the controller and responses back, each exactly once and in order."""

    identity: Identity
    simulator: str | None = None
    """The program that simulates the chip, with its version, if it runs in this process."""
    engine: str | None = None
    """Which kind of simulator that is: "model" or "rtl"."""
    packet_bytes: int = Chip.PACKET_BYTES
    """The most that one request or one response may hold."""

    @abstractmethod
    def exchange(self, requests: Sequence[bytes], progress: Progress) -> list[bytes]:
        """The responses, up to and including the first whose reply is not OK.

        On cancellation the link asks the controller to stop, and returns what it answers.
        """

    def before_runs(self) -> None:  # noqa: B027 - optional
        """The requests that follow start the program."""

    def take_breaches(self) -> list[Breach]:
        """Those of the calling convention since the last call, if this link can see them."""
        return []

    @abstractmethod
    def close(self) -> None: ...


class Simulator(Link):
    """A chip in this process. It has exactly one core, and shows what that does in each cycle."""

    core: Core

    @abstractmethod
    def observing(self, kind: Observation, *arguments: int) -> AbstractContextManager[Observed]:
        """Have one of the observers watch the runs inside the block."""

    @abstractmethod
    def following(self, follower: Callable[[bytes], None]) -> AbstractContextManager[None]:
        """Give `follower` a PathSample of every cycle in a window, piece by piece as runs go on."""
