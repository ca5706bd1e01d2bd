"""Hex in any spelling gives its bytes, wherever the blocks of a file end."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ibexlab import InputError
from ibexlab.base import files, limits
from ibexlab.experiment.hexdata import parse_hex, read_data

GAPS = ["", " ", ":", ", ", "\n", "\r\n", "\t", "\xa0", " // 0xff\n", " # ff\r", " /* ff\nff */ "]
FORMS = ["{:02x}", "{:02X}", "0x{:02x}", "0X{:02X}", "\\x{:02x}", "0x{:x},"]
PIECES = [*"0123456789abcdefABCDEFxg{}[];,:#*/ \n", "0x", "\\x", "/*", "*/", "//", "00" * 30]

contents = st.binary(max_size=8) | st.binary(min_size=60, max_size=200)
block_sizes = st.integers(1, 70)


@st.composite
def spellings(draw):
    content, form = draw(contents), draw(st.sampled_from(FORMS))
    gaps = draw(st.lists(st.sampled_from(GAPS), min_size=1, max_size=5))
    text = "".join(form.format(byte) + gaps[n % len(gaps)] for n, byte in enumerate(content))
    frames = ["%s", "\n %s\n\n"]
    if "x{" in form.lower() or not content.hex().isdecimal():
        frames += ["{%s}", "[%s]"]
    if form.startswith("0"):
        size = draw(st.sampled_from(["", "2 * N", len(content)]))
        frames.append(f"static const uint8_t key[{size}] = {{\n%s}};\n")
    return content, draw(st.sampled_from(frames)) % text


@pytest.fixture
def read_file(tmp_path, monkeypatch):
    def read(raw, block_size, most_decorated=limits.DECORATED_HEX.most):
        limit = replace(limits.DECORATED_HEX, most=most_decorated)
        monkeypatch.setattr(limits, "DECORATED_HEX", limit)
        monkeypatch.setattr(files, "_BLOCK", block_size)
        (tmp_path / "clé 1.txt").write_bytes(raw)
        return read_data(tmp_path / "clé 1.txt")

    return read


def or_none(read, *arguments):
    try:
        return read(*arguments)
    except InputError as error:
        refusal = error.cause
    assert ", column " in refusal
    return None


@given(spellings(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), block_sizes)
def test_every_spelling_gives_the_same_bytes(read_file, spelling, encoding, block_size):
    content, text = spelling
    assert parse_hex(text) == content
    assert read_file(text.encode(encoding), block_size) == content


@given(spellings(), st.integers(0, 999), st.lists(st.sampled_from(PIECES)), block_sizes)
def test_damaged_text_means_the_same_typed_and_in_a_file(read_file, spelling, at, junk, block_size):
    text = spelling[1]
    at %= len(text) + 1
    text = text[:at] + "".join(junk) + text[at:]
    assert or_none(read_file, text.encode(), block_size) == or_none(parse_hex, text)


@given(st.lists(st.text("0123456789abcdefABCDEF", max_size=6)), st.sampled_from(" \t\n"))
def test_digits_and_spaces_mean_what_they_do_to_python(words, space):
    text = "ab" + space.join(words)  # zeros in front would be taken for a dump's address
    is_whole = all(len(word) % 2 == 0 for word in words)
    assert or_none(parse_hex, text) == (bytes.fromhex(text) if is_whole else None)


@given(
    st.lists(st.sampled_from(["ab", "0F", "12" * 9, "7", " ", ",", ":", "\r\n", "\t", "\xa0"])),
    st.sampled_from(["utf-8", "utf-16"]),
    block_sizes,
)
def test_plain_hex_means_the_same_streamed_and_whole(read_file, pieces, encoding, block_size):
    text = "ff " + "".join(pieces)
    assert or_none(read_file, text.encode(encoding), block_size, 0) == or_none(parse_hex, text)


@given(st.lists(contents, min_size=1, max_size=4), st.data(), block_sizes)
def test_a_stray_character_is_placed_exactly(read_file, rows, data, block_size):
    lines = [row.hex() for row in rows]
    line = data.draw(st.integers(0, len(lines) - 1))
    column = data.draw(st.integers(0, len(lines[line])))
    most_decorated = data.draw(st.sampled_from([0, 1 << 20]))
    lines[line] = f"{lines[line][:column]}?{lines[line][column:]}"
    with pytest.raises(InputError, match=rf"line {line + 1}, column {column + 1}: '\?'"):
        read_file("\r\n".join(lines).encode(), block_size, most_decorated)
