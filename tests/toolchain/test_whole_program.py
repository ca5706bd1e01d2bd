"""What runs is all of the user's program, and nothing else."""

import re
import subprocess

import pytest

from calling import ibexlab
from ibexlab import InputError, Session
from ibexlab.toolchain.compiler import binutil

MAIN = {"main.c": "int main(void) {}"}
FALLBACK = "__attribute__((weak)) int f(void) { return 1; }\nint main(void) { return f(); }"


def warnings_of(session):
    program = session.build()
    assert set(program.warnings) <= set(program.diagnostics)
    return "\n".join(map(str, program.warnings))


@pytest.mark.parametrize(
    ("start", "variable", "expected"),
    [
        ("#include <errno.h>", "errno", 5),
        ("_Thread_local int n;", "n", 5),
        ("_Thread_local int n = 30;", "n", 35),
    ],
)
def test_thread_local_data_works_without_other_variables(session_of, start, variable, expected):
    source = f"{start}\nint main(void) {{ return *(volatile int *)&{variable} += PROACT_IN[0]; }}"
    assert session_of(source).run("05").exit_code == expected


def test_every_kind_of_constructor_runs_in_the_order_that_the_host_gives_it(session_of):
    source = """
    static int n;
    #define STEP(k) static void f##k(void) { PROACT_OUT[n++] = k; }
    STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(7) STEP(8)
    #define IN(name) __attribute__((section(name), used)) static void (*
    IN(".ctors") c[])(void) = {f5, f4};
    IN(".init_array.00300") b)(void) = f3;
    IN(".ctors.65335") a)(void) = f2;
    IN(".preinit_array") p)(void) = f1;
    IN(".dtors") d[])(void) = {f7, f8};
    int main(void) { PROACT_OUT[n++] = 6; }"""
    assert session_of(source).run(bytes(8)).output == bytes(range(1, 9))


@pytest.mark.parametrize("size", [4, 20, 36, 52])
def test_aligned_data_fits_behind_constructors(session_of, size):
    source = f"""char table[{size}] __attribute__((aligned(256))) = {{1}}, flag;
    __attribute__((constructor)) void early(void) {{ flag = table[PROACT_IN[0]]; }}
    int main(void) {{ char *volatile at = table; return (uintptr_t)at % 256 + flag; }}"""
    assert session_of(source).run("00").exit_code == 1


@pytest.mark.parametrize("flags", ["", "-Os", "-flto"])
def test_a_programs_own_string_functions_are_the_ones_that_run(session_of, flags):
    files = {
        "own.c": """
        int calls;
        void fill(char *, int, size_t);
        void *memset(void *p, int c, size_t n) { calls |= 1; fill(p, c, n); return p; }
        void *memcpy(void *restrict p, const void *restrict q, size_t n) {
            for (size_t i = 0; i < n; i++) ((char *)p)[i] = ((const char *)q)[i];
            return p;
        }
        size_t strlen(const char *s) { size_t n = 0; while (s[n]) n++; return n; }""",
        "fill.c": "void fill(char *p, int c, size_t n) { while (n--) *p++ = c; }",
        "main.c": """#include <string.h>
        extern volatile int calls;
        int main(void) {
            memset(PROACT_OUT, 7, proact_input_length());
            memcpy(PROACT_OUT, PROACT_IN, strlen((char *)PROACT_IN));
            return !calls;
        }""",
    }
    result = session_of(files, flags=flags).run("0102000000")
    assert (result.status, result.output.hex()) == ("ok", "0102070707")


def test_a_section_without_flags_is_refused_only_if_it_is_used(session_of):
    source = ".section .box\nbox: .word 9\n.text\n.globl main\nmain: {}\nret\n"
    with pytest.raises(InputError, match=r"box in the section \.box.*\n.*\"a\""):
        session_of({"main.S": source.format("lw a0, box")}).build()
    assert session_of({"main.S": source.format("li a0, 0")}).run().passed


def test_an_elf_with_variables_outside_their_memory_is_refused(session_of, tmp_path):
    built = session_of("int n[4] = {1}; int main(void) { return n[PROACT_IN[0]]; }").build()
    moved = tmp_path / "moved.elf"
    for address in 0x0011_0000 - 4, 0x0010_8000, 0x0800_F400, 0x0801_0000:
        move = [binutil("objcopy"), f"--change-section-address=.data={address}", built.elf, moved]
        subprocess.run(move, check=True, capture_output=True)
        with pytest.raises(InputError, match=rf"\.data of moved\.elf, 16 bytes at {address:#010x}"):
            Session(moved).build()


def test_a_source_that_is_passed_over_is_named_until_it_is_excluded(session_of):
    names = ["f.asm", "sub/f.cpp", "f.C", "f.sx", "f.o", "f.rs", "f.S.txt"]
    warnings = warnings_of(session_of({"main.c": FALLBACK} | dict.fromkeys(names, "?")))
    assert sorted(re.findall(r"(\S+) was passed over", warnings)) == sorted(names)
    assert not warnings_of(session_of({"experiment.toml": f"exclude = {names}"}))


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"experiment.toml": 'exclude = ["tset"]'}, '"tset", which matches nothing'),
        ({"f.S": "f: li a0, 2\nret\n"}, "Add .globl f"),
        ({"g.s": "#ifdef FAST\nnop\n#endif\n"}, "g.s:1: a .s file is not preprocessed"),
        (
            {"experiment.toml": "parameters.N.values = [4]", "n.c": "#define N 8\n"},
            "gives N is replaced by that of n.c:1",
        ),
    ],
)
def test_what_quietly_changes_the_program_is_warned_of(session_of, files, warning):
    assert warning in warnings_of(session_of({"main.c": FALLBACK} | files))


def test_an_included_file_is_not_passed_over(session_of):
    assert not warnings_of(session_of(MAIN | {"a.S": '.include "b.asm"\n', "b.asm": "nop\n"}))


def test_images_that_hide_sources_say_so(session_of, make_experiment):
    folder = make_experiment({"src/main.c": MAIN["main.c"]}, "stale")
    Session(folder).build().export(folder)
    assert "src/main.c was passed over" in warnings_of(Session(folder))


def test_a_header_of_the_users_is_not_hidden_by_one_of_ours(session_of):
    source = '#include "runtime.h"\nint main(void) { return N; }'
    assert session_of({"src/main.c": source, "runtime.h": "#define N 3"}).run().exit_code == 3


def test_a_file_may_have_its_own_integer_types(session_of):
    source = """typedef unsigned uint32_t; typedef int int32_t;
    int main(void) { uint32_t n = PROACT_IN[0]; Trigger(1); Trigger(0); return n + %s; }"""
    assert session_of(source % "1").run("04").exit_code == 5
    with pytest.raises(InputError, match="'oops' undeclared"):
        session_of(source % "oops").build()


def test_the_time_of_a_build_is_fixed(session_of, monkeypatch):
    source = '#include <stdio.h>\nint main(void) { puts(__DATE__ __TIME__ "," __TIMESTAMP__); }'
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    assert session_of(source).run().log == "Jan  1 197000:00:00,Thu Jan  1 00:00:00 1970\n"
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86401")
    assert session_of(source).run().log == "Jan  2 197000:00:01,Fri Jan  2 00:00:01 1970\n"


@pytest.mark.parametrize("call", ["rand", "random", "lrand48"])
def test_the_c_librarys_random_numbers_are_warned_of_also_in_an_elf(session_of, call):
    session = session_of(f"#include <stdlib.h>\nint main(void) {{ return {call}(); }}")
    for text in warnings_of(session), warnings_of(Session(session.program.elf)):
        assert f"main.c:2: {call}() of the C library gives the same values in every run" in text
        assert "proact_random()" in text


def test_a_programs_own_rand_is_not_warned_of(session_of):
    own = "int rand(void) { return proact_random(); }"
    assert not warnings_of(session_of({"r.c": own, "main.c": "int rand(); int main() { rand(); }"}))


@pytest.mark.parametrize(
    "seed", ["time(0)", "clock()", "arc4random()", "getrandom(0, 0, 0)", 'fopen("r", "r") != 0']
)
def test_asking_the_system_for_a_seed_leads_to_proact_random(make_experiment, seed):
    headers = "".join(f"#include <{name}.h>\n" for name in ("stdio", "stdlib", "time"))
    folder = make_experiment({"main.c": f"{headers}int main(void) {{ srand({seed}); }}"})
    status, _, error = ibexlab("build", folder)
    assert (status, "proact_random()" in error, "undefined reference" in error) == (2, True, False)
    assert f"main.c:4: {seed.partition('(')[0]}()" in error


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"crt.S": ".globl _start\n_start: call main\n"}, "provides the start-up code"),
        ({f"m4/{n}.S": "eor r0, r1\nldr r1, [r0]\n" for n in "abc"}, "the folder m4 is"),
    ],
)
def test_one_line_leaves_out_all_that_is_for_another_chip(make_experiment, files, words):
    folder = make_experiment(MAIN | files)
    status, _, error = ibexlab("build", folder)
    assert (status, words in error, "object.o" in error) == (2, True, False)
    (folder / "experiment.toml").write_text(error.splitlines()[-1])
    assert ibexlab("build", folder)[0] == 0


def test_unknown_instructions_are_named_and_their_file_is_kept(session_of):
    with pytest.raises(InputError, match="does not know packu, fsri") as caught:
        session_of({"main.S": "packu a0, a1, a2\nfsri a0, a1, a2, 3\n"}).build()
    assert "exclude" not in caught.value.remedy


def test_rdcycle_leads_to_a_counter_that_works(session_of):
    source, names = ".globl main\nmain: {}\nli a0, 0\nret\n", ["rdcycle", "rdcycleh", "rdinstret"]
    choose = "li a0, PROACT_IN; lbu a0, 0(a0); la t0, 1f; add t0, t0, a0; jr t0; 1: "
    session = session_of({"main.S": source.format(choose + ";".join(f"{n} a0" for n in names))})
    remedies = [result.error.remedy for result in session.run_batch(["00", "04", "08"])]
    for name, remedy in zip(names, remedies, strict=True):
        assert (f"{name} " in remedy, "Trigger" in remedy, "--core" in remedy) == (
            True,
            True,
            False,
        )
    instead = (remedy.rpartition(": ")[2].rstrip(".") for remedy in remedies)
    assert session_of({"main.S": source.format(";".join(instead))}).run().passed
