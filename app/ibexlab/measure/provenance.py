"""The settings behind a number. Every report and export states them in the words given here."""

from __future__ import annotations

import hashlib
import shlex
import struct
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from ibexlab.base.presentation import hex_text

_BYTES_SHOWN = 32
ENGINE_TITLES = {"model": "the model", "rtl": "the RTL"}


def run_seed(seed: int, index: int) -> int:
    """The seed of the chip's random source for one run of a batch."""
    hashed = hashlib.blake2b(struct.pack("<QQ", seed, index), digest_size=8)
    return int.from_bytes(hashed.digest(), "little")


@dataclass(frozen=True)
class Provenance:
    """What it takes to repeat a number."""

    experiment: str
    parameters: dict[str, str]
    source_hash: str | None
    image_hash: str
    compiler: str | None
    c_library: str | None
    flags: tuple[str, ...]
    core: str
    design_hash: str
    target: str
    simulated: bool
    simulator: str | None
    clock_hz: int
    seed: int
    rng: str
    version: str
    own_flags: tuple[str, ...] | None = None
    """Those of `flags` that the manifest and the user added. None where that is not known."""
    engine: str | None = None
    """The simulator that gave the number: "model" or "rtl". None for a board."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Provenance:
        """Read what `to_json` gave, in this release or an earlier one."""
        known = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        lists: dict[str, Any] = {
            name: tuple(value) for name, value in known.items() if isinstance(value, list)
        }
        before_the_model: dict[str, Any] = {"engine": "rtl" if stored.get("simulator") else None}
        return cls(**before_the_model | known | lists)

    def to_json(self) -> dict[str, Any]:
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
        }

    @property
    def kind(self) -> str:
        return "simulated" if self.simulated else "measured"

    def facts(self) -> list[tuple[str, str]]:
        """Each setting that can change a number, as labelled rows for a report."""
        choices = (f"{name}={value}" for name, value in self.parameters.items())
        flags = self.flags if self.own_flags is None else self.own_flags
        tools = [self.compiler or "unknown", self.c_library, shlex.join(flags)]
        setup = [f"{self.target}, design {self.design_hash[:12]}", f"seed {self.seed}"]
        if self.rng == "zero":
            setup.append("rng zero: proact_random() gives only zeros")
        by_engine = f", by {ENGINE_TITLES[self.engine]}" if self.engine else ""
        return [
            ("program", " ".join([self.experiment, *choices])),
            ("compiler", ", ".join(filter(None, tools))),
            ("target", f"{self.kind} on {self.core}{by_engine}"),
            ("set-up", ", ".join(setup)),
        ]


def given_facts(given: Mapping[str, bytes]) -> list[tuple[str, str]]:
    """The row for the inputs that the user has fixed, if there are any."""
    values = (f"{name}={hex_text(value, most=_BYTES_SHOWN)}" for name, value in given.items())
    return [("given", ", ".join(values))] if given else []
