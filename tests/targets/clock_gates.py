"""The simulator with a board's clock gate in place of its own."""

import functools
from pathlib import Path
from unittest import mock

from ibexlab.base import paths
from ibexlab.gateware.verilate import simulator_library
from ibexlab.targets import connect

BOARD_GATES = {
    "xilinx-gate": [
        paths.BITSTREAMS / "xilinx" / "ibexlab_clock_gate.sv",
        Path(__file__).with_name("BUFHCE.sv"),
    ],
    "ulx3s-gate": [paths.BITSTREAMS / "ulx3s" / "ibexlab_clock_gate.sv"],
}


def simulator_with_gate(name):
    library = functools.partial(simulator_library, clock_gate=BOARD_GATES[name])
    with mock.patch("ibexlab.targets.simulator.simulator_library", library):
        return connect("rtl")
