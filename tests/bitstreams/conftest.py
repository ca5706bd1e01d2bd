"""A PATH on which no FPGA tool is real, so that no test can reach a board or start Vivado."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ibexlab.base import paths

FPGA_TOOLS = {"vivado", "openFPGALoader"}


@pytest.fixture(scope="session")
def other_programs(tmp_path_factory):
    """The PATH, with each folder that holds an FPGA tool replaced by one with all but that."""
    folders = []
    for folder in map(Path, os.get_exec_path()):
        if any((folder / tool).exists() for tool in FPGA_TOOLS):
            original, folder = folder, tmp_path_factory.mktemp("bin")
            for program in original.iterdir():
                if program.name not in FPGA_TOOLS:
                    (folder / program.name).symlink_to(program)
        folders.append(str(folder))
    return os.pathsep.join(folders)


@pytest.fixture(autouse=True)
def programs(other_programs, tmp_path_factory, monkeypatch):
    """An empty folder at the front of the PATH."""
    folder = tmp_path_factory.mktemp("bin")
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{other_programs}")
    return folder


@pytest.fixture
def private_cache(tmp_path, monkeypatch):
    """What a stand-in builds must stay out of the user's cache."""
    shared = paths.cache_dir() / "firmware"
    if shared.is_dir():  # or each test would compile it again
        unfinished = shutil.ignore_patterns("*.partial")
        shutil.copytree(shared, tmp_path / "mon cache" / shared.name, ignore=unfinished)
    monkeypatch.setenv("IBEXLAB_CACHE", str(tmp_path / "mon cache"))
    return paths.cache_dir()


class RecordingVivado:
    def __init__(self, programs, monkeypatch):
        self._program = programs / "vivado"
        self._calls = programs / "calls.txt"
        self._monkeypatch = monkeypatch
        monkeypatch.setenv("VIVADO_CALLS", str(self._calls))
        shutil.copy(Path(__file__).with_name("recording_vivado.tcl"), self._program)

    def answer(self, **answers):
        for name, value in answers.items():
            self._monkeypatch.setenv(f"VIVADO_{name}", value)

    def source(self, script, cwd):
        command = [self._program, "-mode", "batch", "-source", script]
        return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)

    @property
    def calls(self):
        lines = self._calls.read_text().splitlines() if self._calls.exists() else []
        return [line.split("\t") for line in lines]

    def arguments_of(self, command):
        return [arguments for name, *arguments in self.calls if name == command]


@pytest.fixture
def install_vivado(programs, private_cache, monkeypatch):
    return lambda: RecordingVivado(programs, monkeypatch)


@pytest.fixture
def vivado(install_vivado):
    return install_vivado()
