"""What names the program to others: the desktop's entry, and the hints in messages."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from calling import ibexlab
from ibexlab.base import installation

ROOT = Path(__file__).resolve().parents[2]


def test_the_desktop_entry_comes_and_goes(monkeypatch):
    monkeypatch.setattr(installation, "CHECKOUT", Path('/my "100%" $lab'))
    shared = Path(os.environ["XDG_DATA_HOME"])
    assert ibexlab("desktop")[0] == 0
    lines = (shared / "applications/ibexlab.desktop").read_text().splitlines()
    assert r'Exec="/my \\"100%%\\" \\$lab/ibexlab" gui %f' in lines
    assert "Icon=ibexlab" in lines
    assert (shared / "icons/hicolor/scalable/apps/ibexlab.svg").read_text().startswith("<svg")

    assert len(ibexlab("desktop", "--remove", "--json")[1]["files"]) == 2
    assert not [file for file in shared.rglob("*") if file.is_file()]
    assert ibexlab("desktop", "--remove")[:2] == (0, "There was no entry.\n")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("desktop-file-validate"), reason="needs desktop-file-utils")
def test_the_desktop_entry_is_valid(monkeypatch):
    monkeypatch.setattr(installation, "CHECKOUT", Path('/my "100%" $lab'))
    entry = ibexlab("desktop", "--json")[1]["files"][0]
    assert subprocess.check_output(["desktop-file-validate", entry]) == b""


@pytest.mark.parametrize("place", ["in the checkout", "elsewhere", "with a link on the PATH"])
def test_a_hint_names_the_launcher_as_it_can_be_reached(tmp_path, monkeypatch, place):
    monkeypatch.chdir(ROOT if place == "in the checkout" else tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    if place == "with a link on the PATH":
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin/ibexlab").symlink_to(ROOT / "ibexlab")
    names = {"in the checkout": "./ibexlab", "elsewhere": shlex.quote(f"{ROOT}/ibexlab")}
    name = names.get(place, "ibexlab")
    assert f"See '{name} --help'." in ibexlab("--nonsense")[2]
    assert f"Try: {name} run " in ibexlab("new", tmp_path / "mine")[1]
