"""The Vivado flow, with tclsh and a recorder in Vivado's place."""

import hashlib
import json
import re
import subprocess
import threading
import time
from pathlib import Path

import pytest

from bitstreams.pins import pins_of
from calling import ibexlab
from ibexlab.base import paths
from ibexlab.base.errors import CancelledError, ToolError
from ibexlab.base.progress import Progress
from ibexlab.gateware.bitstream.boards import PYNQ_Z2
from ibexlab.gateware.bitstream.build import build_bitstream

ALL_MET = "All user specified timing constraints are met."
both_boards = pytest.mark.parametrize("board", ["pynq-z2", "pynq-z2-jtag"])


@both_boards
def test_without_vivado_the_folder_is_exported_and_the_user_told(board, tmp_path):
    status, report, err = ibexlab("bitstream", board, "--out", tmp_path / "out", "--json")
    assert (status, report["status"]) == (0, "exported")
    assert (report["file"], report["fmax_mhz"], report["resources"]) == (None, None, None)
    assert "Vivado is not on the PATH" in err
    assert json.loads((tmp_path / "out" / "manifest.json").read_text()) == report["manifest"]
    assert "vivado -mode batch -source build.tcl" in ibexlab("bitstream", board)[1]


@pytest.mark.slow
@both_boards
def test_an_exported_folder_is_all_that_a_build_needs(board, install_vivado, tmp_path):
    moved = build_bitstream(board, out=tmp_path / "out").folder.rename(tmp_path / "mon dossier")
    for file in filter(Path.is_file, moved.rglob("*")):
        assert not file.is_symlink()
        for place in (tmp_path, paths.BITSTREAMS.parent, "site-packages"):
            assert str(place) not in file.read_text(), file

    vivado = install_vivado()
    finished = vivado.source(moved / "build.tcl", cwd=tmp_path)
    assert finished.returncode == 0, finished.stderr
    assert (moved / "ibexlab.bit").exists()

    # Another tool elaborates the design from no more than what Vivado was given.
    properties = vivado.arguments_of("set_property")
    settings = {name: value for name, value, _ in properties}
    modules = [file for _, kind, file in properties if kind in ("Verilog", "SystemVerilog")]
    top = f"ibexlab_{board.replace('-', '_')}"
    lint = ["verilator", "--lint-only", "-Wno-fatal", "--top-module", top]
    lint += [f"-I{settings['include_dirs'].strip('{}')}"]
    lint += [f"-D{name}" for name in settings["verilog_define"].split()]
    lint += [PYNQ_Z2.fpga.family.primitives, *modules]
    finished = subprocess.run(lint, cwd=moved, capture_output=True, text=True, check=False)
    assert finished.returncode == 0, finished.stderr


def test_a_build_gives_both_files_and_a_manifest(vivado, simulator, tmp_path):
    status, report, _ = ibexlab("bitstream", "pynq-z2", "--out", tmp_path / "out", "--json")
    assert (status, report["file"]) == (0, str(tmp_path / "out" / "ibexlab.bit"))
    assert report["fmax_mhz"] == 62.5  # 4 ns to spare, of 20
    assert report["resources"]["luts"] == {"used": 7000, "available": 53200}
    assert report["resources"]["block_rams"] == {"used": 60.5, "available": 140}

    manifest = json.loads((tmp_path / "out" / "manifest.json").read_text())
    assert (manifest["version"], manifest["tools"]["vivado"]) == (1, "recorded")
    assert manifest["design_hash"] == simulator.identity.design_hash
    assert manifest["sha256"] == {
        "ibexlab.bit": hashlib.sha256(b"ibexlab_system_wrapper\n").hexdigest(),
        "ibexlab.hwh": hashlib.sha256(b"handoff\n").hexdigest(),
    }

    assert "60.5 of 140" in ibexlab("bitstream", "pynq-z2")[1]
    assert len(vivado.arguments_of("launch_runs")) == 1  # the second came from the cache


def test_the_block_design_connects_every_port_of_the_chip(vivado):
    build_bitstream("pynq-z2")
    wrapper = (paths.BITSTREAMS / "pynq-z2" / "ibexlab_pynq_z2.v").read_text()
    ports = re.findall(r"^  (?:in|out)put +wire +(?:\[.*\] +)?(s_axi|\w+)", wrapper, re.MULTILINE)
    nets = vivado.arguments_of("connect_bd_net") + vivado.arguments_of("connect_bd_intf_net")
    other_end = {load.removeprefix("chip/"): end for end, load in nets if load.startswith("chip/")}
    assert set(other_end) == set(ports)
    assert other_end["aclk"] == "zynq/FCLK_CLK0"

    outside = {arguments[-1] for arguments in vivado.arguments_of("create_bd_port")}
    assert outside == {port.partition("[")[0] for port in pins_of(PYNQ_Z2)}
    (address,) = vivado.arguments_of("assign_bd_address")
    assert address[:4] == ["-offset", "0x40000000", "-range", "0x10000"]
    assert "CONFIG.PCW_FPGA0_PERIPHERAL_FREQMHZ 50" in str(vivado.calls)


def test_the_jtag_design_has_no_arm_side(vivado):
    built = build_bitstream("pynq-z2-jtag")
    assert built.file.read_text() == "ibexlab_pynq_z2_jtag\n"
    assert list(built.manifest.sha256) == ["ibexlab.bit"]
    assert not vivado.arguments_of("create_bd_design")


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"setup": "-0.001"}, "setup slack is -0.001 ns"),
        ({"hold": "-0.2"}, "hold slack is -0.2 ns"),
        ({"setup": "no path"}, "no path has a setup slack"),
        ({"hold": ""}, "no path has a hold slack"),
        ({"setup": "inf"}, "no path has a setup slack"),
        ({"summary": "Timing constraints are not met."}, "Timing is not met"),
        ({"summary": f"1. checking no_clock (912)\n{ALL_MET}"}, "912 clock pins have no"),
        ({"PERIOD": "40.000"}, "no clock is constrained to 50 MHz"),
        ({"PROGRESS": "40%"}, "Synthesis or implementation failed"),
    ],
)
def test_no_bitstream_comes_out_unless_timing_is_met(answer, message, vivado, tmp_path):
    vivado.answer(**answer)
    with pytest.raises(ToolError, match=message):
        build_bitstream("pynq-z2", out=tmp_path / "out")
    assert not list(tmp_path.rglob("*.bit"))


def test_a_failed_build_keeps_its_reports(vivado, private_cache):
    vivado.answer(hold="-1")
    status, _, err = ibexlab("bitstream", "pynq-z2-jtag")
    (report,) = private_cache.rglob("timing.rpt")
    assert status == 3
    assert str(report.parent) in err


def test_an_old_bitstream_does_not_outlive_its_sources(install_vivado, programs, tmp_path):
    folder = build_bitstream("pynq-z2", out=tmp_path / "out").folder
    vivado = install_vivado()
    assert vivado.source("build.tcl", folder).returncode == 0
    vivado.answer(setup="-1")
    assert vivado.source("build.tcl", folder).returncode == 1
    assert not list(folder.glob("ibexlab.*"))

    (programs / "vivado").unlink()
    (folder / "ibexlab.bit").write_text("old")
    build_bitstream("pynq-z2", out=folder)
    assert not list(folder.glob("ibexlab.*"))


def test_a_cancelled_build_leaves_nothing_behind(vivado, private_cache):
    vivado.answer(seconds="600")
    progress = Progress()

    def cancel_once_running():
        while not vivado.arguments_of("wait_on_run") and not progress.cancelled:
            time.sleep(0.01)
        progress.cancel()

    threading.Thread(target=cancel_once_running).start()
    try:
        with pytest.raises(CancelledError):
            build_bitstream("pynq-z2", progress=progress)
    finally:
        progress.cancel()
    assert not list(filter(Path.is_dir, (private_cache / "bitstreams").iterdir()))
