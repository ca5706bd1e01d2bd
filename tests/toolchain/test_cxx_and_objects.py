"""C++, objects and static libraries as sources."""

import subprocess

import pytest

import ibexlab
from ibexlab import BuildError, InputError
from ibexlab.base.tools import RISCV_GCC
from ibexlab.toolchain.compiler import binutil
from ibexlab.toolchain.precompiled import read_precompiled

BOTH = pytest.mark.parametrize("compiler", ["gcc", "clang"])
SHAPES = """#include <cstdint>
#include <cstring>
#include <new>
struct Step {
    virtual std::uint8_t on(std::uint8_t) const = 0;
    virtual ~Step() {}
};
template <int N> struct Add : Step {
    std::uint8_t on(std::uint8_t x) const override { return x + N; }
};
struct Holder {
    Step *volatile step = new Add<3>;
    ~Holder() { delete step; }
} holder;
extern "C" int main() {
    static Add<4> local;
    auto *copy = new std::uint8_t[proact_input_length()];
    std::memcpy(copy, proact_in.data, proact_input_length());
    Trigger(1);
    for (size_t i = 0; i < 2; i++) proact_out.result[i] = local.on(holder.step->on(copy[i]));
    Trigger(0);
    delete[] copy;
    return 0;
}
"""
FIELDS = 'inputs.data.size = 2\noutputs.result.size = 2\nreference = "host"\nflags = ["-std=c11"]'
CALLS = "int value(void);\nint main(void) { PROACT_OUT[0] = value(); return 0; }"
ALONE = "int main(void) { Trigger(1); PROACT_OUT[0] = 1; Trigger(0); return 0; }"
NAMED = {"experiment.toml": 'sources = ["*.c*", "*.cpp"]'}  # spares a first link without the C++
CHIP = ["-march=rv32imc", "-mabi=ilp32"]


@pytest.fixture
def precompile(tmp_path):
    def make(value, suffix=".o", command=None, name="value"):
        command = command or [RISCV_GCC.find(), *CHIP]
        made, source = tmp_path / "made.o", f"int {name}(void) {{ return {value}; }}"
        subprocess.run([*command, "-xc", "-c", "-", "-o", made], input=source.encode(), check=True)
        if suffix == ".a":
            subprocess.run([binutil("ar"), "rcs", made.with_suffix(".a"), made], check=True)
        return made.with_suffix(suffix).read_bytes()

    return make


@BOTH
def test_cxx_runs_and_is_its_own_reference(session_of, compiler):
    session = session_of({"main.cpp": SHAPES, "experiment.toml": FIELDS}, compiler=compiler)
    result = session.run("0110")
    assert (result.status, result.output.hex(), result.match) == ("ok", "0817", True)
    assert [file.name for file in session.program.dependencies] == ["main.cpp"]
    assert not session.program.diagnostics


@BOTH
@pytest.mark.parametrize(
    ("source", "remedy"),
    [
        ("int main() { throw 1; }", "without exceptions"),
        ("#include <vector>", "no C++ standard library"),
    ],
)
def test_what_cxx_lacks_is_explained(session_of, compiler, source, remedy):
    with pytest.raises(BuildError) as caught:
        session_of({"main.cpp": source} | NAMED, compiler=compiler).build()
    assert (caught.value.line, remedy in caught.value.remedy) == (1, True)


def test_a_profile_has_the_names_of_the_source(make_experiment):
    folder = make_experiment({"main.cpp": SHAPES, "experiment.toml": FIELDS})
    functions = ibexlab.profile(folder, "0110").to_json()["functions"]
    assert "Add<3>::on(unsigned char) const" in str(functions)


def test_c_calls_cxx(session_of):
    files = {"main.c": CALLS, "value.cc": 'extern "C" int value() { return 9; }'}
    assert session_of(files).run("00").output == b"\x09"


@BOTH
def test_objects_and_libraries_are_linked(session_of, precompile, compiler):
    main = "int a(void), b(void);\nint main(void) { return a() + b(); }"
    files = {"main.c": main, "a.o": precompile(5, name="a"), "b.a": precompile(20, ".a", name="b")}
    session = session_of(files, compiler=compiler)
    assert (session.run().exit_code, session.program.warnings) == (25, ())


@pytest.mark.parametrize("suffix", [".o", ".a"])
def test_a_changed_object_or_library_counts(session_of, precompile, suffix):
    files, hashes = {"main.c": CALLS, "experiment.toml": f'sources = ["*.c", "*{suffix}"]'}, set()
    for value in 5, 6:
        session = session_of(files | {f"lib{suffix}": precompile(value, suffix)})
        assert session.run("00").output == bytes([value])
        hashes.add(session.program.description.source_hash)
    assert len(hashes) == 2


def test_strays_change_nothing_unless_they_are_named(make_experiment, precompile):
    plain = ibexlab.build(make_experiment({"main.c": ALONE}, "plain"))
    ctor = '#include <stdio.h>\nint loud = puts("here");'
    strays = {"x.o": precompile(1, command=["gcc"]), "y.a": b"junk", "ctor.cpp": ctor}
    folder = make_experiment({"main.c": ALONE, **strays})
    program = ibexlab.build(folder)
    assert (program.image_hash, len(program.warnings)) == (plain.image_hash, 3)
    (folder / "experiment.toml").write_text('sources = ["main.c", "*.cpp"]')
    assert ibexlab.run(folder, "00").log == "here\n"


def test_a_stray_object_does_not_hide_a_mistake(session_of, precompile):
    files = {"main.c": CALLS.replace("value", "other"), "x.o": precompile(1, command=["gcc"])}
    with pytest.raises(BuildError, match="other is used but not defined"):
        session_of(files).build()


@pytest.mark.parametrize(
    ("suffix", "flags", "cause"),
    [
        (".o", None, "not for 32-bit RISC-V"),
        (".a", "-march=rv64imac -mabi=lp64", "64-bit"),
        (".o", "-march=rv32imafc -mabi=ilp32f", "floating-point"),
        (".a", "-march=rv32e -mabi=ilp32e", "ABI ilp32e"),
    ],
)
def test_an_object_for_another_machine_is_refused(session_of, precompile, suffix, flags, cause):
    command = [RISCV_GCC.find(), *flags.split()] if flags else ["gcc"]
    with pytest.raises(InputError, match=f"lib{suffix} .*{cause}"):
        session_of({"main.c": CALLS, f"lib{suffix}": precompile(1, suffix, command)}).build()


def test_a_library_that_is_cut_short_is_refused(precompile, tmp_path):
    whole, library = precompile(1, ".a"), tmp_path / "cut.a"
    for length in range(9, len(whole), 97):
        library.write_bytes(whole[:length])
        with pytest.raises(InputError, match="damaged"):
            read_precompiled(library, "ilp32")


@BOTH
@pytest.mark.parametrize(("caller", "callee"), [("main.c", "value.cpp"), ("main.cpp", "value.c")])
def test_a_call_between_c_and_cxx_is_told_of_its_linkage(make_experiment, caller, callee, compiler):
    folder = make_experiment({caller: CALLS, callee: "int value(void) { return 1; }"} | NAMED)
    with pytest.raises(BuildError) as raised:
        ibexlab.build(folder, compiler=compiler)
    assert 'Declare it extern "C"' in raised.value.remedy
