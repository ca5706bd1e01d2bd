"""The speed and memory of captures and analyses, beside the first release's and SCALib's.

An argument sets the traces of the long campaigns, such as 1000000, which takes 4.5 GB of disk.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measuring import CURRENT, median_seconds, released, report

from ibexlab.traces import Campaign
from ibexlab.traces.analysis.classes import ClassSums, aes_first_round_model
from ibexlab.traces.analysis.welch import TTest

_KEY_BYTES = 16
_RELEASE_TRACES = 5000
_SHORT_TRACES = 50_000
_SCALIB_TRACES = 20_000
_LONG_RUN_TRACES = 2000
_TWO_CLASSES = "--plan", "fixed-vs-random"

# About 2 M cycles of loads, arithmetic and branches.
_LONG_RUN = {
    "experiment.toml": """
reference = "reference.py"
inputs.data = { size = 4, primary = true, example = "01020304" }
outputs.result.size = 4
""",
    "main.c": """#include <string.h>
static volatile uint32_t step = 0x9e3779b9;
int main(void) {
    uint32_t x;
    memcpy(&x, proact_in.data, 4);
    Trigger(1);
    for (int i = 0; i < 285715; i++) {
        x += step;
    }
    Trigger(0);
    memcpy(proact_out.result, &x, 4);
    return 0;
}
""",
    "reference.py": """def reference(inputs, parameters):
    x = int.from_bytes(inputs["data"], "little") + 285_715 * 0x9E3779B9
    return (x % 2**32).to_bytes(4, "little")
""",
}


def timed(*command: object, status: int = 0) -> tuple[float, float]:
    """The seconds and the peak megabytes of a whole command's largest process."""
    words, started = list(map(str, command)), time.perf_counter()
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, ending, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(ending) != status:
        sys.exit(f"This failed: {' '.join(words)}")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def capture(
    product: list[str], experiment: object, folder: Path, traces: int, *options: str
) -> tuple[float, float]:
    """Into `folder`, in place of what that holds."""
    shutil.rmtree(folder, ignore_errors=True)
    size = "--jobs", 2, "--traces", traces
    return timed(*product, "capture", experiment, *size, "--out", folder, *options)


def rate_of_release(folder: Path) -> float:
    """Without its start-up, which a short campaign would count against it."""
    with released() as release:
        start_up = min(capture(release, "aes", folder, 100, *_TWO_CLASSES)[0] for _ in range(2))
        seconds, _ = capture(release, "aes", folder, 100 + _RELEASE_TRACES, *_TWO_CLASSES)
    return _RELEASE_TRACES / (seconds - start_up)


def capture_and_analyse(folder: Path, traces: int) -> None:
    before = rate_of_release(folder)
    capture(CURRENT, "aes", folder, 2)
    _, small = capture(CURRENT, "aes", folder, _SHORT_TRACES, *_TWO_CLASSES)
    seconds, large = capture(CURRENT, "aes", folder, traces, *_TWO_CLASSES)
    what = f"AES traces on two cores ({traces / seconds:,.0f}/s, were {before:,.0f})"
    report(what, traces / seconds / before, "x release", at_least=30)
    what = f"Peak memory at {traces:,} traces ({large:.0f} MB)"
    report(what, large / small, f"of {_SHORT_TRACES:,}", at_most=1.1)
    testing, _ = timed(*CURRENT, "analyze", folder, "ttest", status=1)
    report(f"t-test of them ({testing:.1f} s)", testing / seconds, "of capture", at_most=1)
    seconds, _ = capture(CURRENT, "aes", folder, traces)  # CPA would leave out a fixed class
    attacking, _ = timed(*CURRENT, "analyze", folder, "cpa")
    report(f"CPA of as many ({attacking:.1f} s)", attacking / seconds, "of capture", at_most=1)


def capture_part_of_a_long_run(experiment: Path, folder: Path) -> None:
    experiment.mkdir()
    for name, text in _LONG_RUN.items():
        (experiment / name).write_text(text)
    span = "--cycles", "1000000:1002000"
    capture(CURRENT, experiment, folder, 2, *span)
    seconds, _ = capture(CURRENT, experiment, folder, _LONG_RUN_TRACES, *span)
    what = f"2,000 cycles of {Campaign(folder).attributes.window_cycles:,}, on two cores"
    report(what, _LONG_RUN_TRACES / seconds, "a second", at_least=250)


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
        for start in range(0, len(batches), 8):  # as many at once as an analysis takes
            some = [batch.traces for batch in batches[start : start + 8]]
            sums.add(np.concatenate(some), np.concatenate(labels[start : start + 8]))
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


def main(traces: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "campaign")
        capture_and_analyse(folder, traces)
        capture_part_of_a_long_run(Path(scratch, "long"), folder)
        capture(CURRENT, "aes", folder, _SCALIB_TRACES, *_TWO_CLASSES)
        statistics_beside_scalib(Campaign(folder))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500_000)
