"""The memory of every analysis as a campaign grows, and a user's attack beside the built-in one.

One campaign of AES's first round is captured, analysed, extended and analysed again. An argument
sets its final traces. Half are of the fixed class, which only the t-test uses.
"""

import sys
import tempfile
from pathlib import Path

from measuring import CURRENT, report

from traces import timed

_FEW_TRACES = 100_000
_ATTACK = """from ibexlab.traces.analysis.ciphers.aes import SBOX

def first_round(rows, part, guess):
    return SBOX[rows["data"][:, part] ^ guess]
"""


def main(traces: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, file = Path(scratch, "campaign"), Path(scratch, "attack.py")
        file.write_text(_ATTACK)
        analyses = {
            "Built-in CPA": "cpa",
            "A user's attack": f"cpa --attack {file}:first_round --parts 16 --truth key",
            "Second-order CPA": "cpa --order 2 --samples 40:50",
            "SNR": "snr",
            "Prepared t-test": "ttest --align --smooth 3 --drop-outliers 6",
        }
        measured = []
        for rows in _FEW_TRACES, traces:
            plan = "--plan", "fixed-vs-random", "--cycles", ":150", "--resume"
            timed(*CURRENT, "capture", "aes", "--out", folder, "--traces", rows, *plan)
            measured.append(
                {
                    what: timed(
                        *CURRENT, "analyze", folder, *words.split(), status=int("ttest" in words)
                    )
                    for what, words in analyses.items()
                }
            )
    few, many = measured
    for what, (seconds, peak) in many.items():
        title = f"{what} ({seconds:.1f} s, {peak:.0f} MB)"
        report(title, peak / few[what][1], f"of {_FEW_TRACES:,}", at_most=1.15)
    slower = many["A user's attack"][0] / many["Built-in CPA"][0]
    report(f"Time of a user's attack on {traces:,} traces", slower, "x built-in", at_most=2)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
