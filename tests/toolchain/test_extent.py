"""What counts as built is what a build reads, and what leaves its bytes in the program."""

import shutil

import pytest

from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.measure.session import Session
from ibexlab.toolchain.extent import find_extent

MAIN = r"""
#include "lib/shared.h"
#define NOTHING(x)
#define LIST(...) __VA_ARGS__
const char *const words[] = {
#if ROUNDS > 10 /* it's a comment
   of two lines */
    "<many>",
#  ifdef PROACT_HAS_ZKN
    "<many with zkn>",
#  endif
#elif defined(__clang__) \
    && ROUNDS
    "<clang>",
#else
    "<few>",
#endif
    LIST(
#ifdef __OPTIMIZE_SIZE__
    "<small>",
#else
    "<fast>",
#endif
    )
/*
#if 0
*/
#if __has_include("unread.h")
    "<has a neighbour>",
#endif
#if 0
    it's "<never>"
#endif
    SHARED
};
#if ROUNDS
NOTHING(taken though it leaves nothing)
#endif
extern const char assembled[];
int main(void) { return words[PROACT_IN[0]][0] + assembled[0]; }
"""
SHARED = """\
#ifdef __ASSEMBLER__
.ascii "<for assembly>"
#elif !defined(__riscv)
#define SHARED "<for the host>"
#else
#define SHARED "<for C>"
#endif
"""
ASSEMBLY = """\
.data
.globl assembled
assembled:  # don't mind this
#include "../lib/shared.h"
#if ROUNDS == 10
.include "ten.inc"
.ascii "<ten>"
#endif
"""
FILES = {
    "experiment.toml": 'exclude = "old"\nparameters.ROUNDS.values = [10, 14]\n',
    "main.c": b"\xef\xbb\xbf// caf\xe9" + MAIN.replace("\n", "\r\n").encode(),
    "lib/shared.h": SHARED,
    "asm/data.S": ASSEMBLY,
    "asm/ten.inc": '.incbin "zeros.bin"\n',
    "asm/zeros.bin": bytes(4),
    "unread.h": "",
    "old/main.c": "",
    "notes.md": "",
}
CLANG = pytest.mark.skipif(not shutil.which("clang-19"), reason="there is no clang")


def extent_of(session):
    return find_extent(session.configuration, Progress())


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"parameters": {"ROUNDS": 14}, "flags": ["-Os"]},
        {"parameters": {"ROUNDS": 14}, "core": "ibex+zkn"},
        pytest.param({"compiler": "clang"}, marks=CLANG),
    ],
)
def test_a_branch_is_skipped_if_the_program_lacks_its_text(make_experiment, options):
    folder = make_experiment(FILES)
    session = Session(folder, **options)
    extent, data = extent_of(session), session.program.data
    image = b"".join(content for _, content in data)
    for name, text in {"main.c": MAIN, "lib/shared.h": SHARED, "asm/data.S": ASSEMBLY}.items():
        skipped = extent.skipped(folder / name, text)
        for number, line in enumerate(text.split("\n"), 1):
            is_skipped = any(first <= number <= last for first, last in skipped)
            if '"<' in line:
                assert is_skipped == (line.split('"')[1].encode() not in image), line
            elif "NOTHING" in line:
                assert not is_skipped
    left_out = {folder / name for name in FILES if extent.leaves_out(folder / name)}
    code = {folder / name for name in FILES if not name.endswith((".toml", ".md", ".bin"))}
    assert left_out == code - set(session.program.dependencies)


@pytest.mark.parametrize("parameters", [{"IMPL": "opt1", "MODE": "ctr"}, {"IMPL": "vector"}])
def test_the_files_of_the_aes_are_those_that_its_build_reads(parameters):
    session = Session("aes", parameters=parameters)
    folder = session.configuration.experiment.path
    read = {file for file in extent_of(session).read if file.is_relative_to(folder)}
    assert read == set(session.program.dependencies)


def test_branches_move_with_the_text_until_a_directive_is_edited(make_experiment):
    text = "#if 0\nno\n#endif\n"
    folder = make_experiment({"main.c": text})
    extent, file = extent_of(Session(folder)), folder / "main.c"
    assert extent.skipped(file, "int x;\n" + text.replace("no", "no\nmore")) == [(3, 4)]
    assert extent.skipped(file, text.replace("0", "1")) == []


def test_no_answer_is_given_of_a_broken_source_or_with_a_flag_that_writes(make_experiment):
    folder = make_experiment({"main.c": '#include "missing.h"\n#if 1\nint x;\n#endif\n'})
    with pytest.raises(InputError, match=r"error in main\.c"):
        extent_of(Session(folder))
    with pytest.raises(InputError, match="-save-temps"):
        extent_of(Session(folder, flags=["-save-temps"]))
    assert [file.name for file in folder.iterdir()] == ["main.c"]


def test_only_the_linker_rules_out_a_file_in_reserve(make_experiment):
    folder = make_experiment({"main.c": "int main(void) { return 0; }", "driver.cpp": ""})
    session, driver = Session(folder), folder / "driver.cpp"
    assert not extent_of(session).leaves_out(driver)
    linked = session.program.dependencies
    assert find_extent(session.configuration, Progress(), linked).leaves_out(driver)
