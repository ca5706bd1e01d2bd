"""The model warns of a function that does not restore what C counts on."""

import ibexlab

CALLER = """void outer(void);
__attribute__((noinline)) void middle(void) { outer(); PROACT_OUT[0] = 1; }
int main(void) { Trigger(1); middle(); Trigger(0); return 0; }"""


def files_of(assembly, caller=CALLER):
    return {"main.c": caller, "outer.S": f".globl outer\nouter:\n{assembly}"}


def breaches(result):
    return [one for one in result.warnings if "convention" in one.cause]


def warnings_of(session_of, *sources):
    return breaches(session_of(files_of(*sources)).run(b"1"))


def test_the_function_its_line_and_the_registers_are_named_once(session_of):
    (warning,) = warnings_of(session_of, "li s3, 1; li s10, 2\nli tp, 3; li t0, 4\nret")
    assert "returns to middle with tp, s3, s10 changed" in warning.cause
    assert (warning.function, warning.file.name, warning.line) == ("outer", "outer.S", 5)


def test_each_preserved_register_is_watched(session_of):
    registers = ["gp", "tp", *(f"s{number}" for number in range(12))]
    chosen_by_the_input = "li t0, PROACT_IN; lbu t0, 0(t0)\n" + "".join(
        f"bnez t0, 1f; addi {register}, {register}, 16; ret; 1: addi t0, t0, -1\n"
        for register in registers
    )
    session = session_of(files_of(chosen_by_the_input))
    for number, register in enumerate(registers):
        (warning,) = breaches(session.run(bytes([number])))
        assert f"with {register} changed" in warning.cause


def test_a_sweep_has_it_though_its_cells_are_timed_on_the_rtl(make_experiment):
    (result,) = ibexlab.sweep(make_experiment(files_of("li s5, 9; ret")), ibexlab.Plan())
    assert result.engine == "rtl"
    assert any("with s5 changed" in warning for warning in result.warnings)


def test_the_warning_explains_the_crash_that_follows(session_of):
    result = session_of(files_of("addi sp, sp, -16; ret")).run()
    assert result.status == "trap"
    assert any("with sp changed" in warning.cause for warning in result.warnings)


def test_assembly_may_have_its_own_convention_inside(session_of):
    assembly = """addi sp, sp, -16; sw ra, 0(sp); sw s1, 4(sp)
        call inner
        lw t0, 0(sp); lw s1, 4(sp); addi sp, sp, 16; jr t0
        inner: li s1, 7; li a0, 1; li t6, 2; ret"""
    assert warnings_of(session_of, assembly) == []


def test_a_long_jump_is_no_breach(session_of):
    caller = """#include <setjmp.h>
        jmp_buf place;
        __attribute__((noinline)) void leave(int depth) {
            if (!depth) longjmp(place, 1);
            leave(depth - 1);
            PROACT_OUT[0]++;
        }
        __attribute__((noinline)) void attempt(void) { if (!setjmp(place)) leave(PROACT_IN[0]); }
        int main(void) { attempt(); attempt(); return 0; }"""
    assert warnings_of(session_of, "ret", caller) == []


def test_a_verification_has_it_if_only_some_inputs_break_it(make_experiment):
    assembly = ".globl outer\nouter: li t0, PROACT_IN; lbu t0, 0(t0); andi t0, t0, 7\n"
    folder = make_experiment(
        {
            "main.c": CALLER,
            "outer.S": assembly + "bnez t0, 1f; li s5, 9\n1: ret",
            "experiment.toml": 'reference = "r.py:one"\ninputs.input.size = 1',
            "r.py": "def one(inputs, parameters): return bytes([1])",
        }
    )
    assert any("with s5 changed" in one.cause for one in ibexlab.verify(folder).warnings)
