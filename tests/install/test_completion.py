"""Completion: what is offered, and what a real bash makes of it when Tab is pressed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from calling import ibexlab
from ibexlab.completion.candidates import candidates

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
        ("b", "bitstream build"),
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
        ("run aes --core ibex+zkn+xa", "ibex+zkn+xaes ibex+zkn+xascon"),
        ("area --core ibex,i", "ibex,ibex"),
        ("run aes --target s", "serial: sim"),
        ("load x.bit --target ", "jtag pynq:"),
        ("bitstream p", "pynq-z2 pynq-z2-jtag"),
        ("analyze traces ", "cpa snr ttest"),
        ("capture aes --plan fixed-vs-r", "fixed-vs-random"),
        ("capture aes --scope r", "rigol"),
        ("new mine --template as", "ascon asm"),
        ("verify aes --vectors v", "vectors.rsp"),
        ("build aes --out v", ""),
        ("nonsense --", ""),
    ],
)
def test_what_is_offered(folder, line, offered):
    *words, typed = line.split(" ")
    assert [each.word for each in candidates(words, typed)] == offered.split()


def test_tab_in_a_real_bash(folder):
    expected = {
        "./ibexlab ru\tprese\t--js\t": ["run", "present", "--json"],
        "ibexlab run it\t --set R\t1\t": ["run", f"{AWKWARD}/", "--set", "ROUNDS=12"],
        'ibexlab run "it\t': ["run", f"{AWKWARD}/"],
        "ibexlab run 'it\t": ["run", f"{AWKWARD}/"],
        "ibexlab run ~/bro\t": ["run", f"{folder}/broken/"],
        "ibexlab run aes --input @v\t": ["run", "aes", "--input", "@vectors.rsp"],
        "ibexlab run broken --set \t": ["run", "broken", "--set"],
    }
    (folder / "bashrc").write_text(
        ibexlab("completion", "bash")[1] + 'record() { (IFS="|"; echo "${*:2}" >>recorded); }\n'
    )
    variables = os.environ | {
        "HOME": str(folder),
        "IBEXLAB_CACHE": str(folder / ".cache"),
        "INPUTRC": os.devnull,
        "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
    }
    # Ctrl-A goes to the start of the line, so that it is recorded and not run.
    keys = "".join(f"{typed}\x01record \n" for typed in expected)
    bash = ["bash", "--rcfile", "bashrc", "-i"]
    subprocess.run(bash, input=keys.encode(), env=variables, start_new_session=True, timeout=120)
    recorded = [line.split("|") for line in (folder / "recorded").read_text().splitlines()]
    assert recorded == list(expected.values())


def test_an_unknown_shell_is_refused():
    status, out, err = ibexlab("completion", "../cli/setup.py")
    assert (status, out, "bash, zsh, fish" in err) == (2, "", True)
