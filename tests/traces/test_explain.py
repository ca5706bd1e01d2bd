"""Each cause of a leak is planted in assembly, and must be found at its two lines."""

from pathlib import Path

import numpy as np
import pytest

from calling import ibexlab
from campaigns import FIELDS, UNEQUAL, answer, record, record_once
from ibexlab.measure.provenance import run_seed
from ibexlab.measure.replay import Replayer
from ibexlab.measure.session import Session
from ibexlab.targets.wires import TRANSITION, DataWire
from ibexlab.traces import Campaign, t_test
from ibexlab.traces.explain import search
from ibexlab.traces.probe import flips
from ibexlab.traces.schedule import PlannedRows

# The shares of data are in a1 and a2, and at 0(a0) and 4(a0). a3 has nothing to do with them.
PROGRAM = """    .option norvc
    .globl main
main:
    la a0, proact_in_data
    lw a6, 0(a0)            /* input */
    PROACT_RANDOM a2        /* mask */
    xor a1, a6, a2          /* masked */
    PROACT_RANDOM a3
    la a0, proact_out_result
    sw a6, 0(a0)
    addi a0, sp, -16
    sw a1, 0(a0)            /* spill */
    sw a2, 4(a0)
    lw zero, 8(a0)
    li a4, 0
    li a5, 0
    TRIGGER_ON
    nop
{}
    nop
    TRIGGER_OFF
    li a0, 0
    ret
"""


def planted(window):
    return {"main.S": PROGRAM.format(window), "experiment.toml": FIELDS}


OPERANDS = "and a4, a1, zero /* first */\nand a5, a2, zero /* second */"


@pytest.fixture
def capture(session_of, tmp_path):
    def run(window, traces=400, **plan):
        session = session_of(planted(window) if isinstance(window, str) else window)
        plan = {"kind": "fixed-vs-random", "noise": 0.5, **plan}
        return record(session, tmp_path / "campaign", traces, **plan)

    return run


@pytest.fixture(scope="module")
def operands(tmp_path_factory, simulator):
    plan = {"kind": "fixed-vs-random", "noise": 0.5, "fields": {"data": "01000080"}}
    files = planted(f"{OPERANDS}\n.rept 8; nop; .endr")
    return record_once(tmp_path_factory, simulator, files, 400, **plan)


def explained(campaign, *options, status=1):
    return answer("analyze", campaign.folder, "ttest", "--explain", *options, status=status)


def tag(place):
    line = Path(place["file"]).read_text().splitlines()[place["line"] - 1]
    return line.partition("/* ")[2].removesuffix(" */")


def summary(cause):
    return cause["kind"], cause["signal"], tag(cause), tag(cause["before"]), tag(cause["after"])


PLANTED = {
    "operand a": (OPERANDS, ("operand_after_operand", "operand_a", "second", "masked", "mask")),
    "operand b": (
        "and a4, zero, a1\nand a5, zero, a2 /* second */",
        ("operand_after_operand", "operand_b", "second", "masked", "mask"),
    ),
    "result": (
        "xor a4, a1, a3 /* first */\nxor a5, a3, a2 /* second */",
        ("result_after_result", "result", "second", "first", "second"),
    ),
    "register": (
        "xor a4, a1, a3 /* first */\nnop\nxor a4, a2, a3 /* second */",
        ("register_overwritten", "register a4", "second", "first", "second"),
    ),
    "load bus": (
        "lw a4, 0(a0)\nnop\nnop\nlw a5, 4(a0) /* second */",
        ("stale_load_bus", "load_bus", "second", "masked", "mask"),
    ),
    "two stores": (
        "sw a1, 8(a0)\nsw a2, 12(a0) /* second */",
        ("store_after_store", "store_bus", "second", "masked", "mask"),
    ),
    "a constant names x12": (
        "sw a1, 8(a0)\nli a4, 12 /* second */",
        ("idle_store_bus", "store_bus", "second", "masked", "mask"),
    ),
    "skipped": (
        "beqz zero, 1f\nand a4, a1, zero\n1: and a5, a2, zero /* second */",
        ("skipped_instruction", "operand_a", "second", "masked", "mask"),
    ),
    "unmasked": (
        "xor a4, a1, a2 /* first */",
        ("unmasked_value", "register a4", "first", "", "first"),
    ),
}
# What else the same two instructions do.
ALSO = {"operand b": {"store_bus"}, "unmasked": {"result"}}


@pytest.mark.parametrize("name", PLANTED)
def test_a_planted_cause_is_found_at_its_two_lines(name, capture):
    window, expected = PLANTED[name]
    found = explained(capture(window))
    assert expected in map(summary, found["causes"])
    assert {cause["signal"] for cause in found["causes"]} == {expected[1], *ALSO.get(name, ())}
    assert not found["unexplained"]
    samples = {sample for cause in found["causes"] for sample in cause["samples"]}
    assert samples == {leak["sample"] for leak in found["leaks"]}


def test_the_two_values_are_the_shares_of_the_fixed_input(operands):
    campaign = Campaign(operands)
    (cause,) = explained(campaign)["causes"]
    before, after = cause["before"], cause["after"]
    assert before["value"] ^ after["value"] == 0x80000001
    assert (before["instruction"], before["origin"]) == ("xor a1,a6,a2", "computed")
    assert (after["origin"], after["register"]) == ("random", "a2")
    assert (tag(before["driver"]), tag(after["driver"])) == ("first", "second")
    assert campaign.folder in Path(before["file"]).parents
    text = " ".join(ibexlab("analyze", campaign.folder, "ttest", "--explain")[1].split())
    assert "an operand after an operand" in text and "Put a nop" in text and "no glitches" in text


def test_a_value_is_followed_through_a_spill_and_a_move(capture):
    window = "lw a4, 0(a0)\nmv a5, a4 /* move */\nnop\nand a4, a5, zero\nand a4, a2, zero"
    (cause,) = explained(capture(window))["causes"]
    assert tag(cause["before"]) == "masked"
    assert list(map(tag, cause["before"]["via"])) == ["spill", "move"]


def test_an_unmasked_input_is_named(capture):
    arrives, leaves = explained(capture("and a4, a6, zero\nnop"))["causes"]
    for value in arrives["after"], leaves["before"]:
        assert (value["unmasked"], value["field"], tag(value)) == (True, "data[0]", "input")
    assert not arrives["before"]["unmasked"]


def test_a_value_of_average_weight_is_unmasked_too(capture):
    window = "li a4, 0xffff\nnop\nmv a4, a6"
    (cause,) = explained(capture(window, fields={"data": "ffff0000"}))["causes"]
    assert (cause["kind"], cause["signal"]) == ("unmasked_value", "register a4")


def test_a_share_that_the_other_turns_is_not_called_unmasked(capture):
    found = explained(capture("addi zero, a1, 12\nsw a1, 8(a0)", 4000))
    assert [(c["kind"], c["signal"]) for c in found["causes"]] == [("idle_store_bus", "store_bus")]


def test_a_loop_gives_one_cause(capture):
    window = f"li t0, 5\n1: {OPERANDS}\naddi t0, t0, -1\nbnez t0, 1b"
    (cause,) = explained(capture(window))["causes"]
    assert len(cause["cycles"]) == len(cause["samples"]) == 5


@pytest.mark.parametrize("plan", [{"decimate": 3}, {"first_cycle": 4, "end_cycle": 5}])
def test_samples_need_not_be_cycles(plan, capture):
    (cause,) = explained(capture(f"nop\nnop\n{OPERANDS}", **plan))["causes"]
    assert (tag(cause), cause["cycles"]) == ("second", [4])


def test_a_wire_without_weight_explains_nothing(capture):
    found = explained(capture(PLANTED["operand b"][0], weights={"store": 0}))
    assert [cause["signal"] for cause in found["causes"]] == ["operand_b"]


def test_more_rows_are_replayed_for_a_weak_leak(capture, monkeypatch):
    monkeypatch.setattr(search, "ROWS_REPLAYED", (8, 300, 400))
    found = t_test(capture(OPERANDS, fields={"data": "ff3f0000"}, noise=0), explain=True)
    assert found.explanation.rows > 8 and len(found.causes) == 1


def test_a_sample_that_no_wire_explains_gets_no_cause(operands):
    campaign = Campaign(operands)
    real = t_test(campaign).leaking_samples
    assert list(real) == [2]
    found = search.explain_leaks(campaign, {0: 9.0, 2: -real[2]}, 1, search.Progress())
    assert not found.causes
    assert [one.samples for one in found.unexplained] == [[0], [2]]
    assert "No wire" in found.unexplained[0].reason


def test_a_scope_s_late_sample_is_explained_by_the_model(operands):
    campaign = Campaign(operands)
    plan = campaign.attributes.plan.model_copy(update={"scope": "rigol"})
    changes = {"plan": plan, "cycles_per_sample": 0.25}
    campaign.arrays.attributes = campaign.attributes.model_copy(update=changes)
    leaks = {7: 6.0, 9: 20.0, 15: 8.0, 40: 6.0}
    found = search.explain_leaks(campaign, leaks, 1, search.Progress())
    assert [(cause.cycles, cause.samples) for cause in found.causes] == [([2], [9, 15, 7])]
    assert [one.samples for one in found.unexplained] == [[40]]
    assert "the explanation is the model's" in found.cautions[0]


def only_reason(found):
    assert not found["causes"]
    leaks = [*found["leaks"], *(leak["with"] for leak in found["leaks"] if "with" in leak)]
    left = {sample for one in found["unexplained"] for sample in one["samples"]}
    assert left == {leak["sample"] for leak in leaks}
    (reason,) = {one["reason"] for one in found["unexplained"]}
    return reason


def test_paths_that_differ_are_unexplained(capture):
    assert "different instructions" in only_reason(explained(capture(UNEQUAL), "--samples", "2:6"))


def test_paths_that_have_met_again_draw_a_warning(capture):
    detour = "andi a4, a3, 1\nbnez a4, 1f\nnop\nnop\n1: nop\n"  # three cycles either way
    found = explained(capture(detour + OPERANDS))
    assert [tag(cause) for cause in found["causes"]] == ["second"]
    assert "different paths" in found["explanation_notes"][0]


def test_second_order_is_unexplained(capture):
    campaign = capture("mv a4, a1\nnop\nmv a5, a2", 2000)
    assert explained(campaign, status=0)["causes"] == []
    assert "second-order" in only_reason(explained(campaign, "--pairs"))


def test_a_replay_with_other_outputs_explains_nothing(operands, monkeypatch):
    campaign, transitions = Campaign(operands), Replayer.transitions

    def on_other_inputs(self, rows, inputs, *rest):
        return transitions(self, rows, [{**one, "data": b"else"} for one in inputs], *rest)

    monkeypatch.setattr(Replayer, "transitions", on_other_inputs)
    assert "gives another result" in only_reason(t_test(campaign, explain=True).to_json())


@pytest.mark.slow
def test_a_core_that_the_model_lacks_explains_nothing(make_experiment, tmp_path):
    with Session(make_experiment(planted(OPERANDS)), core="ibex+asconcore") as session:
        campaign = record(session, tmp_path / "campaign", 200, kind="fixed-vs-random")
    assert "cannot be replayed" in only_reason(explained(campaign))


def test_the_wires_are_those_that_the_probe_sees_in_the_rtl(rtl_target):
    with Session("masked-ascon", target=rtl_target) as session, session.replayer() as replayer:
        inputs, cycles = [session.inputs()], range(1000)
        _, (counts,) = flips(session, PlannedRows([7], inputs, [True]), 0, 0, len(cycles))
        values = np.frombuffer(replayer.transitions([7], inputs, 0, 0, cycles)[1], TRANSITION)
        few = [0, 70, 71, 300, 999]
        hurried = np.frombuffer(replayer.transitions([7], inputs, 0, None, few)[1], TRANSITION)
        met = replayer.origins(inputs[0], run_seed(0, 7), 0, cycles)
    for part in "step", "values", "unturned":
        np.testing.assert_array_equal(hurried[part], values[part][few])
    values = values["values"]
    ours = np.bitwise_count(values[:, 0] ^ values[:, 1])
    ours[:, DataWire.OPERAND_B] += ours[:, DataWire.OPERAND_A]
    np.testing.assert_array_equal(np.delete(ours, DataWire.OPERAND_A, axis=1), counts[:, :6])
    for wire in list(DataWire)[1:]:
        assert [[one.value for one in m.on(wire)] for m in met] == values[:, :, wire].tolist()
