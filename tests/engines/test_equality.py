"""The model equals the RTL on random programs: records, memory and every observer, each cycle."""

import collections

import pytest

from engines import equality
from engines.programs import random_program
from ibexlab import connect, create_experiment
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Ending

ALL_EXTENSIONS = "ibex+zkn+zks+xascon+xaes+xaddr"
SLOW = pytest.mark.slow


def assert_equal_on(core, seeds):
    with connect("model", core=core) as model, connect("rtl", core=core) as rtl:
        assert model.identity == rtl.identity
        equality.clear(model), equality.clear(rtl)
        for seed in seeds:
            if report := equality.report(model, rtl, random_program(seed, core)):
                pytest.fail(report, pytrace=False)


@pytest.mark.parametrize(
    ("core", "seeds"),
    [
        ("ibex", range(100)),
        (ALL_EXTENSIONS, range(300, 360)),
        ("ibex+mem256k", range(450, 480)),
        pytest.param("ibex", range(1000, 6000), marks=SLOW),
        pytest.param(ALL_EXTENSIONS, range(6000, 8500), marks=SLOW),
        pytest.param("ibex+code128k+data256k", range(8500, 9500), marks=SLOW),
        pytest.param("ibex+code256k+data128k", range(9500, 10500), marks=SLOW),
    ],
    ids=str,
)
def test_random_programs(core, seeds):
    assert_equal_on(Core.parse(core), seeds)


@SLOW
def test_random_programs_with_a_users_instruction(tmp_path):
    experiment = create_experiment(tmp_path / "mine", "extension")
    assert_equal_on(experiment.core("ibex+xmine+mem256k"), range(10500, 11000))


def test_the_programs_reach_every_kind_of_ending():
    """Or the test above could pass by stopping early."""
    endings, cycles = collections.Counter(), 0
    with connect("model") as model:
        equality.clear(model)
        for program in (random_program(seed, Core()) for seed in range(300)):
            equality.upload(model, program)
            record, *_ = equality.run(model, program)
            equality.remove(model, program)
            endings[record.ending] += 1
            endings["misaligned"] += record.misaligned > 0
            endings["many windows"] += record.window_count > 16
            cycles += record.window_sum * (record.ending == Ending.EXIT)
    assert endings[Ending.EXIT] > 240
    assert all(endings[kind] for kind in (Ending.LIMIT, Ending.TRAP, "misaligned", "many windows"))
    assert cycles > 300 * 200
