"""Users of pip are told to install the packages that the launcher installs by itself."""

import re
import subprocess
from pathlib import Path

from ibexlab.base import tools
from manual.pages import PAGES

ROOT = Path(__file__).resolve().parents[2]


def launcher_s_packages(function):
    """Every package that a function of setup.sh can ask for."""
    script = 'root=.; source scripts/setup.sh; declare -f "$0"'
    text = subprocess.check_output(["bash", "-c", script, function], cwd=ROOT, text=True)
    lists = re.findall(r"(?:require_command \S+ |require_packages |packages\+=\()([^;)\n]+)", text)
    return set(" ".join(lists).split())


def test_the_manual_names_the_toolchain():
    block = next(PAGES["install.md"].blocks()).text.replace("\\\n", "")
    named = set(re.search("apt-get install (.*)", block)[1].split())
    assert named == launcher_s_packages("require_toolchain") | {"python3-venv", "git"}


def test_the_remedy_names_the_window_s_libraries():
    named = set(tools.WINDOW_REMEDY.partition("apt-get install ")[2].split())
    assert named == launcher_s_packages("require_window_libraries")
