"""The vector unit on the RTL: against QEMU, its cycles, its traps, and what the tools see of it."""

import collections
import itertools
import struct

import pytest

import ibexlab
from extensions.vector_cases import (
    SCALARS,
    STATE_BYTES,
    TEMPLATES,
    cases_for,
    chip_files,
    inputs_of,
    under_qemu,
)
from ibexlab.chip.core import Core
from ibexlab.measure.profile import profile
from ibexlab.measure.selfcheck import selfcheck
from ibexlab.toolchain import vector
from ibexlab.traces.plan import NO_END, SIGNALS
from ibexlab.traces.probe import flips
from ibexlab.traces.schedule import PlannedRows

ILLEGAL, STORE_FAULT = 2, 7
CASES_A_PROGRAM = 1200


@pytest.fixture(scope="module", params=["ibex+vec32", "ibex+vec128"])
def unit(request):
    with ibexlab.connect("sim", core=request.param) as target:
        yield target


def core_of(target):
    return Core.of(target.identity)


@pytest.fixture
def timed(session_of, unit):
    """A session in which `before` runs, and then `window` between the triggers."""

    def open_session(before, window, manifest=""):
        source = f""".globl main
            main: li a3, PROACT_IN; li a4, PROACT_OUT
            {before}
            .balign 4
            TRIGGER_ON
            {window}
            TRIGGER_OFF
            li a0, 0; ret"""
        files = {"main.S": source, "experiment.toml": manifest}
        return session_of(files, core=core_of(unit), target=unit)

    return open_session


def agrees_with_qemu(session_of, unit, folder, cases):
    """Returns how often each instruction ran without a trap."""
    ran = collections.Counter()
    for start in range(0, len(cases), CASES_A_PROGRAM):
        some = cases[start : start + CASES_A_PROGRAM]
        results = session_of(chip_files(some), core=core_of(unit), target=unit).run_batch(
            inputs_of(some)
        )
        for case, result, expected in zip(some, results, under_qemu(some, folder), strict=True):
            assert result.status == "ok", (str(case), result.error)
            ours, theirs = (SCALARS.unpack_from(o, STATE_BYTES) for o in (result.output, expected))
            if case.too_large:
                assert (ours[3], result.output[:STATE_BYTES]) == (ILLEGAL, case.state), str(case)
                continue
            assert ours == theirs, str(case)
            assert result.output.hex(" ", 16).split() == expected.hex(" ", 16).split(), str(case)
            ran[case.name] += not ours[3]
    return ran


@pytest.mark.parametrize("each", [8, pytest.param(60, marks=pytest.mark.slow)])
def test_every_instruction_agrees_with_qemu(session_of, unit, tmp_path, each):
    cases = cases_for(f"{core_of(unit).name} {each}", each)
    ran = agrees_with_qemu(session_of, unit, tmp_path, cases)
    assert {case.name for case in cases} == {name for name, count in ran.items() if count >= 2}
    assert 0.6 < ran.total() / len(cases) < 0.95  # the others are reserved, and trap on both


@pytest.mark.slow
def test_exactly_the_stated_instructions_are_accepted(session_of, unit):
    """Every opcode of the extension, with registers and a type that suit any of them."""
    registers = 2 << 7
    words = [
        funct6 << 26 | unmasked << 25 | vs2 << 20 | vs1 << 15 | funct3 << 12 | registers | 0x57
        for funct6, unmasked, funct3 in itertools.product(range(64), range(2), range(7))
        for vs2, vs1 in itertools.product((0, 4), range(32) if 16 <= funct6 <= 20 else (0, 1, 3, 6))
        if funct6 < 16 or funct6 > 20 or funct3 in (2, 6) or vs1 == 6
    ]
    words += [
        upper << 25 | variant << 20 | 13 << 15 | width << 12 | registers | opcode
        for upper, width, opcode in itertools.product(range(128), (0, 5, 6, 7), (0x07, 0x27))
        for variant in (0, 8, 11, 16)
    ]
    listed = "\n".join(f".insn 4, {word:#x}" for word in words)
    source = f""".globl main
        main: la t0, trapped; csrw mtvec, t0
        li a3, PROACT_IN; li s2, PROACT_OUT; la s3, first
        vsetivli zero, 0, e32, m1, tu, mu
        first:
        {listed}
        sw zero, %lo(PROACT_TARGET_PORTS + PROACT_PORT_EXIT)(zero)
        .balign 256
        trapped: csrr t3, mepc; addi t4, t3, 4; csrw mepc, t4
        sub t3, t3, s3; srli t3, t3, 2; srli t4, t3, 3; add t4, t4, s2; andi t3, t3, 7
        li t5, 1; sll t5, t5, t3; lbu t6, 0(t4); or t6, t6, t5; sb t6, 0(t4)
        mret"""
    manifest = f"outputs.trapped.size = {-(-len(words) // 8)}\ninputs.scratch.size = 32"
    source = source.replace("PROACT_OUT", "proact_out_trapped")
    source = source.replace("PROACT_IN", "proact_in_scratch")
    result = session_of(
        {"main.S": source, "experiment.toml": manifest}, core=core_of(unit), target=unit
    ).run(bytes(32))
    trapped = int.from_bytes(result.output, "little")
    accepted = set()
    for index, text in enumerate(vector.disassemble(words)):
        stated = bool(text and vector.SUBSET.fullmatch(text.split()[0]))
        assert stated != bool(trapped >> index & 1), f"{words[index]:#010x} {text}"
        accepted |= {text.split()[0]} if stated else set()
    names = {template.split()[0] for template in TEMPLATES}
    assert accepted == names - {"vsetvli", "vsetivli", "vsetvl", "csrr"}


# The vector type, the instruction, and its cycles on the narrow unit and on the wide one.
CYCLES = [
    ("16, e8, m1", "vsetivli zero, 4, e32, m1, ta, ma", 1, 1),
    ("16, e8, m1", "vxor.vv v2, v4, v6", 4, 1),
    ("8, e32, m2", "vsll.vi v2, v4, 7, v0.t", 8, 2),
    ("5, e8, m1", "vrgather.vv v2, v4, v6", 2, 1),
    ("0, e8, m1", "vadd.vv v2, v4, v6", 1, 1),
    ("4, e32, m1", "vmul.vv v2, v4, v6", 8, 2),
    ("16, e8, m1", "vmseq.vv v0, v4, v6", 5, 2),
    ("16, e8, m1", "vmand.mm v0, v4, v6", 2, 2),
    ("16, e8, m1", "vcpop.m t0, v4", 1, 1),
    ("16, e8, m1", "vle8.v v2, (a3)", 5, 5),
    ("16, e8, m1", "vse8.v v2, (a4), v0.t", 5, 5),
    ("16, e8, m1", "addi a3, a3, 1; vle8.v v2, (a3)", 18, 18),
    ("16, e8, m1", "vluxei8.v v2, (a3), v4", 17, 17),
    ("4, e32, m1", "vlse32.v v2, (a3), zero", 5, 5),
]


def test_cycles_are_those_of_the_manual(session_of, unit):
    windows = "".join(
        f"""li a3, PROACT_IN; li a4, PROACT_OUT
        vl2re8.v v0, (a3); vl2re8.v v4, (a3); vsetivli zero, {setting}, ta, mu
        .balign 4
        TRIGGER_ON; {instruction}; TRIGGER_OFF
        """
        for setting, instruction, *_ in CYCLES
    )
    files = {"main.S": f".globl main\nmain: {windows} li a0, 0; ret"}
    session = session_of(files, core=core_of(unit), target=unit)
    column = 2 if core_of(unit).vector_width == 32 else 3
    for result in session.run_batch([bytes(32), bytes(range(101, 133)), b"\xff" * 32]):
        measured = {row[1]: one.cycles for row, one in zip(CYCLES, result.windows, strict=True)}
        assert (measured, result.misaligned) == ({row[1]: row[column] for row in CYCLES}, 0)


def test_the_cores_counter_of_instructions_counts_each_once(timed):
    window = """csrr t1, minstret; vsetivli zero, 16, e8, m1, ta, ma; vle8.v v1, (a3); csrr t0, vl
        csrr t0, minstret; sub t0, t0, t1; sw t0, 0(a4)"""
    assert timed("", window).run(bytes(4)).output[0] == 4


def test_misaligned_elements_are_counted(timed):
    result = timed("vsetivli zero, 3, e32, m1, ta, ma; addi a3, a3, 1", "vle32.v v1, (a3)").run()
    assert (result.cycles, result.misaligned) == (13, 3)


def test_each_run_starts_with_clear_registers(timed):
    each = "\n".join(
        f"vs2r.v v{number}, (a4); addi a4, a4, 32; vl2re8.v v{number}, (a3)"
        for number in range(0, 32, 2)
    )
    session = timed("", each, "outputs.output.size = 512")
    assert [result.output for result in session.run_batch([b"\xff" * 32] * 2)] == [bytes(512)] * 2


@pytest.mark.parametrize(("access", "word"), [("vlse32.v", "Load"), ("vsse32.v", "Store")])
def test_an_access_fault_names_its_element(timed, access, word):
    before = "vsetivli zero, 4, e32, m1, ta, ma; li a1, 0x8000; li a3, 0x08004000"
    error = timed(before, f"{access} v1, (a3), a1").run().error
    assert f"{word} access fault at address 0x08014000" in error.cause
    assert error.line == 6


def test_nothing_is_stored_after_a_fault_and_a_masked_element_has_none(timed):
    before = """la t0, 1f; csrw mtvec, t0; j 2f
        .balign 256
        1: csrr t0, mcause; sb t0, 12(a4); csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0; mret
        2: vsetivli zero, 3, e32, m1, ta, mu
        vle32.v v2, (a3); vmv.v.i v1, -1; vmv.v.i v0, 5"""
    offsets = struct.pack("<4I", 0, 1 << 28, 8, 0)
    for mask, third, cause in ("", 0, STORE_FAULT), (", v0.t", 2**32 - 1, 0):
        output = timed(before, f"vsoxei32.v v1, (a4), v2{mask}").run(offsets).output
        assert struct.unpack("<4I", output) == (2**32 - 1, 0, third, cause)


def test_what_traps_is_named(timed):
    setting = "vsetivli zero, 4, e8, m1, ta, ma"
    traps = {
        "vadd.vv v1, v2, v3": "vadd.vv v1,v2,v3, which is not allowed here",
        "vsetvli t0, a0, e8, m4, ta, ma": "only e8, e16 and e32, with m1 or m2",
        "li a1, 0x18; vsetvl t0, a0, a1": "only e8, e16 and e32, with m1 or m2",
        f"{setting}; vdivu.vv v1, v2, v3": "vdivu.vv v1,v2,v3 of the",
        f"{setting}; vlseg2e8.v v2, (a3)": "vector unit lacks too",
        ".insn 4, 0x06000057": "reserves",
    }
    # The input chooses one of them.
    lines = (f"addi t1, t1, -1; bgez t1, 1f; {text}; ret; 1:" for text in traps)
    session = timed("lbu t1, 0(a3)", "\n".join(lines))
    for index, explanation in enumerate(traps.values()):
        result = session.run(bytes([index]))
        assert (result.status, result.error.line) == ("trap", 6 + index)
        assert explanation in result.error.remedy


def test_the_plain_core_says_what_it_lacks(session_of):
    trapped = session_of({"main.S": ".globl main\nmain: .insn 4, 0x02050087"}).run()
    assert "vle8.v v1,(a0)" in trapped.error.remedy
    assert "--core ibex+vec128" in trapped.error.remedy
    with pytest.raises(ibexlab.BuildError, match=r"extensions = \[.vector.\]"):
        session_of({"main.S": ".globl main\nmain: vle8.v v1, (a0)"}).run()


def test_a_core_has_one_vector_unit():
    assert Core.parse("ibex+vector").name == "ibex+vec128"
    assert Core.parse("ibex+vector+vec32").name == "ibex+vec32"
    with pytest.raises(ibexlab.InputError, match="one vector unit"):
        Core.parse("ibex+vec32+vec128")


def test_only_the_rtl_has_it(unit):
    assert unit.engine == "rtl"
    with pytest.raises(ibexlab.InputError, match="holds state"):
        ibexlab.connect("model", core=core_of(unit))


@pytest.mark.slow
def test_base_instructions_cost_the_same_as_on_the_plain_core(unit):
    assert all(outcome.ok for outcome in selfcheck(unit, ibexlab.Progress()))
    for name in "aes", "chacha20-poly1305":
        plain = ibexlab.run(name)
        assert ibexlab.run(name, core=core_of(unit), target=unit).windows == plain.windows


def test_a_profile_names_the_instructions_and_adds_up(unit):
    session = ibexlab.Session("aes", parameters={"IMPL": "vector"}, core=core_of(unit), target=unit)
    found = profile(session, window="cipher")
    assert sum(cost.cycles for cost in found.kinds.values()) == found.result.windows[1].cycles
    assert (found.kinds["vluxei8.v"].executions, found.kinds["vluxei8.v"].cycles) == (10, 170)


def test_the_probe_sees_the_vector_registers(timed, unit):
    session = timed(
        "vsetivli zero, 16, e8, m1, ta, ma; vle8.v v1, (a3)", "vnot.v v2, v1; vmv.v.v v2, v1"
    )
    data = bytes(range(240, 256))
    _, (counts,) = flips(session, PlannedRows([0], [{"input": data}], [False]), 0, 0, NO_END)
    beat = core_of(unit).vector_width // 8
    zeros = [8 * beat - int.from_bytes(data[i : i + beat]).bit_count() for i in range(0, 16, beat)]
    assert counts[:, SIGNALS.index("registers")].tolist() == zeros + [8 * beat] * (16 // beat)


def test_a_trace_does_not_depend_on_the_run_before(unit):
    session = ibexlab.Session("aes", parameters={"IMPL": "vector"}, core=core_of(unit), target=unit)
    one, other = ({"key": bytes(16), "iv": bytes(16), "data": bytes([n]) * 16} for n in (1, 254))
    rows = PlannedRows([0, 1, 2, 3], [one, one, other, one], [False] * 4)
    first, second, _, last = (counts.tolist() for counts in flips(session, rows, 1, 0, NO_END)[1])
    assert first == second == last
