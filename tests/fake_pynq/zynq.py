"""The Zynq around the chip. It outlives each agent, and notes what would have hung a real one."""

import contextlib
import errno
import socketserver
import struct
import threading

from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Host, Status
from ibexlab.gateware.verilate import simulator_library
from ibexlab.targets.verilated import VerilatedChip

OURS, OTHER, SILENT = b"ours", b"othr", b"mute"
"""The last word of a pretend bitstream: our chip, another slave, or no slave."""
CORRUPT, REJECTED = b"bad!", b"no!!"
"""A load that fails: seen only in the FPGA manager's state, or also as an error of the write."""

FCLK0_THROTTLE = 0xF800_0178
FPGA_RESETS = 0xF800_0240
LEVEL_SHIFTERS = 0xF800_0900

_SLAVE = 0x4000_0000
_CLOCK_REGISTERS = 0xF800_0000
_IO_PLL = 0xF800_0108
_FCLK0 = 0xF800_0170
_CRYSTAL_MHZ = 50


class Zynq:
    def __init__(self, root):
        self._root = root
        self._library = simulator_library(Core.parse("ibex"), None, Progress())
        self._lock = threading.RLock()
        for folder in (
            "lib/firmware",
            "sys/class/fpga_manager/fpga0",
            "proc/device-tree/chosen",
            "tmp",
        ):
            (root / folder).mkdir(parents=True)
        (root / "proc/device-tree/chosen/pynq_board").write_text("Pynq-Z2")
        (root / "sys/class/fpga_manager/fpga0/firmware").touch()
        (root / "sys/class/fpga_manager/fpga0/flags").write_text("0\n")
        self.hangs = []
        self.writes = 0
        self.running = threading.Event()
        """Set when a request is still being served after the chip has had some time."""
        self.power_on()

    def power_on(self):
        self.registers = {_IO_PLL: 20 << 12, LEVEL_SHIFTERS: 0xF}
        self.locked = False
        """Whether the clock registers ignore writes."""
        self.set_divisors(5, 2)
        self.configure(None)

    def set_divisors(self, first, second):
        self.registers[_FCLK0] = second << 20 | first << 8

    def set_pll(self, multiplier):
        self.registers[_IO_PLL] = multiplier << 12

    @property
    def clock_mhz(self):
        control = self.registers[_FCLK0]
        divisor = (control >> 8 & 63) * (control >> 20 & 63)
        return _CRYSTAL_MHZ * (self.registers[_IO_PLL] >> 12) / divisor

    @property
    def busy(self):
        with self._lock:
            return bool(self._chip.read(Host.STATUS, 4)[0] & Status.BUSY)

    def configure(self, design):
        """As over JTAG, which leaves no trace in the board's files."""
        with self._lock:
            self.design = design
            self.stuck = False
            self.mhz_when_loaded = self.clock_mhz
            self._chip = VerilatedChip(self._library) if design == OURS else None
            failed = dict.fromkeys([CORRUPT, REJECTED], "write complete error")
            state = {None: "unknown", **failed}.get(design, "operating")
            staged = self._root / "state"
            staged.write_text(f"{state}\n")
            staged.replace(self._root / "sys/class/fpga_manager/fpga0/state")

    def load_from_notebook(self, design):
        (self._root / "lib/firmware/base.bin").write_bytes(design)
        self.configure(design)

    def access(self, kind, address, content):
        """Gives the word that was read, or the error number of a load."""
        with self._lock:
            if kind == "l":
                firmware = (self._root / "lib/firmware" / content.decode()).read_bytes()
                self.configure(firmware[-4:][::-1])  # pynq has swapped the bytes
                return errno.ETIMEDOUT if self.design == REJECTED else 0
            if address < _CLOCK_REGISTERS:
                return self._access_slave(kind, address - _SLAVE, content)
            if kind == "w" and not self.locked:
                self.registers[address] = int.from_bytes(content, "little")
            return self.registers.get(address, 0)

    @property
    def _slave_answers(self):
        stopped = any(self.registers.get(at, 0) & 1 for at in (FCLK0_THROTTLE, FPGA_RESETS))
        connected = self.registers[LEVEL_SHIFTERS] == 0xF
        return self.design in (OURS, OTHER) and connected and not stopped

    def _access_slave(self, kind, offset, content):
        self.writes += kind == "w"
        if not self._slave_answers or not 0 <= offset < Host.BYTES:
            self.hangs.append((kind, offset))
        elif self.design == OURS and kind == "w":
            self._chip.write(offset, content)
        elif self.design == OURS:
            if offset == Host.STATUS and self.stuck:
                return Status.BUSY
            if offset == Host.STATUS:  # simulated time passes while the agent waits
                self._chip.idle()
                if self.busy:
                    self.running.set()
            return int.from_bytes(self._chip.read(offset, 4), "little")
        return 0

    @contextlib.contextmanager
    def serving(self):
        """Take the accesses of device.py."""
        zynq = self

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                with contextlib.suppress(ConnectionError):
                    while header := self.rfile.read(9):
                        kind, address, size = struct.unpack("<cII", header)
                        word = zynq.access(kind.decode(), address, self.rfile.read(size))
                        if kind != b"w":
                            self.wfile.write(struct.pack("<I", word))

        with contextlib.chdir(self._root):  # the whole path may be too long for a socket
            server = socketserver.ThreadingUnixStreamServer("zynq", Handler)
        server.daemon_threads = True
        with server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield
            finally:
                server.shutdown()
