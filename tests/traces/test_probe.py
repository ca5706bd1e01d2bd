"""What the simulated probe records, and from which inputs."""

from pathlib import Path

import numpy as np
import pytest

from campaigns import (
    LEAK_IN_CYCLE_20,
    LEAKING_LINE,
    assembly,
    assert_same_rows,
    column,
    record,
    record_once,
    refusal,
)
from ibexlab import InputError, Session
from ibexlab.traces import Campaign, CaptureOptions, CapturePlan, Mark, split_by_signal, t_test
from ibexlab.traces.capture import check_setup
from ibexlab.traces.plan import NO_END, SIGNALS
from ibexlab.traces.probe import flips
from ibexlab.traces.schedule import PlannedRows

ARITHMETIC = assembly("""
    TRIGGER_OFF
    la a0, proact_in_data
    la a5, proact_in_key
    lw a2, 0(a5)
    TRIGGER_ON
    nop
    xor a3, a1, a2
    and a3, a2, a1
    lw a4, 0(a0)
    sw a2, 0(a0)
""")
NOP, XOR, AND = 0x00000013, 0x00C5C6B3, 0x00B676B3


def distance(one, other=0):
    return (one ^ other).bit_count()


# Each a + b is a multiple of 4, or Ibex would rotate the store bus as for a misaligned address.
@pytest.mark.parametrize(("a", "b"), [(0x12345678, 0xFFFF00F0), (0xFFFFFFFF, 1), (0, 0)])
def test_flips_are_those_worked_out_by_hand(session_of, a, b):
    inputs = {"data": a.to_bytes(4, "little"), "key": b.to_bytes(4, "little")}
    _, (counts,) = flips(session_of(ARITHMETIC), PlannedRows([0], [inputs], [False]), 1, 0, NO_END)
    _, xor, conjunction, *load, store, _ = (dict(zip(SIGNALS, c, strict=True)) for c in counts)
    assert xor == {
        "registers": distance(a ^ b),
        "operands": distance(a) + distance(b),
        "result": distance(a ^ b),
        "load": 0,
        "store": distance(b),  # Ibex puts the second register on that bus, store or not
        "instruction": distance(NOP, XOR),
        "coprocessor": 0,
    }
    assert conjunction == {
        "registers": distance(a ^ b, a & b),
        "operands": 2 * distance(a, b),
        "result": distance(a ^ b, a & b),
        "load": 0,
        "store": distance(b, a),
        "instruction": distance(XOR, AND),
        "coprocessor": 0,
    }
    assert [(c["load"], c["registers"]) for c in load] == [(0, 0), (distance(b, a), distance(a))]
    assert (store["store"], store["registers"]) == (distance(b), 0)


def test_a_sample_is_the_weighted_flips_plus_noise(session_of, tmp_path):
    session, weights = session_of(ARITHMETIC), {"registers": 2.5, "load": 0, "result": -1}
    plan = {"window": "2", "weights": weights}
    clean = record(session, tmp_path / "clean", 300, noise=0, **plan)
    rows = np.arange(300)
    planned = PlannedRows(range(300), clean.inputs_of(rows), [False] * 300)
    counts = np.array(list(flips(session, planned, 1, 0, NO_END)[1]))
    np.testing.assert_array_equal(column(clean, "traces"), counts @ [2.5, 1, -1, 0, 1, 1, 1])

    noisy = record(session, tmp_path / "noisy", 300, noise=3, **plan)
    noise = column(noisy, "traces") - column(clean, "traces")
    assert noise.std(axis=0) == pytest.approx(3, rel=0.15)
    assert abs(noise.mean()) < 0.25


@pytest.mark.slow
def test_a_trace_depends_only_on_seed_and_row(simulator, tmp_path):
    record(Session("aes", seed=7), tmp_path / "fresh", 250)
    used = Session("aes", seed=7, target=simulator, keep_history=False)
    used.run("ff" * 16)
    record(used, tmp_path / "parallel", 250, {"jobs": 3})
    assert_same_rows(tmp_path / "parallel", tmp_path / "fresh")

    other = record(Session("aes", seed=8, target=simulator), tmp_path / "other", 250)
    with pytest.raises(AssertionError):
        assert_same_rows(other.folder, tmp_path / "fresh")


@pytest.mark.slow
def test_a_cluster_gives_the_same_rows(simulator, tmp_path):
    distributed = pytest.importorskip("distributed")
    session = Session("masking", seed=3, target=simulator)
    record(session, tmp_path / "here", 5000)
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        record(session, tmp_path / "there", 5000, {"scheduler": cluster.scheduler_address})
        assert cluster.scheduler.n_tasks >= 3
    assert_same_rows(tmp_path / "there", tmp_path / "here")


NOISELESS = {"kind": "fixed-vs-random", "noise": 0, "weights": {"operands": 0, "result": 0}}


@pytest.fixture(scope="module")
def undivided(tmp_path_factory, simulator):
    return Campaign(record_once(tmp_path_factory, simulator, LEAK_IN_CYCLE_20, 60, **NOISELESS))


@pytest.mark.parametrize(
    ("first", "end", "decimate", "sample"), [(0, None, 1, 20), (15, 30, 1, 5), (7, 38, 3, 4)]
)
def test_ranges_and_decimation_keep_the_source(
    undivided, session_of, tmp_path, first, end, decimate, sample
):
    whole = column(undivided, "traces")[:, first:end]
    span = {"first_cycle": first, "end_cycle": end, "decimate": decimate}
    part = record(session_of(LEAK_IN_CYCLE_20), tmp_path / "c", 60, **NOISELESS, **span)
    means = [whole[:, i : i + decimate].mean(axis=1) for i in range(0, whole.shape[1], decimate)]
    np.testing.assert_allclose(column(part, "traces"), np.transpose(means), rtol=1e-6)

    (leak,) = t_test(part).to_json()["leaks"]
    assert (leak["sample"], leak["cycle"]) == (sample, first + sample * decimate)
    assert (Path(leak["file"]).name, leak["line"]) == ("main.S", LEAKING_LINE)
    signals = split_by_signal(part, sample)
    assert {name for name, t in signals.items() if t} == {"registers", "operands", "result"}


def test_a_window_may_run_through_code_without_source(session_of, tmp_path):
    source = """#include <stdio.h>
    volatile uint64_t a = 1234567890123, b = 77;
    int main(void) { Trigger(1); printf("%d", (int)(a / b)); Trigger(0); }"""
    campaign = record(session_of(source), tmp_path / "c", 3)
    functions = {campaign.instruction_at(s).function for s in range(0, campaign.samples, 20)}
    assert any("div" in name for name in functions)


GENERATOR = "def generator(rng, parameters): return {'data': b'\\x07' + rng.randbytes(3)}"


def test_a_given_input_is_the_fixed_class_and_leaves_the_generator_free(session_of, tmp_path):
    session = session_of(assembly("mv a2, a1", 'generator = "make.py"', make=GENERATOR))
    given = {"input": "07000000", "fields": {"key": "01020304"}}
    campaign = record(session, tmp_path / "c", 200, kind="fixed-vs-random", **given)
    data, fixed = column(campaign, "inputs/data"), column(campaign, "fixed")
    assert 70 < fixed.sum() < 130
    assert (data[fixed] == [7, 0, 0, 0]).all()
    assert (data[:, 0] == 7).all()
    assert len(np.unique(data[~fixed], axis=0)) == (~fixed).sum()
    assert (column(campaign, "inputs/key") == [1, 2, 3, 4]).all()
    assert t_test(campaign).leaks
    resume = "capture", session.configuration.experiment.path, "--out", campaign.folder, "--resume"
    assert "--vary unset, not data" in refusal(*resume, "--vary", "data")


def test_two_classes_that_are_one_are_refused(session_of, tmp_path):
    constant = "def generator(rng, parameters): return bytes(4)"
    session = session_of(assembly("mv a2, a1", 'generator = "make.py"', make=constant))
    with pytest.raises(InputError, match="all equal to the fixed"):
        record(session, tmp_path / "c", 10, kind="fixed-vs-random")


@pytest.mark.parametrize(
    ("made", "warned"), [("{}", True), ("bytes(4)", True), ("rng.randbytes(4)", False)]
)
def test_a_generator_that_varies_nothing_draws_a_warning(session_of, made, warned):
    generator = f"def generator(rng, parameters): return {made}"
    session = session_of(assembly("mv a2, a1", 'generator = "make.py"', make=generator))
    warnings = check_setup(session, CapturePlan(), CaptureOptions(3, jobs=1)).warnings
    assert any("every trace the same input" in each for each in warnings) == warned


def test_a_file_is_taken_in_turn(session_of, tmp_path):
    file = tmp_path / "inputs.txt"
    file.write_text("01000000\n02000000\n03000000\n")
    session = session_of(LEAK_IN_CYCLE_20)
    for traces, expected in (None, [1, 2, 3]), (5, [1, 2, 3, 1, 2]):
        campaign = record(session, tmp_path / str(traces), traces, inputs_file=file)
        assert column(campaign, "outputs/result")[:, 0].tolist() == expected


def test_only_the_named_bytes_vary(session_of, tmp_path):
    campaign = record(session_of(LEAK_IN_CYCLE_20), tmp_path / "c", 30, vary=["key[1:3]"])
    assert (column(campaign, "inputs/key").std(axis=0) > 0).tolist() == [False, True, True, False]
    assert not column(campaign, "inputs/data").any()


def test_a_window_far_longer_than_the_known_answers_is_whole(session_of, tmp_path):
    loop = "andi a2, a1, 1\nslli a2, a2, 10\n1: addi a2, a2, -1\nbgez a2, 1b"
    campaign = record(session_of(assembly(loop)), tmp_path / "c", 12)
    assert (column(campaign, "marks") == Mark.GOOD).all()
    assert set(column(campaign, "lengths")) == set(column(campaign, "cycles")) == {4, 4100}


@pytest.mark.parametrize(
    "plan",
    [
        {"kind": "both"},
        {"decimate": 0},
        {"first_cycle": 5, "end_cycle": 5},
        {"end_cycle": 1 << 64},
        {"noise": float("nan")},
        {"weights": {"alu": 1}},
        {"weights": {"load": 1e300}},
        {"kind": "fixed-vs-fixed", "vary": ["data"]},
    ],
    ids=str,
)
def test_impossible_plans_are_refused(plan):
    with pytest.raises(InputError):
        CapturePlan(**plan)
