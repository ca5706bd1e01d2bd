"""Runs `-c CODE` in the board's Python, with a pynq Device whose hardware is zynq.py."""

import os
import socket
import struct
import sys
from pathlib import Path

import pynq
from pynq.pl_server import global_state
from pynq.pl_server.embedded_device import bit2bin

ROOT = Path(os.environ["IBEXLAB_BOARD_ROOT"])


class LoopbackDevice(pynq.Device):
    def __init__(self):
        super().__init__("loopback")
        self.name, self.arch = "Pynq-Z2", "armv7l"
        self.capabilities = {"REGISTER_RW": True}
        self._socket = socket.socket(socket.AF_UNIX)
        os.chdir(ROOT)  # the whole path may be too long for a socket
        self._socket.connect("zynq")

    def _access(self, kind, address, size, content=b""):
        self._socket.sendall(struct.pack("<cII", kind, address, size) + content)
        return self._socket.recv(size if kind == b"r" else 1, socket.MSG_WAITALL)

    def read_registers(self, address, length):
        return self._access(b"r", address, length)

    def write_registers(self, address, data):
        self._access(b"w", address, len(data), bytes(data))

    def download(self, bitstream, parser=None):
        file = Path(bitstream.bitfile_name)
        name = f"{file.stem}.bin".encode()
        (ROOT / "lib/firmware" / name.decode()).write_bytes(bit2bin(file.read_bytes()))
        self._access(b"l", 0, len(name), name)


pynq.ps.CPU_ARCH = "armv7l"  # which 3.0.1 asks instead of the device
global_state.STATE_DIR = str(ROOT / "pynq-state")
pynq.Device.active_device = LoopbackDevice()
exec(sys.argv[2], {"__name__": "__main__"})
