"""An edit to TOML changes the one key, however the text is laid out, and keeps every comment."""

import re
import tomllib

from hypothesis import given
from hypothesis import strategies as st

from ibexlab.experiment.toml_text import TomlText

LAYOUTS = [
    "",
    "# c1 alone",
    """\
# c1
format = 1  # c2

# c3 above a table
[inputs.a]  # c4
size = 1 # c5
# c6 within
note = '''
[inputs.b] # no comment
'''

# c7
[ inputs . "b" ]
size = [  # c8
  1, # c9 ]
  2,
]
[[case]]
inputs.a.size = 2
[[case]]  # c10
inputs.a = { size = 3 }
[outputs.a]
size = 4""",
    'inputs.a.size = 1 # c1\ninputs.b = { size = 2, note = "#\\"" }\nformat = 1\n# c2\n[other]\n',
    "inputs = { a = { size = 1 }, b = { size = 2 } } # c1\n",
    "# c1\n[inputs]\na.size = 1\nb = { size = 2 } # c2\n\n[outputs.a]\nsize = 1\n",
    "[inputs.a]\nsize = 1\n[outputs.a] # c1\nsize = 1\n[inputs.b]\nsize = 2\n",
]
TABLES, NAMES = st.sampled_from(["inputs", "outputs"]), st.sampled_from(["a", "b", "c", "d e"])
VALUES = st.integers(0, 99) | st.booleans() | st.text(max_size=6) | st.lists(st.integers(0, 9))
KEYS = st.tuples(TABLES, NAMES, st.sampled_from(["size", "note"])) | st.just(("reference",))
EDITS = (
    st.tuples(st.just("set"), KEYS, VALUES)
    | st.tuples(st.just("remove"), KEYS | st.tuples(TABLES, NAMES))
    | st.tuples(st.just("rename"), st.tuples(TABLES, NAMES), NAMES)
)


def filled(value):
    """In order, and without empty tables, which a dotted key cannot leave behind."""
    if not isinstance(value, dict):
        return value
    return {key: filled(inner) for key, inner in value.items() if filled(inner) != {}}


@given(st.sampled_from(LAYOUTS), st.lists(EDITS, min_size=1, max_size=8))
def test_edits_do_what_they_would_do_to_the_content(layout, edits):
    text = TomlText(layout)
    for verb, key, *arguments in edits:
        table = expected = tomllib.loads(text.text)
        for part in key[:-1]:
            table = table.setdefault(part, {})
        if verb == "set":
            table[key[-1]] = arguments[0]
        elif verb == "remove":
            table.pop(key[-1], None)
        elif key[-1] in table and arguments[0] not in table:
            items = [(arguments[0] if name == key[-1] else name, table[name]) for name in table]
            table.clear()
            table.update(items)
        else:
            continue
        getattr(text, verb)(key, *arguments)
        found, expected = filled(tomllib.loads(text.text)), filled(expected)
        assert found == expected
        for fields in "inputs", "outputs":  # whose order is that of their bytes
            assert list(found.get(fields, ())) == list(expected.get(fields, ()))
        assert re.findall(r"# c\d+", text.text) == re.findall(r"# c\d+", layout)
