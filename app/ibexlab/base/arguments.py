"""Arguments as callers of the API write them, where no command line has parsed them."""

from __future__ import annotations

import difflib
import functools
import itertools
import os
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from ibexlab.base import limits
from ibexlab.base.errors import InputError

_Kind = TypeVar("_Kind")
_KINDS: dict[type, str] = {str: "text", Integral: "an integer", Real: "a number", Mapping: "a dict"}


def formerly(old: str, new: str) -> Callable[[type[_Kind]], type[_Kind]]:
    """For a class whose argument `new` was released as `old`. It takes both."""

    def decorate(kind: Any) -> Any:
        construct = kind.__init__

        @functools.wraps(construct)
        def by_either_name(self: object, *values: object, **named: object) -> None:
            if old in named:
                named[new] = named.pop(old)
            construct(self, *values, **named)

        kind.__init__ = by_either_name
        return kind

    return decorate


def replace_fields(plan: object, **members: object) -> None:
    """Replace members of a frozen dataclass, from its __post_init__."""
    for name, value in members.items():
        object.__setattr__(plan, name, value)


def several(name: str, given: object, *kinds: type) -> tuple[Any, ...]:
    """One value stands for a list of one: text is never taken apart into its characters."""
    if given is None:
        return ()
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        given = [given]
    values = list(itertools.islice(given, limits.LIST_VALUES.most + 1))
    if len(values) > limits.LIST_VALUES.most:
        cause = f"{name} has more values than the limit of {limits.LIST_VALUES}."
        raise InputError(cause, limits.LIST_VALUES.remedy)
    for value in values:
        if not isinstance(value, kinds) or isinstance(value, bool):
            wanted = " or ".join(_KINDS[kind] for kind in kinds)
            raise InputError(f"{name} cannot hold {value!r:.40}.", f"Each value must be {wanted}.")
    # NumPy's integers are integers too, but JSON cannot hold them.
    return tuple(int(value) if isinstance(value, Integral) else value for value in values)


def by_name(name: str, given: object) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(isinstance(key, str) for key in given):
        raise InputError(f"{name} cannot be {given!r:.40}.", "Give a dict, from names to values.")
    return dict(given)


def require(name: str, given: object, kind: type | UnionType, wanted: str) -> None:
    if not isinstance(given, kind):
        raise InputError(f"{name} cannot be {given!r:.40}.", f"Give {wanted}.")


def or_default(name: str, given: _Kind | None, kind: type[_Kind]) -> _Kind:
    """A plan, its options or a Progress: the one that is given, or else one with the defaults."""
    if given is None:
        return kind()
    require(name, given, kind, f"a {kind.__name__}(...)")
    return given


def as_path(name: str, given: Any) -> Path:
    require(name, given, str | os.PathLike, "a path")
    return Path(given)


def file_or_none(name: str, given: object) -> Path | None:
    return None if given is None else as_path(name, given)


def suggest(wrong: str, allowed: Iterable[str]) -> str:
    """The remedy for a name that is not among `allowed`."""
    by_lower_case = {name.lower(): name for name in allowed}
    close = difflib.get_close_matches(wrong.lower(), by_lower_case, n=1)
    hint = f"Did you mean {by_lower_case[close[0]]}? " if close else ""
    return f"{hint}Allowed: {', '.join(by_lower_case.values()) or 'none'}."
