"""The RTL's assertions: on in the tests, able to fail one, and absent for users."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ibexlab import Progress, Session
from ibexlab.base import paths
from ibexlab.chip.core import Core
from ibexlab.gateware.verilate import ASSERTIONS, simulator_library

# A host must not read the response while the controller writes it.
IMPATIENT_HOST = """
from ibexlab import Progress
from ibexlab.chip import protocol
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Controller, Host
from ibexlab.gateware.verilate import simulator_library
from ibexlab.targets.verilated import VerilatedChip

def ask(impatient):
    chip = VerilatedChip(simulator_library(Core(), None, Progress()))
    request = protocol.read(Controller.DATA, 64)[0].request
    for word in range(16):
        chip.write(Host.REQUEST, request)
        chip.write(Host.REQUEST_LENGTH, len(request).to_bytes(4, "little"))
        for _ in range(500 * impatient):
            chip.read(Host.RESPONSE + 4 * word, 4)
        chip.idle()

def test_impatient():
    ask(impatient=True)

def test_patient():
    ask(impatient=False)
"""


def names_in_rtl():
    texts = (file.read_text() for file in (paths.HARDWARE / "rtl").glob("*.sv"))
    return {name for text in texts for name in re.findall(r"`IBEXLAB_ASSERT\((\w+)", text)}


def names_in_simulator(core="ibex"):
    library = simulator_library(Core.parse(core), None, Progress()).read_bytes()
    return {name for name in names_in_rtl() if name.encode() in library}


@pytest.mark.slow
def test_a_broken_contract_fails_that_test_by_name_and_no_other(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    (tmp_path / "test_host.py").write_text(IMPATIENT_HOST)
    finished = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert "u_mailbox.u_response.NoReadOfWordBeingWritten_A" in finished.stdout
    assert "FAILED test_host.py::test_impatient" in finished.stdout
    assert "1 failed, 1 passed" in finished.stdout


def test_the_simulator_of_the_tests_checks_every_assertion():
    assert len(names_in_rtl()) > 40
    # Verilator leaves out what it can prove, as it can for a parameter.
    assert names_in_rtl() - names_in_simulator("ibex+vec32") <= {"PowerOfTwo_A"}


@pytest.mark.slow
def test_a_users_simulator_has_none_and_counts_the_same(simulator, monkeypatch):
    """With every kind of unit, since the other tests build those without the training run."""
    core = "ibex+xaddr+asconcore+vec32"
    checked = Session("aes", target=simulator).run()
    monkeypatch.delenv(ASSERTIONS)
    assert not names_in_simulator(core)
    with Session("aes", core=core, target="rtl") as session:
        plain = session.run()
    assert (plain.output, plain.windows) == (checked.output, checked.windows)
