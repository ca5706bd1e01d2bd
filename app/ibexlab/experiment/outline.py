"""What an experiment offers: its parameters, fields, windows and sweeps."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ibexlab.experiment.interface import Interface
from ibexlab.experiment.manifest import Manifest
from ibexlab.experiment.parameters import defaults


def outline(manifest: Manifest, interface: Interface) -> dict[str, Any]:
    return {
        "description": manifest.description,
        "parameters": {
            name: {"values": manifest.parameters[name].values, "default": default}
            for name, default in defaults(manifest).items()
        },
        "inputs": {field.name: field.sizes for field in interface.inputs},
        "outputs": {field.name: field.sizes for field in interface.outputs},
        "windows": list(interface.windows),
        "sweeps": {name: sweep.description for name, sweep in manifest.sweeps.items()},
    }


def outline_rows(found: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for name, parameter in found["parameters"].items():
        values = ", ".join(parameter["values"])
        yield f"parameter {name}", f"{values} (default {parameter['default']})"
    yield from ((f"input {name}", sizes) for name, sizes in found["inputs"].items())
    yield from ((f"output {name}", sizes) for name, sizes in found["outputs"].items())
    yield "windows", ", ".join(found["windows"]) or "unnamed"
    yield from ((f"sweep {name}", text) for name, text in found["sweeps"].items())
