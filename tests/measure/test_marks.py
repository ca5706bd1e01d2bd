"""Which marks a run passes. For C, the same source built for the host is the oracle."""

import subprocess

import pytest

from ibexlab import BuildError, Session
from ibexlab.experiment.expected_notes import listening
from ibexlab.measure.marks import UnclearMarksError, passed_marks
from ibexlab.toolchain.compiler import binutil
from ibexlab.toolchain.marks import Storage, marks_of

HOST = 'reference = "host"\n'
# Each note lies next to a label, on one side of it or the other.
AWKWARD = r"""
static uint32_t table[8], total;
struct { unsigned low : 3; signed char small; uint16_t half; uint64_t wide; } mixed;
void unused(void) { PROACT_NOTE("dead", 1); PROACT_OUT[9] = 9; }
static inline uint32_t step(uint32_t x) { PROACT_NOTE("step", x); return x * 5 + 1; }
__attribute__((noinline)) void entry(uint32_t x) {
    PROACT_NOTE("entry", x);
    do { total += x; } while (x-- & 3);
}
void (*volatile indirect)(uint32_t) = entry;
int main(void) {
    uint32_t x = PROACT_IN[0], n = PROACT_IN[1] % 4 + 1;
    PROACT_NOTE("before", x);
    do { x = step(x); } while (--n);
    for (int i = 0; i < 8; i++) {
        const uint8_t byte = PROACT_IN[i];
        if (byte & 1) PROACT_NOTE("only", i);
        if (byte & 2) { x ^= x >> 3; PROACT_NOTE("end of if", x); }
        PROACT_NOTE("joined", byte);
        switch (byte >> 5) {
        case 0: PROACT_NOTE("case", 0); /* fall through */
        case 1: x += 7; break;
        case 2: x *= 3; PROACT_NOTE("case", 2); /* fall through */
        case 3: PROACT_NOTE("case", 3); /* fall through */
        case 4: x ^= 0x55; break;
        case 5: indirect(x); PROACT_NOTE("returned", -5); break;
        case 6: entry(x); break;
        default: PROACT_NOTE("case", 7);
        }
        __asm__ volatile("" ::"r"(table), "r"(&total), "r"(&mixed) : "memory");
        PROACT_NOTE("old", table[byte & 7]);
        table[byte & 7] = x;
        PROACT_NOTE("total", total);
    }
    mixed.low = x, mixed.small = x >> 2, mixed.half = x, mixed.wide = x * 0x100000001ull;
    PROACT_NOTE("low", mixed.low); PROACT_NOTE("small", mixed.small);
    PROACT_NOTE("half", mixed.half); PROACT_NOTE("wide \"64\"", mixed.wide);
    PROACT_OUT[0] = x;
    return 0;
}
"""
INPUTS = [
    bytes((seed * 73 + at * at * 37 + at * seed) % 256 for at in range(8)) for seed in range(12)
]


def passages_of(session, *inputs, **options):
    runs = [(session.inputs(each), 0) for each in inputs or [b"\0"]]
    return list(passed_marks(session, runs, **options))


def named(passages):
    return [(passage.mark.name, *passage.values) for passage in passages]


def assembly(body, suffix="S"):
    return {f"main.{suffix}": f".globl main\nmain:\n{body}\nli a0, 0\nret\n"}


@pytest.mark.parametrize(
    ("name", "compiler", "flags"),
    [
        ("main.c", "gcc", ["-O3"]),
        ("main.c", "gcc", ["-O0", "-gz"]),
        ("main.c", "gcc", ["-Os", "-flto"]),
        ("main.c", "gcc", ["-O2", "-funroll-loops", "-falign-labels=8", "-mcmodel=medany"]),
        ("main.cpp", "gcc", ["-O2"]),
        ("main.c", "clang", ["-O3"]),
        ("main.cpp", "clang", ["-Os", "-flto"]),
    ],
)
def test_the_notes_are_those_of_the_host(session_of, name, compiler, flags):
    session = session_of({name: AWKWARD, "experiment.toml": HOST}, compiler=compiler, flags=flags)
    assert not session.program.diagnostics
    assert "dead" not in {mark.name for mark in marks_of(session.program).all}
    for data, passages in zip(INPUTS, passages_of(session, *INPUTS), strict=True):
        with listening() as expected:
            session.reference(session.inputs(data), 0)
        assert len(expected) > 20
        assert named(passages) == expected
        lines = AWKWARD.splitlines()
        assert all(f'NOTE("{p.mark.name[:4]}' in lines[p.mark.place.line - 1] for p in passages)


def test_gcc_reads_a_value_where_it_lies(session_of):
    marks = marks_of(session_of(AWKWARD).program).all
    where = {mark.name: mark.operands[0] for mark in marks}
    assert where["old"].storage == where["total"].storage == Storage.MEMORY
    assert where["returned"][:3] == (Storage.REGISTER, 0, 2**32 - 5)


def test_an_inline_function_of_two_files_has_its_note_once(session_of):
    header = 'inline __attribute__((noinline)) int f(int x) { PROACT_NOTE("x", x); return x + 1; }'
    files = {
        "f.hpp": header,
        "g.cpp": '#include "f.hpp"\nint g(int x) { return 2 * f(x); }',
        "main.cpp": '#include "f.hpp"\nint g(int);\nint main() { return g(f(PROACT_IN[0])) - 4; }',
    }
    assert named(*passages_of(session_of(files))) == [("x", 0), ("x", 1)]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_public_gives_its_bytes(session_of, compiler):
    source = """int main(void) {
        PROACT_PUBLIC(PROACT_OUT + 3, 16);
        PROACT_PUBLIC(PROACT_OUT + PROACT_IN[0], PROACT_IN[1]);
        PROACT_NOTE("out", (uintptr_t)PROACT_OUT);
        return 0;
    }"""
    session = session_of({"main.c": source, "experiment.toml": HOST}, compiler=compiler)
    first, second, (_, out) = named(*passages_of(session, b"\5\7"))
    assert (first, second) == ((None, out + 3, 16), (None, out + 5, 7))
    assert session.reference(session.inputs(b"\5\7"), 0) == bytes(2)


OPERANDS = r"""
.macro ROUND n, register
    addi \register, \register, \n
    PROACT_NOTE "round \n", \register
.endm
    .equ SLOT, 4
    li x31, PROACT_IN
    li t0, 10
    ROUND 1, t0
    call helper
    PROACT_NOTE "word", SLOT(t6)
    sw t0, 4(t6)
    PROACT_NOTE "word", (SLOT + 0)(x31)
    PROACT_NOTE "constant", (1 << 3) + SLOT
    PROACT_NOTE "in", PROACT_IN
    PROACT_PUBLIC 8(t6), t0
    PROACT_PUBLIC PROACT_IN + 4, 2 * SLOT
    li a0, 0
    tail exit
helper:
    ROUND 2, t0
    ret
"""


@pytest.mark.parametrize("suffix", ["S", "s"])
def test_the_operands_of_assembly(session_of, suffix):
    session = session_of(assembly(OPERANDS, suffix))
    (passages,) = passages_of(session, bytes(range(8)))
    start = passages[5].values[0]
    assert named(passages) == [
        ("round 1", 11),
        ("round 2", 13),
        ("word", 0x07060504),
        ("word", 13),
        ("constant", 12),
        ("in", session.program.interface.inputs[0].address),
        (None, start + 8, 13),
        (None, start + 4, 8),
    ]
    assert [passage.mark.place.line for passage in passages[:3]] == [11, 23, 13]


LABELS = """
    li t0, 3
    PROACT_NOTE("before", t0)
1:  PROACT_NOTE("head", t0)
    andi t1, t0, 1
    beqz t1, 2f
    PROACT_NOTE("odd", t0)
2:  j 3f
    PROACT_NOTE("never", t0)
3:  addi t0, t0, -1
    bnez t0, 1b
    PROACT_NOTE("after", t0) /* (the last) */
"""


@pytest.mark.parametrize("suffix", ["S", "s"])
def test_a_jump_passes_only_the_marks_behind_its_label(session_of, suffix):
    session = session_of(assembly(LABELS, suffix))
    expected = [("before", 3), ("head", 3), ("odd", 3), ("head", 2), ("head", 1), ("odd", 1)]
    for passages in passages_of(session, b"\0", b"\1"):  # the second knows the direct jumps
        assert named(passages) == [*expected, ("after", 0)]
    assert named(*passages_of(session, most=5)) == expected[:5]
    odd = passages_of(session, wanted=lambda mark: mark.name == "odd")
    assert named(*odd) == [("odd", 3), ("odd", 1)]

    with session.replayer() as replayer:
        recording = replayer.record(session.inputs(b"\1"), 0)
        for mark, cycle, (value,) in passages:
            recording.seek(cycle, session.progress)
            moment = recording.moment
            assert (moment.cycle, moment.pc, moment.registers[5]) == (cycle, mark.address, value)


def test_marks_leave_the_image_alone(session_of):
    marked = session_of(assembly(LABELS)).program
    plain = session_of(assembly(LABELS.replace("PROACT_NOTE", "// "))).program
    assert (marked.has_marks, plain.has_marks) == (True, False)
    assert marked.image_hash == plain.image_hash


@pytest.mark.slow
def test_a_note_before_a_long_or_endless_loop_is_passed_once(session_of):
    body = 'li t0, 300000\nPROACT_NOTE("a", t0)\n1: addi t0, t0, -1\nbnez t0, 1b\n'
    session = session_of(assembly(body + 'PROACT_NOTE("b", t0)\n2: j 2b'))
    assert named(*passages_of(session)) == [("a", 300000), ("b", 0)]


@pytest.mark.slow
def test_a_branch_that_only_the_shadow_cannot_reach(session_of):
    body = 'li t0, 2\nPROACT_NOTE("a", t0)\n1: .rept 2040\nPROACT_NOTE("b", t0)\naddi t1, t1, 1\n'
    session = session_of(assembly(body + ".endr\naddi t0, t0, -1\nbnez t0, 1b"))
    assert named(*passages_of(session)) == [("a", 2)] + 2040 * [("b", 2)] + 2040 * [("b", 1)]


def test_a_program_whose_shadow_goes_elsewhere_gets_no_notes(session_of):
    body = """la t0, 2f; la t1, 1f; sub t0, t0, t1; addi t0, t0, 2
    1: PROACT_NOTE("a", t0)
    2: addi t0, t0, -1; bnez t0, 2b
    j 3f; 3: PROACT_NOTE("b", t0)"""
    with pytest.raises(UnclearMarksError, match="takes another path"):
        passages_of(session_of(assembly(body)))


def test_an_elf_file_has_all_that_its_notes_need(session_of, tmp_path):
    session = session_of(assembly(LABELS))
    expected = named(*passages_of(session))
    elf = session.program.export(tmp_path / "out")["program.elf"]
    (session.configuration.experiment.path / "main.S").unlink()
    assert named(*passages_of(Session(elf))) == expected


def test_the_marks_of_an_object_file_are_left_out_with_a_warning(session_of, tmp_path):
    session = session_of('int main(void) { PROACT_NOTE("a", 1); return 0; }')
    source = '.globl f\nf: .pushsection .debug_ibexlab_marks\n.4byte f, f, 4\n.asciz "b", "a0"\n'
    folder = session.configuration.experiment.path
    command = [binutil("as"), "-march=rv32imc", "-mabi=ilp32", "-o", folder / "f.o"]
    subprocess.run(command, input=source + ".popsection\nret\n", text=True, check=True)
    session = session_of('void f(void); int main(void) { PROACT_NOTE("a", 1); f(); return 0; }')
    assert "left out" in str(*session.program.warnings)
    assert named(*passages_of(session)) == [("a", 1)]


def test_a_note_outside_memory_and_one_without_a_value(session_of):
    with pytest.raises(UnclearMarksError, match="0x00000040, which is outside"):
        passages_of(session_of(assembly('PROACT_NOTE("a", 64(zero))')))
    with pytest.raises(BuildError, match="two operands"):
        session_of(assembly('PROACT_NOTE "a"')).build()
