"""The call stack of a run that traps, aborts or meets the cycle limit."""

import pytest

from ibexlab import Session
from ibexlab.measure.verify import verify

NESTED = """#include <assert.h>
#define APART __attribute__((noinline))
static inline int inner(volatile int *p) { FAULT; return (int)p; }
APART int leaf(volatile int *p) {
    return inner(p) + 1;
}
APART int passing(volatile int *p) { return leaf(p + 1); }
static inline int wrapper(volatile int *p) { return 3 * passing(p); }
int main(void) {
    return wrapper((int *)(4 * PROACT_IN[0]));
}
"""


def stack_of(result):
    return [str(frame) for frame in result.call_stack]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(
    ("fault", "status"),
    [("*p = 0", "trap"), ("while (!((volatile uint8_t *)PROACT_IN)[1])", "timeout")],
)
def test_through_inlining_and_a_tail_call(session_of, compiler, fault, status):
    session = session_of(NESTED.replace("FAULT", fault), compiler=compiler, max_cycles=5000)
    result = session.run(b"\1")
    assert result.status == status
    assert stack_of(result) == [
        "inner at main.c:3 (inlined)",
        "leaf at main.c:5",
        "passing (left by a tail call)",
        "wrapper at main.c:8 (inlined)",
        "main at main.c:10",
    ]
    assert "wrapper at main.c:8" in str(result)
    assert result.to_json()["call_stack"][1]["line"] == 5
    with session.replayer() as replayer:
        recording = replayer.record(result.inputs, result.run_seed)
        recording.seek(result.verdict.point.cycle, session.progress)
        assert recording.moment.pc == result.call_stack[0].address


def test_a_failed_assertion_has_one_too(session_of):
    result = session_of(NESTED.replace("FAULT", "assert(!p)"), flags=["-O0"]).run(b"\1")
    own = [(frame.function, frame.place.line) for frame in result.call_stack if frame.place]
    assert own == [("inner", 3), ("leaf", 5), ("passing", 7), ("wrapper", 8), ("main", 10)]


ASSEMBLY = """.globl main
main:
    mv s0, ra
    call returns
    nop
    call rounds
returns: jal t2, 1f
1:  ret
rounds:
    li sp, 0
loop:
    jal t0, .Lsbox
    nop
    nop
.Lsbox:
    nop
inside:
    sw a0, 0(zero)
"""


def test_assembly_needs_no_tables_and_may_call_through_any_register(session_of, rtl_target):
    session = session_of({"main.S": ASSEMBLY})
    for result in session.run(b"\0"), session.on(rtl_target).run(b"\0"):
        assert stack_of(result) == [
            ".Lsbox at main.S:18",
            "rounds at main.S:12",
            "main at main.S:6",
        ]


def test_an_overwritten_return_address_leaves_the_stack_readable(session_of):
    source = ".globl main\nmain:\ncall f\nnop\nf: li ra, 0x41414140\nret\n"
    result = session_of({"main.S": source}).run(b"\0")
    assert stack_of(result) == ["0x41414140", "f at main.S:6", "main at main.S:3"]


def test_longjmp_leaves_no_frames_behind(session_of):
    source = """#include <setjmp.h>
    jmp_buf back;
    __attribute__((noinline)) void away(void) { longjmp(back, 1); }
    __attribute__((noinline)) void fall(void) { *(volatile int *)4 = 0; }
    int main(void) {
        if (!setjmp(back)) away();
        fall();
        return 0;
    }"""
    assert stack_of(session_of(source).run(b"\0")) == ["fall at main.c:4", "main at main.c:7"]


def test_a_deep_stack_is_shortened(session_of):
    source = """int g(int n);
    int f(int n) { return 1 + CALLEE(n + 1); }
    int g(int n) { return 2 + f(n); }
    int main(void) { return f(0); }"""
    result = session_of(source.replace("CALLEE", "f"), flags=["-O0"]).run(b"\0")
    _, repeated, main = result.call_stack
    assert repeated.times > 1000
    assert (repeated.function, main.function) == ("f", "main")

    result = session_of(source.replace("CALLEE", "g"), flags=["-O0"]).run(b"\0")
    assert len(result.call_stack) == 32
    assert sum(frame.times for frame in result.call_stack) == repeated.times + 2
    assert "calls left out" in str(result)


def test_bare_images_give_addresses(session_of, tmp_path):
    session = session_of({"main.S": ASSEMBLY})
    session.program.export(tmp_path / "out")["program.elf"].unlink()
    with Session(tmp_path / "out") as bare:
        addresses = [frame.address for frame in bare.run(b"\0").call_stack]
    assert addresses[:3] == [frame.address for frame in session.run(b"\0").call_stack]


def test_verify_shows_the_stack_of_a_failure(session_of, tmp_path):
    (vectors := tmp_path / "v.csv").write_text("input,expected\n01,01\n")
    outcome = verify(session_of(NESTED.replace("FAULT", "*p = 0")), vectors=vectors)
    assert outcome.to_json()["failures"][0]["call_stack"][-1]["function"] == "main"
    assert "leaf at main.c:5" in str(outcome)


def test_a_replayer_starts_each_recording_anew(session_of):
    session = session_of("int main(void) { return PROACT_IN[0]; }")
    with session.replayer() as replayer:
        for code in 3, 4:
            replayer.record(session.inputs(b"\7"), 0).seek(20, session.progress)
            recording = replayer.record(session.inputs(bytes([code])), 0)
            assert recording.explore(None, session.progress).value == code
