"""How fast secrets are followed, beside the RTL's plain speed on the same work."""

import random
import statistics
import time
from collections.abc import Callable

from measuring import one_core, report

import ibexlab
from ibexlab.experiment.ranges import ByteRange
from ibexlab.measure.taint.following import SecretFollower

_BYTES = 4096


def _seconds(work: Callable[[], object], repeats: int) -> float:
    durations = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        durations.append(time.process_time() - started)
    return statistics.median(durations)


def following(experiment: str, **parameters: str) -> None:
    """Whole runs with a secret key, each with its findings and their paths."""
    with (
        ibexlab.Session(experiment, parameters=parameters, target="rtl") as session,
        SecretFollower(session, [ByteRange("key")]) as follower,
    ):
        inputs, runner = session.inputs(random.randbytes(_BYTES)), session.runner()
        end = follower.follow(inputs, 0).end
        assert end.held_in_window
        with one_core():
            taint = _seconds(lambda: follower.follow(inputs, 0), 50)
            rtl = _seconds(lambda: runner.run_seeded(inputs, 0, session.progress), 5)
    rates = f"{end.cycle / taint / 1e6:.0f} against {end.cycle / rtl / 1e6:.2f} M/s"
    report(f"Cycles, {experiment}: {rates}", rtl / taint, "x the RTL", at_least=40)


if __name__ == "__main__":
    following("ascon")
    following("chacha20-poly1305")
    following("aes", MODE="cbc")
