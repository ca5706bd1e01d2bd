"""The window timer against the cycle costs that Ibex is known to have."""

import pytest
import pythondata_cpu_ibex

from ibexlab.base import paths

OPERANDS = """
    li a0, PROACT_IN
    li a1, 1000
    li a2, 7
    la a3, constant
    la a4, 1f
"""
# An instruction of 32 bits that straddles two words, behind a halfword that is jumped over.
STRADDLING = ".half 0; 1: addi t0, t0, 1; .half 1"
COSTS = {
    "empty": ("", 0),
    "addi": ("addi t0, t0, 1", 1),
    "100 addi": (".rept 100; addi t0, t0, 1; .endr", 100),
    "100 compressed addi": (".option rvc; .rept 100; c.addi t0, 1; .endr", 100),
    "100 straddling addi": (".half 1; .rept 100; addi t0, t0, 1; .endr; .half 1", 102),
    "shift": ("sll t0, a1, a2", 1),
    "load": ("lw t0, 0(a0)", 2),
    "load and use": ("lw t0, 0(a0); add t0, t0, t0", 3),
    "load from code": ("lw t0, 0(a3)", 2),
    "byte load": ("lbu t0, 3(a0)", 2),
    "halfword load within a word": ("lhu t0, 1(a0)", 2),
    "misaligned halfword load": ("lhu t0, 3(a0)", 3),
    "misaligned load": ("lw t0, 1(a0)", 3),
    "store": ("sw t0, 0(a0)", 2),
    "misaligned store": ("sw t0, 2(a0)", 3),
    "random word": ("PROACT_RANDOM t0", 2),
    "mul": ("mul t0, a1, a2", 3),
    "mulh": ("mulh t0, a1, a2", 4),
    "mulhu": ("mulhu t0, a1, a2", 4),
    "div": ("div t0, a1, a2", 37),
    "remu": ("remu t0, a1, a2", 37),
    "div by zero": ("div t0, a1, x0", 2),
    "csr read": ("csrr t0, mcycle", 1),
    "branch not taken": ("beq a1, a2, 1f", 1),
    "branch taken": ("bne a1, a2, 1f; nop", 3),
    "jump": ("j 1f; nop", 2),
    "jump through a register": ("jr a4; nop", 2),
    "branch to a straddling addi": (f"bne a1, a2, 1f; {STRADDLING}", 3 + 1 + 2),
    "jump to a straddling addi": (f"j 1f; {STRADDLING}", 2 + 1 + 2),
    "jump to a straddling trigger": ("j 1f; .half 0; 1: TRIGGER_OFF; .half 1", 2 + 1),
    "jump to a compressed addi": ("j 1f; .half 0; .option rvc; 1: c.addi t0, 1", 2 + 1),
    "loop": ("2: addi a2, a2, -1; bnez a2, 2b", 7 + 6 * 3 + 1),
    "redundant trigger": ("nop; TRIGGER_ON; TRIGGER_ON; nop", 2),
}


def assembly(body):
    head = ".option norelax\n.option norvc\n.globl main\nmain:\n"
    return {"main.S": f"{head}{body}\nli a0, 0\nret\n.balign 4\nconstant: .word 5\n"}


@pytest.mark.parametrize("first", range(0, len(COSTS), 16))
def test_each_instruction_costs_what_it_does_on_ibex(session_of, first):
    names = list(COSTS)[first : first + 16]
    windows = [
        f".option norvc\n{OPERANDS}\nTRIGGER_ON\n{COSTS[name][0]}\n1: TRIGGER_OFF" for name in names
    ]
    result = session_of(assembly("\n".join(windows))).run()
    measured = {name: window.cycles for name, window in zip(names, result.windows, strict=True)}
    assert measured == {name: COSTS[name][1] for name in names}
    assert result.cycles == sum(measured.values())


def test_a_count_does_not_depend_on_how_the_trigger_is_reached(session_of):
    window = "1: TRIGGER_ON; addi t0, t0, 1; addi t0, t0, 1; TRIGGER_OFF"
    approaches = [
        "{}",
        "j 1f; nop; {}",
        "j 1f; .half 0; {}; .half 1",
        "beqz x0, 1f; .half 0; {}; .half 1",
        "div t0, sp, sp; {}",
        "lw t0, -7(sp); {}",
    ]
    result = session_of(assembly("\n".join(way.format(window) for way in approaches))).run()
    assert [window.cycles for window in result.windows] == [2] * len(approaches)


@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os"])
def test_triggers_in_c_cost_nothing(session_of, level):
    source = r"""
    int main(void) {
        Trigger(0);
        Trigger(1); Trigger(0);
        Trigger(0);
        Trigger(1); Trigger(1); Trigger(0);
        Trigger(1); __asm__ volatile(".rept 100\n addi t0, t0, 1\n .endr" ::: "t0"); Trigger(0);
        return 0;
    }"""
    result = session_of(source, flags=level).run()
    assert [window.cycles for window in result.windows] == [0, 0, 100]
    assert (result.cycles, result.ns) == (100, 2000)


def test_windows_beyond_the_sixteenth_count_in_the_sum(session_of):
    body = "\n".join(f"TRIGGER_ON; .rept {n}; nop; .endr; TRIGGER_OFF" for n in range(10, 50))
    files = assembly(body) | {"experiment.toml": 'windows = ["keys", "block"]'}
    result = session_of(files).run()
    assert [window.cycles for window in result.windows] == list(range(10, 26))
    assert [window.name for window in result.windows[:3]] == ["keys", "block", "window 3"]
    assert (result.cycles, result.window_count) == (sum(range(10, 50)), 40)
    assert "first 16 of 40" in result.warnings[0].cause


def test_no_window_or_an_open_one_is_not_measured_whatever_ran_before(session_of):
    source = """
    int main(void) {
        if (PROACT_IN[0] & 1) { Trigger(1); __asm__ volatile("nop"); Trigger(0); }
        if (PROACT_IN[0] & 2) Trigger(1);
        return 0;
    }"""
    results = list(session_of(source).run_batch(["01", "00", "03", "01", "02", "00"]))
    assert [result.cycles for result in results] == [1, None, None, 1, None, None]
    assert {result.status for result in results} == {"ok"}
    assert "no window" in results[1].not_measured
    assert "window 2 was left open" in results[2].not_measured
    assert "window 1 was left open" in results[4].not_measured
    assert (results[5].ns, results[5].windows) == (None, ())


def test_the_timer_agrees_with_the_cores_own_counter(session_of):
    body = """
        li a0, PROACT_IN
        li a1, PROACT_OUT
        lw a2, 0(a0)
        csrr a3, mcycle
        TRIGGER_ON
    1:  mul t0, a2, a2
        divu t0, t0, a2
        lw t1, 1(a0)
        addi a2, a2, -1
        bnez a2, 1b
        TRIGGER_OFF
        csrr a4, mcycle
        sub a4, a4, a3
        sw a4, 0(a1)
    """
    rounds = [1, 2, 2000]
    results = session_of(assembly(body)).run_batch(n.to_bytes(4, "little") for n in rounds)
    for n, result in zip(rounds, results, strict=True):
        assert result.cycles == n * (3 + 37 + 3 + 1 + 3) - 2
        assert int.from_bytes(result.output, "little") == result.cycles + 2 * 2 + 1
        assert result.misaligned == n


def test_assembly_triggers_touch_no_register(session_of):
    registers = range(5, 32)
    body = [f"li x{n}, {1000 * n}" for n in registers] + ["TRIGGER_ON", "TRIGGER_OFF"]
    body += ["li gp, PROACT_OUT", *(f"sw x{n}, {4 * (n - 5)}(gp)" for n in registers)]
    result = session_of(assembly("\n".join(body))).run(bytes(4 * len(registers)))
    assert result.output == b"".join((1000 * n).to_bytes(4, "little") for n in registers)


def test_output_size_never_changes_a_count(session_of):
    source = """
    int main(void) {
        Trigger(1); __asm__ volatile("nop; nop; nop; nop; nop"); Trigger(0);
        proact_set_output_length(4 * PROACT_IN[0]);
        return 0;
    }"""
    results = session_of(source).run_batch(["00", "01", "ff"])
    assert [(len(r.output), r.cycles) for r in results] == [(0, 5), (4, 5), (1020, 5)]


def test_pinning_keeps_arithmetic_inside_the_window(session_of):
    source = """
    int main(void) {
        uint32_t x = PROACT_IN[0], y = PROACT_IN[1];
        Trigger(1);
        PIN(x);
        x = x * y;
        PIN(x);
        x = x * y;
        PIN(x);
        Trigger(0);
        PROACT_OUT[0] = x;
        return 0;
    }"""
    pinned = session_of(source, flags="-DPIN=PROACT_PIN").run("0305")
    assert (pinned.output[0], pinned.cycles, pinned.warnings) == (75, 6, ())
    loose = session_of(source, flags="-DPIN=").run("0305")
    assert (loose.output[0], loose.cycles < 6) == (75, True)
    assert "PROACT_PIN" in loose.warnings[0].remedy


def test_the_pinned_ibex_does_not_flush_after_most_csr_writes(session_of):
    """Later ones do, and docs/chip.md says so."""
    writes = ["mscratch", "mtval", "mcause", "mcountinhibit", "mie"]
    windows = (f'Trigger(1); __asm__ volatile("csrw {csr}, zero"); Trigger(0);' for csr in writes)
    result = session_of(f"int main(void) {{ {' '.join(windows)} }}").run()
    assert [window.cycles for window in result.windows] == [1, 1, 1, 1, 3]
    manual = (paths.HARDWARE.parent / "docs" / "chip.md").read_text()
    assert f"`{pythondata_cpu_ibex.data_git_hash[:8]}`" in manual
