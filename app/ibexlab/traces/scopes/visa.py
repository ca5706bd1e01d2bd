"""A connection to an instrument through PyVISA, on which every failure is a ScopeError."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ibexlab.errors import InputError, ToolError
from ibexlab.installation import extra_remedy
from ibexlab.traces.scopes.scope import ScopeError

_ERROR_BITS = 0x3C  # of IEEE 488.2's event status: query, device, execution and command errors


class Instrument:
    def __init__(self, resource: str, timeout_seconds: float) -> None:
        self._resource = resource
        manager = _manager_for(resource)
        with self._talking("opening it"):
            self._visa: Any = manager.open_resource(
                resource,
                read_termination="\n",
                write_termination="\n",
                timeout=round(1000 * timeout_seconds),
                open_timeout=round(1000 * timeout_seconds),
            )
        # USB and VXI-11 keep an answer that an earlier connection did not fetch, and every later
        # one would be taken for the next question's. Not every kind of connection can clear.
        with contextlib.suppress(Exception):
            self._visa.clear()

    def write(self, *commands: str) -> None:
        for command in commands:
            with self._talking(command):
                self._visa.write(command)

    def set(self, *commands: str) -> None:
        """Write, and insist on being understood: an instrument skips what it does not know."""
        self.write("*CLS")
        for command in commands:
            self.write(command)
            if self.integer("*ESR?") & _ERROR_BITS:
                raise ScopeError(
                    f"The scope refuses the command {command}.",
                    "Check the scope's options, and that the driver is the one for this model.",
                )

    def text(self, query: str) -> str:
        with self._talking(query):
            return str(self._visa.query(query)).strip()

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
        with self._talking(query):
            # Left to itself, PyVISA would take the bytes for floats.
            return bytes(self._visa.query_binary_values(query, datatype="B", container=np.array))

    def close(self) -> None:
        with contextlib.suppress(Exception):
            self._visa.close()

    @contextlib.contextmanager
    def _talking(self, about: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each back end has its own kinds, and some raise bare ones
            raise ScopeError(
                f"The scope at {self._resource} fails at {about}: {str(error).rstrip('.')}.",
                "Check its cable and its address.",
            ) from error


def _manager_for(resource: str) -> Any:
    try:
        import pyvisa
    except ImportError as error:
        raise ToolError("This scope needs PyVISA.", extra_remedy("visa")) from error
    try:
        pyvisa.rname.parse_resource_name(resource)
    except ValueError as error:
        raise InputError(
            f"{resource!r} is not a VISA resource." if resource else "The scope has no address.",
            "Write it after the driver's name, as in rigol:TCPIP::HOST::INSTR.",
        ) from error
    try:
        return pyvisa.ResourceManager()
    except (ValueError, OSError) as error:
        raise ToolError("PyVISA finds no VISA library.", extra_remedy("visa")) from error
