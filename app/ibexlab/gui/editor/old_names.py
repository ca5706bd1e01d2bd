"""Searches for what a renaming leaves behind. The sources are for the user to change."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from ibexlab.experiment.interface import INPUT, OUTPUT
from ibexlab.experiment.manifest import Manifest
from ibexlab.experiment.parameters import parameter_macros
from ibexlab.gui.editor.search import Query

_INCLUDING = r"(?m)^[ \t]*(?:(?:#[ \t]*|[.`])inc(?:lude|bin)|import|from)\b.*"


def includes_of(old: Path) -> Query:
    """By name alone: which of several such files a line means depends on the parameters."""
    name = re.escape(old.stem if old.suffix == ".py" else old.name)
    pattern = re.compile(rf"{_INCLUDING}(?<![\w.-])({name})(?![\w-])")
    return Query(pattern, title=f"Lines that still include {old.name}")


def uses_of_lost_names(before: Manifest, after: Manifest) -> Query | None:
    """A lost macro matters most, since #if takes it for 0 without a word."""
    kept = set(_uses(after))
    if not (lost := [use for use in dict.fromkeys(_uses(before)) if use not in kept]):
        return None
    pattern = re.compile("|".join(pattern for _, pattern in lost))
    names = ", ".join(dict.fromkeys(name for name, _ in lost))
    return Query(pattern, title=f"Lines that still use {names}")


def _uses(manifest: Manifest) -> Iterator[tuple[str, str]]:
    """Each name that it declares, with a pattern for its uses in C, assembly or a reference."""
    layers = manifest, *manifest.case
    for name in [name for layer in layers for name in layer.inputs] or [INPUT]:
        own = "PROACT_IN" if name == INPUT else rf"proact_in[._]{name}(?:_length)?"
        yield name, rf"\b(?:{own}|PROACT_IN_LENGTH\( *{name})\b|{_as_key(name)}"
    for name in [name for layer in layers for name in layer.outputs] or [OUTPUT]:
        own = "PROACT_OUT" if name == OUTPUT else rf"proact_out[._]{name}(?:_length)?"
        yield name, rf"""\b{own}\b|["']{name}["']:|{_as_key(name)}"""
    for name in manifest.parameters:
        yield name, _as_key(name)
    for macro, _, _ in parameter_macros(manifest):
        yield macro, rf"\b{re.escape(macro)}\b"


def _as_key(name: str) -> str:
    return rf"""(?:\w\[|\.get\()["']{name}["']"""
