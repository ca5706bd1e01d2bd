"""The links by which the findings of other pages open the debugger."""

import pytest

from gui.debugging import MANIFEST, SUMS
from gui.driver import column_of

BRANCHING = """.globl main
main:
    la t0, PROACT_IN
    lbu t1, 0(t0)
    TRIGGER_ON
    nop
    TRIGGER_OFF
    TRIGGER_ON
    li t2, 3
1:  addi t2, t2, -1
    bnez t2, 1b
    andi t1, t1, 1
    beqz t1, 2f
    mul t2, t2, t2
2:  TRIGGER_OFF
    li a0, 0
    ret
"""


@pytest.mark.slow
def test_two_timed_runs_lead_to_the_instruction_where_they_part(debugging):
    timed = debugging({"main.S": BRANCHING, "experiment.toml": 'inputs.input.example = "00"'})
    taken = set()
    page = timed.user.turn_to("Timing")
    timed.user.fill(page.form.boxes["runs"], "20")
    timed.user.run()
    for link in "Debug A", "Debug B":
        timed.user.turn_to("Timing")
        timed.user.follow_link(link)
        timed.settle()
        assert (timed.line, timed.page.instruction.text().split()[0]) == (13, "beqz")
        taken.add(timed.choose_register("t1"))
    assert taken == {0, 1}


@pytest.mark.slow
def test_a_sample_leads_to_its_instruction_also_after_an_edit(debugging):
    traced = debugging({"main.c": SUMS, "experiment.toml": MANIFEST})
    user, page = traced.user, traced.user.turn_to("Traces")
    user.fill(page.form.traces, "200")
    user.run()
    user.wait(page.campaign.source.debug.isVisible)
    campaign, sample = page.campaign.campaign, page.campaign.result.assessment.leaks[0].sample
    for edited in False, True:
        user.turn_to("Traces")
        traced.click(page.campaign.source.debug)
        assert (
            traced.page.debugger.halt.standing.moment.pc == campaign.instruction_at(sample).address
        )
        assert user.window.editors.document.read_only == edited
        if not edited:
            user.window.editors.document.replace_text(SUMS.replace("int sum = 0", "int sum = 7"))


@pytest.mark.slow
def test_a_row_of_a_profile_leads_to_its_first_cycle(sums):
    page = sums.user.turn_to("Profile")
    sums.user.run()
    functions = page.view.tables["Functions"]
    sums.user.click_row(functions, column_of(functions, "function").index("add"))
    sums.click(page.view.row_link)
    assert (sums.line, sums.variable("total").text(1)) == (3, "0x0")


def test_a_trap_leads_to_its_instruction(debugging):
    wild = debugging({"main.S": ".globl main\nmain: li a1, 64\nnop\nlw a0, 0(a1)\nret\n"})
    wild.user.run()
    wild.user.follow_link("Debug from here")
    wild.settle()
    assert (wild.line, wild.choose_register("a1")) == (4, 64)
    wild.step("Step over")
    assert "traps, with mcause 5" in wild.status
    wild.step("Step back over")
    assert wild.line == 3


@pytest.mark.slow
def test_a_failing_vector_leads_to_its_first_wrong_note_with_its_input(debugging):
    source = SUMS.replace(
        "        // no code", '        PROACT_NOTE("i", i + (PROACT_IN[i] == 0x77));'
    )
    reference = """import ibexlab
def reference(inputs, parameters):
    for i in range(4):
        ibexlab.note("i", i)
    return bytes([0 if 0x77 in inputs["input"] else 2 * sum(inputs["input"]) % 256, 0, 0, 0])
"""
    manifest = f'reference = "reference.py:reference"\n{MANIFEST}'
    files = {"main.c": source, "reference.py": reference, "experiment.toml": manifest}
    wrong = debugging(files | {"cases.csv": "input,output\n01010101,08000000\n01027704,00000000\n"})
    page = wrong.user.turn_to("Verify")
    wrong.user.drop(wrong.user.state.experiment.path / "cases.csv")
    wrong.user.run()
    wrong.click(page.view.row_link)
    assert wrong.field("input", 4).hex() == "01027704"
    assert (wrong.cycle, wrong.variable("i").text(1)) == (page.result.first_wrong_note.cycle, "0x2")

    wrong.user.window.editors.document.replace_text(source.replace("2 * x", "4 * x"))
    wrong.user.turn_to("Verify")
    wrong.click(page.view.row_link)
    assert "The program has changed since that finding." in wrong.user.shown()
    assert (wrong.line, wrong.field("input", 4).hex()) == (9, "01027704")
