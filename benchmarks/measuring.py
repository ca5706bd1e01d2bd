"""What the benchmarks share."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "62bf694"
CURRENT = [sys.executable, str(ROOT / "main.py")]
"""The command of this checkout, started just as `released` starts the release's."""

# What is measured here does not belong in the user's history and library.
_DATA = tempfile.TemporaryDirectory(prefix="ibexlab-data-")
os.environ["IBEXLAB_DATA"] = _DATA.name


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    durations = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        durations.append(time.perf_counter() - started)
    return statistics.median(durations)


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@contextlib.contextmanager
def released() -> Iterator[list[str]]:
    """The command of the first release, unpacked into a temporary folder.

    Its first use compiles its Python, and may build its simulator: run it once before timing it.
    """
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every start would compile it again
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield [sys.executable, str(Path(folder, "main.py"))]


def report(what: str, value: float, unit: str, *, at_least: float = 0, at_most: float = 0) -> None:
    met = value <= at_most if at_most else value >= at_least
    target = f"at most {at_most:g}" if at_most else f"at least {at_least:g}"
    print(f"{what:<52} {value:>10,.2f} {unit:<12} {target}: {'met' if met else 'MISSED'}")
