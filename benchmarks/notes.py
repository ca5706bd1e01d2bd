"""How fast the notes of many runs are read, as for labelling a campaign by one of them."""

import tempfile
import time
from pathlib import Path

from measuring import report

from ibexlab import Session
from ibexlab.measure.marks import passed_marks

_RUNS = 50_000
_PROGRAM = """int main(void) {
    uint32_t x = PROACT_IN[0] | PROACT_IN[1] << 8;
    PROACT_NOTE("input", x);
    for (int round = 0; round < 100; round++) {
        x = (x << 5 | x >> 27) + round;
        PROACT_NOTE("state", x);
        x ^= x >> 3;
    }
    PROACT_OUT[0] = x;
}"""


def _runs_a_second(session: Session, most: int) -> float:
    runs = (({"input": index.to_bytes(2, "little")}, index) for index in range(_RUNS))
    started = time.process_time()
    assert sum(map(len, passed_marks(session, runs, most=most))) == most * _RUNS
    return _RUNS / (time.process_time() - started)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.c").write_text(_PROGRAM)
        with Session(folder, keep_history=False) as session:
            session.run(b"ab")  # builds all that is needed
            report("Runs of which the first note is read", _runs_a_second(session, 1), "/s")
            report("Runs of which 101 notes are read", _runs_a_second(session, 101), "/s")


if __name__ == "__main__":
    main()
