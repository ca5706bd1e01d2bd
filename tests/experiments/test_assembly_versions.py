"""The assembly versions of Keccak, ChaCha20 and Ascon: right, and ahead of others' code."""

import random
from pathlib import Path

import pytest
from Crypto.Cipher import ChaCha20

from ibexlab import Session, open_experiment, profile, verify

PAGE = Path(__file__).resolve().parents[2] / "docs" / "results.md"
ASCON_VERSIONS = ("asm", "asm_zbkb", "asm_xascon", "asm_zbkb_xascon")

KECCAK_MAIN = """
    void keccak_f1600(uint32_t *state);
    uint32_t state[50];
    int main(void) {
        Trigger(1);
        keccak_f1600(state);
        Trigger(0);
        for (int i = 0; i < 2; i++)
            ((uint32_t *)PROACT_OUT)[i] = state[i];
        proact_set_output_length(8);
        return 0;
    }"""

CHACHA20_MAIN = """
    #include <string.h>
    #include "chacha20.h"
    uint8_t key[32], nonce[12], in[4096], out[4096];
    int main(void) {
        chacha20 cipher;
        Trigger(1);
        chacha20_start(&cipher, key, nonce);
        chacha20_xor(&cipher, out, in, sizeof in);
        Trigger(0);
        memcpy(PROACT_OUT, out + sizeof out - 64, 64);
        proact_set_output_length(64);
        return 0;
    }"""


def run_alone(folder, experiment, names, main):
    """Runs some of an experiment's files under another `main`, on the plain core."""
    for name in names:
        (folder / name).write_text((open_experiment(experiment).path / name).read_text())
    (folder / "main.c").write_text(main)
    with Session(folder, flags=["-DUSE_ASM", "-fno-schedule-insns"], target="model") as session:
        result = session.run()
    assert (result.status, result.warnings) == ("ok", ())
    return result


@pytest.fixture
def assert_on_the_page(request):
    def check(row, ours, theirs):
        assert ours < theirs
        request.getfixturevalue("manuals_compiler")
        (line,) = (line for line in PAGE.read_text().splitlines() if line.startswith(f"| {row} |"))
        assert f"| **{ours:,}** | {theirs:,} |" in line

    return check


def test_keccak_is_ahead_of_stoffelens(tmp_path, assert_on_the_page):
    result = run_alone(tmp_path, "sha3-256", ["keccak_f1600.S"], KECCAK_MAIN)
    bits = f"{0xF1258F7940E1DDE7:064b}"  # the Keccak team's first lane for a state of zeros
    even, odd = (int(bits[start::2], 2).to_bytes(4, "little") for start in (1, 0))
    assert result.output == even + odd
    assert_on_the_page("Keccak-f[1600]", result.cycles, 16_455)


@pytest.mark.parametrize(("impl", "cycles"), [("asm", 14_129), ("asm_zbkb", 11_272)])
def test_a_profile_shows_the_permutation_alone(impl, cycles):
    found = profile("sha3-256", parameters={"IMPL": impl}, target="model")
    assert found.functions["keccak_f1600"].cycles == cycles


def test_chacha20_is_ahead_of_stoffelens(tmp_path, assert_on_the_page):
    names = ["chacha20.c", "chacha20.h", "chacha20_blocks.S", "words.h"]
    result = run_alone(tmp_path, "chacha20-poly1305", names, CHACHA20_MAIN)
    assert result.output == ChaCha20.new(key=bytes(32), nonce=bytes(12)).encrypt(bytes(4096))[-64:]
    assert_on_the_page("ChaCha20, 4,096 bytes", result.cycles, 113_281)


def test_ascon_aead128_is_ahead_of_ascon_c(assert_on_the_page):
    chosen = {"IMPL": "fastest", "VARIANT": "aead128"}
    with Session("ascon", parameters=chosen, core="ibex", target="model") as session:
        result = session.run(fields={"ad": bytes(40), "data": bytes(16)})
    assert result.match
    assert_on_the_page("Ascon-AEAD128, 40 + 16 bytes", result.cycles, 7_202)


@pytest.mark.parametrize(
    ("core", "mouras"),
    [("ibex", 14_385), ("ibex+zbkb", 12_097), ("ibex+xascon", 6_825), ("ibex+zbkb+xascon", 5_881)],
)
def test_the_zigbee_packet_is_ahead_of_mouras_on_each_core(core, mouras):
    chosen = {"IMPL": "fastest", "PACKET": "zigbee"}
    with Session("ascon", parameters=chosen, core=core, target="model") as session:
        result = session.run()
    assert result.match
    assert result.cycles < mouras


@pytest.mark.parametrize("impl", ASCON_VERSIONS)
@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
@pytest.mark.parametrize(
    ("variant", "file"), [("ascon128", "Ascon128v12_KAT.txt"), ("aead128", "AsconAEAD128_KAT.txt")]
)
def test_ascon_gives_the_published_vectors(vectors, impl, direction, variant, file):
    chosen = {"IMPL": impl, "DIRECTION": direction, "VARIANT": variant}
    found = verify("ascon", vectors=vectors / file, parameters=chosen, target="model")
    assert (found.passed, found.failed, list(found.warnings)) == (1089, 0, [])


@pytest.mark.parametrize("impl", ["asm", "asm_zbkb"])
def test_sha3_gives_the_published_vectors(vectors, impl):
    file = vectors / "ShortMsgKAT_SHA3-256.txt"
    found = verify("sha3-256", vectors=file, parameters={"IMPL": impl}, target="model")
    assert (found.passed, found.failed, list(found.warnings)) == (256, 0, [])


@pytest.mark.parametrize("impl", ["asm", "asm_zbkb"])
def test_chacha20_is_right_for_every_length_of_three_blocks(impl):
    rng = random.Random(impl)
    rows = [{"key": rng.randbytes(32), "data": rng.randbytes(size)} for size in range(3 * 64 + 1)]
    with Session("chacha20-poly1305", parameters={"IMPL": impl}, target="model") as session:
        for size, result in enumerate(session.run_batch(rows)):
            assert (result.match, result.warnings) == (True, ()), size
