"""Pins, arguments, and the verdict on nextpnr's report."""

import re
from importlib import metadata

import pytest

from bitstreams.pins import pins_of
from calling import ibexlab
from ibexlab.base import paths
from ibexlab.base.errors import ToolError
from ibexlab.gateware.bitstream.boards import BOARDS, ULX3S
from ibexlab.gateware.bitstream.ecp5 import outcome_of


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_pins_are_distinct_at_3v3_and_the_receiver_is_pulled_up(board):
    pins = pins_of(board)
    assert len({found["pin"] for found in pins.values()}) == len(pins)
    assert all("LVCMOS33" in found["settings"] for found in pins.values())
    assert re.search("PULLUP TRUE|PULLMODE=UP", pins["uart_rx_i"]["settings"])


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_the_docs_give_every_pin(board):
    page = (paths.BITSTREAMS.parent / "docs" / "bitstreams.md").read_text()
    assert {found["pin"] for found in pins_of(board).values()} <= set(re.findall(r"\w+", page))


def test_the_ulx3s_holds_its_esp32s_gpio0_high():
    (port,) = (port for port, found in pins_of(ULX3S).items() if found["pin"] == "L2")
    top = (paths.BITSTREAMS / "ulx3s" / f"{ULX3S.top}.sv").read_text()
    assert re.search(rf"output +logic +{port}\b", top)
    assert f"assign {port} = 1'b1;" in top


@pytest.mark.parametrize(
    ("clocks", "message"),
    [
        ({}, "found no clock"),
        ({"a": {"achieved": 80.0}, "b": {"achieved": 24.9}}, "reaches 24.9 MHz"),
    ],
)
def test_the_open_flow_fails_unless_timing_is_met(clocks, message):
    with pytest.raises(ToolError, match=message):
        outcome_of({"fmax": clocks}, ULX3S)


def test_missing_tools_come_with_the_command_that_installs_them(monkeypatch):
    def not_installed(package):
        raise metadata.PackageNotFoundError(package)

    monkeypatch.setattr(metadata, "version", not_installed)
    status, _, err = ibexlab("bitstream", "ulx3s")
    assert status == 3
    wanted = err.partition("-m pip install ")[2].split()
    assert len(wanted) == 2
    for file in ("pyproject.toml", "requirements-synthesis.txt"):
        assert all(pin in (paths.BITSTREAMS.parent / file).read_text() for pin in wanted)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["arty"], "pynq-z2, pynq-z2-jtag, ulx3s"),
        (["ulx3s", "--core", "rocket"], "rocket"),
        (["ulx3s", "--out", __file__], "Cannot write"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(arguments, message):
    status, report, err = ibexlab("bitstream", *arguments, "--json")
    assert (status, report["status"]) == (2, "error")
    assert message in err
