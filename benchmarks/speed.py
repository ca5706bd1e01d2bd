"""Speed of the simulator, of a batch, and of the loop from an edit to a result."""

import itertools
import random
import subprocess
import tempfile
from pathlib import Path

from measuring import ROOT, median_seconds, one_core, report

import ibexlab

BATCH = 2000


def simulator() -> None:
    """Real work, not an idle loop: AES-CBC over 4 KB, counting only the cycles in its windows."""
    with ibexlab.Session("aes", parameters={"MODE": "cbc"}) as session, one_core():
        inputs = [random.randbytes(4096) for _ in range(20)]
        cycles = sum(result.cycles or 0 for result in session.run_batch(inputs))
        seconds = median_seconds(lambda: list(session.run_batch(inputs)))
    report("Target cycles, one core", cycles / seconds / 1e6, "M/s", at_least=2)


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
    """The whole command, with the launcher and Python's start, after a change to the source."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = ibexlab.create_experiment(Path(scratch, "edited")).path
        original = (folder / "main.c").read_text()
        edits = itertools.count()

        def edit_and_run() -> None:
            (folder / "main.c").write_text(original.replace("processed", f"edit {next(edits)}:"))
            subprocess.run([ROOT / "ibexlab", "run", folder], check=True, capture_output=True)

        report("Edit to result, command line", median_seconds(edit_and_run), "s", at_most=1)


def launcher() -> None:
    """What ./ibexlab adds when nothing is missing: its checks, up to where it starts Python."""
    script = (ROOT / "ibexlab").read_text().rpartition("\nexec ")[0]
    script = script.replace('"${BASH_SOURCE[0]}"', '"$0"')
    command = ["bash", "-c", script, str(ROOT / "ibexlab")]
    seconds = median_seconds(lambda: subprocess.run(command, check=True))
    report("Launcher's checks", seconds, "s", at_most=0.1)


if __name__ == "__main__":
    simulator()
    batch()
    edit_to_result()
    launcher()
