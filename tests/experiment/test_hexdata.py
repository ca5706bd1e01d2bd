"""Hex as people type and save it."""

import random
from dataclasses import replace

import pytest

from ibexlab import InputError
from ibexlab.base import files, limits
from ibexlab.experiment import hexdata
from ibexlab.experiment.hexdata import parse_hex, read_data, save_data


@pytest.fixture
def small_blocks(monkeypatch):
    """Puts a boundary between blocks into every few tokens."""
    monkeypatch.setattr(files, "_BLOCK", 48)


@pytest.mark.parametrize("comment", ["// {}\n", "# {}\n", "/* {} */"])
def test_a_comment_longer_than_a_block_is_still_a_comment(tmp_path, small_blocks, comment):
    (tmp_path / "x").write_text("01 " + comment.format("ab " * 200) + "02")
    assert read_data(tmp_path / "x") == b"\1\2"


def test_hex_from_a_pdf_is_read_as_it_looks():
    assert parse_hex("0\u200b1\xa0e\ufb00\xad0 # a remark\u202802") == b"\x01\xef\xf0\x02"


def test_the_output_of_xxd_is_a_c_array():
    assert (
        parse_hex("unsigned char k[] = {\n  0x01, 0x02\n};\nunsigned int k_len = 2;\n") == b"\1\2"
    )


@pytest.fixture
def small_limit(monkeypatch, small_blocks):
    monkeypatch.setattr(limits, "DECORATED_HEX", replace(limits.DECORATED_HEX, most=100))


@pytest.mark.parametrize("digits", [47, 95, 97, 143, 145, 1001])
@pytest.mark.parametrize("ending", ["", "\n", " b"])
def test_half_a_byte_is_noticed_across_blocks(tmp_path, small_limit, digits, ending):
    (tmp_path / "x").write_text("a" * digits + ending)
    with pytest.raises(InputError, match="half a byte"):
        read_data(tmp_path / "x")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("ab\n" * 50 + "cd # end", "line 51, column 4: .* must be plain hex"),
        ("0xab, " * 50, "line 1, column 2: .* must be plain hex"),
        ("000000 00 11 22 33\n" * 50, "address in a hex dump"),
    ],
)
def test_a_large_file_must_be_plain(tmp_path, small_limit, text, fault):
    (tmp_path / "x").write_text(text)
    with pytest.raises(InputError, match=fault):
        read_data(tmp_path / "x")


def test_a_large_file_comes_in_small_pieces(tmp_path, small_limit):
    save_data(tmp_path / "x", content := random.Random(0).randbytes(5000))
    pieces = list(hexdata.stream_data(tmp_path / "x"))
    assert b"".join(pieces) == content and max(map(len, pieces)) <= 48


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("00 1g", "column 5: 'g' is not a hex digit"),
        ("00\n123", "line 2, column 1: .* odd"),
        ("1 2", "column 1: .* odd"),
        ("00 0x", "column 4: 0x has no digits"),
        ("{0x01, 0x02", "closing } is missing"),
        ("01]", "column 3: this ] closes nothing"),
        ("{0x01020304}", "wider than a byte"),
        ("uint8_t k[] = {10, 20};", "column 16: 10 has no 0x"),
        ("{0x10, 20}", "column 8: 20 has no 0x"),
        ("{16, 0x20}", "has no 0x"),
        ("uint32_t k[] = {0x01, 0x02};", "wider than a byte"),
        ("uint8_t m[16] = {0x00};", "declared with 16 bytes, and lists 1"),
        ("[65, 66, 67]", "may be decimal"),
        ("00 /* 11", "column 4"),
        ("\u201c0011\u201d", "left double quotation mark"),
        ("00000000: 0011 2233", "address in a hex dump"),
        ("000000 00 11 22 33\n000004", "address in a hex dump"),
        ("0x800f400:\t0x00\t0x11", "address in a hex dump"),
        ("#raw\x01bytes", "column 5"),
        ("\uff11\uff12", "column 1"),
    ],
)
def test_anything_else_names_its_position(text, fault):
    with pytest.raises(InputError, match=fault):
        parse_hex(text)


@pytest.mark.parametrize("name", ["out.bin", "OUT.BIN", "out.hex", "out"])
def test_saved_data_reads_back(tmp_path, name):
    for size in 0, 1, 31, 32, 33, 200_001:
        content = random.Random(size).randbytes(size)
        save_data(tmp_path / name, content)
        stored = (tmp_path / name).read_bytes()
        assert (stored if "bin" in name.lower() else bytes.fromhex(stored.decode())) == content
        assert read_data(tmp_path / name) == content


def test_raw_bytes_under_another_name_point_to_the_suffix(tmp_path):
    (tmp_path / "key.dat").write_bytes(bytes(range(200, 216)))
    with pytest.raises(InputError, match=r"must end in \.bin"):
        read_data(tmp_path / "key.dat")


def test_an_interrupted_save_keeps_the_old_file(tmp_path):
    save_data(tmp_path / "x.bin", b"old")
    with pytest.raises(KeyboardInterrupt), hexdata.saving(tmp_path / "x.bin") as write:
        write(b"new")
        raise KeyboardInterrupt
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
