"""The simulated chip behind a pseudo-terminal, and a cable that can be made to misbehave."""

import contextlib
import os
import random
import select
import threading
import time
import tty

from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.targets.serial.emulated import EmulatedBoard


@contextlib.contextmanager
def serving(work):
    """Runs `work(progress)` on a thread until the block ends."""
    progress = Progress()
    thread = threading.Thread(target=work, args=(progress,), daemon=True)
    thread.start()
    try:
        yield
    finally:
        progress.cancel()
        thread.join()


@contextlib.contextmanager
def emulated_board(*, real_rate=False):
    board = EmulatedBoard(Core(), Progress(), real_rate=real_rate)
    with contextlib.closing(board), serving(board.serve):
        yield board


class Cable:
    """Offers another port, and passes each piece through `to_chip` or `from_chip`."""

    def __init__(self, board_port):
        self.to_chip = self.from_chip = lambda piece: piece
        self.plug_into(board_port)
        self._host, self._host_side = os.openpty()
        tty.setraw(self._host_side)
        self.port = os.ttyname(self._host_side)
        self._thread = contextlib.ExitStack()
        self._thread.enter_context(serving(self._carry))
        self._plugged = True

    def plug_into(self, board_port):
        self._board = os.open(board_port, os.O_RDWR | os.O_NOCTTY)

    def unplug(self):
        if self._plugged:
            self._plugged = False
            self._thread.close()
            for descriptor in self._host, self._host_side, self._board:
                os.close(descriptor)

    def _carry(self, progress):
        while not progress.cancelled:
            for source in select.select([self._host, self._board], [], [], 0.01)[0]:
                piece = os.read(source, 4096)
                if source == self._host:
                    os.write(self._board, self.to_chip(piece))
                else:
                    os.write(self._host, self.from_chip(piece))


class Noise:
    """Drops, flips, injects and delays bytes, each with the given chance a byte."""

    def __init__(self, seed, chance):
        self._random = random.Random(seed)
        self._chance = chance
        self.faults = 0

    def __call__(self, piece):
        passed = bytearray()
        for byte in piece:
            fault = int(self._random.random() / self._chance)
            self.faults += fault < 4
            if fault == 1:
                byte ^= 1 << self._random.randrange(8)
            elif fault == 2:
                passed += self._random.choice([b"\xc0", b"\xdb", self._random.randbytes(3)])
            elif fault == 3:
                time.sleep(self._random.choice([0.005, 0.06]))
            if fault != 0:
                passed.append(byte)
        return bytes(passed)
