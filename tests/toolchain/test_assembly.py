"""Programs in .S and .s files."""

import re

import pytest

from ibexlab import BuildError
from ibexlab.base.tools import output_of
from ibexlab.toolchain import code_map

SUFFIXES = pytest.mark.parametrize("name", ["main.S", "main.s"])


@SUFFIXES
def test_main_in_assembly_with_macros_includes_and_binaries(session_of, name):
    source = """# a comment
    .include "macros.inc"
    .globl main
    main:
        la a0, table
        li a1, PROACT_OUT
        TRIGGER_ON
        copy 0
        copy 4
        TRIGGER_OFF
        li a0, 0
        ret
    .section .rodata
    table: .incbin "table.bin"
    """
    files = {
        f"sub/{name}": source,
        "sub/macros.inc": ".macro copy at\nlw t0, \\at(a0)\nsw t0, \\at(a1)\n.endm\n",
        "table.bin": b"12345678",
    }
    session = session_of(files)
    result = session.run(bytes(8))
    assert (result.output, result.cycles) == (b"12345678", 8)
    assert {file.name for file in session.program.dependencies} == {name, "macros.inc", "table.bin"}


def test_c_and_assembly_call_each_other_and_share_a_header(session_of):
    files = {
        "step.h": "#define STEP 3",
        "add.c": "int add(int); int twice(int x) { return 2 * x; } int main() { return add(4); }",
        "add.S": '#include "proact.h"\n#include "step.h"\n.globl add\n'
        "add: la t0, PROACT_IN\nlbu t0, 0(t0)\nadd a0, a0, t0\naddi a0, a0, STEP\ntail twice",
    }
    assert session_of(files).run("0a").exit_code == 2 * (4 + 10 + 3)


@SUFFIXES
def test_errors_and_faults_name_their_line(session_of, name):
    start = ".globl main\n/* two\nlines */\nmain:\nTRIGGER_ON\n"
    with pytest.raises(BuildError, match="frobnicate") as caught:
        session_of({name: start + "frobnicate a0\n"}).build()
    assert (caught.value.file.name, caught.value.line) == (name, 6)
    error = session_of({name: start + "nop\nlw a0, 0(x0)\nret\n"}).run().error
    assert (error.function, error.file.name, error.line) == ("main", name, 7)


def test_an_error_in_an_included_file_names_that_file(session_of):
    files = {"sub/main.s": '.include "bad.inc"', "sub/bad.inc": "nop\nfrobnicate\n"}
    with pytest.raises(BuildError) as caught:
        session_of(files).build()
    assert (caught.value.file.read_text(), caught.value.line) == (files["sub/bad.inc"], 2)


def test_a_files_count_does_not_depend_on_its_neighbours(session_of):
    timed = """.globl main
    main: li a0, 9; TRIGGER_ON; la a1, table
    1: lw t0, 0(a1); addi a0, a0, -1; bnez a0, 1b; TRIGGER_OFF
    tail before
    .data
    table: .word 1
    """
    before = ".globl before\nbefore: la t0, odd\n{}\nret\n.data\nodd: .fill {}\n"
    results = [
        session_of({"a.s": before.format("nop\n" * n, n), "b.s": timed}).run() for n in (1, 2)
    ]
    assert results[0].cycles == results[1].cycles
    assert [(result.status, result.misaligned) for result in results] == [("ok", 0)] * 2


def test_an_instruction_that_the_core_lacks_is_named_with_its_extension(session_of):
    source = ".globl main\nmain: aes32esi a0, a0, a1, 0\nret"
    with pytest.raises(BuildError, match=r"aes32esi.*zkne"):
        session_of({"main.s": source}).build()


@pytest.mark.parametrize(
    "files",
    [
        {"main.s": ".globl main\nmain: li a0, PROACT_IN"},
        {"a.c": "int main() { return *PROACT_IN; }"},
    ],
)
def test_a_buffer_that_is_no_field_is_an_error_and_not_zeros(session_of, files):
    with pytest.raises(BuildError, match="declares its own fields"):
        session_of(files | {"experiment.toml": "[inputs.key]\nsize = 1"}).build()


def test_main_that_is_not_global_says_how_to_make_it_so(session_of):
    with pytest.raises(BuildError, match=r"no main\n.*\.globl main"):
        session_of({"main.s": "main: ret"}).build()


def test_refused_instructions_are_named_as_the_assembler_names_them(session_of):
    names = {
        "a0, a1, a2": "sh1add sh2add sh3add min minu max maxu andn orn xnor rol ror pack packh "
        "clmul clmulh clmulr xperm4 xperm8 bclr bext binv bset sha512sum0r sha512sum1r "
        "sha512sig0l sha512sig1l sha512sig0h sha512sig1h",
        "a0, a1, 9": "rori bclri bexti binvi bseti",
        "a0, a1, a2, 2": "aes32esi aes32esmi aes32dsi aes32dsmi sm4ed sm4ks",
        "a0, a1": "clz ctz cpop sext.b sext.h orc.b rev8 brev8 zip unzip sha256sum0 sha256sum1 "
        "sha256sig0 sha256sig1 sm3p0 sm3p1",
    }
    lines = [f"{name} {operands}" for operands, group in names.items() for name in group.split()]
    dispatch = (
        ".globl main\nmain: li a0, PROACT_IN; lbu a0, 0(a0); la t0, 1f; add t0, t0, a0; jr t0"
    )
    session = session_of(
        {"main.s": "\n".join([dispatch, "1:", *lines])},
        flags="-march=rv32imc_zba_zbb_zbc_zbs_zkn_zks",
    )
    results = session.run_batch(bytes([4 * n]) for n in range(len(lines)))
    named = [result.error.remedy.split()[2] for result in results]
    assert named == [line.split()[0] for line in lines]


@pytest.mark.parametrize("name", ["main.S", "main.s"])
def test_the_remedy_for_an_access_by_a_fields_name_assembles(session_of, name):
    manifest = 'inputs.key = { size = 8, example = "0000000001020304" }\noutputs.copy.size = 4'
    lines = [".globl main", "main:", "lw t0, proact_in_key+4", "sw t0, proact_out_copy, t1"]

    def session():
        return session_of(
            {name: "\n".join([*lines, "li a0, 0", "ret\n"]), "experiment.toml": manifest}
        )

    for _ in range(2):
        with pytest.raises(BuildError) as caught:
            session().build()
        lines[caught.value.line - 1] = caught.value.remedy.partition(": ")[2]
    assert session().run().output.hex() == "01020304"


def test_an_march_without_csr_instructions_is_named(session_of):
    files = {"main.s": ".globl main\nmain: csrr t0, mcycle\nli a0, 0\nret\n"}
    with pytest.raises(BuildError, match="add _zicsr"):
        session_of(files, flags="-march=rv32im").build()
    assert session_of(files, flags="-march=rv32im_zicsr").run().passed


@pytest.mark.parametrize("spelling", [".4byte\t", ".insn\t4, "])  # of binutils 2.40, and of 2.45
def test_a_custom_instruction_is_named_however_objdump_spells_it(session_of, monkeypatch, spelling):
    def respelt(command):
        return re.sub(r"\.4byte\t|\.insn\t4, ", spelling, output_of(command))

    monkeypatch.setattr(code_map, "output_of", respelt)
    source = '#include "proact_extensions.h"\n.globl main\nmain: sbox4s a0, a1, a2\nret\n'
    session = session_of({"main.S": source}, core="ibex+xaes")
    assert "sbox4s a0,a1,a2" in code_map.CodeMap(session.program, session.core).texts.values()
