"""Bitstreams, the clock, and boards that hold something else."""

import ast
import importlib
import inspect
import sys

import pytest

from bitstreams.samples import record_in_manifest
from fake_pynq import write_bitstream
from fake_pynq.zynq import CORRUPT, OTHER, OURS, SILENT
from ibexlab.base.errors import InputError, TargetError
from ibexlab.chip.identity import WrongDesignError
from ibexlab.targets import connect
from ibexlab.targets.pynq import load_bitstream
from ibexlab.targets.pynq.bitfile import read_bitstream
from ibexlab.targets.pynq.remote import AGENT_MODULES

FULL_SIZE = 4_045_564  # of a 7020's configuration


@pytest.mark.slow
def test_a_new_board_is_refused_unread_and_then_loaded_at_50_mhz(board, simulator, tmp_path):
    board.restart()
    board.zynq.load_from_notebook(SILENT)
    with pytest.raises(WrongDesignError, match="since the board started") as refusal:
        connect(board.address)
    assert "ibexlab bitstream pynq-z2" in refusal.value.remedy
    assert f"ibexlab load FOLDER --target {board.address}" in refusal.value.remedy
    assert board.zynq.clock_mhz == 100

    write_bitstream(tmp_path, padding=FULL_SIZE)
    assert load_bitstream(board.address, tmp_path) == simulator.identity
    assert (board.zynq.design, board.zynq.mhz_when_loaded) == (OURS, 50)


@pytest.mark.slow
def test_a_design_that_came_over_jtag_is_refused_before_any_write(board):
    board.zynq.configure(OTHER)
    board.zynq.set_divisors(5, 2)
    writes = board.zynq.writes
    with pytest.raises(WrongDesignError, match="magic number"):
        connect(board.address)
    assert (board.zynq.writes, board.zynq.clock_mhz) == (writes, 100)


@pytest.mark.slow
def test_a_failed_load_leaves_the_bus_alone(board, tmp_path):
    with pytest.raises(TargetError, match="did not accept the bitstream"):
        load_bitstream(board.address, write_bitstream(tmp_path, CORRUPT))
    with pytest.raises(WrongDesignError, match="holds no design"):
        connect(board.address)


def test_connecting_sets_the_clock_and_says_so(board):
    board.zynq.set_divisors(8, 1)
    notes = []
    connect(board.address, progress=board.progress(on_note=notes.append)).close()
    assert board.zynq.clock_mhz == 50
    assert notes == ["The board's clock was at 125 MHz, and has been set to 50 MHz."]


def test_a_clock_that_does_not_read_back_is_refused(board):
    board.zynq.set_pll(0x7F)
    board.zynq.set_divisors(5, 2)
    with pytest.raises(TargetError, match="after being set to 50 MHz"):
        connect(board.address)


@pytest.mark.parametrize(
    ("options", "suffix", "damage", "complaint"),
    [
        ({"part": "7z010clg400"}, ".bit", bytes, "for the part 7z010clg400"),
        ({"top": "ibexlab_pynq_z2_jtag"}, ".bit", bytes, "no port to the ARM side"),
        ({"base": 0x43C0_0000}, ".bit", bytes, "has nothing at 0x40000000"),
        ({}, ".bit", lambda content: content[:-4], "not a whole"),
        ({}, ".bit", lambda content: content[:20], "not a whole"),
        ({}, ".bit", lambda content: content + bytes(4), "not a whole"),
        ({}, ".bit", lambda content: b"", "not a whole"),
        ({}, ".bit", lambda content: content.replace(b"\xaa\x99", b"\0\0"), "not a whole"),
        ({}, ".hwh", lambda content: content[:-4], "is damaged"),
        ({}, ".hwh", None, r"Cannot read .*ibexlab\.hwh"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path, options, suffix, damage, complaint):
    file = write_bitstream(tmp_path, **options).with_suffix(suffix)
    if damage:
        file.write_bytes(damage(file.read_bytes()))
    else:
        file.unlink()
    with pytest.raises(InputError, match=complaint):
        read_bitstream(tmp_path)


def test_the_handoff_of_another_build_is_refused(tmp_path):
    """It is all that vouches for a slave at our address."""
    handoff = write_bitstream(tmp_path).with_suffix(".hwh")
    record_in_manifest(handoff)
    read_bitstream(tmp_path)
    handoff.write_text(handoff.read_text().replace("<MODULE>", '<MODULE INSTANCE="other">'))
    with pytest.raises(InputError, match=r"ibexlab\.hwh has changed since it was built"):
        read_bitstream(tmp_path)


@pytest.mark.parametrize("name", AGENT_MODULES)
def test_the_agent_keeps_to_the_syntax_and_packages_of_the_board(name):
    tree = ast.parse(inspect.getsource(importlib.import_module(name)), feature_version=(3, 10))
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", node.names[0].name)
            on_board = module.partition(".")[0] in {*sys.stdlib_module_names, "pynq"}
            assert on_board or module in AGENT_MODULES[: AGENT_MODULES.index(name)]
