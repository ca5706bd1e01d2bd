"""A connection to an instrument through PyVISA, on which every failure is a ScopeError."""

from __future__ import annotations

import contextlib
import logging
import math
from collections.abc import Iterator
from typing import Any

from ibexlab.base.errors import InputError, ToolError
from ibexlab.base.installation import extra_remedy
from ibexlab.traces.scopes.scope import ScopeError

_LOG = logging.getLogger(__name__)
_ERROR_BITS = 0x3C  # of IEEE 488.2's event status: query, device, execution and command errors
_LINE_FEED = "\n"
_REMEDY = "Check its cable and its address."
_USB_REMEDY = "Check its cable, its address, and the manual's udev rule."


class Instrument:
    def __init__(self, resource: str, timeout_seconds: float) -> None:
        self._resource = resource
        name = _parsed(resource)
        self._remedy = _USB_REMEDY if name.interface_type == "USB" else _REMEDY
        # On a raw socket or a serial line, only a line feed says where an answer ends.
        self._is_stream = name.resource_class == "SOCKET" or name.interface_type == "ASRL"
        manager = _manager()
        with self._talking("opening it"):
            self._visa: Any = manager.open_resource(
                resource,
                read_termination=_LINE_FEED,
                write_termination=_LINE_FEED,
                timeout=round(1000 * timeout_seconds),
                open_timeout=round(1000 * timeout_seconds),
            )
        # USB and VXI-11 keep an answer that an earlier connection did not fetch, and every later
        # one would be taken for the next question's. Not every kind of connection can clear.
        # VICP drops such answers itself, and pyvicp sleeps for 100 s if it is asked to clear here.
        if name.interface_type != "VICP":
            with contextlib.suppress(Exception):
                self._visa.clear()

    def write(self, *commands: str) -> None:
        for command in commands:
            with self._talking(command):
                self._visa.write(command)

    def set(self, *commands: str) -> None:
        """Write, and insist on being understood: an instrument skips what it does not know."""
        for command in commands:
            if not self.accepts(command):
                raise ScopeError(
                    f"The scope refuses the command {command}.",
                    "Check the scope's options, and that the driver is the one for this model.",
                )

    def accepts(self, command: str) -> bool:
        """Write, and say whether the instrument reports no error."""
        self.write("*CLS", command)
        return not self.integer("*ESR?") & _ERROR_BITS

    def text(self, query: str) -> str:
        with self._talking(query):
            answer = str(self._visa.query(query)).strip()
        _LOG.debug("%s answers %.200r", self._resource, answer)
        return answer

    def numbers(self, query: str, count: int) -> list[float]:
        answer = self.text(query)
        with contextlib.suppress(ValueError):
            values = [float(part) for part in answer.split(",")]
            if len(values) == count and all(map(math.isfinite, values)):
                return values
        raise ScopeError(f"The scope answers {query} with {answer[:80]!r}.")

    def number(self, query: str) -> float:
        return self.numbers(query, 1)[0]

    def integer(self, query: str) -> int:
        return round(self.number(query))

    def block(self, query: str) -> bytes:
        """The content of an answer that is a binary block of a stated length."""
        from pyvisa.util import parse_ieee_block_header

        visa = self._visa
        with self._talking(query):
            visa.write(query)
            # With a termination character, each sample of 0x0A would end a request to the scope.
            with visa.read_termination_context(_LINE_FEED if self._is_stream else None):
                head = visa.read_bytes(visa.chunk_size, break_on_termchar=True)
            start, length = parse_ieee_block_header(head)
            if length < 0:
                raise ValueError("its block has no length")
            with visa.read_termination_context(None):
                rest = visa.read_bytes(start + length + len(_LINE_FEED) - len(head))
        _LOG.debug("%s answers with a block of %d bytes", self._resource, length)
        return bytes(head + rest)[start : start + length]

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._visa.close()

    @contextlib.contextmanager
    def _talking(self, about: str) -> Iterator[None]:
        _LOG.debug("%s: %s", self._resource, about)
        try:
            yield
        except Exception as error:  # each back end has its own kinds, and some raise bare ones
            reason = " ".join(str(error).split()).rstrip(".")
            # This is how pyvisa-py says that it lacks a package for this kind of connection.
            if "install" in reason.lower():
                cause = f"PyVISA cannot open {self._resource}: {reason}."
                raise ToolError(cause, extra_remedy("visa")) from error
            cause = f"The scope at {self._resource} fails at {about}: {reason}."
            raise ScopeError(cause, self._remedy) from error


def _parsed(resource: str) -> Any:
    try:
        import pyvisa
    except ImportError as error:
        raise ToolError("This scope needs PyVISA.", extra_remedy("visa")) from error
    try:
        return pyvisa.rname.parse_resource_name(resource)
    except ValueError as error:
        raise InputError(
            f"{resource!r} is not a VISA resource." if resource else "The scope has no address.",
            "Write it after the driver's name, as in rigol:TCPIP::HOST::INSTR.",
        ) from error


def _manager() -> Any:
    import pyvisa

    try:
        return pyvisa.ResourceManager()
    except (ValueError, OSError) as error:
        raise ToolError("PyVISA finds no VISA library.", extra_remedy("visa")) from error
