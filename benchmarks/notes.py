"""What notes add to an edit's result, and how fast those of many runs are read."""

import random
import statistics
import tempfile
import time
from pathlib import Path

from measuring import report

from ibexlab import Session, create_experiment
from ibexlab.measure.marks import passed_marks

_RUNS, _EDITS = 20_000, 7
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


def edit_to_result() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = create_experiment(Path(scratch, "edited")).path / "main.c"
        marked = source.read_text()

        def seconds(text: str) -> float:
            source.write_text(text.replace("processed", random.randbytes(8).hex()))
            started = time.perf_counter()
            with Session(source.parent, keep_history=False) as session:
                assert session.run().passed
            return time.perf_counter() - started

        plain = marked.replace("PROACT_NOTE", "// ")
        _warming_up, *pairs = [(seconds(marked), seconds(plain)) for _ in range(1 + _EDITS)]
    with_note, without = map(statistics.median, zip(*pairs, strict=True))
    report(f"Edit to result: {with_note:.2f} against {without:.2f} s", with_note / without, "x")


def in_bulk() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "main.c").write_text(_PROGRAM)
        with Session(folder, keep_history=False) as session:
            session.run(b"ab")  # builds all that is needed
            report("Runs of which the first note is read", _runs_a_second(session, 1), "/s")
            report("Runs of which 101 notes are read", _runs_a_second(session, 101), "/s")


if __name__ == "__main__":
    edit_to_result()
    in_bulk()
