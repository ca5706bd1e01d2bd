"""Worker processes: order, errors, and that none is left behind."""

import contextlib
import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

import ibexlab
from ibexlab.base.errors import CancelledError, InputError, ToolError
from ibexlab.base.progress import Progress
from ibexlab.measure import parallel
from ibexlab.measure.parallel import in_parallel

ADD_ONE = "int main(void) { PROACT_OUT[0] = PROACT_IN[0] + 1; return 0; }"
REFERENCE = """def reference(inputs, parameters):
    print("asked")
    return bytes([(inputs["input"][0] + 1) % 256])
"""
FILES = {
    "main.c": ADD_ONE,
    "reference.py": REFERENCE,
    "experiment.toml": 'format = 1\nreference = "reference.py:reference"\n',
}


@pytest.fixture(autouse=True)
def workers_start_at_once_and_are_gone_afterwards(monkeypatch):
    monkeypatch.setattr(parallel, "SECONDS_ALONE", 0)
    others = set(psutil.Process().children())  # such as the resource tracker that Dask leaves
    yield
    assert set(psutil.Process().children()) <= others


def add_one(session, number):
    time.sleep(0.002)
    result = session.run(bytes([number % 256]))
    return os.getpid(), result.output[0], result.match


def refuse_or_crash(session, task):
    if task == "refuse":
        raise InputError("Refused.", "Ask again.", line=7)
    if task == "crash" and os.getpid() == os.getsid(0):
        os._exit(9)
    time.sleep(0.002)
    return (os.getpid(),)


def until_a_worker_answers(outcomes):
    seen = []
    for outcome in outcomes:
        seen.append(outcome)
        if outcome[0] != os.getpid():
            break
    return seen


def test_workers_run_the_built_program_in_order_and_print_to_standard_error(session_of, capfd):
    session = session_of(FILES, keep_history=False)
    session.build()
    (session.configuration.experiment.path / "main.c").write_text("broken")
    with (
        contextlib.closing(in_parallel(session, add_one, range(20_000), 3)) as outcomes,
        contextlib.redirect_stdout(None),
    ):
        seen = [*until_a_worker_answers(outcomes), *itertools.islice(outcomes, 100)]
    assert [outcome[1:] for outcome in seen] == [((n + 1) % 256, True) for n in range(len(seen))]
    assert len({outcome[0] for outcome in seen}) > 1
    printed = capfd.readouterr()
    assert (printed.out, "asked" in printed.err) == ("", True)


def test_a_worker_does_not_join_with_an_edited_reference(session_of):
    notes = []
    session = session_of(FILES, keep_history=False, progress=Progress(on_note=notes.append))
    assert session.program
    assert session.reference
    (session.configuration.experiment.path / "reference.py").write_text(REFERENCE.replace("1", "2"))
    tasks = itertools.takewhile(lambda _: not notes, range(20_000))
    outcomes = list(in_parallel(session, add_one, tasks, 2))
    assert {(pid, match) for pid, _, match in outcomes} == {(os.getpid(), True)}
    assert "reference.py was edited" in notes[0]


@pytest.mark.parametrize(
    ("then", "error", "words"),
    [
        ("refuse", InputError, "^Refused.\nAsk again.$"),
        ("crash", ToolError, "worker process has ended.*exit status 9"),
        ("stop", CancelledError, "Stopped"),
    ],
)
def test_how_the_work_ends(session_of, then, error, words):
    session, task = session_of(FILES), ["go on"]
    outcomes = in_parallel(session, refuse_or_crash, (task[0] for _ in range(20_000)), 2)
    until_a_worker_answers(outcomes)
    task[0] = then
    if then == "stop":
        session.progress.cancel()
    with pytest.raises(error, match=words):
        list(outcomes)


@pytest.mark.slow
def test_workers_end_with_a_killed_parent_whose_script_has_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import ibexlab, psutil\n"
        "def tell(step):\n"
        "    if step.title == 'Timing' and (children := psutil.Process().children()):\n"
        "        print(children[0].pid, flush=True)\n"
        "ibexlab.time('aes', ibexlab.TimingPlan(99_000, jobs=2), progress=ibexlab.Progress(tell))\n"
    )
    environment = os.environ | {"PYTHONPATH": str(Path(ibexlab.__file__).parents[1])}
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, env=environment) as run:
        worker = psutil.Process(int(run.stdout.readline()))
        run.kill()
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(600):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.1)
        pytest.fail("The worker lives on.")
