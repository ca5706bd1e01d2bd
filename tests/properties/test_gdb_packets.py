"""The framing of GDB's protocol."""

import re

from hypothesis import given
from hypothesis import strategies as st

from ibexlab.debugger.packets import Unframer, frame


def unescaped(content):
    return re.sub(rb"}(.)", lambda found: bytes([found[1][0] ^ 0x20]), content, flags=re.DOTALL)


@given(st.lists(st.binary(max_size=40)), st.integers(1, 9))
def test_packets_arrive_whole_in_whatever_pieces(contents, size):
    stream, unframer = b"+".join(map(frame, contents)), Unframer()
    pieces = (stream[start : start + size] for start in range(0, len(stream), size))
    assert [unescaped(one) for piece in pieces for one in unframer.feed(piece)] == contents


@given(st.binary(max_size=200))
def test_a_packet_after_any_noise_is_read(noise):
    assert list(Unframer().feed(noise + b"+++" + frame(b"g")))[-1] == b"g"


def test_a_wrong_checksum_is_noticed():
    assert list(Unframer().feed(b"$g#68\x03")) == [Unframer.DAMAGED, Unframer.INTERRUPT]
