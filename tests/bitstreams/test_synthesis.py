"""Yosys and nextpnr on the real designs. The cache lets all tests share one run of each."""

import hashlib
import json
import re
from collections import Counter

import pytest

from bitstreams.gate_level.link import LockstepLink
from bitstreams.gate_level.netlist import build_library
from bitstreams.pins import pins_of
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Chip
from ibexlab.gateware.bitstream.bitfile import board_of
from ibexlab.gateware.bitstream.boards import BOARDS, PYNQ_Z2, PYNQ_Z2_JTAG, ULX3S
from ibexlab.gateware.bitstream.build import build_bitstream
from ibexlab.gateware.bitstream.capacity import block_rams_needed
from ibexlab.gateware.design import design_for
from ibexlab.gateware.synthesis import synthesize
from ibexlab.measure.session import Session
from ibexlab.targets import Target

pytestmark = pytest.mark.slow

XILINX_BOARDS = pytest.mark.parametrize("board", [PYNQ_Z2, PYNQ_Z2_JTAG], ids=lambda b: b.name)
MEMORY_BYTES = {
    "u_code": Core().code_bytes,
    "u_live": Core().data_bytes,
    "u_image": Core().data_bytes,
    "u_memory": Chip.CONTROLLER_BYTES,
}
MAILBOX_BYTES = {"u_request": Chip.PACKET_BYTES, "u_response": Chip.PACKET_BYTES}
BYTES_OF_BLOCK = {"RAMB36E1": 4096, "RAMB18E1": 2048, "DP16KD": 2048}


def netlist_of(board):
    return synthesize(board.sources(design_for(Core(), Progress())), board.fpga.family, Progress())


def module_of(board):
    return json.loads(netlist_of(board).file.read_text())["modules"][board.top]


def test_the_ulx3s_bitstream_meets_timing(tmp_path):
    built = build_bitstream("ulx3s", out=tmp_path / "mon résultat")
    content = built.file.read_bytes()
    assert board_of(built.file) is ULX3S
    assert bytes.fromhex("ffffbdb3") in content[:256]  # the ECP5's preamble
    assert len(content) > 100_000
    assert built.fmax_mhz >= 25

    manifest = json.loads((built.folder / "manifest.json").read_text())
    assert manifest["design_hash"] == design_for(Core(), Progress()).hash
    assert manifest["sha256"] == {"ibexlab.bit": hashlib.sha256(content).hexdigest()}
    assert set(manifest["tools"]) == {"ibexlab", "yosys", "nextpnr-ecp5", "ecppack"}
    assert manifest["resources"]["block_rams"]["used"] == netlist_of(ULX3S).cells["DP16KD"]


@XILINX_BOARDS
def test_the_design_fits_with_room_to_spare(board, monkeypatch):
    monkeypatch.setattr("ibexlab.gateware.bitstream.vivado.is_installed", lambda: False)
    resources = build_bitstream(board, estimate=True).manifest.resources
    for name, usage in resources:
        assert 0 < usage.used < 0.7 * usage.available, name
    assert not [kind for kind in netlist_of(board).cells if re.match(r"LD[CP]E|\$_", kind)]


def test_the_ulx3s_netlist_runs_aes_like_the_rtl(simulator):
    link = LockstepLink(build_library(netlist_of(ULX3S).file, ULX3S.top), clock_hz=25_000_000)
    assert link.identity.clock_hz == 25_000_000
    assert link.identity.design_hash == simulator.identity.design_hash
    assert not link.identity.simulated

    with Target("netlist", link) as netlist:
        rtl, gates = (Session("aes", target=target).run() for target in (simulator, netlist))
    assert gates.status == "ok"
    assert gates.match is True
    assert rtl.cycles > 0
    assert (gates.output, gates.cycles, gates.windows) == (rtl.output, rtl.cycles, rtl.windows)


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_each_memory_is_in_block_ram_once(board):
    found = Counter()
    for name, cell in module_of(board)["cells"].items():
        if cell["type"] in BYTES_OF_BLOCK:
            found[re.search(r"(\w+)\.mem", name)[1]] += BYTES_OF_BLOCK[cell["type"]]
    assert found.total() / board.fpga.block_ram_bytes == block_rams_needed(
        board, Core(), Progress()
    )
    assert found.pop("u_firmware")
    assert found == MEMORY_BYTES | (MAILBOX_BYTES if board is PYNQ_Z2 else {})


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_every_port_has_a_pin(board):
    ports = {
        name if len(port["bits"]) == 1 else f"{name}[{index}]"
        for name, port in module_of(board)["ports"].items()
        for index in range(len(port["bits"]))
        if not re.fullmatch("aclk|aresetn|s_axi_.*", name)  # these stay inside the Zynq
    }
    assert ports == set(pins_of(board))


@XILINX_BOARDS
def test_both_cores_are_gated_beside_the_global_clock_and_not_behind_another(board):
    cells = module_of(board)["cells"].values()
    (free,) = (cell["connections"]["O"] for cell in cells if cell["type"] == "BUFG")
    gates = [cell["connections"] for cell in cells if cell["type"] == "BUFHCE"]
    assert [gate["I"] for gate in gates] == [free, free]
    clocks = Counter(cell["connections"]["C"][0] for cell in cells if cell["type"][:2] == "FD")
    assert set(clocks) == {free[0], *(gate["O"][0] for gate in gates)}
    assert all(clocks[gate["O"][0]] > 500 for gate in gates)  # a whole core each
