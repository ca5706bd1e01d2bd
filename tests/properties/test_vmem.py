"""VMEM text means to us what it means to srec_cat."""

import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibexlab import InputError, Progress
from ibexlab.base.tools import SREC_CAT
from ibexlab.toolchain.vmem import Segment, parse_vmem, read_vmem, write_vmem

GAPS = [" ", "\n", "\r\n", "\t", " // 12 @3\n", " /* 45\n67 */ "]
PIECES = [*"0123456789aF@_/*x \n", "//", "/*", "*/", "00000013 ", "@20 "]

words = st.builds(format, st.integers(0, (1 << 32) - 1), st.sampled_from(["08x", "08X"]))
addresses = st.builds(
    str.format, st.sampled_from(["@{:x}", "@{:08X}"]), st.integers(0, 12) | st.integers(0, 65535)
)
tokens = st.lists(st.tuples(words | addresses, st.sampled_from(GAPS)), max_size=20)


def by_address(image):
    return {part.offset + n: byte for part in image for n, byte in enumerate(part.content)}


def according_to_srec_cat(path):
    """Through S-records, which unlike a binary file tell a gap from zeros."""
    overlaps = ["-contradictory-bytes=ignore", "-redundant-bytes=ignore"]
    command = [SREC_CAT.find(), *overlaps, path, "-vmem", "-byte-swap", "4", "-address-length=4"]
    records = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.findall(r"^S3..(.{8})(.*)..$", records, re.MULTILINE)
    return by_address(Segment(int(at, 16), bytes.fromhex(data)) for at, data in found)


@given(tokens, words)
def test_words_addresses_and_comments(tmp_path, tokens, last):
    path = tmp_path / "x.vmem"
    path.write_bytes(("".join(token + gap for token, gap in tokens) + last + "\n").encode())
    assert by_address(read_vmem(path)[0]) == according_to_srec_cat(path)


@given(st.lists(st.integers(0, (1 << 32) - 1)), st.sampled_from(["x", "09_x"]))
def test_short_words_and_underscores_are_as_in_verilog(values, form):
    text = "00000001 " + " ".join(format(value, form) for value in values)
    content = b"".join(value.to_bytes(4, "little") for value in [1, *values])
    assert parse_vmem(text, Path("x.vmem")) == ((0, content),)


@given(st.integers(0, 65535), st.binary(min_size=1), st.sampled_from([1, 3, 257, 4099]))
def test_any_segment_survives_being_written_and_read(tmp_path, word, part, times):
    content = part * times
    write_vmem(tmp_path / "x.vmem", Segment(4 * word, content), "c", Progress())
    assert read_vmem(tmp_path / "x.vmem")[0] == ((4 * word, content + bytes(-len(content) % 4)),)


@given(tokens, st.sampled_from(["123456789", "0x12", "xxxxxxxx", "@", "@2000000", "/* open"]))
def test_a_bad_word_is_named_with_its_line(tokens, bad):
    before = "".join(token + gap for token, gap in tokens)
    line = before.count("\n") + 1
    with pytest.raises(InputError, match=rf"x\.vmem, line {line}:"):
        parse_vmem(f"{before}{bad}\n00000013\n", Path("x.vmem"))


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_gives_separate_whole_words_or_a_message(text):
    try:
        image = parse_vmem(text, Path("x.vmem"))
    except InputError as error:
        assert error.cause.startswith("x.vmem")
        return
    edges = [edge for part in image for edge in (part.offset, part.end)]
    assert edges == sorted(set(edges))
    assert all(edge % 4 == 0 for edge in edges)
