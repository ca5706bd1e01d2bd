"""The listing of a build, and what differs between two."""

import random

import pytest

from calling import ibexlab
from ibexlab import InputError, disassemble, run
from ibexlab.toolchain.code_changes import align
from ibexlab.toolchain.code_map import Instruction

SOURCE = """
    .option norvc
    .globl main
main:
    mv t6, ra
    li a1, 3
    TRIGGER_ON
1:  xor t0, t0, a1
2:  addi a1, a1, -1
    EXTRA
    bnez a1, TARGET
    jal helper
    TRIGGER_OFF
    mv ra, t6
    li a0, 0
    ret
helper:
    la t1, table
    beqz t1, 3f
3:  ret
    .data
table: .word 1
"""


@pytest.fixture
def build(make_experiment):
    folder = make_experiment({"main.S": SOURCE})

    def listed(extra="", target="1b", **options):
        return disassemble(folder, flags=[f"'-DEXTRA={extra}'", f"-DTARGET={target}"], **options)

    return listed


def changes(found):
    pairs = (pair for pairs in found.pairs.values() for pair in pairs if pair.sign)
    return [pair.sign + (pair.after or pair.before).text.split()[0] for pair in pairs]


def test_code_that_has_only_moved_has_not_changed(build):
    found = build("mul t2, t2, t2", cycles=True).against(build(cycles=True))
    assert changes(found) == ["+mul"]
    assert "+4 bytes, +9 cycles; 1 instruction added and 0 removed in 1 function" in found.verdict
    main, helper, *_ = found.to_json()["comparison"]["functions"]
    assert main["after"]["bytes"] - main["before"]["bytes"] == 4
    assert [(each["line"], each["count"], each["cycles"]) for each in main["added"]] == [(10, 3, 9)]
    assert helper["after"] == helper["before"]


def test_a_branch_that_leads_elsewhere_has_changed(build):
    assert changes(build(target="2b").against(build())) == ["-bnez", "+bnez"]
    assert "the same program" in build().against(build()).verdict


def test_any_alignment_holds_both_builds_whole_and_in_order():
    choices = random.Random(1)

    def function():
        texts = choices.choices(["add a0,a0,1", "ret", "nop", "j"], k=(n := choices.randrange(12)))
        return [
            Instruction(
                0x100000 + 4 * at, f"j {0x100000 + 4 * choices.randrange(n):x} <f>", "jump", "f"
            )
            if text == "j"
            else Instruction(0x100000 + 4 * at, text, "int", "f")
            for at, text in enumerate(texts)
        ]

    for _ in range(500):
        before, after = function(), function()
        pairs = align(before, after)
        assert [old for old, _ in pairs if old] == before
        assert [new for _, new in pairs if new] == after
        assert all(old.text[:2] == new.text[:2] for old, new in pairs if old and new)
        assert not any(pair.sign for pair in align(before, before))


def test_cycles_come_only_from_a_run_and_add_up_to_it():
    unrun = ibexlab("disassemble", "aes", "--json")[1]
    assert unrun["cycles"] is unrun["functions"][0]["instructions"][0]["cycles"] is None
    found = ibexlab("disassemble", "aes", "--window", "cipher", "--json")[1]
    instructions = [each for function in found["functions"] for each in function["instructions"]]
    assert sum(each["cycles"] for each in instructions) == run("aes").windows[1].cycles
    assert sum(function["cycles"] for function in found["functions"]) == found["cycles"]


@pytest.mark.slow
def test_an_inlined_function_is_listed_with_its_extension_instructions():
    arguments = "disassemble", "aes", "--set", "IMPL=xaddr", "--function"
    (function,) = ibexlab(*arguments, "sub_word", "--json")[1]["functions"]
    assert function["name"] == "aes_expand_key"
    assert all("sub_word" in [f["name"] for f in i["frames"]] for i in function["instructions"])
    assert " xaddr a" in ibexlab(*arguments, "sub_word")[1]
    status, _, error = ibexlab(*arguments, "subword")
    assert (status, "sub_word" in error) == (2, True)


def test_the_command_compares_with_another_build():
    arguments = "disassemble", "timing-leaks", "--set", "EXAMPLE=power", "--cycles", "--json"
    report = ibexlab(*arguments, "--against-set", "VERSION=repaired")[1]
    other = ibexlab(*arguments, "--set", "VERSION=repaired")[1]
    assert report["comparison"]["cycles"] == other["cycles"] != report["cycles"]
    assert [f["name"] for f in report["comparison"]["functions"] if f["added"]] == ["operate"]


def test_a_run_that_fails_is_said_to_and_images_are_refused(make_experiment, tmp_path):
    folder = make_experiment({"main.c": 'int main(void) { Trigger(1); __asm__("ecall"); }'})
    status, report, _ = ibexlab("disassemble", folder, "--cycles", "--json")
    assert (status, report["cycles"], report["functions"][0]["name"]) == (1, None, "main")
    disassemble(folder).program.export(tmp_path / "images")["program.elf"].unlink()
    with pytest.raises(InputError, match="VMEM images alone"):
        disassemble(tmp_path / "images")
