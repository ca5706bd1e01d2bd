"""The window in a process of its own, which has imported nothing beforehand."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

MAIN = Path(__file__).resolve().parents[2] / "main.py"


def handles(process, number):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return bool(int(re.search(r"SigCgt:\s*(\w+)", status)[1], 16) >> number - 1 & 1)


def test_the_window_starts_without_the_large_libraries():
    script = "import sys, ibexlab.gui.window; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=MAIN.with_name("app"))
    assert {b"numpy", b"scipy", b"matplotlib", b"pyqtgraph"} & set(loaded.split()) == set()


@pytest.mark.slow
def test_without_arguments_the_window_opens_and_closes_in_good_order():
    command = ["nohup", sys.executable, MAIN]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        # The handler is installed once the window exists.
        while process.poll() is None and not handles(process, signal.SIGTERM):
            time.sleep(0.05)
        ends_with_its_terminal = handles(process, signal.SIGHUP)
        process.terminate()
        _, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors
    assert not ends_with_its_terminal
