"""From what the controls hold to what the backend takes."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ibexlab.errors import InputError
from ibexlab.experiment.manifest import Manifest
from ibexlab.experiment.parameters import Parameters, defaults, holds


def applicable(manifest: Manifest, wanted: Mapping[str, str]) -> Parameters:
    """The wanted values, but the default for each that is gone or has no effect beside the rest."""
    default = defaults(manifest)
    chosen = {
        name: wanted[name] if wanted.get(name) in parameter.values else default[name]
        for name, parameter in manifest.parameters.items()
    }
    while without_effect := {
        name: default[name]
        for name, parameter in manifest.parameters.items()
        if chosen[name] != default[name] and not holds(parameter.only_when, chosen)
    }:
        chosen |= without_effect
    return chosen


def whole_number(text: str, meaning: str) -> int | None:
    """The number in a box, or None for an empty one. Its range is for the backend to judge."""
    if not (digits := re.sub(r"[\s,_]", "", text).lower()):
        return None
    try:
        return int(digits, 16 if digits.startswith("0x") else 10)
    except ValueError:
        raise InputError(
            f"The {meaning} {text[:40]!r} is not a whole number.",
            "Write it in decimal, or in hex after 0x.",
        ) from None
