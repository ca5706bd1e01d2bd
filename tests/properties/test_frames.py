"""Frames at both ends of the link: in Python, and in the controller behind the RTL's UART."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibexlab import Progress
from ibexlab.chip import protocol
from ibexlab.chip.core import Core
from ibexlab.chip.frames import Decoder, SerialFrame, encode
from ibexlab.chip.memory_map import Controller, Frame, Wire
from ibexlab.gateware.verilate import simulator_library
from ibexlab.targets.verilated import VerilatedChip

END, ESCAPE = 0xC0, 0xDB
OK = bytes(4)

awkward_bytes = st.lists(st.sampled_from(b"\xc0\xdb\xdc\xdd\0"), max_size=40).map(bytes)
noise = st.binary(max_size=40) | awkward_bytes
whole_words = noise.map(lambda content: content + b"\xdb" * (4 - len(content) % 4))
halves = st.integers(0, 0xFFFF) | st.sampled_from([0xC0DB, 0xDCDB, 0xDDC0])
messages = st.builds(
    SerialFrame, halves, halves, st.integers(0, 0xFFFF_FFFF), halves, halves, noise
)
# Up to 32 bits in a row, which a CRC-32 is sure to notice.
bursts = st.tuples(st.integers(0, 999), st.integers(1, 0xFFFF_FFFF))


def documented(message, burst=(0, 0)):
    """A frame made by docs/chip.md alone, with the bits of `burst` flipped in its content."""
    content, crc = struct.pack("<HHIHH", *message[:5]) + message.body, 0xFFFF_FFFF
    for byte in content:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0xEDB8_8320 * (crc & 1)
    content += struct.pack("<I", crc ^ 0xFFFF_FFFF)
    flips = burst[1] << 8 * (burst[0] % (len(content) - 3))
    content = (int.from_bytes(content, "little") ^ flips).to_bytes(len(content), "little")
    escapes = {END: [ESCAPE, 0xDC], ESCAPE: [ESCAPE, 0xDD]}
    return bytes([END, *(sent for byte in content for sent in escapes.get(byte, [byte])), END])


@given(messages)
def test_the_host_writes_the_documented_frame(message):
    assert encode(message) == documented(message)


@given(st.lists(st.tuples(noise, messages), max_size=4), st.integers(1, 50))
def test_the_host_finds_frames_among_noise_however_they_are_cut(parts, size):
    stream, decoder = b"".join(junk + documented(message) for junk, message in parts), Decoder()
    found = [m for at in range(0, len(stream), size) for m in decoder.feed(stream[at : at + size])]
    assert found == [message for _, message in parts]


@given(messages, bursts, messages)
def test_the_host_drops_a_damaged_frame_and_no_other(damaged, burst, good):
    assert list(Decoder().feed(documented(damaged, burst) + documented(good))) == [good]


@pytest.mark.parametrize(("excess", "count"), [(0, 1), (1, 0)])
def test_the_host_takes_the_longest_frame_and_no_longer_one(excess, count):
    frame = documented(SerialFrame(0xC0C0, 0xC0C0, 0, body=b"\xc0" * (Wire.BODY_BYTES + excess)))
    decoder = Decoder()
    assert len([*decoder.feed(frame[:-1]), *decoder.feed(frame[-1:])]) == count


class Pins:
    """The simulated chip at its serial pins. No time passes between calls, so nothing can race."""

    def __init__(self):
        self.chip = VerilatedChip(simulator_library(Core(), None, Progress()))
        self.session = 0
        self.send(b"")  # it starts up
        self.greet()
        assert self.ask(Frame.SET_RATE, 0, size=8).kind == Frame.STORED

    def send(self, content):
        """What the chip answers before it goes to rest."""
        answered = b""
        for _ in range(1000):
            received, busy = self.chip.run_serial(content, None)
            answered, content = answered + received, b""
            if not busy:
                answers = list(Decoder().feed(answered))
                assert answered == b"".join(map(documented, answers))
                return answers
        raise AssertionError("the chip never comes to rest")

    def ask(self, kind, sequence, **parts):
        [answer] = self.send(documented(SerialFrame(kind, sequence, self.session, **parts)))
        return answer

    def greet(self):
        self.session += 1
        assert self.ask(Frame.HELLO, 0).body.startswith(b"IBXL")

    def serve(self, sequence, operations):
        body = b"".join(operation.request for operation in operations)
        return self.ask(Frame.GO, sequence, size=Wire.BODY_BYTES, body=body).body


@pytest.fixture(scope="module")
def pins():
    pins = Pins()
    yield pins
    pins.chip.close()


def write_and_read(content):
    return [
        *protocol.write(Controller.DATA, content),
        *protocol.read(Controller.DATA, len(content)),
    ]


@pytest.mark.slow
@given(whole_words, st.integers(4, 16), noise, st.integers(1, 2))
def test_the_chip_joins_fragments_among_noise_and_repeats(pins, content, words, junk, times):
    pins.greet()
    request = b"".join(operation.request for operation in write_and_read(content))
    for offset in range(0, len(request), 4 * words):
        body = request[offset : offset + 4 * words]
        kind = Frame.GO if offset + len(body) == len(request) else Frame.PUT
        assert {answer.kind for answer in pins.send(junk + bytes([END]))} <= {Frame.AGAIN}
        answers = [pins.ask(kind, 1, offset=offset, size=999, body=body) for _ in range(times)]
    assert [answer.body for answer in answers] == [OK + content] * times


@given(st.binary(min_size=16, max_size=64), st.sampled_from([b"", b"\0"]))
def test_the_chip_answers_the_second_greeting_after_any_unfinished_frame(pins, junk, rate_reset):
    pins.session += 1
    greeting = rate_reset + documented(SerialFrame(Frame.HELLO, 0, pins.session))
    pins.send(junk)
    pins.send(greeting)
    assert [answer.kind for answer in pins.send(greeting)] == [Frame.IDENTITY]


@given(whole_words, bursts)
def test_the_chip_acts_on_no_damaged_frame(pins, content, burst):
    pins.greet()
    assert pins.serve(1, protocol.write(Controller.DATA, content)) == OK
    [overwrite] = protocol.write(Controller.DATA, bytes(byte ^ 0xFF for byte in content))
    damaged = documented(SerialFrame(Frame.GO, 2, pins.session, body=overwrite.request), burst)
    assert [answer.kind for answer in pins.send(damaged)] == [Frame.AGAIN]
    assert pins.serve(2, protocol.read(Controller.DATA, len(content))) == OK + content


@pytest.mark.slow
@given(st.sampled_from([0, Frame.PUT, Frame.GO, Frame.GET, Frame.STOP]), messages, st.booleans())
def test_the_chip_answers_any_sound_frame_once_and_works_on(pins, kind, message, in_turn):
    pins.greet()
    sequence, offset = (1, message.offset & ~3) if in_turn else (message.sequence, message.offset)
    body = message.body[: len(message.body) & ~3]
    answer = pins.ask(kind, sequence, offset=offset, size=message.size % 64, body=body)
    assert (answer.sequence, answer.session) == (sequence, pins.session)
    pins.greet()
    assert pins.serve(1, write_and_read(b"\xc0\xdb\xdc\xdd")) == OK + b"\xc0\xdb\xdc\xdd"


@pytest.mark.parametrize(("excess", "kind"), [(0, Frame.STORED), (4, Frame.AGAIN)])
def test_the_chip_takes_the_longest_frame_and_no_longer_one(pins, excess, kind):
    pins.greet()
    assert pins.ask(Frame.PUT, 1, body=b"\xc0" * (Wire.BODY_BYTES + excess)).kind == kind
