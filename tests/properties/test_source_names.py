"""However broken a source is, a definition is found only where its name stands."""

from hypothesis import given
from hypothesis import strategies as st

from ibexlab.gui.editor import languages
from ibexlab.gui.editor.definitions import definitions

PIECES = [
    *"(){}[];:,=*\"'#\\ \né😀",
    *["/*", "*/", "//", "int ", "struct ", "typedef ", "enum ", "logic ", "module "],
    *["\n#define ", "\n.macro ", "\n.equ ", "one", "two ", "1", "f(void)"],
]
LANGUAGES = st.sampled_from([languages.C, languages.ASSEMBLY, languages.SYSTEMVERILOG])


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), LANGUAGES)
def test_a_definition_is_where_its_name_is(text, language):
    lines = text.split("\n")
    for found in definitions(text, language):
        assert found.name and 1 <= found.line <= len(lines)
        if found.kind != "macro":  # whose name may follow a continued line
            assert lines[found.line - 1][found.column :].startswith(found.name)
