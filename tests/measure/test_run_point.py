"""A run of a batch, made again on its own from the point that its result gives."""

import pytest

import ibexlab
from calling import ibexlab as command
from unlucky import UNLUCKY

FLAKY = {"FLAKY": 1}


@pytest.fixture
def folder(make_experiment):
    return make_experiment(UNLUCKY)


def again(folder, point, **options):
    given = {"fields": point.inputs, "expect": point.expected, "run_seed": point.run_seed}
    return ibexlab.run(folder, **given, **{**options, **point.options})


def test_a_failure_of_verify_needs_its_run_seed(folder):
    failure = ibexlab.verify(folder, random=5, parameters=FLAKY).failures[0]
    wrong = failure.result
    assert ibexlab.run(folder, fields=wrong.inputs, parameters=FLAKY).passed
    run = again(folder, failure.point, parameters=FLAKY)
    assert (run.cycles, run.output, run.passed) == (wrong.cycles, wrong.output, False)
    assert ("run seed", f"{wrong.run_seed:016x}") in run.settings()

    told = failure.to_json()
    words = "--set", "FLAKY=1", "--input", told["inputs"]["input"], "--run-seed", told["run_seed"]
    for name in "run", "profile", "disassemble":
        status, reply, _ = command(name, folder, *words, "--json")
        assert (status, reply["cycles"]) == (1, wrong.cycles)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--run-seed", "-1"], "not the seed of a run"),
        (["--run-seed", "1" * 17], "not the seed of a run"),
        (["--run-seed", "1", "--chunk", "2"], "a run seed of its own"),
    ],
)
def test_a_run_seed_that_cannot_be_used_is_refused(folder, words, said):
    status, _, error = command("run", folder, *words)
    assert status == 2 and said in error


def test_a_row_of_a_sweep_leads_to_its_timed_run_or_to_the_one_that_failed(folder):
    plan = ibexlab.Plan(parameters={"FLAKY": [0, 1], "SLOW": [1]}, flags=["-O0"])
    (result,) = ibexlab.sweep(folder, plan, ibexlab.SweepOptions(seed=7, target="model"))
    (table,), (good, bad) = result.tables().values(), result.rows
    assert again(folder, table.points[0]).cycles == good.measurement.cycles

    run = again(folder, table.points[1])
    assert run.inputs != table.points[0].inputs
    assert run.verdict in bad.measurement.error["message"] and not run.passed
    assert bad.to_json()["failed_run"]["run_seed"] == run.to_json()["run_seed"]


def test_the_extremes_of_a_timing_session_are_runs_of_it(folder):
    timing = ibexlab.time(folder, ibexlab.TimingPlan(runs=50))
    cycles = [again(folder, point).cycles for point in timing.tables()["Extremes"].points]
    assert cycles == [min(timing.total), max(timing.total)]
    assert [again(folder, point).cycles for point in timing.pair] == [*timing.divergence.cycles]
