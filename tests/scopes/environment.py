"""A Python that has the real chipwhisperer, which needs an older NumPy than the pinned one."""

import functools
import importlib
import sys
from pathlib import Path

from fake_pynq.environment import base_python
from ibexlab.base import cache
from ibexlab.base.progress import Progress
from ibexlab.base.tools import output_of

REQUIREMENTS = Path(__file__).with_name("requirements.txt")


@functools.cache
def chipwhisperer_python():
    base = base_python()  # NumPy 1.26 ends at Python 3.12, as pynq does

    def create(folder):
        output_of([base, "-m", "venv", folder])
        pip = [folder / "bin/python", "-m", "pip", "install", "--no-deps"]
        output_of([*pip, "--requirement", REQUIREMENTS])

    key = [str(base), REQUIREMENTS.read_text()]
    return cache.entry("chipwhisperer-environments", key, create, Progress()) / "bin/python"


@functools.cache
def import_chipwhisperer():
    """Into this process, where the simulator is. The package is pure Python."""
    (packages,) = chipwhisperer_python().parents[1].glob("lib/python*/site-packages")
    sys.path.append(str(packages))  # last, so that it adds only what this environment lacks
    try:
        importlib.import_module("chipwhisperer")
    finally:
        sys.path.remove(str(packages))
