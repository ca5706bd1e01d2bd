"""How long a step back or a jump takes in a run of 50 million cycles, and in how much memory."""

import random
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from measuring import report

from ibexlab import Progress, Session

_CYCLES = 50_000_000
_PLACES = 200
_PROGRAM = """static volatile uint32_t table[8192];
int main(void) {
    Trigger(1);
    for (uint32_t i = 0; i < 4300000; i++)
        table[i % 8192] += i;
    Trigger(0);
}"""


def _milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return 1000 * (time.perf_counter() - started)


def main() -> None:
    progress = Progress()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.c").write_text(_PROGRAM)
        with Session(folder, keep_history=False) as session, session.replayer() as replayer:
            recording = replayer.record(session.program.interface.complete(b""), 0)
            first_pass = _milliseconds(recording.explore, None, progress)
            assert recording.extent.last >= _CYCLES
            jumps, steps = [], []
            for cycle in random.Random(0).sample(range(recording.extent.last), _PLACES):
                jumps.append(_milliseconds(recording.seek, cycle, progress))
                steps.append(_milliseconds(recording.seek, recording.moment.cycle - 1, progress))
    report("The first pass, when the debugger opens", first_pass, "ms")
    report(f"The slowest of {_PLACES} jumps", max(jumps), "ms", at_most=100)
    report(f"The slowest of {_PLACES} steps back", max(steps), "ms", at_most=100)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    report("Peak memory", peak, "MB", at_most=200)


if __name__ == "__main__":
    main()
