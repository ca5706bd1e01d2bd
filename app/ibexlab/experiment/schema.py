"""The kinds of value of which the tables in experiment.toml are made."""

from __future__ import annotations

from typing import Annotated

from pydantic import BeforeValidator, ConfigDict, Field, StringConstraints


def _as_text(value: object) -> object:
    """Values are text everywhere, so that 128 in a manifest equals --set KEYSIZE=128."""
    return str(value).lower() if isinstance(value, int) else value


def _as_list(value: object) -> object:
    return value if isinstance(value, list) else [value]


Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
Value = Annotated[str, BeforeValidator(_as_text)]
Values = Annotated[list[Value], BeforeValidator(_as_list), Field(min_length=1)]
Strings = Annotated[list[str], BeforeValidator(_as_list)]
Condition = dict[str, Values]
"""Holds when each named parameter has one of the listed values."""


STRICT_TABLE = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)
