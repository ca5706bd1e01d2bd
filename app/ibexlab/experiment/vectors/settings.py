"""The table [vectors] of a manifest."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, PositiveInt

from ibexlab.experiment.schema import STRICT_TABLE, Name, Strings


class Vectors(BaseModel):
    """How the records of a vector file apply, where the usual names are not enough."""

    model_config = STRICT_TABLE

    direction: Literal["encrypt", "decrypt"] | None = None
    algorithm: Strings = []
    mode: str | None = None
    tag_bytes: PositiveInt | None = None
    names: dict[Name, Strings] = {}
    unused: Strings = []
