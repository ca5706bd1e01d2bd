"""The speed of time and profile. An argument sets the length of the profiled run, in cycles."""

import resource
import sys
import tempfile
from pathlib import Path

from measuring import median_seconds, one_core, report
from rows import rows_against_release

from ibexlab import Session
from ibexlab.measure.profile import profile

_CYCLES_PER_TURN = 10
_LOOP = """int main(void) {
    Trigger(1);
    for (volatile uint32_t turns = *(uint32_t *)PROACT_IN; turns; turns--);
    Trigger(0);
}"""


def long_profile(cycles: int) -> None:
    def turns(wanted_cycles: int) -> bytes:
        return (wanted_cycles // _CYCLES_PER_TURN).to_bytes(4, "little")

    with tempfile.TemporaryDirectory() as folder, one_core():
        Path(folder, "main.c").write_text(_LOOP)
        with Session(folder, max_cycles=2 * cycles, keep_history=False) as session:
            profile(session, turns(100_000))
            after_short_run = _peak_megabytes()
            plain = median_seconds(lambda: session.run(turns(cycles)), 1)
            profiled = median_seconds(lambda: profile(session, turns(cycles)), 1)
    what = f"A profile of {cycles / 1e6:g} M cycles"
    report(f"{what}, speed", plain / profiled, "of plain", at_least=0.5)
    report(f"{what}, more memory", _peak_megabytes() - after_short_run, "MB", at_most=5)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    rows_against_release(["time", "aes", "--runs"], at_least=35)
    long_profile(int(sys.argv[1]) if sys.argv[1:] else 100_000_000)
