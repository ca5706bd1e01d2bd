"""A block gives what its runs give one by one, though it interprets only a few of them."""

from random import Random

import pytest

from ibexlab.base.progress import Progress
from ibexlab.measure.session import Session

# The first byte chooses what goes wrong. The others are copied.
MOODY = """#include <stdio.h>
int main(void) {
    size_t length = proact_input_length();
    Trigger(1);
    for (size_t i = 0; i < length; i++) PROACT_OUT[i] = PROACT_IN[i];
    Trigger(0);
    switch (length > 1 ? PROACT_IN[0] % 8 : 0) {
    case 1: PROACT_OUT[length] = PROACT_IN[1] & 1; break;
    case 2: proact_set_output_length(PROACT_IN[1] % 3); break;
    case 3: putchar('a' + PROACT_IN[1] % 2); break;
    case 4: __builtin_trap();
    case 5: for (size_t i = 0; i < length; i++) PROACT_OUT[i] &= PROACT_IN[1] & 1 ? 1 : 255;
            return 3;
    }
    return 0;
}"""


def alone(runner, rows):
    return [
        runner.run_block([index], [row], Progress()).result(0) for index, row in enumerate(rows)
    ]


def test_every_ending_and_warning_is_that_of_the_run_alone(session_of):
    rng = Random(1)
    lengths = [0, 1, 5, 16, 19, 19, 19, 1024]
    rows = [{"input": rng.randbytes(rng.choice(lengths))} for _ in range(600)]
    runner = session_of({"main.c": MOODY}).runner().minding_leftovers()
    block = runner.run_block(range(len(rows)), rows, Progress())
    assert list(block.results()) == alone(runner, rows)
    assert {example.status for example in block.examples} == {"ok", "failed", "trap"}
    assert len(block.examples) < len(rows) / 2


def test_one_example_serves_a_constant_time_cipher_and_each_row_is_checked(simulator):
    session, rng = Session("aes", target=simulator), Random(2)
    rows = [{name: rng.randbytes(16) for name in ("key", "iv", "data")} for _ in range(200)]
    rows[0] = dict.fromkeys(rows[0], b"%b%%" * 4)
    block = session.runner().minding_leftovers().run_block(range(200), rows, Progress())
    assert (len(block), len(block.examples), block.complete) == (200, 1, True)
    assert block.check(session.reference) == []

    def wrong_once(inputs, seed):
        return bytes(16) if inputs is rows[137] else session.reference(inputs, seed)

    assert block.check(wrong_once) == [137]
    assert [block.result(row).match for row in (136, 137)] == [True, False]


@pytest.mark.parametrize("size", [1, 13, 2047])
def test_an_overrun_shows_among_runs_that_are_alike(session_of, size):
    manifest = f"format = 1\n[inputs.a]\nsize = {size}\n[outputs.b]\nsize = {size}\n"
    source = f"""
    int main(void) {{
        volatile uint8_t *out = proact_out.b;
        for (int i = 0; i < {size}; i++) out[i] = proact_in.a[i];
        out[{size}] ^= proact_in.a[0] >> 7;
        return 0;
    }}"""
    runner = session_of({"main.c": source, "experiment.toml": manifest}).runner()
    rows = [{"a": bytes([byte]) * size} for byte in range(100, 160)]
    block = runner.run_block(range(60), rows, Progress())
    assert block.unmatched() == list(range(28, 60))
    assert block.output_column("b") == block.input_column("a")
    assert len(block.examples) == 2


def test_fields_that_take_several_commands(simulator):
    session, rng = Session("aes", parameters={"MODE": "ecb"}, target=simulator), Random(3)
    sizes = [2048, 2064, 4096, 0] * 3
    rows = [{"data": rng.randbytes(n), "key": rng.randbytes(16), "iv": bytes(16)} for n in sizes]
    block = session.runner().minding_leftovers().run_block(range(12), rows, Progress())
    assert block.check(session.reference) == []
    assert list(map(len, block.output_column("result"))) == sizes
