"""Speed of the simulators, of a batch, and of the way from an edit or from nothing to a result."""

import contextlib
import os
import random
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from measuring import CURRENT, ROOT, median_seconds, one_core, released, report

import ibexlab
from ibexlab.chip.memory_map import Observation

BATCH = 2000
CBC_BYTES = 4096
SECONDS_PER_RATE = 1
EDITS = 9
_PLAIN_REFERENCE = """def reference(inputs, parameters):
    return bytes((byte + 1) % 256 for byte in inputs["input"])
"""


def cycles_a_second(target: str, rows: int, probe: bool, parameters: dict[str, str]) -> float:
    """Real work, not an idle loop: AES-CBC, counting only the cycles in its windows.

    The median of batches of `rows` runs, by processor time. A probe's samples are taken after each.
    """
    with ibexlab.Session("aes", parameters={"MODE": "cbc", **parameters}, target=target) as session:
        runner, progress = session.runner(), ibexlab.Progress()
        inputs = [session.program.interface.complete(random.randbytes(CBC_BYTES))] * rows
        first = session.check(next(runner.run(inputs, progress)))
        if not first.match:
            raise SystemExit("a result was wrong")
        whole_window = len(first.windows) - 1, 0, 1 << 62, 0
        watching = session.target.observing(Observation.PROBE, *whole_window)
        durations: list[float] = []
        with one_core(), watching if probe else contextlib.nullcontext(bytes) as take_samples:
            while sum(durations) < SECONDS_PER_RATE:
                started = time.process_time()
                runner.run_block(range(rows), inputs, progress)
                take_samples()
                durations.append(time.process_time() - started)
    return rows * sum(window.cycles for window in first.windows) / statistics.median(durations)


def simulators(what: str, rows: int, at_least: int, probe: bool = False, **parameters: str) -> None:
    rtl = cycles_a_second("rtl", 1, probe, parameters)
    model = cycles_a_second("model", rows, probe, parameters)
    rates = f"{model / 1e6:.0f} against {rtl / 1e6:.2f} M/s"
    report(f"Model's cycles, {what}: {rates}", model / rtl, "x the RTL", at_least=at_least)


def batch() -> None:
    rows = [{"key": random.randbytes(16), "data": random.randbytes(16)} for _ in range(BATCH)]
    with ibexlab.Session("aes") as session, one_core():

        def run_all() -> None:
            if not all(result.match for result in session.run_batch(rows)):
                raise SystemExit("a result was wrong")

        session.run()
        seconds = median_seconds(run_all)
    report("Verified AES-128 runs in a batch, one core", BATCH / seconds, "/s", at_least=800)


def edit_to_result() -> None:
    """The whole command after a change to the source, by turns with the release's."""
    with tempfile.TemporaryDirectory() as scratch, released() as release:
        folder = ibexlab.create_experiment(Path(scratch, "edited")).path
        # The release knows no notes, and notes.py measures what they cost.
        original = (folder / "main.c").read_text().replace("PROACT_NOTE", "// ")
        (folder / "reference.py").write_text(_PLAIN_REFERENCE)
        environment = {**os.environ, "IBEXLAB_DATA": scratch}

        def edit_and_run(command: list[str]) -> float:
            (folder / "main.c").write_text(original.replace("processed", random.randbytes(8).hex()))
            return seconds_of([*command, "run", str(folder)], environment)

        _warming_up, *pairs = [
            (edit_and_run(CURRENT), edit_and_run(release)) for _ in range(1 + EDITS)
        ]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    what = f"Edit to result, shell: {ours:.2f} against {theirs:.2f} s"
    report(what, ours / theirs, "x release", at_most=0.6)


def first_result() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        starter = ibexlab.create_experiment(Path(scratch, "starter")).path
        for name, experiment in ("aes", "aes"), ("the C starter", str(starter)):
            folders = {"IBEXLAB_CACHE": tempfile.mkdtemp(dir=scratch), "IBEXLAB_DATA": scratch}
            seconds = seconds_of([*CURRENT, "run", experiment], os.environ | folders)
            report(f"First result with an empty cache: {name}", seconds, "s", at_most=8)


def seconds_of(command: list[str], environment: dict[str, str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


def launcher() -> None:
    """What ./ibexlab adds when nothing is missing: its checks, up to where it starts Python."""
    script = (ROOT / "ibexlab").read_text().rpartition("\nexec ")[0]
    script = script.replace('"${BASH_SOURCE[0]}"', '"$0"')
    command = ["bash", "-c", script, str(ROOT / "ibexlab")]
    seconds = median_seconds(lambda: subprocess.run(command, check=True))
    report("Launcher's checks", seconds, "s", at_most=0.1)


if __name__ == "__main__":
    simulators("plain", rows=50, at_least=120)
    simulators("probe", rows=2, at_least=60, probe=True)
    simulators("zkn", rows=50, at_least=25, IMPL="zkn")
    batch()
    edit_to_result()
    first_result()
    launcher()
