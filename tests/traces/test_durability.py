"""What a power cut or a kill leaves."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from campaigns import answer, record
from ibexlab import Session
from ibexlab.base import files

APP = Path(__file__).resolve().parents[2] / "app"


def test_the_count_of_rows_never_reaches_the_disk_before_they_do(simulator, tmp_path, monkeypatch):
    """Follows the system calls, and keeps what a disk may not have yet."""
    forced, unforced_folders, commits = set(), set(), []
    fsync, replace, mkdir = os.fsync, os.replace, os.mkdir
    folder = tmp_path / "new" / "c"

    def forcing(descriptor):
        fsync(descriptor)
        forced.add(path := Path(f"/proc/self/fd/{descriptor}").readlink())
        unforced_folders.discard(path)

    def lasting(path):
        return tmp_path in Path(path).parents and ".ibexlab-" not in str(path)

    def replacing(source, final):
        if lasting(final):
            parts = [Path(source), *(Path(source).rglob("*") if Path(source).is_dir() else ())]
            assert forced.issuperset(parts)
            if final == folder / "zarr.json":
                commits.append(set(unforced_folders))
            unforced_folders.add(Path(final).parent)
        replace(source, final)

    def making(path, *arguments):
        mkdir(path, *arguments)
        if lasting(path):
            unforced_folders.add(Path(path).parent)

    for name, function in {"fsync": forcing, "replace": replacing, "mkdir": making}.items():
        monkeypatch.setattr(os, name, function)
    record(Session("masking", target=simulator), folder, 17_000)
    assert len(commits) >= 3
    assert not any(commits)
    assert not unforced_folders


@pytest.fixture
def drafter():
    """Starts a process that stays in the middle of writing a file."""
    started = []

    def start(path):
        code = f"""import pathlib, sys; from ibexlab import files
with files.replacing(pathlib.Path({str(path)!r})) as stream:
    stream.write(b"whole"); print(flush=True); sys.stdin.read()"""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(subprocess.Popen([sys.executable, "-c", code], cwd=APP, **pipes))
        started[-1].stdout.readline()
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def test_the_next_command_clears_a_killed_draft_and_no_living_one(drafter, simulator, tmp_path):
    folder = record(Session("masking", target=simulator), tmp_path / "c", 400).folder
    living = drafter(tmp_path / "living")
    kept = set(tmp_path.glob(".*"))
    for command in (
        ["capture", "masking", "--out", folder, "--resume"],
        ["analyze", folder, "snr"],
        ["export", folder, tmp_path / "c.npz"],
    ):
        for killed in drafter(tmp_path / "killed"), drafter(folder / "killed"):
            killed.kill()
            killed.wait()
        assert len(list(tmp_path.rglob(".*"))) == 3
        answer(*command)
        assert set(tmp_path.rglob(".*")) == kept
    living.communicate()
    assert (tmp_path / "living").read_text() == "whole"
    assert not list(tmp_path.rglob(".*"))


def test_what_the_first_release_left_is_cleared_but_nothing_of_the_users(simulator, tmp_path):
    folder = record(Session("masking", target=simulator), tmp_path / "c", 5).folder
    left = [".ibexlab-k3_x9a0b/campaign/zarr.json", f".{'a' * 32}.partial"]
    left += [f"c/traces/c/0/0.{'b' * 32}.partial", f"c/zarr.{'c' * 32}.partial"]
    own = [".ibexlab-settings/mine", ".notes.partial", in_use := f".{'d' * 32}.partial"]
    for name in *left, *own:
        files.make_folders((tmp_path / name).parent)
        (tmp_path / name).touch()
    with (tmp_path / in_use).open("wb"):
        answer("capture", "masking", "--out", folder, "--resume")
    assert [name for name in (*left, *own) if (tmp_path / name).exists()] == own
