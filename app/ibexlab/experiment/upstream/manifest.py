"""What the manifest of a harness knows beyond the keys of experiment.toml."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ibexlab.base.errors import InputError
from ibexlab.experiment.manifest import Manifest

IMPL = "IMPL"
ONLY = ""
"""In place of a value of IMPL, where there is one implementation and no such parameter."""
_TAKING_COINS = ("encapsulate", "sign")


class Fault(NamedTuple):
    """Why an implementation cannot be built. Unlike an exception, it can be compared and sent."""

    cause: str
    remedy: str
    file: Path | None = None
    line: int | None = None

    @classmethod
    def of(cls, error: InputError) -> Fault:
        return cls(error.cause, error.remedy, error.file, error.line)


class HarnessManifest(Manifest):
    faults: dict[str, Fault]
    """By value of IMPL. Each is raised only when it is chosen, so that the others stay usable."""
    kat_files: dict[str, Path]
    """By value of IMPL."""
    is_collection: bool
    """Whether the folder that was opened holds the implementations' folders."""


def refuse_faulty(manifest: Manifest, parameters: Mapping[str, str]) -> None:
    faults = manifest.faults if isinstance(manifest, HarnessManifest) else {}
    if fault := faults.get(ONLY) or faults.get(parameters.get(IMPL, ONLY)):
        raise InputError(fault.cause, fault.remedy, file=fault.file, line=fault.line)


def kat_file(manifest: Manifest, parameters: Mapping[str, str]) -> Path | None:
    """The file of known answers that came with an upstream folder, if it has these inputs."""
    # A record's seed makes the keys first, and says nothing of the coins for a given key.
    if not isinstance(manifest, HarnessManifest) or parameters.get("OPERATION") in _TAKING_COINS:
        return None
    return manifest.kat_files.get(ONLY) or manifest.kat_files.get(parameters.get(IMPL, ONLY))


def self_check_caveat(manifest: Manifest, reference: str | None) -> tuple[str, str] | None:
    """What to say of a pass, if nobody chose to have the code compared only with itself."""
    if not isinstance(manifest, HarnessManifest) or reference != "host":
        return None
    return (
        "The reference is the same C built for the host, so it shares the algorithm's mistakes.",
        "Only known answers show those.",
    )


def usual_axes(manifest: Manifest) -> dict[str, list[str]]:
    """What a sweep ranges over unasked: the implementations of a collection."""
    collects = isinstance(manifest, HarnessManifest) and manifest.is_collection
    return {IMPL: manifest.parameters[IMPL].values} if collects else {}
