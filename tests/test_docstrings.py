"""Every public function says what its arguments are."""

import inspect
import re

import pytest

import ibexlab.api
import ibexlab.library
import ibexlab.traces

PUBLIC = {
    name: getattr(module, name)
    for module, names in [
        (ibexlab.api, ibexlab.api.__all__),
        (ibexlab.traces, dir(ibexlab.traces)),
        (ibexlab.library, ibexlab.library.__all__),
    ]
    for name in names
    if not name.startswith("_")
}


def functions_of(name, public):
    if inspect.isfunction(public):
        yield name, public
    elif inspect.isclass(public):
        for method, function in inspect.getmembers(public, inspect.isroutine):
            if not method.startswith("_"):
                yield f"{name}.{method}", function


FUNCTIONS = {
    name: function
    for item in PUBLIC.items()
    for name, function in functions_of(*item)
    if (getattr(function, "__module__", None) or "").startswith("ibexlab")
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_names_each_argument(name):
    text = inspect.getdoc(FUNCTIONS[name]) or ""
    arguments = inspect.signature(FUNCTIONS[name]).parameters.keys() - {"self"}
    assert not {each for each in arguments if not re.search(rf"`{each}`|^ *\**{each}:", text, re.M)}
