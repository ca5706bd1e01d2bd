"""Block RAM: in the whole part, and in the one clock region that a gated clock reaches."""

from collections import Counter
from xml.etree import ElementTree

import pytest

from calling import ibexlab
from ibexlab.base.progress import Progress
from ibexlab.base.tools import VERILATOR, output_of
from ibexlab.chip.core import Core
from ibexlab.gateware.bitstream.boards import BOARDS
from ibexlab.gateware.bitstream.capacity import block_rams_needed
from ibexlab.gateware.design import design_for
from ibexlab.gateware.verilate import source_arguments

SMALLEST_REGION = 10  # RAMB36 of an XC7Z020; the largest has 30


@pytest.mark.parametrize(
    ("board", "count"), [("pynq-z2", 61), ("pynq-z2-jtag", 57), ("ulx3s", 114)]
)
def test_the_count_is_what_yosys_gives_for_the_plain_core(board, count):
    assert block_rams_needed(BOARDS[board], Core(), Progress()) == count


@pytest.mark.parametrize(
    ("board", "option", "message"),
    [
        ("pynq-z2", "data256k", "needs 157 block RAMs, and the FPGA of pynq-z2 has 140"),
        ("pynq-z2-jtag", "mem256k", "needs 201 block RAMs"),
        ("ulx3s", "code256k", "needs 210 block RAMs, and the FPGA of ulx3s has 208"),
        ("ulx3s", "mem128k", "Each of these fits: code128k, data128k."),
    ],
)
def test_too_much_memory_is_refused_before_any_tool(board, option, message, vivado, tmp_path):
    status, _, err = ibexlab(
        "bitstream", board, "--core", f"ibex+{option}", "--out", tmp_path / "out"
    )
    assert status == 2
    assert message in " ".join(err.split())
    assert not vivado.calls
    assert not (tmp_path / "out").exists()


def test_the_most_that_fits_is_built(vivado):
    assert ibexlab("bitstream", "pynq-z2", "--core", "ibex+code256k+data128k")[0] == 2  # 141
    assert ibexlab("bitstream", "pynq-z2-jtag", "--core", "ibex+code256k+data128k")[0] == 0  # 137


def blocks_on_each_gate(netlist):
    """Follows each gate's output down through Verilator's description of the modules."""
    modules = {module.get("name"): module for module in netlist.iter("module")}
    types = {kind.get("id"): kind for kind in netlist.find(".//typetable")}

    def blocks_on(module, clocks):
        count = 0
        memory = module.find("var[@name='mem']")
        edges = {edge.get("name") for edge in module.iterfind(".//senitem/varref")}
        if memory is not None and edges & clocks:
            bounds = types[memory.get("dtype_id")].iterfind("range/const")
            words = 1 + max(int(bound.get("name").partition("h")[2], 16) for bound in bounds)
            count += words // 1024  # a register file is no block RAM
        for instance in module.iterfind("instance"):
            ports = {
                port.get("name")
                for port in instance.iterfind("port")
                if {net.get("name") for net in port.iter("varref")} & clocks
            }
            count += blocks_on(modules[instance.get("defName")], ports)
        return count

    found = Counter()
    for module in modules.values():
        for net in module.iterfind("instance[@defName='ibexlab_clock_gate']/port[@name='clk_o']/*"):
            found[module.get("origName")] = blocks_on(module, {net.get("name")})
    return found


@pytest.mark.slow
def test_the_memories_on_a_gated_clock_fit_any_clock_region(tmp_path):
    sources = source_arguments(design_for(Core.parse("ibex+mem256k"), Progress()))
    if "--xml-only" not in output_of([VERILATOR.find(), "--help"]):
        pytest.skip("this Verilator cannot describe a design in XML")
    options = ["--xml-only", "-Wno-fatal", "--xml-output", "chip.xml"]
    output_of([VERILATOR.find(), *options, *sources], cwd=tmp_path)
    found = blocks_on_each_gate(ElementTree.parse(tmp_path / "chip.xml").getroot())
    assert set(found) == {"ibexlab_target", "ibexlab_controller"}
    assert found["ibexlab_target"] == 0
    assert 0 < found["ibexlab_controller"] <= SMALLEST_REGION
