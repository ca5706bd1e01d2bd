"""The kinds of connection, through pyvisa-py's real clients."""

import contextlib
import logging
import os
import subprocess
import sys
import tomllib
from importlib.metadata import requires
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from packaging.requirements import Requirement

from ibexlab.traces.scopes import ScopeError
from ibexlab.traces.scopes.visa import Instrument
from scopes.instruments import block
from scopes.test_scpi import RAMP, driver_of, each_dialect, shot
from scopes.transports import Vicp, Vxi11

ROOT = Path(__file__).resolve().parents[2]


@contextlib.contextmanager
def answering_over_vxi11(answers):
    device = SimpleNamespace(respond=lambda line: answers[line] + b"\n")
    with (
        contextlib.closing(Vxi11(device)) as server,
        contextlib.closing(Instrument(server.resource, 5)) as instrument,
    ):
        yield server, instrument


def test_the_debug_log_has_each_command_and_answer(caplog):
    caplog.set_level(logging.DEBUG, "ibexlab")
    with answering_over_vxi11({"DATA?": block(b"abc"), "NEXT?": b"7"}) as (_, instrument):
        instrument.block("DATA?")
        instrument.text("NEXT?")
    for line in "DATA?", "a block of 3 bytes", "NEXT?", "answers '7":
        assert line in caplog.text


def test_line_feeds_in_a_block_cost_no_vxi11_requests():
    content = bytes(range(50)) * 2000  # 100,000 bytes, of which 2,000 are line feeds
    with answering_over_vxi11({"DATA?": block(content), "NEXT?": b"7"}) as (server, instrument):
        assert instrument.block("DATA?") == content
        assert len(server.reads) == 5  # PyVISA asks for 20 KB at a time
        assert not any(flags & server.STOP_AT_CHARACTER for flags in server.reads)
        assert instrument.text("NEXT?") == "7"


@pytest.mark.parametrize("length", [0, 1, 20_467, 20_468, 20_469, 40_948])
def test_a_block_of_any_length_leaves_nothing_unread(length):
    """With its header and line feed, some end just at a request's end."""
    with answering_over_vxi11({"DATA?": block(b"\n" * length)}) as (server, instrument):
        assert instrument.block("DATA?") == b"\n" * length
        assert server.unread == b""
        assert len(server.reads) == -(-(length + 12) // 20_480)


@pytest.mark.parametrize("answer", [b"1,2,3", b"#0abc"])
def test_what_is_no_block_of_a_stated_length_is_refused(answer):
    with (
        answering_over_vxi11({"DATA?": answer}) as (_, instrument),
        pytest.raises(ScopeError, match="fails at DATA"),
    ):
        instrument.block("DATA?")


@each_dialect
def test_a_shot_over_vxi11_after_an_answer_was_left_unread(plug_in, dialect):
    fake = plug_in(dialect)
    with contextlib.closing(Vxi11(fake)) as server:
        fake.address, server.unread = f"{dialect}:{server.resource}", b"42\n"
        with driver_of(fake) as scope:
            assert shot(scope, fake).samples[12:312] == pytest.approx(RAMP, abs=0.012)


def test_a_shot_over_vicp_starts_without_a_pause(plug_in, monkeypatch):
    fake, pauses = plug_in("lecroy"), []
    monkeypatch.setattr("pyvicp.vicpclient.time", SimpleNamespace(sleep=pauses.append))
    fake.length, volts = 50_012, np.tile(RAMP, 200)[:50_000]
    with contextlib.closing(Vicp(fake)) as server:
        fake.address = f"lecroy:{server.resource}"
        with driver_of(fake) as scope:
            assert np.abs(shot(scope, fake, volts).samples[12:] - volts).max() < 0.015
    assert pauses == []


def test_the_extra_brings_the_packages_for_usb_and_vicp():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ours = {one.name: one for one in map(Requirement, project["optional-dependencies"]["visa"])}
    brought = {
        needed.name
        for needed in map(Requirement, requires("pyvisa-py"))
        for extra in ours["pyvisa-py"].extras
        if needed.marker and needed.marker.evaluate({"extra": extra})
    }
    assert brought >= {"pyusb", "pyvicp"}


@pytest.mark.parametrize("resource", ["USB::0x1AB1::0x04CE::FAKE::INSTR", "VICP::127.0.0.1::INSTR"])
def test_a_connection_whose_package_is_missing_names_the_extra(resource):
    """In a process of its own, because pyvisa-py looks for its packages once."""
    script = (
        "import sys; sys.modules.update(usb=None, pyvicp=None); "
        "from ibexlab.traces.scopes import open_scope; open_scope(sys.argv[1], {})"
    )
    variables = os.environ | {"PYTHONPATH": str(ROOT / "app"), "PYVISA_LIBRARY": "@py"}
    command = [sys.executable, "-c", script, f"lecroy:{resource}"]
    said = subprocess.run(command, env=variables, capture_output=True, text=True).stderr
    assert f"ToolError: PyVISA cannot open {resource}" in said
    assert "'pyvisa-py[usb,vicp]>=" in said
