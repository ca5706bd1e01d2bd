"""Inputs of any size, as independent runs."""

import os
import random

import pytest

from ibexlab import InputError

# Inverts its input. A run costs five cycles; a first byte of ff fails it, and fe opens no window.
PROGRAM = {
    "main.S": """.option norvc
    .globl main
    main:
        li a0, PROACT_IN; li a1, PROACT_OUT; li a2, proact_input_length_word; lw a2, 0(a2)
        lbu a3, 0(a0); li t0, 0xff; beq a3, t0, 3f
        add t1, a0, a2
    1:  beq a0, t1, 2f; lbu t0, 0(a0); not t0, t0; sb t0, 0(a1)
        addi a0, a0, 1; addi a1, a1, 1; j 1b
    2:  li t0, 0xfe; beq a3, t0, 4f
        TRIGGER_ON; nop; nop; nop; nop; nop; TRIGGER_OFF
    4:  li a0, 0
    3:  ret
    """
}


def inverted(content):
    return bytes(byte ^ 0xFF for byte in content)


def test_outputs_are_joined_and_cycles_summed(session_of, tmp_path):
    session = session_of(PROGRAM)
    for size, chunk, runs in (70_001, 1000, 71), (2048, 1024, 2), (5, 1, 5), (3, 16, 1), (0, 8, 1):
        content = bytes(byte & 0x7F for byte in random.Random(size).randbytes(size))
        (tmp_path / "in.bin").write_bytes(content)
        result = session.run(tmp_path / "in.bin", chunk=chunk, expect=inverted(content))
        assert (result.output, result.match) == (inverted(content), True)
        assert (result.runs, result.cycles, result.windows[0].cycles) == (runs, 5 * runs, 5 * runs)
        assert "no IV" in result.warnings[0].cause


def test_a_pipe_is_read_once(session_of):
    reader, writer = os.pipe()
    os.write(writer, b"000102")
    os.close(writer)
    assert session_of(PROGRAM).run(f"@/dev/fd/{reader}", chunk=2).output.hex() == "fffefd"
    os.close(reader)


def test_a_sum_that_misses_a_chunk_is_not_given(session_of):
    session = session_of(PROGRAM)
    unmeasured = session.run("00 fe 00", chunk=1)
    assert (unmeasured.status, unmeasured.cycles, unmeasured.windows) == ("ok", None, ())
    failed = session.run("00 ff 00", chunk=1)
    assert (failed.status, failed.cycles) == ("failed", None)
    assert failed.error.cause.startswith("Chunk 2 of 3")


def test_a_stream_that_ends_early_has_no_total(session_of):
    source = "int main(void) { Trigger(1); PROACT_OUT[0] = 1; Trigger(0); return PROACT_IN[0]; }"
    result = session_of(source).run("00 01 00", chunk=1)
    assert (result.cycles, result.runs) == (None, 2)
    assert "2 of 3" in result.not_measured


def test_the_reference_judges_every_chunk(session_of):
    reference = "def reference(inputs, parameters): return b'\\xff'"
    files = PROGRAM | {"experiment.toml": 'reference = "r.py"', "r.py": reference}
    result = session_of(files).run("00 00 01 00", chunk=1)
    assert (result.match, result.comparison.first_difference) == (False, 2)


def test_a_due_rejection_hides_no_wrong_chunk_before_it(session_of):
    reference = """import ibexlab
def reference(inputs, parameters):
    if inputs["input"] == b"\\xff": raise ibexlab.Rejected
    return b"\\xff"
"""
    session = session_of(PROGRAM | {"experiment.toml": 'reference = "r.py"', "r.py": reference})
    assert session.run("00 00 ff", chunk=1).match
    result = session.run("00 01 ff", chunk=1)
    assert (result.match, result.verdict.startswith("Chunk 2 of 3")) == (False, True)


@pytest.mark.parametrize(
    ("data", "chunk", "message"),
    [
        ("00" * 16, 0, "Chunks of 0"),
        ("00" * 16, 24, "multiples of 16"),
        ("00" * 16, 2048, "up to 1024"),
        ("00" * 40, 32, "last chunk of 8"),
        ("00" * 64 + "?", 16, "column 129"),
    ],
)
def test_what_cannot_work_is_refused_before_the_first_run(session_of, data, chunk, message):
    files = PROGRAM | {"experiment.toml": "[inputs.input]\nmultiple_of = 16"}
    with pytest.raises(InputError, match=message):
        session_of(files, target="nowhere").run(data, chunk=chunk)
