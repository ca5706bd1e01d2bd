"""Mistakes in experiment.toml, and the starters."""

import pytest

from ibexlab import InputError, Session, create_experiment, open_experiment

MISTAKES = [
    ("sources = [main.c]", "not valid TOML", 1),
    ("description = \u201cquoted\u201d", "left double quotation mark", 1),
    ('\nsource = ["main.c"]', "Did you mean sources", 2),
    ('heap = "big"', "heap: should be an integer", 1),
    ("max_cycles = 0", "greater than 0", 1),
    ("format = 2", "Update Ibex Lab", 1),
    ('sources = ["mian.c"]', "matches no", 1),
    ('exclude = ["*.c"]', "Check exclude", None),
    ('include_dirs = ["nowhere"]', "not a folder", 1),
    ('flags = ["-D\'x"]', "quotation", 1),
    ('flags = ["-fno-such-thing"]', "-fno-such-thing", None),
    ('sources = ["{V}.c"]', "is no parameter", 1),
    ("[inputs.key]", "has no size", 1),
    ("[inputs.key]\nsize = 1\nexclude = []", "no such key", 3),
    ("[inputs.my-key]\nsize = 1", "not a C identifier", 1),
    ("[inputs.int]\nsize = 1", "inputs.int: .*keyword", 1),
    ("[inputs.input]\nsize = 1025", "buffer of 1024", 1),
    ("[inputs.key]\nsize = 70000", "too large for data memory", 1),
    ('[inputs.key]\nsize = 2\nexample = "00"', "has 1 bytes", 3),
    ('[inputs.key]\nsize = 1\nexample = "0g"', "column", 3),
    ("[inputs.a]\nsize = 1\n[inputs.b]\nsize = 1", "primary = true", 1),
    ('[outputs.o]\nmax_size = 4\nlength_of = "inptu"', "Did you mean input", 3),
    ("[parameters.N]\nvalues = [1, 2]\ndefault = 3", "no value 3", 3),
    ("[[case]]\nwhen = {N = 1}", "no such parameter", 2),
    ('windows = ["round", "round"]', "windows: .*twice", 1),
]


@pytest.mark.parametrize(("manifest", "message", "line"), MISTAKES)
def test_a_mistake_is_named_with_its_line(session_of, manifest, message, line):
    with pytest.raises(InputError, match=message) as caught:
        session_of({"experiment.toml": manifest, "main.c": "int main(void) {}"}).build()
    assert caught.value.line == line


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_may_be_saved_on_windows(make_experiment, encoding):
    text = 'description = "clé"\r\nheap = 16\r\n'
    manifest = open_experiment(make_experiment({"experiment.toml": text.encode(encoding)})).manifest
    assert (manifest.description, manifest.heap) == ("clé", 16)


def test_latin_1_may_stand_in_a_comment_but_in_no_value(make_experiment):
    folder = make_experiment({"experiment.toml": b"heap = 16 # cl\xe9\n"})
    assert open_experiment(folder).manifest.heap == 16
    (folder / "experiment.toml").write_bytes(b"heap = 16\ndefines = ['NAME=\"cl\xe9\"']\n")
    with pytest.raises(InputError, match=r"defines.*not UTF-8") as caught:
        open_experiment(folder)
    assert caught.value.line == 2


def test_parameters_become_defines(session_of):
    manifest = """
    [parameters.BITS]
    values = [128, 256]
    [parameters.MODE]
    values = ["plain", "fast"]
    defines = {fast = ["EXTRA=1"]}
    """
    source = "#ifndef EXTRA\n#define EXTRA 0\n#endif\nint main(void) { return BITS + EXTRA; }"
    files = {"experiment.toml": manifest, "main.c": source}
    assert session_of(files).run().exit_code == 128
    assert session_of(files, parameters={"BITS": 256, "MODE": "fast"}).run().exit_code == 257
    with pytest.raises(InputError, match="Allowed: 128, 256"):
        session_of(files, parameters={"BITS": 192})


@pytest.mark.parametrize(("template", "output"), [("c", "01"), ("asm", "ff")])
def test_a_starter_runs_and_matches_its_reference(tmp_path, simulator, template, output):
    session = Session(create_experiment(tmp_path / "a/é b", template), target=simulator)
    result = session.run(bytes(16))
    assert (result.output.hex(), result.match, result.warnings) == (output * 16, True, ())
    assert session.program.diagnostics == ()


def test_a_starter_never_overwrites(make_experiment):
    folder = make_experiment({"main.c": "mine"})
    for place in folder, folder / "main.c", folder / "main.c/below":
        with pytest.raises(InputError):
            create_experiment(place)
    assert [file.read_text() for file in folder.iterdir()] == ["mine"]
