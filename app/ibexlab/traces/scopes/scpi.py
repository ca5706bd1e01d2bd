"""What all SCPI scopes share: the order of a single shot, and the guards against a stale record.

Vertical range and time base stay as they are set on the scope. They are read, never written.
"""

from __future__ import annotations

import time
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.errors import InputError
from ibexlab.base.options import ChoiceOption, QuantityOption
from ibexlab.traces.scopes.options import TriggerLevel, TriggerWait, parsed
from ibexlab.traces.scopes.polling import comes_true
from ibexlab.traces.scopes.readback import Setting, read_back
from ibexlab.traces.scopes.scope import MissedTriggerError, Scope, ScopeError, Span, Waveform
from ibexlab.traces.scopes.visa import Instrument

EXTERNAL = "ext"

_CHANNELS = tuple("12345678")
_RECHECK_SECONDS = 5.0  # asking for every setting takes longer than a shot


@dataclass(frozen=True)
class ScpiOptions:
    channel: Annotated[str, ChoiceOption("The signal's channel.", choices=_CHANNELS)] = "1"
    trigger: Annotated[
        str, ChoiceOption("The trigger's channel.", choices=(*_CHANNELS, EXTERNAL))
    ] = "2"
    level: TriggerLevel = 1.65
    bits: Annotated[
        str,
        ChoiceOption(
            "Bits transferred for a sample: 16 for a scope with more than 8.", choices=("8", "16")
        ),
    ] = "8"
    timeout: Annotated[
        float,
        QuantityOption("How long an answer, or arming, may take.", least=0.01, most=3600, unit="s"),
    ] = 10
    trigger_wait: TriggerWait = 2

    def __post_init__(self) -> None:
        if self.channel == self.trigger:
            cause = f"Channel {self.channel} cannot take both the signal and the trigger."
            raise InputError(cause, "Choose another with the scope's option trigger.")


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


def require_single_shot(shots: float) -> None:
    """An average holds other inputs' power too. `shots` is what the record says of itself."""
    Setting("number of averaged shots", "", 1, remedy="Switch averaging off.").require(
        max(round(shots), 1)
    )


class ScpiScope(Scope):
    MAKERS: ClassVar[tuple[str, ...]]
    """One of these is in the answer to *IDN?."""
    Options = ScpiOptions

    def __init__(self, address: str, options: Mapping[str, str]) -> None:
        chosen = parsed(ScpiOptions, options)
        self._channel, self._trigger, self._level = chosen.channel, chosen.trigger, chosen.level
        self._wide = chosen.bits == "16"
        self._timeout, self._trigger_wait = chosen.timeout, chosen.trigger_wait
        self._armed = False
        self._previous: Record | None = None
        self._applied: list[Setting] = []
        self._found: dict[str, str] = {}
        self._checked_at = time.monotonic()
        self._instrument = Instrument(address, self._timeout)
        try:
            # A LeCroy repeats the question, until the first connection has told it not to.
            self._model = self._instrument.text("*IDN?").removeprefix("*IDN ")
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
        chosen = parsed(ScpiOptions, options)
        channel, trigger = chosen.channel, chosen.trigger
        return {
            "trigger": "External trigger" if trigger == EXTERNAL else f"Channel {trigger}",
            "ground": "The probes' ground clips",
            "power": f"Channel {channel}",
        }

    def configure(self, span: Span) -> None:
        settings = {_command(step): step for step in self._steps() if isinstance(step, Setting)}
        applied: dict[str, Setting] = {}
        for command in self._setup_commands():
            # The last command with a header decides, and a subclass may have added it.
            applied.pop(command.partition(" ")[0], None)
            setting = settings.get(command)
            if setting is None or not setting.optional:
                self._instrument.set(command)
            elif not self._instrument.accepts(command):
                continue
            if setting is not None:
                applied[setting.key] = setting
        self._applied, self._found = list(applied.values()), {}
        self._check_settings()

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
        if time.monotonic() - self._checked_at >= _RECHECK_SECONDS:
            self._check_settings()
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

    def _check_settings(self) -> None:
        """Those of the driver must be as it set them, and the user's as they were first found."""
        read_back(self._applied, lambda header: self._instrument.text(f"{header}?"))
        for name, query in self._queries().items():
            now = self._instrument.text(query)
            if now != (before := self._found.setdefault(name, now)):
                raise ScopeError(f"The scope's {name} has changed from {before} to {now}.")
        self._checked_at = time.monotonic()

    def _trigger_level(self, header: str) -> Setting:
        return Setting(
            "trigger level",
            header,
            self._level,
            tolerance=max(0.05 * abs(self._level), 0.02),  # it moves in steps of a part of the grid
            remedy="A scope keeps the level within the range of the trigger's input. Set that "
            "input to about 1 V a division, and check its probe's attenuation.",
        )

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

    def _steps(self) -> list[Setting | str]:
        """Raw single records of the channel, never averaged, on a rising edge and nothing else.

        A Setting is written and read back. A string is a command that has no query.
        """
        return []

    def _setup_commands(self) -> list[str]:
        """What is sent. A dialect that overrides this in place of `_steps` is not read back."""
        return [_command(step) for step in self._steps()]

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


def _command(step: Setting | str) -> str:
    return step if isinstance(step, str) else f"{step.key} {step.value}"


def _scale(record: Record) -> tuple[float, ...]:
    return record.volts_per_code, record.volts_at_zero, record.interval_seconds, len(record.codes)


def _at_the_rails(codes: NDArray[Any]) -> NDArray[np.bool_]:
    """Within two 8-bit steps of an end, because makers differ in the code at which they stop."""
    limits = np.iinfo(codes.dtype)
    margin = 2 << (limits.bits - 8)
    return np.asarray((codes < limits.min + margin) | (codes > limits.max - margin))
