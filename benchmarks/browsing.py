"""Importing a compressed NPZ of a million short traces, and browsing the campaign."""

import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ibexlab import traces

_SAMPLES, _BLOCK = 100, 10_000


def write(file: Path, rows: int) -> None:
    """Block by block, since a child's peak memory starts from this process's."""
    rng = np.random.default_rng(0)
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, width in ("traces", _SAMPLES), ("plaintext", 16):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                header = {"descr": "|u1", "fortran_order": False, "shape": (rows, width)}
                np.lib.format.write_array_header_1_0(member, header)
                for _ in range(rows // _BLOCK):
                    member.write(rng.bytes(_BLOCK * width))


def seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        before = 0.0
        for rows in 100_000, 1_000_000:
            write(file := Path(scratch, "traces.npz"), rows)
            folder = Path(scratch, str(rows))
            command = [sys.executable, "-m", "ibexlab", "import", str(file), "--out", str(folder)]
            subprocess.run(command, check=True, capture_output=True)
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            used = usage.ru_utime + usage.ru_stime
            print(f"import {rows:,} rows: {used - before:.1f} s, {usage.ru_maxrss / 1024:.0f} MB")
            before = used
        campaign, browse = traces.Campaign(folder), traces.browse
        print(f"first row: {seconds(lambda: browse(campaign).figures()):.2f} s")
        print(f"another: {seconds(lambda: browse(campaign, rows=777_777).figures()):.3f} s")
        summaries = seconds(lambda: browse(campaign, means=True, spectrum=True).figures())
        print(f"means and spectrum: {summaries:.3f} s")


if __name__ == "__main__":
    main()
