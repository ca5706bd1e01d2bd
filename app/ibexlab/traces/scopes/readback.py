"""Reading settings back, because a scope may skip, limit or undo one and report no error."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ibexlab.traces.scopes.scope import ScopeError

_LOG = logging.getLogger(__name__)
_SWITCH = {"ON": "1", "OFF": "0"}
_NUMBER = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:E[-+]?\d+)?) ?V?")
_KEYWORD = re.compile(r"([A-Z]{2,})(\d*)")


@dataclass(frozen=True)
class Setting:
    """A value that a driver needs the scope to have."""

    name: str
    """What a user would call it."""
    key: str
    """Where the scope keeps it: the header of a SCPI command, or the path of an attribute."""
    value: object
    tolerance: float = 0
    """How far the scope may round a number."""
    optional: bool = False
    """Whether some models lack it, and are then as good as set."""
    remedy: str = "Check the scope's options, and that the driver is the one for this model."

    def require(self, actual: object) -> None:
        """Raises ScopeError unless `actual`, which the scope reports, means the wanted value."""
        _LOG.debug("%s (%s): wanted %s, has %.200s", self.name, self.key, self.value, actual)
        wanted, fields = (str(value).upper().split(",") for value in (self.value, actual))
        # An answer may go on with fields that the command left out.
        if len(fields) < len(wanted) or not all(map(self._agree, wanted, fields)):
            raise ScopeError(
                f"The scope's {self.name} should be {self.value}, but is {str(actual)[:80]}.",
                self.remedy,
            )

    def _agree(self, wanted: str, actual: str) -> bool:
        wanted, actual = (_SWITCH.get(text.strip(), text.strip()) for text in (wanted, actual))
        if (one := _NUMBER.fullmatch(wanted)) and (other := _NUMBER.fullmatch(actual)):
            return abs(float(one[1]) - float(other[1])) <= self.tolerance
        if (one := _KEYWORD.fullmatch(wanted)) and (other := _KEYWORD.fullmatch(actual)):
            # A keyword has a short and a long form, as CHAN1 and CHANNEL1.
            short, long = sorted((one[1], other[1]), key=len)
            return long.startswith(short) and one[2] == other[2]
        return wanted == actual


def read_back(settings: Iterable[Setting], read: Callable[[str], object]) -> None:
    """Call this after the last write, since one setting may change another."""
    for setting in settings:
        setting.require(read(setting.key))
