"""How fast secrets are followed, beside the RTL's plain speed on the same work."""

import random
import statistics
import time

from measuring import median_seconds, one_core, report
from speed import CBC_BYTES, cycles_a_second

import ibexlab
from ibexlab.experiment.ranges import ByteRange
from ibexlab.measure.taint.following import SecretFollower

_RUNS = 20


def following() -> None:
    """AES-CBC with a secret key, counting only the cycles in its windows."""
    with ibexlab.Session("aes", parameters={"MODE": "cbc"}, keep_history=False) as session:
        result = session.run(random.randbytes(CBC_BYTES))
        durations = []
        with one_core(), SecretFollower(session, [ByteRange("key")]) as follower:
            for _ in range(_RUNS):
                started = time.process_time()
                assert follower.follow(result.inputs, 0).sites
                durations.append(time.process_time() - started)
    taint = sum(window.cycles for window in result.windows) / statistics.median(durations)
    rtl = cycles_a_second("rtl", 1, False, {})
    rates = f"{taint / 1e6:.0f} against {rtl / 1e6:.2f} M/s"
    report(f"Cycles followed: {rates}", taint / rtl, "x the RTL", at_least=40)


if __name__ == "__main__":
    following()
    report("All of taint on aes, already built", median_seconds(lambda: ibexlab.taint("aes")), "s")
