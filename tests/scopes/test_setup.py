"""What is said before a campaign: wiring, estimates and warnings. And a lab's own driver."""

import re

import numpy as np
import pytest

from calling import ibexlab
from ibexlab.base.errors import ToolError
from ibexlab.gateware.bitstream.boards import BOARDS
from ibexlab.traces.bench import ChangedSetupError
from ibexlab.traces.capture import CaptureOptions, check_setup
from ibexlab.traces.scopes import open_scope
from ibexlab.traces.wiring import wiring
from manual.pages import PAGES

RNG = np.random.default_rng(0)


def smoothed_noise(volts):
    return np.convolve(RNG.normal(0, 0.02, len(volts)), np.ones(16) / 4, "same")


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({}, None),
        ({"per_cycle": 5, "length": 6000}, None),
        ({"distort": lambda volts: volts + RNG.normal(0, 0.05, len(volts))}, None),
        ({"volts_per_step": 0.001}, "20 of 20 pilot traces are clipped"),
        ({"distort": lambda volts: 0 * volts}, "signal is flat"),
        ({"distort": smoothed_noise}, "signal is flat"),
        ({"length": 212}, "shorter than the window: it covers 200 cycles"),
        ({"distort": lambda volts: np.roll(volts, RNG.integers(8))}, "are misaligned"),
    ],
    ids=["healthy", "fast", "noisy", "clipped", "flat", "slow noise", "short", "jitter"],
)
def test_pilot_traces_give_the_one_warning_that_is_due(plug_in, aes, monkeypatch, changes, warning):
    monkeypatch.setattr("ibexlab.traces.setup._PILOT_SECONDS", np.inf)
    fake = plug_in()
    vars(fake).update(changes)
    warnings = check_setup(aes, fake.plan(), CaptureOptions(20)).warnings
    assert [warning in text for text in warnings] == ([True] if warning else []), warnings


def test_a_record_that_starts_too_late_is_refused(plug_in, aes):
    fake = plug_in()
    fake.before_trigger = -9
    with pytest.raises(ChangedSetupError, match="starts 9 samples after"):
        check_setup(aes, fake.plan(), CaptureOptions(2))


def test_check_shows_the_wiring_and_the_estimate(plug_in, aes):
    fake = plug_in()
    fake.per_cycle, fake.length = 2, 2400
    status, report, said = ibexlab(
        *("capture", "aes", "--check", "--traces", 5, "--board", "ulx3s", "--json"),
        *("--scope", fake.address),
    )
    assert status == 0
    assert {"signal": "trigger", "board": "J1 gp0 (B11)", "scope": "Channel 2"} in report["wiring"]
    assert "J1 gp0" in said
    assert report["samples"] == 2 * report["window_cycles"]
    assert report["disk_bytes"] >= 5 * 4 * report["samples"]


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_the_wiring_names_the_pins_of_the_constraints(board):
    lines = [line for file in board.files(".xdc", ".lpf") for line in file.read_text().split("\n")]
    wires = {wire.signal: wire for wire in wiring(board, "chipwhisperer")}
    for signal, port in (("trigger", "trigger"), ("clock", "cl(oc)?k_o")):
        ball = re.search(r"\((\w+)\)", wires[signal].board)[1]
        assert any(re.search(port, line) and re.search(rf"\b{ball}\b", line) for line in lines)
    assert wiring(board, "lecroy:unused", {"trigger": "ext"})[0].scope == "External trigger"
    assert wiring(board, "sim") == []


@pytest.fixture
def lab_package(tmp_path, monkeypatch):
    """The manual's driver, installed as a distribution."""
    (info := tmp_path / "site" / "my_lab-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: my-lab\nVersion: 1.0\n")
    entries = "mylab = my_lab:Digitizer\nbroken = my_lab:Missing\nodd = my_lab:np"
    (info / "entry_points.txt").write_text(f"[ibexlab.scopes]\n{entries}\n")
    (example,) = (block for block in PAGES["scopes.md"].blocks() if block.language == "python")
    (info.parent / "my_lab.py").write_text(example.text)
    monkeypatch.syspath_prepend(info.parent)


def test_a_lab_adds_a_driver_by_an_entry_point(lab_package, tmp_path):
    status, report, said = ibexlab(
        *("capture", "aes", "--scope", "mylab:slot3", "--board", "pynq-z2", "--traces", 3),
        *("--cycles", ":100", "--out", tmp_path / "c", "--json"),
    )
    assert (status, report["traces"], report["samples"]) == (0, 3, 200)
    assert "Trigger input" in said
    for name in ("broken", "odd"):
        with pytest.raises(ToolError, match=f"The driver {name}"):
            open_scope(name, {})
