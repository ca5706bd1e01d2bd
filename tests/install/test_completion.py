"""Completion: what is offered, and what real shells make of it when Tab is pressed."""

import contextlib
import os
import pty
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from calling import ibexlab
from ibexlab.base import paths
from ibexlab.completion.candidates import candidates
from manual.pages import PAGES

ROOT = Path(__file__).resolve().parents[2]
AWKWARD = 'it\'s $(my) "cipher" !1'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / AWKWARD).mkdir()
    (tmp_path / AWKWARD / "experiment.toml").write_text("[parameters.ROUNDS]\nvalues = [8, 12]\n")
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken/experiment.toml").write_text("[")
    (tmp_path / "vectors.rsp").touch()
    launcher = tmp_path / "ibexlab"
    launcher.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{ROOT}/main.py" "$@"\n')
    launcher.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("b", "bitstream browse build"),
        ("--v", "--version"),
        ("run aes --se", "--secure-send --seed --set"),
        ("run --json --seed 1 ae", "aes aes-ccm"),
        ("run aes --seed ", ""),
        ("run aes --set KEYSI", "KEYSIZE="),
        ("sweep aes --set KEYSIZE=128,2", "KEYSIZE=128,256"),
        ("run aes --set=KEYSIZE=1", "--set=KEYSIZE=128 --set=KEYSIZE=192"),
        ("run aes --field k", "key="),
        ("run aes --field key=@v", "key=@vectors.rsp"),
        ("profile aes --window ", "cipher key_schedule"),
        ("run aes --core ibex+zkn+xa", "ibex+zkn+xaddr ibex+zkn+xaes ibex+zkn+xascon"),
        ("area --core ibex,i", "ibex,ibex"),
        ("run aes --target s", "serial: sim"),
        ("load x.bit --target ", "jtag pynq:"),
        ("bitstream p", "pynq-z2 pynq-z2-jtag"),
        ("analyze traces ", "cpa snr ttest"),
        ("analyze traces ttest --s", "--samples --smooth --split"),
        ("analyze traces snr --s", "--samples --smooth"),
        ("capture aes --plan fixed-vs-r", "fixed-vs-random"),
        ("capture aes --scope r", "rigol"),
        ("new mine --template as", "ascon ascon-permutation asm"),
        ("verify aes --vectors v", "vectors.rsp"),
        ("build aes --out v", ""),
        ("rep", "report"),
        ("report 1 2 --o", "--out --overlay"),
        ("report 1 --out v", "vectors.rsp"),
        ("library 1 --moved-to b", "broken/"),
        ("library 1 --m", "--moved-to"),
        ("nonsense --", ""),
    ],
)
def test_what_is_offered(folder, line, offered):
    *words, typed = line.split(" ")
    assert [each.word for each in candidates(words, typed)] == offered.split()


def start_of(shell):
    """The line that the manual gives for the shell's start-up file."""
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    row = re.search(rf"^\| {shell} \| .* \| `(.*)` \|$", PAGES["install.md"].text, re.MULTILINE)
    return row[1].replace(r"\|", "|")


def environment_in(folder):
    return os.environ | {
        "HOME": str(folder),
        "IBEXLAB_CACHE": str(paths.cache_dir()),
        "INPUTRC": os.devnull,
        "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
        "TERM": "xterm",
        "ZDOTDIR": str(folder),
    }


def type_into(command, keys, environment):
    """On a terminal of its own, once it has shown its prompt, and until it ends."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
    command = ["timeout", "--signal=KILL", "120", "setsid", "--wait", "--ctty", *command]
    with subprocess.Popen(command, env=environment, **streams):
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError), os.fdopen(ours, "r+b", buffering=0) as terminal:
            while b"ready>" not in shown:
                shown += terminal.read(4096)
            terminal.write(keys.encode())
            terminal.read()


@pytest.mark.slow
@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_tab_in_a_real_shell(folder, shell):
    expected = {
        "./ibexlab ru\tprese\t--js\t": ["run", "present", "--json"],
        "ibexlab run it\t --set R\t1\t": ["run", f"{AWKWARD}/", "--set", "ROUNDS=12"],
        'ibexlab run "it\t': ["run", f"{AWKWARD}/"],
        "ibexlab run 'it\t": ["run", f"{AWKWARD}/"],
        "ibexlab run ~/bro\t": ["run", f"{folder}/broken/"],
        "ibexlab run aes --input @v\t": ["run", "aes", "--input", "@vectors.rsp"],
        "ibexlab run broken --set \t": ["run", "broken", "--set"],
    }
    (folder / f".{shell}rc").write_text(f"""
        PATH=$HOME:$PATH PS1='ready> '; set -o emacs
        {start_of(shell)}
        record() {{ (shift; IFS="|"; echo "$*" >>recorded); }}""")
    # Ctrl-A goes to the start of the line, so that it is recorded and not run.
    keys = "".join(f"{typed}\x01record \n" for typed in expected)
    if shell == "zsh":  # which leaves a quote open after a folder
        keys = re.sub("(['\"])it\t", r"\g<0>\1", keys)
    type_into([shell, "-i"], f"{keys}exit\n", environment_in(folder))
    recorded = [line.split("|") for line in (folder / "recorded").read_text().splitlines()]
    assert recorded == list(expected.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("./ibexlab ru", "run"),
        ("ibexlab run it", f"{AWKWARD}/"),
        ("ibexlab run 'it", f"{AWKWARD}/"),
        ("ibexlab run ~/bro", "~/broken/"),
        ("true; ibexlab run aes --set KEYSIZE=2", "KEYSIZE=256"),
    ],
)
def test_what_fish_offers(folder, line, offered):
    command = ["fish", "-c", f"{start_of('fish')}; complete --do-complete $argv[1]", line]
    answer = subprocess.check_output(command, env=environment_in(folder), text=True)
    assert [each.partition("\t")[0] for each in answer.splitlines()] == [offered]


def test_an_unknown_shell_is_refused():
    status, out, err = ibexlab("completion", "../cli/setup.py")
    assert (status, out, "bash, zsh, fish" in err) == (2, "", True)
