"""Plans and options as they are written in a notebook."""

from pathlib import Path

import numpy as np
import pytest

import ibexlab
from ibexlab import InputError, Plan, Session, TimingPlan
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
    ],
)
def test_the_wrong_kind_of_value_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
