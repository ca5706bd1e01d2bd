"""A Python that has the real chipwhisperer, which needs an older NumPy than the pinned one."""

import functools
from pathlib import Path

from fake_pynq.environment import base_python
from ibexlab import cache
from ibexlab.progress import Progress
from ibexlab.tools import output_of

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
