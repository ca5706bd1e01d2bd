"""How long it takes to explain every leak of the plain masked Ascon."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

from measuring import CURRENT, report

_TRACES = 10_000


def plain_masked_ascon() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = str(Path(scratch, "campaign"))
        capture = ["capture", "masked-ascon", "--plan", "fixed-vs-random", "--out", folder]
        subprocess.run([*CURRENT, *capture, f"--traces={_TRACES}"], check=True, capture_output=True)
        analyze = [*CURRENT, "analyze", folder, "ttest", "--explain", "--json"]
        subprocess.run([*analyze, "--samples=0:200"], check=False, capture_output=True)  # builds
        started = time.perf_counter()
        found = json.loads(subprocess.run(analyze, check=False, capture_output=True).stdout)
        seconds = time.perf_counter() - started
    assert found["causes"] and not found["unexplained"], found["unexplained"]
    what = f"{found['leak_count']} leaking samples, {len(found['causes'])} causes"
    report(what, seconds, "s", at_most=10)


if __name__ == "__main__":
    plain_masked_ascon()
