"""The branches of #if are found where they were put, among all that can hide or mimic one."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibexlab.toolchain.branches import branches, directives

FILLERS = st.sampled_from(
    [
        "int x;",
        "",
        "/*\n#if 0\n*/",
        "// \\\n#endif",
        'char *s = "/*";',
        "char c = '\"'; /* \"\n#else */",
        "#define A \\\n#endif",
        "# iffy comment, isn't it",
    ]
)
OPENERS = st.sampled_from(["#if A", " #  ifdef B /*\n*/", "#if A && \\\n B", "/**/#if(A)//x"])
TREES = st.recursive(
    FILLERS, lambda inner: st.tuples(OPENERS, st.lists(st.lists(inner, max_size=3), min_size=1))
)


def write(tree, lines, expected):
    if isinstance(tree, str):
        lines += tree.split("\n")
        return
    opener, bodies = tree
    for index, body in enumerate(bodies):
        lines += ("#elif C" if index else opener).split("\n")
        first = len(lines) + 1
        for part in body:
            write(part, lines, expected)
        expected.append((first, len(lines)))
    lines.append("#endif")


@pytest.mark.slow
@given(st.lists(TREES, max_size=4))
def test_branches_are_where_they_were_written(trees):
    lines, expected = [], []
    for tree in trees:
        write(tree, lines, expected)
    assert branches(list(directives("\n".join(lines)))) == expected


@given(st.text(alphabet="#ifelsnd \n\\/*\"'\0", max_size=60))
def test_any_text_has_branches_within_it(text):
    for first, last in branches(list(directives(text))):
        assert 2 <= first <= last + 1 <= text.count("\n") + 1
