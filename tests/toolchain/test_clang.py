"""Choosing the compiler, and what clang builds."""

import shutil

import pytest

import ibexlab
from ibexlab import BuildError, InputError, Plan, Progress, SweepOptions, TimingPlan, ToolError
from ibexlab.base import paths, tools
from ibexlab.measure import history
from ibexlab.toolchain.choice import chosen_compiler
from ibexlab.toolchain.clang import installed_clang

COPY = """int main(void) {
    Trigger(1);
    for (size_t i = 0; i < proact_input_length(); i++) PROACT_OUT[i] = PROACT_IN[i];
    Trigger(0);
    return 0;
}
"""
# The selection with a mask that clang turns back into a branch, as it did in Kyber's poly_frommsg.
MASKED = """__attribute__((noinline)) void expand(int16_t *to, const uint8_t *from) {
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 8; j++) to[8 * i + j] = -(int16_t)((from[i] >> j) & 1) & 1665;
}
__attribute__((noinline)) uint32_t choose(uint32_t secret, uint32_t a, uint32_t b) {
    uint32_t mask = -(secret & 1);
    return (a & mask) | (b & ~mask);
}
int main(void) {
    Trigger(1);
    expand((int16_t *)PROACT_OUT, PROACT_IN);
    PROACT_OUT[0] = choose(PROACT_IN[0], PROACT_IN[1], PROACT_IN[2]);
    Trigger(0);
    return 0;
}
"""


@pytest.mark.parametrize("experiment", [each.name for each in ibexlab.bundled_experiments()])
def test_a_bundled_experiment_verifies(experiment):
    found = ibexlab.verify(experiment, random=3, compiler="clang", target="model", jobs=1)
    assert found.ok
    assert "clang version" in found.provenance.compiler
    assert "LLD" in found.provenance.compiler


@pytest.mark.parametrize("name", ["c", "asm"])
def test_a_starter_verifies(name):
    assert ibexlab.verify(paths.STARTERS / name, random=3, compiler="clang", jobs=1).ok


def test_a_flag_that_clang_ignores_is_named():
    said = map(str, ibexlab.build("sha256", compiler="clang").diagnostics)
    assert "-fno-schedule-insns is a flag of GCC, which clang ignores." in said


def test_a_timing_leak_comes_with_the_compiler(make_experiment):
    folder = make_experiment({"main.c": MASKED, "experiment.toml": "inputs.input.size = 4"})
    plan = TimingPlan(runs=40)
    assert ibexlab.time(folder, plan, compiler="gcc").to_json()["constant"]
    assert not ibexlab.time(folder, plan, compiler="clang").to_json()["constant"]


def test_a_trap_and_a_profile_have_their_lines(session_of, make_experiment):
    source = "int main(void) {\n    *(volatile int *)0x7000000 = 1;\n    return 0;\n}\n"
    trapped = session_of(source, compiler="clang").run("00")
    assert (trapped.status, trapped.error.file.name, trapped.error.line) == ("trap", "main.c", 2)
    found = ibexlab.profile(make_experiment({"main.c": COPY}), "0011", compiler="clang").to_json()
    assert 3 in {line["line"] for line in found["lines"]}


@pytest.mark.parametrize("flags", ["", "-flto", "-O0", "-march=rv32i"])
def test_the_c_library_works(session_of, flags):
    source = """#include <errno.h>
        #include <stdio.h>
        #include <stdlib.h>
        static int early;
        __attribute__((constructor)) static void first(void) { early = 7; }
        int main(void) {
            volatile uint64_t *big = malloc(8);
            *big = 1ull << 40;
            strtol("99999999999999999999", 0, 10);
            printf("%d %u %d", early, (unsigned)(*big / (PROACT_IN[0] << 20)), errno == ERANGE);
            return 0;
        }"""
    assert session_of(source, compiler="clang", flags=flags).run("04").log == "7 262144 1"


@pytest.mark.parametrize(
    ("source", "cause", "line"),
    [
        ("int f(void);\nint main(void) {\n  return f();\n}", "f is used but not defined", 3),
        ("int x;", "the program has no main", None),
        ('#include "gone.h"', "gone.h: No such file", 1),
    ],
)
def test_mistakes_read_as_with_gcc(session_of, source, cause, line):
    with pytest.raises(BuildError, match=cause) as caught:
        session_of(source, compiler="clang").build()
    assert caught.value.line == line


def test_an_instruction_that_the_core_lacks_names_its_extension(session_of):
    with pytest.raises(BuildError) as caught:
        session_of('int main(void) { __asm__("sha256sig0 a0, a0"); }', compiler="clang").build()
    assert "--core ibex+zknh" in caught.value.remedy


def test_large_aligned_data_is_placed(session_of):
    source = """__attribute__((aligned(1024))) uint8_t zeroed[20000];
        __attribute__((aligned(2048))) const uint8_t table[20000] = {0, 1};
        int main(void) {
            const volatile uint8_t *volatile a = zeroed, *volatile b = table;
            return (uintptr_t)a % 1024 + (uintptr_t)b % 2048 + a[19999] + b[19999] + !b[1];
        }"""
    assert session_of(source, compiler="clang").run("00").status == "ok"


def test_a_file_that_inline_assembly_reads_is_followed(session_of):
    source = r"""__asm__(".section .rodata\nblob: .include \"blob.inc\"\n.text");
        extern const uint8_t blob[];
        int main(void) { PROACT_OUT[0] = blob[0]; return 0; }"""
    files = {"main.c": source, "blob.inc": '.incbin "blob.bin"'}
    for content in b"\0", b"b":
        session = session_of(files | {"data/blob.bin": content}, compiler="clang", flags="-I data")
        assert session.run("00").output == content
        assert {file.name for file in session.program.dependencies} == {*files, "blob.bin"}


def test_a_define_that_the_source_replaces_is_warned_of(session_of):
    session = session_of("#define N 8\nint main(void) {}", compiler="clang", flags="-DN=4")
    assert "gives N is replaced by that of main.c:1" in session.build().warnings[0].message


def test_the_option_overrides_the_manifest_and_the_history_has_it(session_of):
    files = {"main.c": COPY, "experiment.toml": 'compiler = "clang"'}
    assert "clang" in session_of(files).run("00").provenance.compiler
    assert "clang" not in session_of(files, compiler="gcc").run("00").provenance.compiler
    with history._transaction() as database:
        rows = database.execute("SELECT details ->> 'chosen_compiler' FROM runs ORDER BY id")
        assert [name for (name,) in rows] == ["clang", "gcc"]


def test_a_path_chooses_what_the_name_does(session_of):
    for name, path in ("gcc", tools.RISCV_GCC.find()), ("clang", installed_clang(Progress()).path):
        by_name, by_path = (session_of(COPY, compiler=each).configuration for each in (name, path))
        assert chosen_compiler(by_name, Progress()) == chosen_compiler(by_path, Progress())
    for wrong in "nothing-of-the-kind", shutil.which("g++"):
        with pytest.raises(InputError, match="no compiler"):
            session_of(COPY, compiler=wrong).build()


@pytest.mark.parametrize("key", ['compiler = "./cc"', 'sweeps.s.compilers = ["./cc"]'])
def test_a_folders_own_compiler_needs_consent(make_experiment, monkeypatch, key):
    monkeypatch.delenv("IBEXLAB_TRUST", raising=False)
    script = f'#!/bin/sh\ntouch "$0.ran"\nexec {tools.RISCV_GCC.find()} "$@"\n'
    folder = make_experiment({"main.c": COPY, "cc": script, "experiment.toml": key})
    (folder / "cc").chmod(0o755)
    with pytest.raises(InputError, match="as its compiler"):
        ibexlab.build(folder, compiler=None if key.startswith("compiler") else "./cc")
    assert not (folder / "cc.ran").exists()
    monkeypatch.setenv("IBEXLAB_TRUST", str(folder))
    ibexlab.build(folder, compiler="./cc")
    assert (folder / "cc.ran").exists()


def test_it_is_an_axis_of_sweeps():
    plan = Plan(compilers=["gcc", "clang", "absent"], baseline={"compiler": "gcc"})
    gcc, clang, absent = ibexlab.sweep("sha256", plan, SweepOptions(target="model"))[0].rows
    assert (gcc.measurement.verified, clang.measurement.verified) == (True, True)
    assert "clang" in clang.measurement.provenance["compiler"]
    assert (gcc.change_percent, bool(clang.change_percent)) == (0, True)
    assert absent.measurement.status == "error"


def test_a_campaign_keeps_its_compiler(tmp_path):
    from ibexlab.traces import CaptureOptions
    from ibexlab.traces.store import Campaign

    folder = tmp_path / "campaign"
    ibexlab.api.capture_traces(
        paths.STARTERS / "c", folder, options=CaptureOptions(traces=2), compiler="clang"
    )
    ibexlab.api.resume_capture(folder, CaptureOptions(traces=4))
    stored = Campaign(folder).attributes
    assert stored.snapshot.compiler == "clang"
    assert "clang" in stored.provenance.compiler


def test_a_missing_tool_is_installed_once(tmp_path, monkeypatch):
    installer = tmp_path / "install"
    installer.write_text(f'#!/bin/sh\necho "$1" >>{tmp_path}/asked\ntouch {tmp_path}/good\n')
    installer.chmod(0o755)
    monkeypatch.setenv(tools.INSTALLER_VARIABLE, str(installer))

    def provide(name):
        def find():
            if not (tmp_path / name).exists():
                raise ToolError("missing")
            return name

        return tools.installing_on_need(name, find, Progress())

    for _ in range(2):
        assert provide("good") == "good"
        with pytest.raises(ToolError):
            provide("hopeless")
    assert (tmp_path / "asked").read_text().split() == ["good", "hopeless"]
