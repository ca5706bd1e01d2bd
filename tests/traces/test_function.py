"""Capturing a function by its name. The cycles are worked out by hand from Ibex's timing."""

import re

import numpy as np
import pytest

from campaigns import answer, assembly, assert_same_rows, column, record, refusal
from ibexlab.base.errors import InputError
from ibexlab.traces import function_call


def program(window, functions):
    """A jump takes 2 cycles. `functions` lie behind main."""
    files = assembly(f"mv s1, ra\n{window}\nmv ra, s1")
    return files | {"main.S": files["main.S"] + functions}


CALLS = program(
    "jal outer\njal leaf\njal tail\nli a2, 2\njal recursive\njal t3, own_link\nli a2, 3\njal loop",
    """
outer:      mv s2, ra; jal leaf; mv ra, s2; ret
leaf:       nop; nop; nop; ret
tail:       nop; j leaf
recursive:  addi sp, sp, -16; sw ra, 0(sp); addi a2, a2, -1; beqz a2, 1f; jal recursive
1:          lw ra, 0(sp); addi sp, sp, 16; ret
own_link:   nop; jr t3
loop:       addi a2, a2, -1; bnez a2, loop; ret
unused:     ret
""",
)
RANGES = {
    ("outer", 1): (3, 14, 1),
    ("leaf", 1): (6, 11, 3),
    ("leaf", 2): (16, 21, 3),
    ("leaf", 3): (26, 31, 3),
    ("tail", 1): (23, 31, 1),
    ("recursive", 1): (34, 58, 1),
    ("own_link", 1): (60, 63, 1),
    ("loop", 1): (66, 78, 1),
}


def test_a_call_lasts_from_its_entry_to_its_return(session_of):
    session = session_of(CALLS)
    inputs = session.program.interface.complete()
    for (name, number), expected in RANGES.items():
        call = function_call.find_call(session, inputs, 0, 79, name, number)
        assert (call.first_cycle, call.end_cycle, call.calls) == expected, name
        assert not call.warnings


def test_a_call_may_be_long_and_be_left_as_longjmp_does(session_of):
    functions = """
outer:  mv s2, ra; jal inner; ret
inner:  addi a2, a2, -1; bnez a2, inner; jr s2
"""
    session = session_of(program("lui a2, 5\njal outer\nnop\nj label\nlabel:", functions))
    run = session, session.program.interface.complete(), 0, session.run().cycles
    end = 7 + 4 * 0x5000  # beyond what the simulator hands over at once
    for name, first in ("outer", 4), ("inner", 7):
        call = function_call.find_call(*run, name, 1)
        assert (call.first_cycle, call.end_cycle, call.warnings) == (first, end, [])
    with pytest.raises(InputError, match="a label that nothing calls"):
        function_call.find_call(*run, "label", 1)


def test_a_return_may_be_the_last_of_the_window(session_of):
    files = assembly("TRIGGER_OFF\nTRIGGER_ON\njal t3, tail")
    files["main.S"] += ".globl leaf\ntail: j leaf\nleaf: nop; jr t3\n"
    session = session_of(files)
    for name, first in ("tail", 2), ("leaf", 4):
        call = function_call.find_call(session, session.program.interface.complete(), 1, 7, name, 1)
        assert (call.first_cycle, call.end_cycle, call.warnings) == (first, 7, [])


@pytest.mark.slow
def test_the_rows_are_those_of_the_calls_cycles_and_reports_say_which(make_experiment, tmp_path):
    start = ["capture", make_experiment(CALLS), "--traces"]
    named = ["--out", tmp_path / "named", "--function", "leaf", "--call", 2]
    check = answer(*start, 9, *named, "--check")
    assert check["call"] == {
        "function": "leaf",
        "number": 2,
        "calls": 3,
        "first_cycle": 16,
        "end_cycle": 21,
    }
    answer(*start, 9, *named)
    done = answer(*start, 20, *named, "--resume")
    assert "16:21 are captured, leaf's call 2 of 3" in done["settings"]["window"]
    assert not any("constant-time" in warning for warning in done["warnings"])
    answer(*start, 20, "--out", tmp_path / "counted", "--cycles", "16:21")
    assert_same_rows(tmp_path / "named", tmp_path / "counted")
    assert "--call 2, not 1" in refusal(*start, 30, *named[:-1], 1, "--resume")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--function", "laef"], "no function called 'laef'.* Did you mean leaf"),
        (["--function", "unused"], "does not call unused in this window"),
        (["--function", "main"], "opens inside main"),
        (["--function", "leaf", "--call", 4], "has 3 calls of leaf"),
        (["--function", "leaf", "--cycles", "1:5"], "both give a range"),
        (["--call", 2], "of which function"),
    ],
)
def test_what_cannot_be_found_is_explained(make_experiment, options, words):
    error = answer("capture", make_experiment(CALLS), "--check", *options, status=2)["error"]
    assert re.search(words, " ".join(map(str, error.values())))


IN_C = """volatile int v = 3;
static inline __attribute__((always_inline)) int folded(int x) { return x * x + 5; }
static __attribute__((noinline)) int cloned(int x, int y) { return x * y + v; }
__attribute__((noinline)) void closing(void) { v++; Trigger(0); v++; }
int main(void) { Trigger(1); v = folded(v); v = cloned(v, 77); closing(); return 0; }"""


@pytest.mark.slow
def test_functions_in_c(make_experiment, session_of, tmp_path):
    session = session_of(IN_C)
    campaign = record(session, tmp_path / "cloned", 3, function="cloned")
    instructions = [campaign.instruction_at(sample) for sample in range(campaign.samples)]
    assert {one.function for one in instructions} == {"cloned"}
    assert instructions[-1].text == "ret"
    closing = record(session, tmp_path / "closing", 3, function="closing")
    assert closing.details["plan"]["end_cycle"] == closing.details["window_cycles"]
    assert any("closes before closing returns" in warning for warning in closing.warnings)
    folder = session.configuration.experiment.path
    assert "folded is inlined" in refusal("capture", folder, "--check", "--function", "folded")


IN_CXX = """#define CALLED __attribute__((noinline))
volatile int v = 3;
namespace toy {
struct Cipher { CALLED int encrypt(int x) const { return x * v; } };
template <int N> CALLED int rotate(int x) { return x << N | v; }
CALLED int mix(int x) { return x + v; }
CALLED int mix(int x, int y) { return x * y + v; }
static CALLED int cloned(int x, int y) { return x * y - v; }
inline __attribute__((always_inline)) int folded(int x) { return x * x + 5; }
}
using namespace toy;
int main() {
    Trigger(1);
    v = Cipher().encrypt(v); v = rotate<4>(v); v = mix(v); v = mix(v, v); v = cloned(v, 77);
    v = folded(v);
    Trigger(0);
}"""


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_functions_in_cxx(session_of, compiler):
    session = session_of({"main.cpp": IN_CXX, "experiment.toml": f'compiler = "{compiler}"'})
    inputs, cycles = session.program.interface.complete(), session.run().cycles

    def start(name):
        return function_call.find_call(session, inputs, 0, cycles, name, 1).first_cycle

    in_turn = ["encrypt", "rotate", "mix(int)", "toy::mix(int, int)", "cloned"]
    starts = list(map(start, in_turn))
    assert starts == sorted(set(starts))
    assert start("Cipher::encrypt") == start("toy::Cipher::encrypt(int) const") == starts[0]
    assert start("rotate<4>") == starts[1]
    assert start("_ZN3toy3mixEi") == starts[2]
    for name, words in ("mix", "2 functions"), ("folded", "is inlined"), ("crypt", "no function"):
        with pytest.raises(InputError, match=words):
            start(name)


@pytest.mark.parametrize("first_odd", [3, 150])
def test_a_row_of_another_length_draws_a_warning(session_of, tmp_path, first_odd):
    files = program("andi a2, a1, 1\nbnez a2, 1f\nnop\n1: jal leaf", "leaf: nop; ret\n")
    (inputs := tmp_path / "inputs.txt").write_text("00000000\n" * first_odd + "01000000\n")
    campaign = record(session_of(files), tmp_path / "c", None, function="leaf", inputs_file=inputs)
    assert np.ptp(column(campaign, "cycles")) == 1
    (warning,) = [warning for warning in campaign.warnings if "constant-time" in warning]
    assert warning.startswith(f"First in row {first_odd}:")
