"""Verify and time count every row, however the rows are batched and shared."""

import copy
import os
import pickle

import pytest

from ibexlab.measure import judging, parallel
from ibexlab.measure.timing import trial_log
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.timing.inputs import TimingPlan
from ibexlab.measure.verify import verify

# Wrong if the input begins with 5a, and slower if that byte is odd.
FLAWED = """int main(void) {
    Trigger(1);
    for (volatile int turns = PROACT_IN[0] & 1; turns; turns--);
    Trigger(0);
    for (size_t i = 0; i < proact_input_length(); i++) PROACT_OUT[i] = ~PROACT_IN[i];
    PROACT_OUT[2] ^= PROACT_IN[0] == 0x5a;
    return REJECTS && PROACT_IN[3] & 1;
}"""
# It is slow until another process has been asked too, so that the rows are sure to be shared.
REFERENCE = """import os, pathlib, time, ibexlab
asked = pathlib.Path(__file__).with_name("asked")
def reference(inputs, parameters):
    if asked.is_dir() and len(os.listdir(asked)) < 2:
        (asked / str(os.getpid())).touch()
        time.sleep(0.002)
    if parameters["REJECTS"] == "1" and inputs["input"][3] & 1:
        raise ibexlab.Rejected
    return bytes(255 - byte for byte in inputs["input"])
"""
FILES = {
    "main.c": FLAWED,
    "reference.py": REFERENCE,
    "experiment.toml": 'format = 1\nreference = "reference.py:reference"\n'
    "parameters.REJECTS.values = [0, 1]\n"
    'inputs.input = { size = 4, example = "00000000" }\noutputs.output.size = 4\n',
}


@pytest.fixture(autouse=True)
def workers_start_at_once(monkeypatch):
    monkeypatch.setattr(parallel, "SECONDS_ALONE", 0)


def shared(session, work):
    asked = session.configuration.experiment.path / "asked"
    asked.mkdir()
    outcome = work()
    assert len(os.listdir(asked)) > 1  # noqa: PTH208
    return outcome


@pytest.mark.slow
def test_verify_gives_the_same_with_several_jobs(session_of):
    session = session_of(FILES)
    alone = verify(session, random=20_000, jobs=1)
    assert (alone.passed + alone.failed, alone.compared_bytes) == (20_000, 80_000)
    assert 40 < alone.failed < 100
    assert {failure.result.inputs["input"][0] for failure in alone.failures} == {0x5A}
    assert shared(session, lambda: verify(session, random=20_000, jobs=2)) == alone


@pytest.mark.parametrize("fields", [{}, {"input": "01020304"}])
def test_verify_gives_the_same_run_by_run(session_of, monkeypatch, fields):
    session = session_of(FILES, parameters={"REJECTS": 1})
    in_batches = verify(session, random=1500, fields=fields, jobs=1)
    assert bool(in_batches.rejected and in_batches.failed) != bool(fields)
    assert bool(in_batches.gaps) == bool(fields)
    monkeypatch.setattr(judging, "_LARGEST_BATCH", 1)
    assert verify(session, random=1500, fields=fields, jobs=1) == in_batches


@pytest.mark.slow
def test_time_keeps_every_run_and_gives_the_same_with_several_jobs(session_of, monkeypatch):
    monkeypatch.setattr(trial_log, "_BYTES_IN_MEMORY", 1000)
    session = session_of(FILES, parameters={"REJECTS": 1})
    alone = time_runs(session, TimingPlan(20_000, jobs=1))
    together = shared(session, lambda: time_runs(session, TimingPlan(20_000, jobs=2)))
    assert (together.trials, together.to_json()) == (alone.trials, alone.to_json())

    trials = list(alone.trials)
    for trial in trials:
        value = trial.inputs["input"]
        assert trial.to_reject == (trial.status == "failed") == bool(value[3] & 1)
        assert trial.match == (trial.to_reject or value[0] != 0x5A)
        assert (trial.cycles == max(alone.total)) == bool(value[0] & 1)
    assert alone.faults == sum(not trial.match for trial in trials) > 0
    assert alone.failed == alone.to_reject == sum(trial.to_reject for trial in trials)
    assert (alone.trials[-1], alone.trials[240:600:7]) == (trials[-1], trials[240:600:7])
    assert pickle.loads(pickle.dumps(alone)).trials == copy.deepcopy(alone).trials == trials
