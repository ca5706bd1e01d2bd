"""pynq, and a Python for it: its requirements conflict with the application's."""

import functools
import os
import shutil
import sys
from pathlib import Path

from ibexlab.base import cache
from ibexlab.base.progress import Progress
from ibexlab.base.tools import execute, output_of

REQUIREMENTS = Path(__file__).with_name("requirements.txt")
PYNQ_VERSIONS = ("3.0.1", "3.1.2")
_IS_SUITABLE = "import ensurepip, sys; sys.exit(sys.version_info[:2] not in [(3, 11), (3, 12)])"


@functools.cache
def pynq_python():
    if chosen := os.environ.get("IBEXLAB_TEST_PYNQ_PYTHON"):
        return Path(chosen)
    base = base_python()

    def create(folder):
        output_of([base, "-m", "venv", folder])
        pip = [folder / "bin/python", "-m", "pip", "install", "--no-deps"]
        output_of([*pip, "--requirement", REQUIREMENTS])

    key = [str(base), REQUIREMENTS.read_text()]
    return cache.entry("pynq-environments", key, create, Progress()) / "bin/python"


@functools.cache
def pynq_package(version):
    """A folder for `sys.path`."""

    def install(folder):
        pip = [pynq_python(), "-m", "pip", "install", "--no-deps"]
        output_of([*pip, "--target", folder, f"pynq=={version}"])

    return cache.entry("pynq-packages", [str(pynq_python()), version], install, Progress())


def base_python():
    for name in (sys.executable, "python3.12", "python3.11"):
        if (found := shutil.which(name)) and not execute([found, "-c", _IS_SUITABLE]).status:
            return Path(found).resolve()
    raise RuntimeError(
        "pynq 3.1.2 needs Python 3.12 or older. Install one, or set IBEXLAB_TEST_PYNQ_PYTHON to a "
        "Python that has its requirements."
    )
