"""What GDB prints of nested arrays and structures is taken apart as it was put together."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibexlab.debugger.values import Variable

LEAVES = st.integers(0, 2**32).map(hex) | st.sampled_from(["<optimized out>", "<error: a, b>"])
NAMES = st.from_regex(r"[a-z_]{1,5}", fullmatch=True)
TREES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, min_size=1) | st.dictionaries(NAMES, inner, min_size=1),
    max_leaves=20,
)


def printed(tree):
    if isinstance(tree, dict):
        return "{" + ", ".join(f"{name} = {printed(part)}" for name, part in tree.items()) + "}"
    return "{" + ", ".join(map(printed, tree)) + "}" if isinstance(tree, list) else tree


def rebuilt(value):
    if not (parts := value.parts()):
        return value.text
    if parts[0].name == "[0]":
        return list(map(rebuilt, parts))
    return {part.name: rebuilt(part) for part in parts}


@pytest.mark.slow
@given(TREES)
def test_a_printed_value_gives_its_tree_again(tree):
    assert rebuilt(Variable("v", "v", printed(tree))) == tree


@given(st.text("{}<>(),=. x0"))
def test_no_text_is_an_error(text):
    assert all(part.expression for part in Variable("v", "v", "{" + text + "}").parts())


def test_a_part_has_the_expression_that_gives_it():
    words, first = Variable("*p", "*p", "{words = {0x1, 0x2...}, {first = 0x3}}").parts()
    assert (words.parts()[1][1:3], first.expression) == (("((*p).words)[1]", "0x2"), "(*p).first")
