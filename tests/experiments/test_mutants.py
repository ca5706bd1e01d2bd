"""Small faults in copies of the bundled ciphers: `verify` or `time`, as they come, catch each."""

import re
import shutil
from random import Random

import pytest

import ibexlab
from ibexlab.base import paths

DECRYPT = {"DIRECTION": "decrypt"}
CHACHA, ASCON, CCM = "chacha20-poly1305/aead.c", "ascon/ascon.c", "aes-ccm/ccm.c"
POLY = "chacha20-poly1305"
SHA2, CTR = "common/sha2.h", "aes/modes/ctr/ctr.c"
TAG_LOOP = "for (size_t i = 0; i < sizeof tag; i++)\n        difference"
CCM_LOOP = "i < length; i++)\n        differences"

# The experiment, its parameters, the file, and the text to replace. The first of each are quick.
CHOSEN = {
    "no tag check": ("chacha20-poly1305", DECRYPT, CHACHA, "difference != 0", "false"),
    "early exit": (
        "chacha20-poly1305",
        DECRYPT,
        CHACHA,
        TAG_LOOP,
        TAG_LOOP.replace("sizeof tag", "sizeof tag && !difference"),
    ),
    "last tag byte unchecked": (
        "chacha20-poly1305",
        DECRYPT,
        CHACHA,
        TAG_LOOP,
        TAG_LOOP.replace("sizeof tag", "sizeof tag - 1"),
    ),
    "one byte of text too few": (
        "chacha20-poly1305",
        {},
        "chacha20-poly1305/chacha20.c",
        "if (length > 0)",
        "if (length > 1)",
    ),
    "first tag byte unchecked": ("ascon", DECRYPT, ASCON, TAG_LOOP, TAG_LOOP.replace("0", "1")),
    "a tag byte skipped": ("ascon", DECRYPT, ASCON, "difference |=", "difference |= i == 5 ? 0 :"),
    "differences cancel": ("ascon", DECRYPT, ASCON, "difference |=", "difference ^="),
    "differences add up": ("ascon", DECRYPT, ASCON, "difference |=", "difference +="),
    "top bits unchecked": ("ascon", DECRYPT, ASCON, "difference == 0", "(difference & 0x7f) == 0"),
    "always genuine": ("ascon", DECRYPT, "ascon/main.c", "return !genuine", "return 0"),
    "early return": (
        "ascon",
        DECRYPT,
        ASCON,
        "in[length + i];",
        "in[length + i], i += !!difference;",
    ),
    "empty data absorbed": ("ascon", {}, ASCON, "ad_length > 0", "true"),
    "whole block of data": ("ascon", {}, ASCON, "ad_length >= RATE;", "ad_length > RATE;"),
    "one byte past the tag": (
        "ascon",
        {},
        ASCON,
        "i < sizeof tag; i++) //",
        "i <= sizeof tag; i++) //",
    ),
    "half the tag": ("aes-ccm", DECRYPT, CCM, CCM_LOOP, CCM_LOOP.replace("length", "length / 2")),
    "short tag, early exit": (
        "aes-ccm",
        DECRYPT | {"TAG": 4},
        CCM,
        CCM_LOOP,
        CCM_LOOP.replace("length", "length && !differences"),
    ),
    "last byte to decrypt": ("aes-ccm", DECRYPT, CCM, "rest > 0", "rest > 1"),
    "no carry in CCM": ("aes-ccm", {}, CCM, "ccm->counter.byte[14]++", "(void)0"),
    "last byte of the packet": ("aes-ccm", {}, CCM, "rest > 0", "rest > 1"),
    "no carry in CTR": ("aes", {"MODE": "ctr"}, CTR, "carry >>= 8", "carry = 0"),
    "short carry in CTR": ("aes", {"MODE": "ctr"}, CTR, "i >= 0 &&", "i >= 12 &&"),
    "last byte of the stream": ("aes", {"MODE": "ctr"}, CTR, "i < length;", "i + 1 < length;"),
    "carry of 16 bits in CTR": ("aes", {"MODE": "ctr"}, CTR, "i >= 0 &&", "i >= 14 &&"),
    "text's length in a byte": (POLY, DECRYPT, CHACHA, ", length};", ", (uint8_t)length};"),
    "data's length in a byte": (POLY, DECRYPT, CHACHA, "{ad_length,", "{(uint8_t)ad_length,"),
    "long text in CCM": ("aes-ccm", DECRYPT, CCM, "packet->text_length >> 8", "0"),
    "long data in CCM": ("aes-ccm", DECRYPT, CCM, "(uint8_t)(length >> 8)", "0"),
    "no carry to decrypt CCM": ("aes-ccm", DECRYPT, CCM, "ccm->counter.byte[14]++", "(void)0"),
    "early end on a zero key": (
        POLY,
        DECRYPT,
        CHACHA,
        "    chacha20_start(",
        "    for (volatile int i = 0; i < 32 && !(key[i] | key[0] | key[1] | key[2]); i++);\n"
        "    chacha20_start(",
    ),
    "early skip in whole blocks": (
        "sha256",
        {},
        SHA2,
        "compress(state, message);",
        '{ if (message[0] & 1) __asm__ volatile("nop"); compress(state, message); }',
    ),
    "padding of SHA-256": (
        "sha256",
        {},
        SHA2,
        "rest >= BLOCK_BYTES - LENGTH",
        "rest > BLOCK_BYTES - LENGTH",
    ),
    "padding of SHA-512": (
        "sha512",
        {},
        SHA2,
        "rest >= BLOCK_BYTES - LENGTH",
        "rest > BLOCK_BYTES - LENGTH",
    ),
    "whole block of SHA-256": ("sha256", {}, SHA2, "rest >= BLOCK_BYTES;", "rest > BLOCK_BYTES;"),
    "whole block of SHA-3": (
        "sha3-256",
        {},
        "sha3-256/sha3_256.c",
        "length >= RATE",
        "length > RATE",
    ),
    "padding of SHA-3": ("sha3-256", {}, "sha3-256/sha3_256.c", "|= 0x80", "= 0x80"),
    "a round too few": ("present", {}, "present/present.c", "round <= PRESENT", "round < PRESENT"),
}
QUICK = 4

# Where a seeded choice of the hexadecimal constants each gets one wrong bit.
CONSTANTS = [
    ("aes", "aes/tables/tables.c"),
    ("ascon", "ascon/variant.h"),
    ("chacha20-poly1305", "chacha20-poly1305/poly1305.c"),
    ("present", "present/layers.h"),
    ("sha256", "sha256/sha256.c"),
    ("sha512", "sha512/sha512.c"),
    ("sha3-256", "sha3-256/sha3_256.c"),
]
CONSTANTS_A_FILE = 2


@pytest.fixture
def copies(tmp_path):
    return shutil.copytree(paths.EXPERIMENTS, tmp_path / "experiments")


def caught_by(folder, parameters):
    if ibexlab.verify(folder, parameters=parameters).failed:
        return "verify"
    timing = ibexlab.time(folder, parameters=parameters)
    return "time" if timing.constant is False or timing.faults else None


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.slow] * (index >= QUICK))
        for index, name in enumerate(CHOSEN)
    ],
)
def test_a_chosen_fault_is_caught(copies, name):
    experiment, parameters, file, right, wrong = CHOSEN[name]
    source = (copies / file).read_text()
    assert source.count(right) == 1
    (copies / file).write_text(source.replace(right, wrong))
    assert caught_by(copies / experiment, parameters) == ("time" if "early" in name else "verify")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("experiment", "parameters", "file", "right", "wrong", "words"),
    [
        ("aes", {"MODE": "ctr"}, CTR, "i < length;", "i <= length;", "beyond the length"),
        ("ascon", DECRYPT, ASCON, "memset(out, 0, length)", "(void)0", "leaves data"),
    ],
)
def test_a_stray_write_gets_a_warning(copies, experiment, parameters, file, right, wrong, words):
    assert not ibexlab.verify(copies / experiment, parameters=parameters).warnings
    (copies / file).write_text((copies / file).read_text().replace(right, wrong))
    (warning,) = ibexlab.verify(copies / experiment, parameters=parameters).warnings
    assert words in warning.cause


@pytest.mark.slow
@pytest.mark.parametrize(("experiment", "file"), CONSTANTS)
def test_a_wrong_constant_is_caught(copies, experiment, file):
    rng, source = Random(file), (copies / file).read_text()
    original = ibexlab.build(copies / experiment).image_hash
    literals = list(re.finditer(r"\b0x[0-9a-f]+\b", source))
    survivors, tried = [], 0
    for literal in rng.sample(literals, len(literals)):
        wrong = int(literal[0], 16) ^ 1 << rng.randrange(4 * (len(literal[0]) - 2))
        (copies / file).write_text(
            f"{source[: literal.start()]}{wrong:#x}{source[literal.end() :]}"
        )
        if ibexlab.build(copies / experiment).image_hash == original:
            continue  # in a comment, or in code that these parameters leave out
        if not caught_by(copies / experiment, {}):
            survivors.append(f"{literal[0]} as {wrong:#x}")
        if (tried := tried + 1) == CONSTANTS_A_FILE:
            break
    assert (tried, survivors) == (CONSTANTS_A_FILE, [])


@pytest.mark.parametrize("experiment", ["chacha20-poly1305", "ascon", "aes-ccm"])
def test_the_right_code_rejects_forgeries_in_constant_time(experiment):
    verification = ibexlab.verify(experiment, random=10, parameters=DECRYPT)
    assert (verification.ok, verification.passed, verification.rejected) == (True, 10, 5)
    timing = ibexlab.time(experiment, ibexlab.TimingPlan(runs=12, jobs=1), parameters=DECRYPT)
    assert (timing.ok, timing.to_reject) == (True, 6)
    assert "compared apart" in timing.verdict
