"""The thesis's tables, from a cache that holds nothing but the simulator."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import ROOT, median_seconds, report

from ibexlab.targets import connect


def thesis_tables() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["IBEXLAB_CACHE"] = str(Path(scratch, "cache"))
        os.environ["IBEXLAB_DATA"] = str(Path(scratch, "data"))
        connect("sim").close()
        command = [sys.executable, str(ROOT / "main.py"), "sweep", "aes", "--name", "table*"]
        seconds = median_seconds(
            lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL), repeats=1
        )
    report("The thesis's tables, nothing compiled yet", seconds, "s", at_most=120)


if __name__ == "__main__":
    thesis_tables()
