"""Rows a second and memory of a whole command, beside the first release's."""

import os
import subprocess
import time
from typing import NamedTuple

from measuring import CURRENT, released, report

_ROWS = 600_000
_ROWS_OF_RELEASE = 12_000  # about as many seconds, so that starting weighs the same in both


class _Cost(NamedTuple):
    rows_a_second: float
    megabytes: float
    """The peak of the largest process."""


def rows_against_release(arguments: list[str], *, at_least: float) -> None:
    """`arguments` end with the flag that takes the number of rows."""
    with released() as release:
        _cost([*release, *arguments], 2)  # builds
        before = _cost([*release, *arguments], _ROWS_OF_RELEASE)
    _cost([*CURRENT, *arguments], 2)
    shorter, longer = (_cost([*CURRENT, *arguments], rows) for rows in (_ROWS // 4, _ROWS))
    what = " ".join(arguments[:-1])
    speeds = f"{what}: {longer.rows_a_second:,.0f} rows/s against {before.rows_a_second:,.0f}"
    report(speeds, longer.rows_a_second / before.rows_a_second, "x release", at_least=at_least)
    growth = longer.megabytes - shorter.megabytes
    report(f"{what}: more memory for 4 times the rows", growth, "MB", at_most=10)


def _cost(command: list[str], rows: int) -> _Cost:
    started = time.perf_counter()
    with subprocess.Popen([*command, str(rows)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return _Cost(rows / (time.perf_counter() - started), usage.ru_maxrss / 1024)
