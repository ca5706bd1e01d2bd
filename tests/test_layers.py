"""Imports point one way, and only the front ends talk to the user."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[1] / "app" / "ibexlab"
FOUNDATION = [
    "version",
    "lazy",
    "installation",
    "errors",
    "limits",
    "arguments",
    "paths",
    "progress",
    "narration",
    "threads",
    "presentation",
    "files",
    "tools",
    "cache",
]
BACK_END = [
    "chip",
    "experiment",
    "toolchain",
    "gateware",
    "targets",
    "measure",
    "boards",
    "doctor",
    "desktop",
    "api",
    "traces",
]
LAYERS = [*FOUNDATION, *BACK_END, "public", "__init__", "gui", "cli", "completion", "__main__"]
FRONT_END_LIBRARIES = {"PySide6", "pyqtgraph", "typer", "rich"}


def nodes_of(layer):
    for file in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        yield from ast.walk(ast.parse(file.read_text(encoding="utf-8")))


def imports_of(layer):
    for node in nodes_of(layer):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_every_module_has_a_layer():
    assert {
        file.relative_to(PACKAGE).parts[0].removesuffix(".py") for file in PACKAGE.rglob("*.py")
    } == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer):
    used = {name[1] for name in imports_of(layer) if name[0] == "ibexlab"}
    assert used <= set(LAYERS[: LAYERS.index(layer) + 1])


@pytest.mark.parametrize("layer", [*FOUNDATION, *BACK_END, "public", "__init__"])
def test_nothing_below_the_front_ends_prints_or_knows_their_libraries(layer):
    assert not {name[0] for name in imports_of(layer)} & FRONT_END_LIBRARIES
    names = {ast.unparse(n) for n in nodes_of(layer) if isinstance(n, ast.Name | ast.Attribute)}
    assert not names & {"print", "sys.stdout", "sys.stderr"}
