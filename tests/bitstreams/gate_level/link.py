"""The serial protocol in simulated time: a netlist is far too slow for the real link's timeouts."""

from ctypes import CDLL, c_double, c_size_t, c_void_p, create_string_buffer

from ibexlab.chip.frames import Decoder, SerialFrame, encode
from ibexlab.chip.identity import Identity
from ibexlab.chip.memory_map import Frame, Wire
from ibexlab.targets.link import Link

SESSION = 1
FASTEST_DIVISOR = 8
SLICE_CYCLES = 1000
ANSWER_CYCLES = 1_000_000


class LockstepLink(Link):
    def __init__(self, library, clock_hz):
        self._library = CDLL(str(library))
        self._library.board_create.restype = c_void_p
        self._board = c_void_p(self._library.board_create())
        self._decoder = Decoder()
        self._sequence = 0
        self._clocks_per_bit = clock_hz / Wire.INITIAL_BAUD
        self._run()  # the firmware starts
        self.identity = Identity.accept(self._ask(Frame.HELLO, Frame.IDENTITY).body)
        self._ask(Frame.SET_RATE, Frame.STORED, size=FASTEST_DIVISOR)
        self._run()  # the last stop bit ends
        self._clocks_per_bit = FASTEST_DIVISOR

    def exchange(self, requests, progress):
        return [self._serve(request) for request in requests]

    def close(self):
        self._library.board_destroy(self._board)

    def _serve(self, request):
        self._sequence += 1
        *leading, last = range(0, len(request), Wire.BODY_BYTES)
        for offset in leading:
            self._ask(Frame.PUT, Frame.STORED, offset, request[offset : offset + Wire.BODY_BYTES])
        answer = self._ask(Frame.GO, Frame.DATA, last, request[last:])
        response = answer.body
        while len(response) < answer.size:
            response += self._ask(Frame.GET, Frame.DATA, len(response)).body
        return response

    def _ask(self, kind, expected, offset=0, body=b"", size=Wire.BODY_BYTES):
        unsent = encode(SerialFrame(kind, self._sequence, SESSION, offset, size, body))
        for _ in range(ANSWER_CYCLES // SLICE_CYCLES):
            received, unsent = self._run(unsent), b""
            for answer in self._decoder.feed(received):
                assert answer.kind == expected
                return answer
        raise AssertionError(f"the netlist does not answer {kind!r}")

    def _run(self, sent=b""):
        received = create_string_buffer(SLICE_CYCLES)
        size, rate = c_size_t(len(sent)), c_double(self._clocks_per_bit)
        count = self._library.board_run(self._board, sent, size, SLICE_CYCLES, rate, received)
        return received.raw[:count]
