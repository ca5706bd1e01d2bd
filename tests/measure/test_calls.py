"""Calls and inclusive cycles, against counts that are known by construction and against timers."""

import xml.etree.ElementTree as ET

import pytest

from calling import ibexlab
from ibexlab import CancelledError, Progress, Session, profile
from ibexlab.chip.memory_map import Observation
from ibexlab.measure import profile as profiling

NOINLINE = "#define FUNCTION __attribute__((noipa))\n"


@pytest.fixture
def profiled(make_experiment, model_target, rtl_target):
    """Profiles on both simulators, and checks that they agree and that all adds up."""

    def run(files, input=None, **options):
        folder = make_experiment(files)
        found, on_rtl = (
            profile(folder, input, target=target, **options)
            for target in (model_target, rtl_target)
        )
        assert found.ok
        assert found.call_tree == on_rtl.call_tree
        assert_flames_add_up(found)
        return found

    return run


def assert_flames_add_up(found):
    frames = found.to_json()["flame_graph"]
    assert sum(f["own_cycles"] for f in frames) == found.cycles
    assert sum(f["cycles"] for f in frames if not f["depth"]) == found.cycles
    for frame in frames:
        span = range(frame["start"], frame["start"] + frame["cycles"])
        callees = (f for f in frames if f["depth"] == frame["depth"] + 1 and f["start"] in span)
        assert frame["cycles"] == frame["own_cycles"] + sum(f["cycles"] for f in callees)


def calls(found):
    return {name: cost.calls for name, cost in found.functions.items()}


def inclusive(found):
    return {name: cost.inclusive_cycles for name, cost in found.functions.items()}


def stacks(found):
    return {" ".join(s.name for s in stack): n for stack, n in found.call_tree.stacks.items()}


RECURSION = (
    NOINLINE
    + """volatile int sink;
FUNCTION void leaf(void) { sink++; }
FUNCTION int fib(int n) { if (n < 2) { leaf(); return n; } int a = fib(n - 1), b = fib(n - 2);
                          sink++; return a + b; }
FUNCTION void odd(int n);
FUNCTION void even(int n) { if (n) odd(n - 1); else leaf(); sink++; }
FUNCTION void odd(int n) { even(n - 1); sink++; }
int main(void) { Trigger(1); fib(10); even(400); Trigger(0); }"""
)


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-Os -msave-restore", "-O2 -march=rv32im"])
def test_recursion_counts_each_cycle_once(profiled, flags):
    found = profiled({"main.c": RECURSION}, flags=flags)
    wanted = {"main": 0, "fib": 177, "leaf": 89 + 1, "even": 201, "odd": 200}
    assert calls(found).items() >= wanted.items()
    total = inclusive(found)
    assert total["main"] == found.cycles
    if "save" not in flags:
        own = {name: cost.cycles for name, cost in found.functions.items()}
        a_leaf = own["leaf"] // 90
        assert total["fib"] == own["fib"] + 89 * a_leaf
        assert total["even"] == own["even"] + own["odd"] + a_leaf
        assert own["odd"] + a_leaf < total["odd"] < total["even"]
    assert max(map(len, found.call_tree.stacks)) <= 6


POINTERS = (
    NOINLINE
    + """volatile int sink;
FUNCTION void a(void) { sink++; }
FUNCTION void b(void) { sink *= 3; a(); }
void (*volatile table[])(void) = {a, b};
FUNCTION void through(int n) { table[n](); }
FUNCTION void choose(int n) {
    switch (n) { case 0: sink += 2; break; case 1: a(); sink--; break; case 2: sink ^= 9; break;
                 case 3: sink <<= 1; break; case 4: sink |= 5; break; case 5: sink &= 7; break; }
}
int main(void) {
    Trigger(1);
    for (int i = 0; i < 6; i++) { through(i & 1); choose(i); }
    table[1]();
    Trigger(0);
}"""
)


def test_tail_calls_pointers_and_switches(profiled):
    found = profiled({"main.c": POINTERS})
    assert calls(found) == {"main": 0, "through": 6, "choose": 6, "b": 4, "a": 8}
    once = found.functions["a"].cycles // 8
    assert {path: n // once for path, n in stacks(found).items() if path.endswith(" a")} == {
        "main through a": 3,
        "main through b a": 3,
        "main b a": 1,
        "main choose a": 1,
    }


MIDWAY = (
    NOINLINE
    + """volatile int sink;
FUNCTION void work(void) { sink++; }
FUNCTION void inner(void) { work(); Trigger(1); work(); sink++; }
static inline __attribute__((always_inline)) void wrapper(void) { inner(); }
FUNCTION void outer(void) { wrapper(); work(); sink++; }
FUNCTION void close(void) { sink++; Trigger(0); sink++; }
int main(void) { outer(); close(); Trigger(1); work(); Trigger(0); }"""
)


def test_a_window_that_opens_in_the_middle_of_a_chain(profiled):
    found = profiled({"main.c": MIDWAY}, window=1)
    assert calls(found).items() >= {"main": 0, "outer": 0, "inner": 0, "work": 2}.items()
    assert {path for path in stacks(found) if path.endswith(("work", "close"))} == {
        "main outer wrapper inner work",
        "main outer work",
        "main close",
    }
    assert inclusive(found)["main"] == found.cycles


def test_longjmp_leaves_several_calls_at_once(profiled):
    source = """#include <setjmp.h>
    jmp_buf back; volatile int sink;
    FUNCTION void deep(int n) { if (!n) longjmp(back, 1); deep(n - 1); sink++; }
    FUNCTION void after(void) { sink++; }
    int main(void) { Trigger(1); if (!setjmp(back)) deep(3); after(); Trigger(0); }"""
    found = profiled({"main.c": NOINLINE + source})
    assert {"main after", "main deep longjmp"} <= stacks(found).keys()
    assert calls(found)["deep"] == 4


ASSEMBLY = """
.macro square r
    mul \\r, \\r, \\r
.endm
.macro count_down r
1:  addi \\r, \\r, -1
    bnez \\r, 1b
.endm
.macro round
    square t1
    jal t0, helper
    square t2
.endm
    .option norvc
    .globl main, first, second
main:
    mv t6, ra
    li a1, 3
    TRIGGER_ON
2:  round
    addi a1, a1, -1
    bnez a1, 2b
    li a1, 4
    count_down a1
    jal first
    TRIGGER_OFF
    mv ra, t6
    li a0, 0
    ret
helper:
    jr t0
first:
    nop
second:
    ret
"""


def test_assembly_with_macros_and_its_own_conventions(profiled):
    found = profiled({"main.S": ASSEMBLY})
    assert calls(found) == {"main": 0, "helper": 3, "first": 1, "second": 1}
    # A multiplication takes 3 cycles, a jump 2, and a branch 3 if it is taken.
    assert {name: (c.calls, c.cycles, c.inclusive_cycles) for name, c in found.macros.items()} == {
        "square": (6, 18, 18),
        "round": (3, 6, 18 + 6 + 6),
        "count_down": (1, 4 + 3 * 3 + 1, 14),
    }
    assert stacks(found)["main round helper"] == 6
    assert stacks(found)["main first second"] == 2


def test_inclusive_cycles_are_what_a_window_around_the_call_counts(session_of):
    source = RECURSION.replace(
        "Trigger(1); fib(10);", "Trigger(1); fib(18); Trigger(0); Trigger(1);"
    )
    session = session_of(source)
    found, first = profiling.profile(session), profiling.profile(session, window=1)
    assert first.cycles > 200_000  # and so arrives in several pieces
    assert (
        inclusive(found)["fib"] == session.run().windows[0].cycles - first.functions["main"].cycles
    )
    assert calls(found)["fib"] == 8361


def test_a_row_leads_to_its_first_cycle(session_of):
    session = session_of(MIDWAY)
    found = profiling.profile(session, window=2)
    table = found.tables()["Functions"]
    point = table.points[[row[0] for row in table.rows].index("work")]
    runner = session.runner()
    with session.target.observing(Observation.ADDRESSES, 1, 0, 100) as observed:
        runner.run_seeded(point.inputs, point.run_seed, session.progress)
        addresses = memoryview(observed())[8:].cast("I").tolist()
    entry = min(each.address for each in found.instructions if each.function == "work")
    assert (point.window, point.cycle) == (1, addresses.index(entry))


BITSLICED = """#define INLINE static inline __attribute__((always_inline))
INLINE uint32_t nand(uint32_t a, uint32_t b) { return ~(a & b); }
INLINE void sub_bytes(uint32_t q[4]) {
    uint32_t t = nand(q[0], q[1]) ^ q[2];
    q[2] = nand(t, q[3]) ^ q[1];
    q[1] = q[0] ^ (q[3] | q[2]);
    q[0] = t;
}
#define TWICE(x) do { x ^= x << 3; x += 7; } while (0)
INLINE void hidden(uint32_t q[4]) {
    TWICE(q[3]);
}
int main(void) {
    uint32_t q[4] = {PROACT_IN[0], PROACT_IN[1], PROACT_IN[2], PROACT_IN[3]};
    Trigger(1);
    for (int i = 0; i < 4; i++) PROACT_PIN(q[i]);
    for (int round = 0; round < 10; round++) { sub_bytes(q); hidden(q); }
    for (int i = 0; i < 4; i++) PROACT_PIN(q[i]);
    Trigger(0);
}"""


@pytest.mark.parametrize("flags", ["-Og", "-Os", "-O2", "-O3 -funroll-loops", "-O2 -flto"])
def test_inlined_calls_are_counted_or_said_to_be_unknown(make_experiment, flags):
    found = profile(make_experiment({"main.c": BITSLICED}), "01020304", flags=flags)
    assert calls(found) == {"main": 0, "sub_bytes": 10, "nand": 20, "hidden": None}
    functions = found.functions
    assert functions["sub_bytes"].inlined
    assert inclusive(found)["sub_bytes"] == functions["sub_bytes"].cycles + functions["nand"].cycles


def test_without_the_compilers_marks_there_is_no_count(make_experiment):
    found = profile(make_experiment({"main.c": BITSLICED}), "01020304", flags="-O0")
    assert calls(found)["sub_bytes"] is None
    assert inclusive(found)["sub_bytes"] > found.functions["sub_bytes"].cycles > 0


@pytest.mark.parametrize(
    ("implementation", "kind", "wanted"),
    [
        ("compact", "functions", {"substitute_and_shift": 10, "mix_column": 36, "sub_byte": 40}),
        ("asm", "macros", {"encrypt_round": 9, "look_up": 9 * 16, "sub_byte": 16 + 40}),
    ],
)
def test_the_steps_of_aes_are_counted(implementation, kind, wanted):
    found = profile("aes", parameters={"IMPL": implementation})
    assert {name: getattr(found, kind)[name].calls for name in wanted} == wanted
    assert_flames_add_up(found)


def test_a_long_profile_can_be_stopped_and_the_simulator_used_again(make_experiment, simulator):
    folder = make_experiment({"main.c": RECURSION.replace("fib(10)", "fib(18)")})
    progress = Progress(lambda step: step.title == "Following the calls" and progress.cancel())
    with pytest.raises(CancelledError):
        profile(folder, target=simulator, progress=progress)
    assert profiling.profile(Session(folder, target=simulator)).functions["fib"].calls == 8361


def test_the_command_prints_and_draws_the_flame_graph(make_experiment, tmp_path):
    folder, chart = make_experiment({"main.c": POINTERS}), tmp_path / "flames.svg"
    status, text, _ = ibexlab("profile", folder, "--chart", chart)
    assert status == 0
    assert "· · · a " in text
    assert {"main", "through", "choose"} <= {each.text for each in ET.parse(chart).iter()}
    report = ibexlab("profile", folder, "--json")[1]
    (main,) = (row for row in report["functions"] if row["name"] == "main")
    assert (main["calls"], main["inclusive_cycles"]) == (0, report["cycles"])


def test_macros_are_followed_on_a_core_that_only_the_rtl_has():
    found = profile("aes", parameters={"IMPL": "vector"}, window="cipher")
    assert found.provenance.engine == "rtl"
    rounds = {name: found.macros[name].calls for name in ("add_round_key", "mix_columns")}
    assert rounds == {"add_round_key": 11, "mix_columns": 9}
    assert_flames_add_up(found)
