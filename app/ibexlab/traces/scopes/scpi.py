"""What all SCPI scopes share: the order of a single shot, and the guards against a stale record.

Vertical range and time base stay as they are set on the scope. They are read, never written.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ibexlab.errors import InputError
from ibexlab.traces.scopes.options import Options
from ibexlab.traces.scopes.polling import comes_true
from ibexlab.traces.scopes.scope import MissedTriggerError, Scope, ScopeError, Span, Waveform
from ibexlab.traces.scopes.visa import Instrument

EXTERNAL = "ext"

_CHANNELS = tuple("12345678")
_DEFAULTS = {
    "channel": "1",
    "trigger": "2",
    "level": "1.65",
    "bits": "8",
    "timeout": "10",
    "trigger_wait": "2",
}


@dataclass(frozen=True)
class Record:
    """A shot as the scope holds it: volts = code * volts_per_code + volts_at_zero."""

    codes: NDArray[Any]
    volts_per_code: float
    volts_at_zero: float
    start_seconds: float
    interval_seconds: float


def codes_of(block: bytes, dtype: str, count: int) -> NDArray[Any]:
    if count < 1 or len(block) != count * np.dtype(dtype).itemsize:
        raise ScopeError(f"The scope announces {count:,} samples, and sends {len(block):,} bytes.")
    return np.frombuffer(block, dtype)


class ScpiScope(Scope):
    MAKERS: ClassVar[tuple[str, ...]]
    """One of these is in the answer to *IDN?."""

    def __init__(self, address: str, options: Mapping[str, str]) -> None:
        chosen = Options(options, _DEFAULTS)
        self._channel, self._trigger = _inputs(chosen)
        self._level = chosen.number("level", -10, 10)
        self._wide = chosen.choice("bits", ("8", "16")) == "16"
        self._timeout = chosen.number("timeout", 0.01, 3600)
        self._trigger_wait = chosen.number("trigger_wait", 0.001, 3600)
        self._armed = False
        self._previous: Record | None = None
        self._instrument = Instrument(address, self._timeout)
        try:
            self._model = self._instrument.text("*IDN?")
            if not any(maker.upper() in self._model.upper() for maker in self.MAKERS):
                raise ScopeError(
                    f"The instrument at {address} is no {self.MAKERS[0]}: {self._model[:80]!r}.",
                    "Choose the driver for its maker.",
                )
        except BaseException:
            self.close()
            raise

    @classmethod
    def sockets(cls, options: Mapping[str, str]) -> dict[str, str]:
        channel, trigger = _inputs(Options(options, _DEFAULTS))
        return {
            "trigger": "External trigger" if trigger == EXTERNAL else f"Channel {trigger}",
            "ground": "The probes' ground clips",
            "power": f"Channel {channel}",
        }

    def configure(self, span: Span) -> None:
        self._instrument.set(*self._setup_commands())

    def settings(self) -> dict[str, str]:
        asked = {name: self._instrument.text(query) for name, query in self._queries().items()}
        return {
            "model": self._model,
            "channel": self._channel,
            "bits": "16" if self._wide else "8",
            **asked,
        }

    def arm(self) -> None:
        self._armed = False
        self._start_shot()
        # Until it is seen to wait, "stopped" may still be the end of the shot before.
        if not comes_true(self._is_waiting, self._timeout) or self._has_finished():
            raise ScopeError(
                "The scope does not wait for the trigger.",
                "Check that nothing but the chip's trigger pin crosses the trigger level.",
            )
        self._armed = True

    def read(self) -> Waveform:
        armed, self._armed = self._armed, False
        if not (armed and comes_true(self._has_finished, self._trigger_wait)):
            raise MissedTriggerError(
                "The scope saw no trigger.", "Check the trigger's wire, source and level."
            )
        record = self._fetch()
        self._require_plausible(record)
        self._previous = record
        volts = record.codes * record.volts_per_code + record.volts_at_zero
        return Waveform(
            volts.astype(np.float32),
            record.start_seconds,
            record.interval_seconds,
            _at_the_rails(record.codes),
        )

    def close(self) -> None:
        self._instrument.close()

    def _require_plausible(self, record: Record) -> None:
        if not (record.interval_seconds > 0 and record.volts_per_code > 0):
            raise ScopeError("The scope gives its record no scale.", "Switch the channel on.")
        if (previous := self._previous) is None:
            return
        # The Stop key ends a shot just as a trigger does, and leaves the old record. Noise never
        # repeats itself, so that is how to tell; only a constant signal may come twice.
        if np.array_equal(record.codes, previous.codes) and record.codes.min() < record.codes.max():
            raise MissedTriggerError("The scope still holds the record before this one.")
        if _scale(record) != _scale(previous):
            # A campaign then connects again, and names the setting that differs.
            raise ScopeError("The scope's scale has changed between two shots.")

    @abstractmethod
    def _setup_commands(self) -> list[str]:
        """Raw single records of the channel, never averaged, on a rising edge and nothing else."""

    @abstractmethod
    def _queries(self) -> dict[str, str]:
        """For each setting that affects the samples, by its name, how to ask for it."""

    @abstractmethod
    def _start_shot(self) -> None:
        """Forget the shot before, and arm. Never with *OPC?, which would wait for the trigger."""

    @abstractmethod
    def _is_waiting(self) -> bool: ...

    @abstractmethod
    def _has_finished(self) -> bool: ...

    @abstractmethod
    def _fetch(self) -> Record: ...


def _inputs(options: Options) -> tuple[str, str]:
    channel = options.choice("channel", _CHANNELS)
    trigger = options.choice("trigger", (*_CHANNELS, EXTERNAL))
    if channel == trigger:
        cause = f"Channel {channel} cannot take both the signal and the trigger."
        raise InputError(cause, "Choose another with the scope's option trigger.")
    return channel, trigger


def _scale(record: Record) -> tuple[float, ...]:
    return record.volts_per_code, record.volts_at_zero, record.interval_seconds, len(record.codes)


def _at_the_rails(codes: NDArray[Any]) -> NDArray[np.bool_]:
    """Within two 8-bit steps of an end, because makers differ in the code at which they stop."""
    limits = np.iinfo(codes.dtype)
    margin = 2 << (limits.bits - 8)
    return np.asarray((codes < limits.min + margin) | (codes > limits.max - margin))
