"""The speed and memory of a capture, and its statistics beside SCALib's.

An argument sets the traces of the short campaign; the long one has ten times as many.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import ROOT, median_seconds, report

from ibexlab.traces import Campaign
from ibexlab.traces.analysis.classes import ClassSums, aes_first_round_model
from ibexlab.traces.analysis.welch import TTest

_KEY_BYTES = 16


def capture(folder: Path, traces: int) -> tuple[float, float]:
    """The seconds and the peak megabytes of the whole command."""
    command = [sys.executable, str(ROOT / "main.py"), "capture", "aes", "--jobs", "2"]
    command += ["--plan", "fixed-vs-random", "--traces", str(traces), "--out", str(folder)]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def statistics_beside_scalib(campaign: Campaign) -> None:
    """Both get the same batches from memory, SCALib as the 16-bit integers that it needs."""
    from scalib.attacks import Cpa
    from scalib.metrics import Ttest

    batches = list(campaign.batches())
    labels = [campaign.values("inputs/data", batch.rows) for batch in batches]
    integers = [np.rint(batch.traces).astype(np.int16) for batch in batches]
    model = aes_first_round_model()

    def our_t_test() -> object:
        test = TTest(order=1)
        for batch in batches:
            test.add(batch)
        return test.curve()

    def their_t_test() -> object:
        test = Ttest(1)
        for batch, traces in zip(batches, integers, strict=True):
            test.fit_u(traces, batch.fixed.astype(np.uint16))
        return test.get_ttest()

    def our_cpa() -> object:
        sums = ClassSums(_KEY_BYTES, campaign.samples)
        for batch, values in zip(batches, labels, strict=True):
            sums.add(batch.traces, values)
        return [sums.correlations(byte, model) for byte in range(_KEY_BYTES)]

    def their_cpa() -> object:
        attack = Cpa(256, Cpa.Xor, use_64bit=True)
        for traces, values in zip(integers, labels, strict=True):
            attack.fit_u(traces, values.astype(np.uint16))
        return attack.get_correlation(np.tile(model[0][:, None], (_KEY_BYTES, 1, campaign.samples)))

    def compare(what: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
        own, peer = median_seconds(ours, 3), median_seconds(theirs, 3)
        print(f"{f'{what} of {campaign.rows:,} traces':<52} {own:>10,.3f} s; SCALib {peer:,.3f} s")

    compare("t-test", our_t_test, their_t_test)
    compare("CPA", our_cpa, their_cpa)


def main(few: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        capture(Path(scratch, "build"), 2)
        _, small = capture(Path(scratch, "short"), few)
        seconds, large = capture(Path(scratch, "long"), 10 * few)
        report("AES traces on two cores", 10 * few / seconds, "a second", at_least=1000)
        what = f"Peak memory at {10 * few:,} traces ({large:.0f} MB)"
        report(what, large / small, f"of {few:,}", at_most=1.1)
        statistics_beside_scalib(Campaign(Path(scratch, "short")))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20_000)
