"""Every counted cycle is charged once, to the right line, function, class and cause."""

import pytest

from calling import ibexlab
from ibexlab import InputError, Session, compare_profiles
from ibexlab.measure.profile import CAUSES, profile

MAIN = (
    "    .text\n    .globl main\nmain:\n    mv s1, ra\n{}\n    mv ra, s1\n    li a0, 0\n    ret\n"
)

MANY_WINDOWS = """int main(void) {
    for (int i = 0; i < 20; i++) {
        Trigger(1);
        for (volatile int j = 0; j < i; j++) Trigger(1);
        Trigger(0);
        Trigger(0);
    }
}"""


def line_of(text, marker):
    (number,) = (n for n, line in enumerate(text.split("\n"), 1) if marker in line)
    return number


def cycles(costs):
    return {key: cost.cycles for key, cost in costs.items()}


def assert_adds_up(found, expected):
    report = found.to_json()
    assert report["cycles"] == expected
    for grouping in "functions", "lines", "classes", "causes", "instructions":
        parts = [row["cycles"] for row in report[grouping]]
        assert sum(parts) == expected, grouping
        assert min(parts, default=0) >= 0


@pytest.mark.parametrize("implementation", ["compact", "opt2", "asm"])
def test_the_parts_of_aes_add_up_to_the_timer(simulator, implementation):
    session = Session("aes", parameters={"IMPL": implementation}, target=simulator)
    timed = session.run()
    assert_adds_up(profile(session), timed.cycles)
    for number, window in enumerate(timed.windows, 1):
        assert_adds_up(profile(session, window=window.name), window.cycles)
        assert profile(session, window=str(number)).window == window.name


def test_windows_beyond_the_sixteenth_and_redundant_triggers(session_of):
    session = session_of(MANY_WINDOWS)
    timed = session.run(b"")
    assert timed.cycles > sum(window.cycles for window in timed.windows)
    assert_adds_up(profile(session), timed.cycles)
    for number in 1, 16:
        assert_adds_up(profile(session, window=str(number)), timed.windows[number - 1].cycles)
    for window, message in ("17", "first 16"), ("21", "no window"), ("0", "no window"):
        with pytest.raises(InputError, match=message):
            profile(session, window=window)


def test_the_instructions_counted_are_those_that_the_core_retired(session_of):
    source = """#include <stdio.h>
    int main(void) {
        uint32_t before, after;
        Trigger(1);
        __asm__ volatile("csrr %0, minstret" : "=r"(before) :: "memory");
        printf("%d %s", PROACT_IN[0] * 1001, "and more");
        __asm__ volatile("csrr %0, minstret" : "=r"(after) :: "memory");
        Trigger(0);
        __asm__ volatile("" : "+r"(before), "+r"(after));
        return after - before;
    }"""
    found = profile(session_of(source), b"\7")
    between = found.total.executions - found.kinds["system"].executions
    assert between == found.result.exit_code - 1


EXECUTE, MEMORY, BRANCH, ARITHMETIC, FETCH, MISALIGNED = CAUSES
OFF_THE_WORD = "1f; .option rvc; c.nop; .option norvc; 1: addi t0, t0, 1; .option rvc; c.nop"
KNOWN = [
    ("addi t0, t0, 1", "int", {}),
    ("lbu t0, 3(a1)", "lbu", {MEMORY: 1}),
    ("lh t0, 1(a1)", "lh", {MEMORY: 1}),
    ("lw t0, 1(a1)", "lw", {MEMORY: 1, MISALIGNED: 1}),
    ("sw t0, 2(a1)", "sw", {MEMORY: 1, MISALIGNED: 1}),
    ("lw t0, 0(a3)", "lw", {MEMORY: 1}),  # from code memory
    ("mul t0, a1, a2", "mul", {ARITHMETIC: 2}),
    ("mulh t0, a1, a2", "mul", {ARITHMETIC: 3}),
    ("remu t0, a1, a2", "div", {ARITHMETIC: 36}),
    ("div t0, a1, zero", "div", {ARITHMETIC: 1}),
    (".word 0x02c5c2b3", "div", {ARITHMETIC: 36}),
    (".word 0x0005a283", "lw", {MEMORY: 1}),
    ("bltz a2, 1f", "branch", {}),
    ("bgtu a1, a2, 1f", "branch", {BRANCH: 2}),
    ("j 1f", "jump", {BRANCH: 1}),
    ("csrr t0, mcycle", "system", {}),
    (f"bnez a2, {OFF_THE_WORD}", "branch", {BRANCH: 2, FETCH: 1}),
    (f"j {OFF_THE_WORD}", "jump", {BRANCH: 1, FETCH: 1}),
]


@pytest.mark.parametrize("some", [KNOWN[:9], KNOWN[9:]])
def test_each_cause_has_ibexs_known_timing(session_of, some):
    windows = [f"TRIGGER_ON; {text}; .option norvc; 1: TRIGGER_OFF" for text, _, _ in some]
    body = "\n".join([".option norvc; li a1, PROACT_IN; li a2, 7; la a3, main", *windows])
    session = session_of({"main.S": ".option norvc\n" + MAIN.format(body)})
    for number, (text, kind, more) in enumerate(some, 1):
        found = profile(session, window=str(number))
        instruction, cost = next(iter(found.instructions.items()))
        assert (instruction.kind, cost.executions) == (kind, 1), text
        assert cost.causes == {EXECUTE: 1, **more}, text
        assert list(found.misaligned.values()) == [1] * (MISALIGNED in more)


@pytest.mark.parametrize("header", ["cube.h", "cube.inc"])
def test_inlined_code_is_charged_to_its_own_function_and_line(session_of, header):
    source = f"""#include "{header}"
    int main(void) {{
        uint32_t x = PROACT_IN[0];
        Trigger(1);
        PROACT_PIN(x);
        x = cube(x);
        x += proact_random();
        PROACT_PIN(x);
        Trigger(0);
    }}"""
    cube = "static inline unsigned cube(unsigned x) {\n    return x * x * x;\n}\n"
    found = profile(session_of({"main.c": source, header: cube}), b"\3")
    assert cycles(found.functions) == {"cube": 6, "main": 3}
    lines = {(file.name, line): cost.cycles for (file, line), cost in found.lines.items()}
    assert lines == {(header, 2): 6, ("main.c", 7): 3}


LABELS = MAIN.format("""
    TRIGGER_ON
    jal plain
    call .Lhidden
    jal t1, 7f
    jal .Lnoted
    TRIGGER_OFF""") + """
plain:
    li t0, 2
loop:
    addi t0, t0, -1
    bnez t0, loop
    ret
.Lhidden:
1:  mul t0, t0, t0
    ret
7:  mulh t0, t0, t0  /* numbered */
    jr t1
.Lnoted:
    /* Divides.
       Input: t0 */
    div t0, t0, zero
    ret
"""  # fmt: skip


@pytest.mark.parametrize("name", ["main.S", "main.s"])
def test_a_called_label_is_a_function_and_a_loops_is_not(session_of, name):
    found = profile(session_of({name: LABELS}))
    counts = {function: cost.executions for function, cost in found.functions.items()}
    numbered = f"{name}:{line_of(LABELS, 'numbered')}"
    assert counts == {"main": 4, "plain": 6, ".Lhidden": 2, numbered: 2, ".Lnoted": 2}


INCLUDED = """/* Two lines
   of comment. */
.macro square r
    mul \\r, \\r, \\r
.endm
"""
MACROS = """{include} "parts/square.inc"
.macro brief; xori t0, t0, 1; .endm
.macro round r, times=2
    addi \\r, \\r, 1          # before; and a remark
    .rept \\times
    square \\r
    .endr
    slli \\r, \\r, 1          # after
.endm
""" + MAIN.format("""
    TRIGGER_ON
    round t0                # first call
    andi t0, t0, 5          # outside
    round t1, 1             # second call
    brief                   # third call
    TRIGGER_OFF""")


@pytest.mark.parametrize("include", [".include", "#include"])
def test_a_macros_body_is_shown_beside_its_call(session_of, include):
    source = MACROS.replace("{include}", include)
    found = profile(session_of({"main.S": source, "parts/square.inc": INCLUDED}))
    first, outside, second, third, before, after = (
        line_of(source, f"# {mark}")
        for mark in ("first", "outside", "second", "third", "before", "after")
    )
    places = [(i.line, i.macro and (i.macro[0].name, i.macro[1])) for i in found.instructions]
    head, square, tail = ("main.S", before), ("square.inc", 4), ("main.S", after)
    assert places == [
        *((first, body) for body in (head, square, square, tail)),
        (outside, None),
        *((second, body) for body in (head, square, tail)),
        (third, ("main.S", 2)),
    ]
    assert [cost.cycles for cost in found.macro_lines.values()] == [9, 2, 2, 1]


LIBRARY = """#include <string.h>
int main(void) {
    volatile uint64_t big = 1ull << 40;
    Trigger(1);
    memcpy(PROACT_OUT, PROACT_IN, proact_input_length());
    big /= PROACT_IN[0];
    Trigger(0);
}"""


def test_library_code_has_functions_but_no_lines(session_of):
    found = profile(session_of(LIBRARY), b"\7" * 40)
    functions = cycles(found.functions)
    assert set(functions) == {"main", "memcpy", "__udivdi3"}
    assert found.lines[None, None].cycles == functions["memcpy"] + functions["__udivdi3"]


def test_an_elf_profiles_like_its_sources_and_images_alone_do_not(session_of, simulator, tmp_path):
    session = session_of(LIBRARY)
    elf = session.program.export(tmp_path / "built")["program.elf"]
    from_elf = profile(Session(elf, target=simulator), b"\7")
    assert from_elf.instructions == profile(session, b"\7").instructions
    elf.unlink()
    with pytest.raises(InputError, match="VMEM images alone"):
        profile(Session(elf.parent, target=simulator), b"\7")


def test_peak_stack(session_of):
    body = "TRIGGER_ON; addi sp, sp, -208; addi sp, sp, -304; addi sp, sp, 512; TRIGGER_OFF"
    assert profile(session_of({"main.S": MAIN.format(body)})).to_json()["stack_bytes"] == 512


def test_two_builds_are_compared_part_by_part(simulator):
    before, after = (
        profile(Session("aes", parameters={"IMPL": name}, target=simulator))
        for name in ("compact", "opt2")
    )
    for rows in compare_profiles(before, after).values():
        assert sum(row.before for row in rows) == before.cycles
        assert sum(row.change for row in rows) == after.cycles - before.cycles < 0


def test_the_other_build_keeps_the_choices_that_are_not_changed():
    arguments = ["profile", "timing-leaks", "--set", "example=power"]
    other = ["--against", "timing-leaks", "--against-set", "VERSION=repaired"]
    status, report, _ = ibexlab(*arguments, *other, "--json")
    compared = report["comparison"]
    assert status == 0
    assert compared["provenance"]["parameters"] == {"EXAMPLE": "power", "VERSION": "repaired"}
    assert f"{report['cycles'] - compared['cycles']:+,}" in ibexlab(*arguments, *other)[1]


def test_files_of_one_name_keep_their_own_rows(make_experiment):
    files = {f"{name}/part.c": f"int {name}(int x) {{ return x * x; }}" for name in "ab"}
    files["main.c"] = "int a(int), b(int); int main(void) { Trigger(1); a(1); b(2); Trigger(0); }"
    assert ibexlab("profile", make_experiment(files))[1].count("part.c:1") == 2


@pytest.mark.parametrize("body", ["", "Trigger(1);", 'Trigger(1); __asm__("ecall");'])
def test_a_run_that_is_not_measured_has_no_profile(make_experiment, body):
    folder = make_experiment({"main.c": f"int main(void) {{ {body} }}"})
    status, report, _ = ibexlab("profile", folder, "--against-flags=-O1", "--json")
    assert (status, report["cycles"], report["functions"]) == (1, None, [])
    assert "comparison" not in report


ESCAPING = """int main(void) {
    uint32_t x = *(volatile uint32_t *)(PROACT_IN + PROACT_IN[0]);
    Trigger(1);
    PIN(x);
    x = (x * x + 3) * x;
    PIN(x);
    Trigger(0);
    if (PROACT_IN[1]) PROACT_OUT[0] = x;
}"""


def test_an_ordinary_run_warns_by_line(session_of):
    warned = session_of("#define PIN(x)\n" + ESCAPING).run(b"\1")
    found = [
        (w.line, "misaligned" in w.cause, "Next to nothing" in w.cause) for w in warned.warnings
    ]
    assert found == [(3, True, False), (8, False, True)]
    pinned = session_of("#define PIN PROACT_PIN\n" + ESCAPING).run(b"\0")
    assert (pinned.warnings, pinned.cycles) == ((), 7)


def test_a_comparison_says_how_the_other_build_differs_or_fails(make_experiment):
    source = "int main(void) { Trigger(1); Trigger(CLOSED); return 0; }"
    arguments = ["profile", make_experiment({"main.c": source}), "--flags=-DCLOSED=0"]
    _, text, _ = ibexlab(*arguments, "--against-flags=-DCLOSED=0 -Os")
    assert "against the 0 cycles of -Os." in text
    assert "seed 0" in text
    status, _, error = ibexlab(*arguments, "--against-flags=-DCLOSED=1")
    assert status == 2
    assert "left open" in error
