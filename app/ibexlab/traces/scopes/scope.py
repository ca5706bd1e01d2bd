"""What a campaign needs from an oscilloscope."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ibexlab.base.errors import TargetError
from ibexlab.base.options import Option, options_of


class ScopeError(TargetError):
    """The scope cannot be reached, or answers wrongly. A campaign connects again and retries."""


class MissedTriggerError(ScopeError):
    """The scope was armed, and saw no trigger. A campaign runs the same input again."""


@dataclass(frozen=True)
class Span:
    """What should be recorded, in cycles of the chip's clock after the trigger pin rises."""

    clock_hz: int
    first_cycle: int
    end_cycle: int


@dataclass(frozen=True)
class Waveform:
    """A whole record. The campaign cuts out the part that it wants."""

    samples: NDArray[np.float32]
    """In volts, or as a fraction of full scale."""
    start_seconds: float
    """The time of the first sample after the trigger; negative if it is before."""
    interval_seconds: float
    clipped: NDArray[np.bool_]
    """For each sample, whether it is at an end of the converter's range."""


@dataclass(frozen=True)
class Gain:
    """In dB: as it was asked for, and the ends of what this model can do."""

    now: float
    least: float
    most: float


class Scope(ABC):
    """For each trace: `arm`, then the program runs to its end, then `read`."""

    Options: ClassVar[type | None] = None
    """A dataclass whose fields are annotated with the kinds of `base.options`. From it come the
    window's controls and the list of `ibexlab scopes`. Without it, options are typed as text."""

    @classmethod
    def declared_options(cls) -> dict[str, Option] | None:
        """None also if a subclass has its own `__init__`, which may take more than it inherits."""
        nearest = next(each for each in cls.__mro__ if {"Options", "__init__"} & set(vars(each)))
        declaration = vars(nearest).get("Options")
        return options_of(declaration) if declaration else None

    @abstractmethod
    def __init__(self, address: str, options: Mapping[str, str]) -> None:
        """Connect. Raises InputError for an option that it does not know, else ScopeError."""

    @classmethod
    def sockets(cls, options: Mapping[str, str]) -> dict[str, str]:
        """Where to connect those of "trigger", "clock", "ground" and "power" that it needs."""
        return {"trigger": "Trigger input", "ground": "Ground", "power": "Signal input"}

    @abstractmethod
    def configure(self, span: Span) -> None:
        """Prepare for single shots on the trigger's rising edge that cover `span` if they can."""

    @abstractmethod
    def settings(self) -> dict[str, str]:
        """The model and all that affects the samples, as the scope reports it now.

        It is stored with a campaign, and must be equal after connecting again.
        """

    def gain(self) -> Gain | None:
        """For a preview to set it. Only a scope that has an option `gain` in dB, and whose samples
        are fractions of full scale from -0.5 to 0.5, gives one."""
        return None

    @abstractmethod
    def arm(self) -> None:
        """Returns once the scope waits for a trigger. No earlier record may be read after this."""

    @abstractmethod
    def read(self) -> Waveform:
        """The record since `arm`. Raises MissedTriggerError if there is none."""

    @abstractmethod
    def close(self) -> None:
        """Never raises."""
