"""Plans and options as they are written in a notebook."""

import json
from pathlib import Path

import numpy as np
import pytest

import ibexlab
from ibexlab import InputError, Plan, Session, TimingPlan, traces
from ibexlab.traces.plan import CapturePlan


def test_one_value_stands_for_a_list_of_one():
    short = Plan({"IMPL": "asm", "KEYSIZE": 128}, {"MODE": "ecb"}, "-O2", 16, "ibex")
    assert short == Plan(
        {"IMPL": ["asm"], "KEYSIZE": [128]}, [{"MODE": "ecb"}], ["-O2"], [16], ["ibex"]
    )
    assert short.flags == ("-O2",)
    assert CapturePlan(vary="key").vary == ("key",)
    assert ibexlab.time("aes", TimingPlan(runs=2, vary="key", jobs=1)).constant


def test_paths_may_be_text_and_numbers_numpys():
    assert TimingPlan(inputs_file="runs.csv").inputs_file == Path("runs.csv")
    assert list(map(type, Plan(lengths=np.arange(2)).lengths)) == [int, int]
    assert CapturePlan(scope="rigol", scope_options={"channel": 2}).scope_options == {
        "channel": "2"
    }


def test_a_seed_may_be_numpys_and_a_window_a_number():
    found = ibexlab.profile("aes", window=2, seed=np.int64(3))
    assert found.window == "cipher"
    assert json.loads(json.dumps(found.result.to_json()))["provenance"]["seed"] == 3


def test_a_range_of_samples_is_not_taken_for_its_first_two_members(tmp_path):
    plan, options = CapturePlan(kind="fixed-vs-random"), traces.CaptureOptions(traces=40, jobs=1)
    campaign = traces.capture_traces("masking", tmp_path / "campaign", plan, options).campaign
    assert traces.t_test(campaign, samples=(1, 2)).samples == range(1, 2)
    with pytest.raises(InputError, match=r"Give \(start, end\)"):
        traces.t_test(campaign, samples=range(3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Plan(lengths="16,32"), "lengths cannot hold '16,32'"),
        (lambda: Plan("IMPL=asm"), "Give a dict"),
        (lambda: Plan({"IMPL": [1.5]}), "IMPL cannot hold 1.5"),
        (lambda: TimingPlan(runs=1e3), "not an integer"),
        (lambda: TimingPlan(vary=b"key"), "vary cannot hold"),
        (lambda: CapturePlan(noise="2"), "must be a number"),
        (lambda: CapturePlan(first_cycle=1.5), "must be an integer"),
        (lambda: Session("aes", parameters="IMPL=asm"), "Give a dict"),
        (lambda: ibexlab.run("aes", fields="key=00"), "Give a dict"),
        (lambda: ibexlab.run(None), "experiment cannot be None"),
        (lambda: ibexlab.run("aes", np.zeros(16, np.uint8)), "data is ndarray"),
        (lambda: ibexlab.run("aes", core=["ibex"]), "one core as text"),
        (lambda: ibexlab.run("aes", target=None), "target cannot be None"),
        (lambda: ibexlab.run("aes", waves=True), "waves cannot be True"),
        (lambda: ibexlab.run("aes", progress=print), "Give a Progress"),
        (lambda: ibexlab.verify("aes", vectors=5), "vectors cannot be 5"),
        (lambda: ibexlab.sweep("aes", {"IMPL": ["asm"]}), "Give a Plan"),
        (lambda: ibexlab.sweep("aes", "table1", {"jobs": 1}), "Give a SweepOptions"),
        (lambda: ibexlab.time("aes", 100), "Give a TimingPlan"),
        (lambda: ibexlab.compare_profiles("aes", "aes"), "before cannot be"),
        (lambda: ibexlab.connect(None), "target cannot be None"),
        (lambda: ibexlab.create_experiment(None), "folder cannot be None"),
        (lambda: ibexlab.build_bitstream(None), "board cannot be None"),
        (lambda: next(Session("aes").run_batch(5)), "A batch is a list"),
        (lambda: traces.capture_traces("aes", "folder", None, 100), "Give a CaptureOptions"),
        (lambda: traces.t_test("folder"), "Give a Campaign"),
        (lambda: traces.attack_aes("folder"), "Give a Campaign"),
        (lambda: traces.load_traces("folder"), "Give a Campaign"),
    ],
)
def test_the_wrong_kind_of_value_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
