"""A connected chip: what it holds, and how commands get to it."""

from __future__ import annotations

import itertools
import logging
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager

from ibexlab.base.errors import InputError, TargetError
from ibexlab.base.log import abridged
from ibexlab.base.progress import Progress
from ibexlab.chip import protocol
from ibexlab.chip.core import Core
from ibexlab.chip.identity import Identity, WrongDesignError
from ibexlab.chip.memory_map import Controller, Observation, Reply
from ibexlab.chip.protocol import Answers, Operation
from ibexlab.targets.address import KINDS, REFERENCE_TARGET
from ibexlab.targets.link import Link, Simulator
from ibexlab.targets.observers import Breach, Observed
from ibexlab.toolchain.program import Program

_LOG = logging.getLogger(__name__)
_UPLOAD_REMEDY = "Check the connection and upload again."


class Target:
    """A connected chip, as `connect` gives it. Use it from one thread at a time."""

    def __init__(
        self, address: str, link: Link, open_link: Callable[[Core, Progress], Link] | None = None
    ) -> None:
        self._open_link = open_link
        self.address = address
        self._link = link
        self._loaded: str | None = None
        self._read_back = False

    def __enter__(self) -> Target:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._loaded = None
        self._link.close()

    def reopen(self, progress: Progress) -> None:
        """Connect anew after a loss, and tell `progress`. May be tried again if it fails."""
        if self._open_link is None:
            raise TargetError(f"{self.address} cannot be connected again.")
        core = self._link.core if isinstance(self._link, Simulator) else Core()
        self.close()
        self._link = self._open_link(core, progress)

    def suits(self, core: Core) -> bool:
        """Whether programs for `core` run here. A board may have more; a simulator may not."""
        if isinstance(self._link, Simulator):
            return self._link.core == core
        return not core.missing_from(self.identity)

    def require(self, core: Core, progress: Progress) -> None:
        """Change a simulator to `core`, telling `progress`, or refuse a board that lacks it."""
        if self.suits(core):
            return
        if not (self.observable and self._open_link):
            raise WrongDesignError(
                f"The chip on {self.address} lacks {', '.join(core.missing_from(self.identity))}.",
                f"Build a bitstream with --core {core.name}, and load it.",
            )
        link = self._open_link(core, progress)  # first, so that a cancelled build changes nothing
        self.close()
        self._link = link

    @property
    def identity(self) -> Identity:
        return self._link.identity

    @property
    def simulated(self) -> bool:
        return self.identity.simulated

    @property
    def simulator(self) -> str | None:
        return self._link.simulator

    @property
    def engine(self) -> str | None:
        """Which simulator this is: "model" or "rtl". None for a board."""
        return self._link.engine

    @property
    def is_reference(self) -> bool:
        """Whether this is the RTL in this process, with which the others are compared."""
        return self.engine == REFERENCE_TARGET

    @property
    def needs_confirming(self) -> bool:
        """Whether a number for a table must be measured again on the reference."""
        return self.observable and not self.is_reference and KINDS[self.address].confirmed

    @property
    def packet_bytes(self) -> int:
        """The most that one request, or one response, holds."""
        return self._link.packet_bytes

    @property
    def observable(self) -> bool:
        return isinstance(self._link, Simulator)

    def observing(self, kind: Observation, *arguments: int) -> AbstractContextManager[Observed]:
        """Have an observer of this `kind`, set up with `arguments`, watch the block's runs."""
        return self._simulator().observing(kind, *arguments)

    def following(self, follower: Callable[[bytes], None]) -> AbstractContextManager[None]:
        """Give `follower` the path of the block's runs through their windows, piece by piece."""
        return self._simulator().following(follower)

    def _simulator(self) -> Simulator:
        if not isinstance(self._link, Simulator):
            cause = f"{self.address} cannot show what the core does in each cycle."
            raise InputError(cause, "Use the target sim: its cycle counts are the same.")
        return self._link

    def take_breaches(self) -> list[Breach]:
        """Those of the calling convention since the last call. Only the model sees any."""
        return self._link.take_breaches()

    def holds(self, program: Program, read_back: bool = False) -> bool:
        """Whether `program` is uploaded, and with `read_back`, whether by secure send."""
        return self._loaded == program.image_hash and (self._read_back or not read_back)

    def upload(
        self, program: Program, *, secure: bool = False, progress: Progress | None = None
    ) -> None:
        """Load a program, and compare checksums.

        Args:
            program: As `Session.build` gives it.
            secure: Also read everything back.
            progress: Gets the steps of the work, and can cancel it.
        """
        progress = progress or Progress()
        ranges = list(self._ranges(program))
        self._loaded = None
        # What the images leave out is zero, so no run can see an earlier program.
        self.send(
            [
                protocol.clear(Controller.CODE, self.identity.code_bytes),
                protocol.clear(Controller.IMAGE, self.identity.data_bytes),
            ],
            progress,
        )
        writes = [write for _, address, data in ranges for write in protocol.write(address, data)]
        self._send_in_steps("Uploading", writes, progress)

        for memory, address, content in ranges:
            if secure:
                reads = protocol.read(address, len(content))
                stored = self._send_in_steps("Reading back", reads, progress).take(len(content))
                _require_equal(memory, address, stored, content)
            stored_sum = self.send([protocol.checksum(address, len(content))], progress).word()
            if stored_sum != zlib.crc32(content):
                cause = f"The upload failed: the checksum of {memory} memory is wrong."
                raise TargetError(cause, _UPLOAD_REMEDY)
        self._loaded, self._read_back = program.image_hash, secure

    def run(self, program: Program, operations: Iterable[Operation], progress: Progress) -> Answers:
        """Send `operations` that start `program`. If `progress` cancels, answers are missing."""
        if not self.holds(program):  # another session has used this target in between
            self.upload(program, secure=self._read_back, progress=progress)
        self._link.before_runs()
        return self.send(operations, progress)

    def send(self, operations: Iterable[Operation], progress: Progress) -> Answers:
        """Send `operations` to the controller. `progress` can cancel them."""
        return Answers(self._exchange(operations, progress))

    def _exchange(self, operations: Iterable[Operation], progress: Progress) -> bytes:
        requests = list(protocol.pack(operations, self._link.packet_bytes))
        try:
            responses = self._link.exchange(requests, progress)
        except TargetError:
            self._loaded = None  # the board may have been reset
            raise
        if _LOG.isEnabledFor(logging.DEBUG):
            for request, response in itertools.zip_longest(requests, responses, fillvalue=b""):
                _LOG.debug(
                    "%s: request %s -> %s", self.address, abridged(request), abridged(response)
                )
        reply = int.from_bytes(responses[-1][:4], "little") if responses else Reply.OK
        if reply == Reply.NOT_LOADED:
            self._loaded = None
            cause = "The chip no longer holds the program: it was reset, or has another user."
            raise TargetError(cause, "Run again, which uploads it anew.")
        if reply != Reply.OK and not (reply == Reply.STOPPED and progress.cancelled):
            name = Reply(reply).name if reply in list(Reply) else str(reply)
            raise TargetError(f"The chip refused a request ({name}).", "Connect again.")
        return b"".join(response[4:] for response in responses)

    def _send_in_steps(
        self, title: str, operations: list[Operation], progress: Progress
    ) -> Answers:
        answers = []
        for done, operation in enumerate(operations):
            progress.check()
            progress.step(title, done, len(operations))
            answers.append(self._exchange([operation], progress))
        return Answers(b"".join(answers))

    def _ranges(self, program: Program) -> Iterator[tuple[str, int, bytes]]:
        for memory, base, size, image in (
            ("code", Controller.CODE, self.identity.code_bytes, program.code),
            ("data", Controller.IMAGE, self.identity.data_bytes, program.data),
        ):
            for segment in image:
                if segment.end > size:
                    raise InputError(
                        f"The program is {segment.end - size} bytes too large for this chip's "
                        f"{memory} memory of {size} bytes.",
                        "Build it for this core.",
                    )
                yield memory, base + segment.offset, segment.content


def _require_equal(memory: str, address: int, stored: bytes, sent: bytes) -> None:
    for index, (got, wanted) in enumerate(zip(stored, sent, strict=True)):
        if got != wanted:
            raise TargetError(
                f"The upload failed: {memory} memory holds {got:02x} instead of {wanted:02x} at "
                f"offset {(address & 0xFF_FFFF) + index:#x}.",
                _UPLOAD_REMEDY,
            )
