"""Imports point one way, and only the front ends talk to the user."""

import ast
import functools
import graphlib
import importlib
from pathlib import Path

import pytest

import ibexlab
from ibexlab._moved import MOVED

PACKAGE = Path(__file__).resolve().parents[1] / "app" / "ibexlab"
BACK_END = [
    "version",
    "base",
    "library",
    "chip",
    "experiment",
    "toolchain",
    "gateware",
    "targets",
    "measure",
    "traces",
    "reporting",
    "debugger",
    "doctor",
    "desktop",
    "api",
    "_moved",
    "__init__",
]
LAYERS = [*BACK_END, "gui", "cli", "completion", "__main__"]
FRONT_END_LIBRARIES = {"PySide6", "pyqtgraph", "typer", "rich"}
# They only gather the public names, which load on first use.
FACADES = {"ibexlab", "ibexlab.traces", "ibexlab.library"}


@functools.cache
def nodes_of(module):
    """Only the kinds that the rules are about."""
    kinds = ast.Import, ast.ImportFrom, ast.Name, ast.Attribute, ast.Compare
    tree = ast.parse(MODULES[module].read_text(encoding="utf-8"))
    return [node for node in ast.walk(tree) if isinstance(node, kinds)]


MODULES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): file
    for file in PACKAGE.rglob("*.py")
}


def layer_of(module):
    return [*module.split("."), "__init__"][1]


def name_in(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def imports_of(module):
    """Also those inside functions, and those for the type checker."""
    for node in nodes_of(module):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            for inner in (f"{node.module}.{alias.name}" for alias in node.names):
                yield inner if inner in MODULES else node.module


@functools.cache
def our_imports():
    modules = MODULES.keys() - FACADES
    return {module: MODULES.keys() & imports_of(module) for module in modules}


def test_every_module_has_a_layer():
    assert set(map(layer_of, MODULES)) == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_below_it(layer):
    used = {
        name
        for module, names in our_imports().items()
        if layer_of(module) == layer
        for name in names
    }
    assert set(map(layer_of, used)) <= set(LAYERS[: LAYERS.index(layer) + 1])


def test_no_import_leads_in_a_circle():
    graphlib.TopologicalSorter(our_imports()).prepare()  # raises, and names the cycle


def test_only_old_programs_use_the_first_names_of_moved_modules():
    moved = {f"ibexlab.{name}" for name in MOVED}
    assert not moved & MODULES.keys()
    assert not moved & {name for module in MODULES for name in imports_of(module)}
    for name in moved:
        importlib.import_module(name)
    assert importlib.import_module("ibexlab.errors").InputError is ibexlab.InputError


@pytest.mark.parametrize("layer", BACK_END)
def test_nothing_below_the_front_ends_prints_or_knows_their_libraries(layer):
    for module in (module for module in MODULES if layer_of(module) == layer):
        assert not {name.partition(".")[0] for name in imports_of(module)} & FRONT_END_LIBRARIES
        last_words = {"print", "stdout", "stderr"}
        nodes = (node for node in nodes_of(module) if name_in(node) in last_words)
        assert not set(map(ast.unparse, nodes)) & {"print", "sys.stdout", "sys.stderr"}


def test_only_the_targets_know_which_of_them_is_a_simulator():
    """The others ask what a target can do: `observable`, `is_exclusive`, `observer_of`."""
    links = {"Simulator", "SimulatorLink", "SIMULATOR", "on_board"}
    for module in (module for module in MODULES if layer_of(module) != "targets"):
        for node in nodes_of(module):
            assert name_in(node) not in links, f"{module}:{node.lineno}"
            if isinstance(node, ast.Compare) and "target" in ast.unparse(node):
                assert "'sim'" not in ast.unparse(node), f"{module}:{node.lineno}"
