"""Runs `-c CODE` as on a board: all of pynq is real, and what lies below it is zynq.py.

Replaced are the kernel's files, the mapping of /dev/mem, and XRT's native libraries.
"""

import builtins
import ctypes
import errno
import io
import mmap
import os
import socket
import struct
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

ROOT = Path(os.environ["IBEXLAB_BOARD_ROOT"])
BOARD_FOLDERS = ("/sys/class/", "/sys/bus/", "/lib/firmware/", "/proc/device-tree/", "/run/")
LOAD_FILE = "/sys/class/fpga_manager/fpga0/firmware"
MEMORY_FILE = "/dev/mem"

os.chdir(ROOT)  # the whole path may be too long for a socket
zynq = socket.socket(socket.AF_UNIX)
zynq.connect("zynq")


def ask(kind, address, content=b""):
    zynq.sendall(struct.pack("<cII", kind, address, len(content)) + content)
    if kind != b"w":  # as on the bus, nobody waits for a write
        return int.from_bytes(zynq.recv(4, socket.MSG_WAITALL), "little")
    return None


def on_board(path):
    if isinstance(path, str | Path) and not Path(path).is_relative_to(ROOT):
        return f"{ROOT}{path}" if str(path).startswith(BOARD_FOLDERS) else path
    return path


def refuse_writes_elsewhere(event, arguments):
    """Whatever pynq does, this computer's own files stay as they are."""
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if (writes or event in ("os.mkdir", "os.rename")) and not isinstance(arguments[0], int):
        path = Path(os.fsdecode(arguments[0])).resolve()
        if not path.is_relative_to(ROOT.resolve()) and path != Path(os.devnull):
            raise PermissionError(errno.EACCES, "not on the pretend board", str(path))


class LoadFile(io.StringIO):
    """The FPGA manager loads the file of /lib/firmware whose name is written here."""

    def __exit__(self, *_exception):
        if code := ask(b"l", 0, self.getvalue().encode()):
            raise OSError(code, os.strerror(code))


class Mapping(bytearray):
    physical = 0


class Words(np.ndarray):
    """A view of a Mapping, each of whose elements is an access on the bus."""

    def __array_finalize__(self, source):
        self.to_physical = getattr(source, "to_physical", None)

    def __getitem__(self, index):
        if isinstance(index, slice):
            return super().__getitem__(index)
        return np.uint32(ask(b"r", self._address(index)))

    def __setitem__(self, index, word):
        ask(b"w", self._address(index), struct.pack("<I", word))

    def _address(self, index):
        return self.ctypes.data + self.to_physical + 4 * range(len(self))[index]


def replace_files():
    real_open, real_stat, real_scandir = io.open, os.stat, os.scandir

    def open_file(path, *arguments, **options):
        if path == LOAD_FILE:
            return LoadFile()
        return real_open(on_board(path), *arguments, **options)

    builtins.open = io.open = open_file
    os.stat = lambda path, **options: real_stat(on_board(path), **options)
    os.scandir = lambda path=".": real_scandir(on_board(path))
    tempfile.tempdir = str(ROOT / "tmp")
    sys.dont_write_bytecode = True
    sys.addaudithook(refuse_writes_elsewhere)


def replace_memory():
    real_open, real_frombuffer = os.open, np.frombuffer

    def open_descriptor(path, *arguments, **options):
        return real_open(os.devnull if path == MEMORY_FILE else path, *arguments, **options)

    def map_memory(_descriptor, length, _flags, _protection, offset):
        mapping = Mapping(length)
        mapping.physical = offset
        return mapping

    def frombuffer(buffer, *arguments, **options):
        array = real_frombuffer(buffer, *arguments, **options)
        if isinstance(buffer, Mapping):
            array = array.view(Words)
            array.to_physical = buffer.physical - real_frombuffer(buffer, np.uint8).ctypes.data
        return array

    os.open, mmap.mmap, np.frombuffer = open_descriptor, map_memory, frombuffer
    os.geteuid = lambda: 0


def replace_xrt():
    """It manages buffers, of which we have none. 3.0.1 calls its C library, and 3.1.2 pyxrt."""
    library = mock.MagicMock(
        **{f"xcl{name}.return_value": 0 for name in ("LockDevice", "LoadXclBin")}
    )
    real_library = ctypes.CDLL
    ctypes.CDLL = lambda name, *arguments, **options: (
        library if "libxrt" in str(name) else real_library(name, *arguments, **options)
    )
    sys.modules["pyxrt"] = mock.MagicMock(**{"device.return_value.get_info.return_value": "edge"})


system = os.uname()
os.uname = lambda: os.uname_result((*system[:4], "armv7l"))
os.environ["PATH"] = f"{ROOT}/bin:{os.defpath}"
sys.path.insert(0, str((ROOT / "pynq").resolve()))
replace_xrt()
replace_files()

from pynq.pl_server import global_state  # noqa: E402

replace_memory()
global_state.STATE_DIR = str(ROOT / "pynq-state")  # on a board, within the package
exec(sys.argv[2], {"__name__": "__main__"})
