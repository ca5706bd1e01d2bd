"""The cache under damage, killed builds and other instances. Each test has a cache of its own."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from calling import ibexlab
from ibexlab import build
from ibexlab.base import cache, paths
from ibexlab.base.errors import CancelledError
from ibexlab.base.progress import Progress
from ibexlab.gateware.model import model_library

ROOT = Path(__file__).resolve().parents[2]
HUNDRED_CYCLES = {
    "main.S": ".globl main\nmain: TRIGGER_ON\n.rept 100\naddi a1, a1, 1\n.endr\nTRIGGER_OFF\n"
    "li a0, 0\nret\n"
}


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("IBEXLAB_CACHE", str(tmp_path / "mon cache"))
    return paths.cache_dir()


@pytest.fixture
def warm_cache(tmp_path, monkeypatch):
    """Has the model, and nothing else."""
    entry, models = model_library(Progress()).parent, tmp_path / "mon cache/models"
    shutil.copytree(entry, models / entry.name)
    shutil.copy(entry.with_suffix(".seal"), models)
    monkeypatch.setenv("IBEXLAB_CACHE", str(tmp_path / "mon cache"))
    return paths.cache_dir()


@pytest.fixture
def start():
    """Starts the command line in a process of its own."""
    started = []

    def start(*arguments):
        command = [sys.executable, ROOT / "main.py", *arguments, "--json"]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def report_of(process):
    return json.loads(process.communicate(timeout=600)[0])


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def note(text):
    return cache.folder_of("notes", {"a": text, "b": "second"}, Progress())


DAMAGES = {
    "a file is gone": lambda folder: (folder / "a").unlink(),
    "a file is empty": lambda folder: (folder / "a").write_text(""),
    "a letter is wrong": lambda folder: (folder / "a").write_text("firsT"),
    "the folder is gone": shutil.rmtree,
    "the seal is cut": lambda folder: os.truncate(folder.with_suffix(".seal"), 20),
    "all is gone": lambda folder: shutil.rmtree(folder.parents[1]),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_entry_is_made_again(empty_cache, damage):
    DAMAGES[damage](note("first"))
    folder = note("first")
    assert {file.name: file.read_text() for file in folder.iterdir()} == {
        "a": "first",
        "b": "second",
    }
    assert sorted(file.suffix for file in folder.parent.iterdir()) == ["", ".lock", ".seal"]


def test_a_damaged_image_that_would_still_run_gives_no_wrong_count(warm_cache, make_experiment):
    folder = make_experiment(HUNDRED_CYCLES)
    assert ibexlab("run", folder, "--json")[1]["cycles"] == 100
    (image,) = warm_cache.glob("programs/*/code.vmem")
    two_additions, one_multiplication = "05850585", "02B585B3"
    assert two_additions in image.read_text()
    image.write_text(image.read_text().replace(two_additions, one_multiplication, 1))
    assert ibexlab("run", folder, "--json")[1]["cycles"] == 100


def test_a_half_deleted_run_time_does_not_bring_in_a_slower_memcpy(warm_cache, make_experiment):
    source = """#include <string.h>
    int main(void) {
        Trigger(1); memcpy(PROACT_OUT, PROACT_IN, proact_input_length()); Trigger(0);
    }"""
    arguments = "run", make_experiment({"main.c": source}), "--input", "00" * 256, "--json"
    before = ibexlab(*arguments)[1]["cycles"]
    (copying,) = warm_cache.glob("runtime/*/memory.o")
    copying.unlink()
    assert ibexlab(*arguments)[1]["cycles"] == before < 2 * 256


@pytest.mark.slow
def test_instances_share_an_empty_cache_and_a_new_history(warm_cache, make_experiment, start):
    folder = make_experiment(HUNDRED_CYCLES)
    instances = [start("run", folder, "--seed", str(seed)) for seed in range(3)]
    assert [report_of(instance)["cycles"] for instance in instances] == [100] * 3
    assert len(ibexlab("history", "--json")[1]["runs"]) == 3
    assert ibexlab("cache", "--json")[1]["kinds"]["programs"]["entries"] == 1


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_build_that_is_ended_leaves_nothing_broken(
    warm_cache, make_experiment, start, tmp_path, ending
):
    """The first compiler is held up, and if it lives, spoils its output during the next build."""
    gate = tmp_path / "gate"
    gate.mkdir()
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(f"""#!/bin/sh
        for word; do case $word in */object.o) output=$word;; esac; done
        [ -n "$output" ] || exec "$@"
        await() {{ for _ in $(seq 6000); do [ -e {gate}/$1 ] && break; sleep 0.01; done; }}
        if mkdir {gate}/first 2>/dev/null; then
            await compiled; exec 2>/dev/null; echo spoilt >"$output"; mkdir {gate}/spoilt
        else
            "$@"; mkdir {gate}/compiled; [ -e {gate}/no-orphan ] || await spoilt
        fi""")
    wrapper.chmod(0o755)
    arguments = "run", make_experiment(HUNDRED_CYCLES), f"--flags=-wrapper {wrapper}"

    first = start(*arguments)
    wait_until((gate / "first").exists)
    first.send_signal(ending)
    if ending == signal.SIGINT:
        assert report_of(first)["status"] == "stopped"
        (gate / "no-orphan").touch()
    first.wait()
    assert bool(list(warm_cache.glob("*/*.partial"))) == (ending == signal.SIGKILL)

    assert ibexlab(*arguments, "--json")[1]["cycles"] == 100
    assert (gate / "spoilt").exists() == (ending == signal.SIGKILL)
    assert not list(warm_cache.glob("*/*.partial"))


def test_any_later_command_clears_a_killed_build_but_not_a_running_one(empty_cache):
    def unfinished():
        return {path.parent.name for path in empty_cache.glob("*/*.partial")}

    def enter(kind, make):
        code = "import os; from ibexlab.base import cache, progress\n"
        code += f"cache.entry({kind!r}, [], {make}, progress.Progress())"
        return subprocess.run([sys.executable, "-c", code], cwd=ROOT / "app").returncode

    def meanwhile(_):
        assert enter("killed", "lambda _: os.kill(os.getpid(), 9)") == -signal.SIGKILL
        assert unfinished() == {"killed", "running"}
        assert enter("another", "id") == 0
        assert unfinished() == {"running"}

    assert cache.entry("running", [], meanwhile, Progress()).is_dir()


def test_waiting_for_another_builder_is_announced_and_can_be_stopped(empty_cache, monkeypatch):
    monkeypatch.setattr(cache, "_PATIENCE_SECONDS", 0)
    waiting = Progress(on_note=lambda _: waiting.cancel())

    def ask_for_the_same(_):
        with pytest.raises(CancelledError):
            cache.entry("notes", ["key"], pytest.fail, waiting)

    assert cache.entry("notes", ["key"], ask_for_the_same, Progress()).is_dir()


def test_pruning_keeps_what_was_used_and_clearing_what_is_not_ours(empty_cache):
    unused, used = note("x" * 1000), note("y" * 100)
    for folder in unused, used:
        os.utime(folder.with_suffix(".seal"), (0, time.time() - 31 * 86_400))
    note("y" * 100)
    mine = empty_cache / "notes" / "thesis.tex"
    mine.write_text("mine")

    assert ibexlab("cache", "--json")[1]["bytes"] == 1112
    assert ibexlab("cache", "--prune", 32, "--json")[1]["removed_bytes"] == 0
    pruned = ibexlab("cache", "--prune", 30, "--json")[1]
    assert (pruned["bytes"], pruned["removed_bytes"]) == (106, 1006)
    assert (unused.exists(), used.exists()) == (False, True)
    assert ibexlab("cache", "--clear")[0] == 0
    assert list(mine.parent.iterdir()) == [mine]


def test_clearing_is_refused_while_another_instance_lives(empty_cache):
    folder = note("first")
    script = "from ibexlab.base import cache; cache.folder_of('notes', {}, None); print(); input()"
    with subprocess.Popen(
        [sys.executable, "-u", "-c", script],
        cwd=ROOT / "app",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as other:
        other.stdout.readline()
        status, _, err = ibexlab("cache", "--clear")
        assert (status, "Another Ibex Lab" in err, folder.exists()) == (3, True, True)
        other.communicate(b"\n")
    assert (ibexlab("cache", "--clear")[0], folder.exists()) == (0, False)


def test_the_scratch_folder_of_a_killed_build_is_cleared_by_the_next(tmp_path, monkeypatch):
    killed = "import os; from ibexlab.base import files\nwith files.scratch_folder(): os._exit(0)"
    environment = os.environ | {"TMPDIR": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", killed], env=environment, check=True)
    assert len(list(tmp_path.iterdir())) == 1
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    build("aes")
    assert list(tmp_path.iterdir()) == []
