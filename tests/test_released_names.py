"""A program that was written against the first release still finds all that it uses."""

import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

RELEASED = re.findall(
    r"^(\w\S+) ([\w.:]+)(\(.*\))?\n((?: .*\n)*)",
    Path(__file__).with_name("released_names.txt").read_text(),
    re.MULTILINE,
)


def assert_takes(function, arguments):
    """By position, by name, and without those that had a default."""
    signature, words = inspect.signature(function), arguments.strip("()").split()
    names = [word.rstrip("=") for word in words]
    positional = names[: next((at for at, name in enumerate(names) if "*" in name), None)]
    assert list(signature.bind_partial(*positional).arguments) == positional
    signature.bind(**{name: None for name in names if "*" not in name})
    signature.bind(**{word: None for word in words if word.isidentifier()})
    assert {name.strip("*") for name in names} - {""} <= signature.parameters.keys()


def attributes_of(kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("ibexlab")]
    assigned = re.findall(r"self\.(\w+)(?::.*)? = ", "".join(map(inspect.getsource, ours)))
    return {*dir(kind), *assigned, *(n for base in ours for n in inspect.get_annotations(base))}


@pytest.mark.parametrize(
    ("name", "module", "arguments", "members"), RELEASED, ids=[row[0] for row in RELEASED]
)
def test_a_name_is_where_it_was_with_its_arguments_and_members(name, module, arguments, members):
    package, _, short = name.rpartition(".")
    public = pkgutil.resolve_name(f"{package}:{short}")
    assert short in importlib.import_module(package).__all__
    assert pkgutil.resolve_name(module if ":" in module else f"{module}:{short}") is public
    if arguments and name != "ibexlab.Program":  # which has a test of its own
        assert_takes(public, arguments)
    known = attributes_of(public) if members else ()
    for member, its_arguments in re.findall(r"(\w+)(\(.*\))?", members):
        assert member in known
        if its_arguments:
            assert_takes(getattr(public, member), its_arguments)


def test_what_compare_profiles_returns_is_beside_it():
    from ibexlab.measure.profile import Difference

    assert Difference("main", before=7, after=5).change == -2


def test_a_program_takes_its_arguments_as_it_did():
    from ibexlab import Program

    given = {"code": (), "data": (), "files": {"code.vmem": Path("c")}, "description": None}
    given |= {"code_bytes": 4, "data_bytes": 0, "stack_top": 8, "diagnostics": ("careful",)}
    given |= {"dependencies": (Path("main.c"),)}
    for program in Program(**given), Program(*given.values()):
        assert {name: getattr(program, name) for name in given} == given
