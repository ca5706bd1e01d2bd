"""Flags reach every part of a build, and those of a folder do no more than build it."""

import json
import re
import subprocess

import pytest

from calling import ibexlab
from ibexlab import InputError, Session
from ibexlab.base.progress import Progress
from ibexlab.measure.profile import profile
from ibexlab.toolchain.compiler import binutil
from ibexlab.toolchain.flags import FlagKind, read_flags

MAIN = {"main.c": "int main(void) {}"}
WRAPPER = {"w.sh": 'touch ran\nexec "$@"\n'}
WRAPPING = "-wrapper /bin/sh,w.sh"
ARITHMETIC = """#include <string.h>
int main(void) {
    volatile uint64_t a = 1000000007000, b = 1000;
    Trigger(1);
    memset(PROACT_OUT, 3, proact_input_length());
    a = a / b * b;
    Trigger(0);
    return a != 1000000007000;
}"""


@pytest.mark.parametrize("more", ["", "-flto"])
@pytest.mark.parametrize("isa", ["i", "ic", "im", "i_zicsr", "e -mabi=ilp32e"])
def test_march_holds_for_the_libraries_too(session_of, isa, more):
    session = session_of(ARITHMETIC, flags=f"-march=rv32{isa} {more}")
    found = profile(session, "0000")
    assert (found.result.status, found.result.output) == ("ok", b"\3\3")
    listing = session.program.files["program.lst"].read_text()
    assert bool(re.search(r"\t(mul|div|rem)\w*\t", listing)) == (isa == "im")
    assert bool(re.search(r":\t[0-9a-f]{4} +\t(?!\.|unimp)", listing)) == (isa == "ic")
    assert ("main.c", 6) in {(file.name, line) for file, line in found.lines if file}


@pytest.mark.parametrize("flags", ["-march=rv32e", "-march=rv64gc -mabi=lp64"])
def test_an_march_that_cannot_be_honoured_is_refused(session_of, flags):
    with pytest.raises(InputError, match="Use -mabi=ilp32"):
        session_of(MAIN, flags=flags).build()


def test_lto_keeps_the_cores_extensions():
    assert Session("sha256", parameters={"IMPL": "zbkb"}, flags="-flto").build().code_bytes


@pytest.mark.parametrize(
    ("flags", "name", "text"),
    [
        ("@outer", "inner", "-Wl,--defsym=n={}"),
        ("-Wl,@inner", "inner", "--defsym=n={}"),
        ("-specs=inner", "inner", "*link:\n+ --defsym=n={}\n\n"),
        ("-L lib -l:n.ld", "lib/n.ld", "n = {};"),
    ],
)
def test_a_file_that_flags_lead_to_counts(session_of, flags, name, text):
    files = {"main.c": "extern char n[]; int main(void) { return (int)n; }", "outer": "@inner"}
    hashes = set()
    for value in 1, 2:
        session = session_of(files | {name: text.format(value)}, flags=flags)
        assert session.run().exit_code == value
        assert session.configuration.experiment.path / name in session.program.dependencies
        hashes.add(session.program.description.source_hash)
    assert len(hashes) == 2


@pytest.mark.parametrize("kind", ["rc", "rcT"])
def test_a_changed_library_is_linked_anew(session_of, tmp_path, kind):
    hashes = set()
    for value in 1, 2:
        (tmp_path / "f.s").write_text(f".globl f\nf: li a0, {value}\nret\n")
        for tool, *words in (
            ("as", "-march=rv32i", "f.s", "-o", "f.o"),
            ("ar", kind, "libf.a", "f.o"),
        ):
            subprocess.run([binutil(tool), *words], cwd=tmp_path, check=True)
        session = session_of("int f(void); int main(void) { return f(); }", flags="-L .. -lf")
        assert session.run().exit_code == value
        assert tmp_path / "libf.a" in session.program.dependencies
        hashes.add(session.program.description.source_hash)
    assert len(hashes) == 2


def test_a_header_from_the_environment_counts(session_of, tmp_path, monkeypatch):
    (tmp_path / "n.h").write_text("#define N 4")
    monkeypatch.setenv("C_INCLUDE_PATH", str(tmp_path))
    session = session_of("#include <n.h>\nint main(void) { return N; }")
    assert {file.name for file in session.program.dependencies} == {"main.c", "n.h"}


@pytest.mark.parametrize(("flags", "directive"), [("", '.inc" "bin'), ("-flto", ".incbin")])
def test_a_file_that_inline_assembly_reads_counts(session_of, flags, directive):
    source = rf'__asm__(".data\n.globl n\nn: {directive} \"n.bin\"\n.text");'
    source += "extern char n; int main(void) { return n; }"
    for byte in "AB":
        assert session_of({"main.c": source, "n.bin": byte}, flags=flags).run().exit_code == ord(
            byte
        )


@pytest.mark.parametrize("flags", ["-fsigned-char", "-fshort-enums", "@opts"])
def test_flags_that_change_the_meaning_of_c_reach_the_host(session_of, flags):
    source = "int main(void) { PROACT_OUT[0] = ((char)PROACT_IN[0] >> 7) + sizeof(enum {A}); }"
    files = {"main.c": source, "experiment.toml": 'reference = "host"', "opts": "-fsigned-char"}
    result = session_of(files, flags=flags).run("80")
    assert result.match
    assert result.output != bytes([1 + 4])


def test_a_flag_that_the_host_goes_without_is_named(session_of):
    files = MAIN | {"experiment.toml": 'reference = "host"'}
    [warning] = session_of(files, flags="-Os -funroll-loops -Wl,--wrap=f").build().warnings
    assert "built without -Wl,--wrap=f." in warning.message


@pytest.mark.parametrize(
    "flag",
    [
        *("-wrapper x", "-fplugin=x", "--plugin=x", "-Bx", "--prefix=x", "-specs=x", "--spec=x"),
        *(
            "-Wl,-plugin,x",
            "-Wl,--plug=x",
            "-Xlinker -plugin",
            "--for-linker=-plugin",
            "-fuse-ld=x",
        ),
        *("-Wl,-Map=x", "-Wa,-a=x", "-Wa,-I", "-Wp,-MD,x", "-Xpreprocessor x", "-MF x", "-o x"),
        *("-fdump-tree-all=x", "-fopt-info=x", "-save-temps", "-D@x", "-I@x", "-Wp,-I@x"),
    ],
)
def test_a_folders_flag_that_may_do_more_than_build_is_refused(make_experiment, flag):
    folder = make_experiment(MAIN | {"experiment.toml": f"flags = {json.dumps([flag])}"})
    with pytest.raises(InputError, match="IBEXLAB_TRUST"):
        Session(folder).build()


def test_ordinary_flags_need_no_consent(session_of, tmp_path):
    flags = "-O2 -g3 -Wextra -std=gnu11 -D A -I. -funroll-loops -falign-loops=4 -flto=auto -lm "
    flags += "--param max-unroll-times=2 -mno-relax -ffixed-t6 -Wl,--wrap,f -Wa,--defsym,B=1"
    flags += " -fopt-info-vec"
    assert session_of(MAIN | {"experiment.toml": f'flags = "{flags}"'}).run().passed
    assert not read_flags(["-Xlinker", "--no-relax"], tmp_path).of(FlagKind.UNKNOWN)
    assert read_flags(["-std=c++17"], tmp_path).of(FlagKind.MEANING)


@pytest.mark.parametrize(
    ("manifest", "command"),
    [
        (f'flags = "{WRAPPING}"', ["build"]),
        ('flags = "@opts"', ["build"]),
        ('defines = "@opts"', ["build"]),
        (f'[[case]]\nwhen = {{}}\nflags = "{WRAPPING}"', ["run"]),
        (f'sweeps.s.flags = "{WRAPPING}"', ["build", f"--flags={WRAPPING}"]),
    ],
)
def test_nothing_of_a_folder_is_started_without_consent(make_experiment, manifest, command):
    folder = make_experiment(MAIN | WRAPPER | {"experiment.toml": manifest, "opts": WRAPPING})
    assert ibexlab(*command, folder)[0] == 2
    assert not (folder / "ran").exists()


def test_the_name_of_a_source_is_no_response_file(session_of):
    files = {"@opts.c": MAIN["main.c"], "opts.c": "x -fplugin=./absent.so"}
    assert session_of(files | {"experiment.toml": 'exclude = "opts.c"'}).run().passed


@pytest.mark.parametrize("way", ["answer", "environment", "own flags"])
def test_the_users_word_lets_a_wrapper_run(make_experiment, monkeypatch, way):
    manifest = "" if way == "own flags" else f'flags = "{WRAPPING}"'
    folder, asked = make_experiment(MAIN | WRAPPER | {"experiment.toml": manifest}), []
    if way == "environment":
        monkeypatch.setenv("IBEXLAB_TRUST", str(folder))
    progress = Progress(on_ask=lambda question: asked.append(question.text) or "yes")
    for _ in range(2):
        Session(folder, flags=WRAPPING * (way == "own flags"), progress=progress).build()
    assert (folder / "ran").exists()
    assert [WRAPPING in text for text in asked] == [True] * (way == "answer")


def test_a_missing_forced_include_is_named(session_of):
    with pytest.raises(InputError, match=r"gone\.h: No such file"):
        session_of("int main(void) { return 0; }", flags="-include gone.h").build()
