"""Choosing sources, the cache, and what a failed build says."""

import os

import pytest

from ibexlab import BuildError, InputError, Session

RETURN_VALUE = '#include "value.h"\nint main(void) { return VALUE; }'


def rewrite(path, text):
    """An edit that neither the date nor, for equal lengths, the size gives away."""
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.fixture
def exit_code(simulator):
    return lambda folder, **options: Session(folder, target=simulator, **options).run().exit_code


def follow_the_advice(folder):
    with pytest.raises(BuildError) as caught:
        Session(folder).build()
    (folder / "experiment.toml").write_text(caught.value.remedy.splitlines()[-1])
    return caught.value


def test_no_change_to_a_header_goes_unnoticed(make_experiment, exit_code):
    folder = make_experiment(
        {"src/main.c": RETURN_VALUE, "value.h": '#include "deep.h"', "deep.h": "#define VALUE 1"}
    )
    assert exit_code(folder) == 1
    rewrite(folder / "deep.h", "#define VALUE 2")
    assert exit_code(folder) == 2
    (folder / "src/value.h").write_text("#define VALUE 3")
    assert exit_code(folder) == 3
    (folder / "src/value.h").unlink()
    assert exit_code(folder) == 2


def test_files_that_come_and_go_and_flags_count(make_experiment, exit_code):
    source = """
    #ifndef MORE
    #define MORE 0
    #endif
    __attribute__((weak)) int value(void) { return 1; }
    int main(void) { volatile char c = -1; return value() + MORE + (c < 0 ? 100 : 0); }"""
    folder = make_experiment({"main.c": source, "strong.c": "int value(void) { return 2; }"})
    assert exit_code(folder) == 2
    (folder / "strong.c").unlink()
    assert exit_code(folder) == 1
    assert exit_code(folder, flags="-DMORE=10") == 11
    assert exit_code(folder, flags="-fsigned-char") == 101


def test_what_only_the_assembler_reads_counts(make_experiment, exit_code):
    folder = make_experiment(
        {
            "main.s": '.include "n.inc"\n.globl main\nmain: lbu a0, byte\naddi a0, a0, N\nret',
            "byte.c": r'__asm__(".data\n.globl byte\nbyte: .incbin \"byte.bin\"");',
            "n.inc": ".set N, 1\n",
            "byte.bin": "A",
        }
    )
    assert exit_code(folder) == 66
    rewrite(folder / "n.inc", ".set N, 2\n")
    assert exit_code(folder) == 67
    rewrite(folder / "byte.bin", "B")
    assert exit_code(folder) == 68


def test_a_second_build_comes_from_the_cache_with_its_warnings(make_experiment):
    folder = make_experiment({"main.c": "int main(void) {\nint unused;\n}"})
    first = Session(folder).build()
    made = first.elf.stat().st_mtime_ns
    second = Session(folder).build()
    assert (second.elf, second.elf.stat().st_mtime_ns) == (first.elf, made)
    assert [(found.severity, found.line) for found in second.diagnostics] == [("warning", 2)]


def test_the_image_holds_only_what_is_used_and_not_where_it_was_built(make_experiment):
    source = "#include <assert.h>\nint main(void) { assert(PROACT_IN[0]); }\n"
    unused = "const char table[70000] = {1}; int unused(int i) { return table[i]; }"
    lean = Session(make_experiment({"main.c": source}, "a")).build()
    padded = Session(make_experiment({"main.c": source + unused}, "longer name")).build()
    assert padded.image_hash == lean.image_hash
    assert {"-O3", "-march=rv32imc_zicsr_zifencei"} <= set(lean.description.flags)


def test_two_mains_are_named_with_a_line_that_fixes_it(make_experiment, exit_code):
    names = ["main.c", "tests/kat [é].c", "bench.c"]
    folder = make_experiment(
        {name: f"int main(void) {{ return {n}; }}" for n, name in enumerate(names, 1)}
    )
    error = follow_the_advice(folder)
    assert all(name in error.cause for name in names)
    assert exit_code(folder) == 1


def test_a_missing_header_is_named_with_a_line_that_fixes_it(make_experiment, exit_code):
    folder = make_experiment({"main.c": RETURN_VALUE, "lib/inc/value.h": "#define VALUE 4"})
    error = follow_the_advice(folder)
    assert (error.file.name, error.line, "value.h" in error.cause) == ("main.c", 1, True)
    assert exit_code(folder) == 4


def test_code_for_another_processor_can_be_left_out(make_experiment, exit_code):
    files = {"main.c": "int main(void) { return 5; }", "x86/ni.c": "#include <wmmintrin.h>"}
    folder = make_experiment(files)
    follow_the_advice(folder)
    assert exit_code(folder) == 5


@pytest.mark.parametrize(
    ("source", "message", "line"),
    [
        ("int main(void) {\nint x = 1\nTrigger(1);\n}", "main.c", 2),
        ("void f(void);\nint main(void) {\nf();\n}", "f is used but not defined", 3),
        ("int helper;", "no main", None),
        ("void Trigger(int);\nint main(void) {}", "Trigger needs no declaration", 1),
    ],
)
def test_a_mistake_is_placed_in_the_users_file(session_of, source, message, line):
    with pytest.raises(BuildError, match=message) as caught:
        session_of(source).build()
    assert caught.value.line == line
    assert line is None or caught.value.file.name == "main.c"


@pytest.mark.parametrize(
    ("memory", "table"),
    [
        ("data", "const char table[{}] = {{1}};"),
        ("data", "char table[{}];"),
        ("code", '__attribute__((section(".text.t"))) const char table[{}] = {{1}};'),
    ],
)
def test_a_program_too_large_says_which_memory_and_by_how_much(session_of, memory, table):
    def session(size):
        return session_of(table.format(size) + "int main(void) { return table[PROACT_IN[0]]; }")

    with pytest.raises(InputError, match=f"bytes too large for {memory} memory") as caught:
        session(65 * 1024).build()
    excess = int(caught.value.cause.split()[3])
    assert session(65 * 1024 - excess).run("01").status == "ok"
    with pytest.raises(InputError, match="too large"):
        session(65 * 1024 - excess + 16).build()


@pytest.mark.parametrize("name", ["a, b; l'été", 'say "x" $HOME #1 [a]=b', "10:30 100%"])
@pytest.mark.parametrize("cache_too", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_paths_may_hold_anything(
    make_experiment, simulator, monkeypatch, tmp_path, name, cache_too
):
    if cache_too:
        monkeypatch.setenv("IBEXLAB_CACHE", str(tmp_path / f"cache {name}"))
    files = {
        "é ,.c": "int f(void);\nint main(void) { uint8_t *PROACT_IN; return f() + *PROACT_IN; }",
        "f f.S": '.include "n.inc"\n.globl f\nf: lw a0, N(x0)\n',
        "n.inc": ".set N, 4\n",
    }
    folder = make_experiment(files, name)
    session = Session(folder, target=simulator)
    error = session.run().error
    assert (error.file, error.line) == (folder / "f f.S", 3)
    assert set(session.program.dependencies) == {folder / file for file in files}
    for mistake, place in ("\noops", ("f f.S", 2)), ("", ("é ,.c", 2)):
        (folder / "f f.S").write_text(mistake)
        with pytest.raises(BuildError) as caught:
            session.build()
        assert (caught.value.file, caught.value.line) == (folder / place[0], place[1])


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("latin-1", "\r\n"), ("utf-8", "\r")]
)
def test_sources_as_other_systems_save_them(session_of, encoding, newline):
    texts = {
        "main.c": '#include "h.h"\n// é\nint main(void) {\nuint8_t *PROACT_IN; // ü\n'
        "return f(*PROACT_IN); }\n",
        "h.h": "/* é */\n#define f \\\n one\nint one(int);\n",
        "one.S": "// é\n.globl one\none: addi a0, a0, 1\ntail two\n",
        "two.s": "# é\n.globl two\ntwo: addi a0, a0, 2\nret\n",
    }
    files = {name: text.replace("\n", newline).encode(encoding) for name, text in texts.items()}
    assert session_of(files).run("04").exit_code == 7


def test_a_source_in_utf16_says_how_to_save_it(session_of):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        session_of({"main.c": "int main(void) {}".encode("utf-16")}).build()


def test_hidden_files_and_circular_links_are_passed_over(make_experiment, exit_code):
    folder = make_experiment({"main.c": "int main(void) {}", "._main.c": "?", ".git/x.c": "?"})
    (folder / "again").symlink_to(folder)
    (folder / "alias.c").symlink_to("main.c")
    assert exit_code(folder) == 0
