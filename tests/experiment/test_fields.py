"""Named fields and parameters, as a manifest declares them and a program sees them."""

import random

import pytest

from ibexlab import InputError, open_experiment
from matrices import combinations

FIELDS = """
[inputs]
odd = { size = 3, example = "010203" }
big = { max_size = 5000, primary = true }
words = { max_size = 12, multiple_of = 4, example = "@words.bin" }
[outputs]
first.size = 1
copy = { max_size = 5000, length_of = "big" }
chosen.max_size = 7
"""
IN_C = """int main(void) {
    proact_out.first[0] = proact_in.odd[2] + PROACT_IN_LENGTH(odd);
    for (size_t i = 0; i < proact_input_length(); i++) proact_out.copy[i] = ~proact_in.big[i];
    proact_out.chosen[0] = proact_in.words[4];
    if (proact_in.big_length) proact_out.chosen_length = proact_in.words_length / 4;
    return 0;
}"""
IN_ASSEMBLY = """.globl main
main:
    la t1, proact_in_odd + 2
    lbu t0, (t1)
    addi t0, t0, 3
    la t1, proact_out_first
    sb t0, (t1)
    la t1, proact_in_big_length
    lw a2, (t1)
    beqz a2, 2f
    la a0, proact_in_big
    la a1, proact_out_copy
    add a2, a2, a0
1:  lbu t0, (a0)
    not t0, t0
    sb t0, (a1)
    addi a0, a0, 1
    addi a1, a1, 1
    bne a0, a2, 1b
    la t1, proact_in_words + 4
    lbu t0, (t1)
    la t1, proact_out_chosen
    sb t0, (t1)
    la t1, proact_in_words_length
    lw t0, (t1)
    srli t0, t0, 2
    la t1, proact_out_chosen_length
    sw t0, (t1)
2:  li a0, 0
    ret
"""
N = "parameters.N.values = [1, 2]\n"


@pytest.mark.parametrize("source", [{"main.c": IN_C}, {"main.S": IN_ASSEMBLY}], ids=["C", "asm"])
def test_fields_of_every_kind_arrive_and_return(session_of, source):
    session = session_of({"experiment.toml": FIELDS, "words.bin": b"abcdefgh", **source})
    for length in 5000, 1, 0, 1025:
        big = random.Random(length).randbytes(length)
        result = session.run(big)
        copy, chosen = bytes(byte ^ 255 for byte in big), b"e\0" if big else b""
        assert result.fields == {"first": b"\6", "copy": copy, "chosen": chosen}
        assert result.output == b"\6" + copy + chosen
    for name, size in ("big", 5001), ("odd", 2), ("words", 6):
        with pytest.raises(InputError, match=f"{name} takes .* but got {size}"):
            session.run(fields={name: bytes(size)})


def test_a_declared_output_buffer_has_the_primary_inputs_length(session_of):
    manifest = "inputs.text.max_size = 8\noutputs.output.max_size = 8"
    source = "int main(void) { PROACT_OUT[1] = proact_in.text[0]; return 0; }"
    assert (
        session_of({"experiment.toml": manifest, "main.c": source}).run(b"abc").output == b"\0a\0"
    )


def test_sources_follow_a_parameter_out_of_the_folder(make_experiment, session_of):
    tree = {f"{name}/f.c": '#include "api.h"\nint f(void) { return V; }' for name in ("ref", "opt")}
    tree |= {"ref/api.h": "#define V 3", "opt/api.h": "#define V 4", "ref/genkat.c": "int main;"}
    make_experiment(tree, "upstream")
    manifest = """
    sources = ["main.c", "../upstream/{IMPL}/*.c"]
    exclude = ["../upstream/*/genkat.c"]
    parameters.IMPL.values = ["ref", "opt"]
    """
    files = {"experiment.toml": manifest, "main.c": "int f(void); int main(void) { return f(); }"}
    codes = [session_of(files, parameters={"IMPL": i}).run().exit_code for i in ("ref", "OPT")]
    assert codes == [3, 4]


def test_only_combinations_that_make_sense_exist(make_experiment):
    manifest = """
    parameters.A.values = ["x", "y"]
    parameters.B = { values = [0, 1, 2], only_when = { A = "y" } }
    forbid = [{ when = { B = 2 }, reason = "Too large." }]
    """
    experiment = open_experiment(make_experiment({"experiment.toml": manifest}))
    assert ["".join(c.values()) for c in combinations(experiment.manifest)] == ["x0", "y0", "y1"]
    with pytest.raises(InputError, match="applies only with A=y"):
        experiment.configure({"B": 1})
    with pytest.raises(InputError, match="Too large"):
        experiment.configure({"A": "y", "B": 2})


@pytest.mark.parametrize(
    ("manifest", "message", "line"),
    [
        ("inputs = 3", "inputs: should be a table", 1),
        ('inputs = ["key"]', "inputs: should be a table", 1),
        ("[inputs]\nkey = 16", "inputs.key: should be a table", 2),
        ("[inputs.a]\nsize = -1", "greater than or equal to 0", 2),
        ("[inputs.a]\nsize = true", "should be an integer", 2),
        ("[inputs.a]\nsize = 1\nmax_size = 2", "both size and max_size", 1),
        ("[inputs.a]\nsize = 5\nmultiple_of = 4", "no length fits", 1),
        ("[inputs.a]\nmin_size = 5\nmax_size = 4", "no length fits", 1),
        ("[inputs.a]\nsize = 1\nexample = 11", "should be a string", 3),
        ('[inputs.a]\nsize = 1\nexample = "@gone.bin"', "Cannot read", 3),
        ('[inputs.a]\nsize = 1\nreference = "host"', "above the first", 3),
        ("[outputs.a]\nmax_size = 1\n[outputs.a_length]\nsize = 1", "length of another", 3),
        (N + "[inputs.N]\nsize = 1", "taken by a parameter", 2),
        ("[outputs.o]\nsize = 1\nprimary = true", "Allowed: description, length_of", 3),
        ('windows = ["a"]\nmain_window = "b"', "Allowed: a", 2),
        ("[parameters.N]", "values: this key is required", 1),
        ("[parameters]\nN = [1, 2]", "parameters.N: should be a table", 2),
        ("[parameters.N]\nvalues = []", "at least 1", 2),
        ("[parameters.N]\nvalues = [1, 1]", "twice", 2),
        ("[parameters.length]\nvalues = [1]", "Call it LENGTH", 1),
        ('[parameters.N]\nvalues = [1]\ndefines = { 2 = "X" }', "no value 2", 3),
        ("[parameters.N]\nvalues = [1]\nonly_when = { M = 1 }", "no such parameter", 3),
        (N + "[[case]]\nwhen.N = 1\n[[case]]\nwhen.N = 3", r"case\[2\].when.N", 5),
        (N + "[[case]]\nheap = 1", "when: this key is required", 2),
        (N + "[[case]]\nwhen.N = 1\ninputs.a.sise = 1", "Did you mean size", 4),
        (N + "[case]\nwhen.N = 1", "should be a list", 2),
        (N + "[[forbid]]\nwhen.N = 1", "reason: this key is required", 2),
        (N + "[sweeps.s]\nset.N = [1, 3]", "no value 3", 3),
        (N + "[sweeps.s]\ncells = [{ M = 1 }]", "no such parameter", 3),
        (N + "[sweeps.s]\nbaseline.M = 1", "no such parameter", 3),
        ("[sweeps.s]\nlength = [1]", "Did you mean lengths", 2),
        ('[vectors]\ndirection = "up"', "'encrypt' or 'decrypt'", 2),
        ('[vectors]\nunused = ["iv"]', "no field iv", 2),
        ('[vectors]\nnames.inptu = "X"', "Did you mean input", 2),
    ],
)
def test_a_mistake_names_its_key_and_line(make_experiment, manifest, message, line):
    with pytest.raises(InputError, match=message) as caught:
        open_experiment(make_experiment({"experiment.toml": manifest})).configure()
    assert caught.value.line == line
