"""Each bundled attack on its experiment, and the bench's jitter on the rehearsal scope."""

import pytest

from campaigns import answer
from ibexlab.traces import Campaign, attack_aes, correlate
from ibexlab.traces.analysis.ciphers import aes

KEY = "2b7e151628aed2a6abf7158809cf4f3c"
LAST_ROUND_KEY = "d014f9a8c9ee2589e13f0cc8b6630ca6"  # FIPS 197, appendix A.1


def captured(folder, experiment, traces, *options, key=KEY):
    answer(
        "capture",
        experiment,
        "--out",
        folder,
        "--traces",
        traces,
        "--field",
        f"key={key}",
        "--jobs",
        1,
        *options,
    )
    return Campaign(folder)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], {"aes-first-round": KEY, "aes-last-round": LAST_ROUND_KEY}),
        (["--set", "MODE=cbc", "--vary", "data", "--vary", "iv"], {"aes-cbc": KEY}),
        (
            ["--set", "DIRECTION=decrypt"],
            {"aes-decrypt-tables": LAST_ROUND_KEY, "aes-decrypt-last-round": KEY},
        ),
        (
            ["--set", "DIRECTION=decrypt", "--set", "IMPL=compact", "--cycles", ":600"],
            {"aes-decrypt-first-round": LAST_ROUND_KEY},
        ),
    ],
)
def test_the_attacks_on_aes_find_the_key(tmp_path, options, expected):
    campaign = captured(tmp_path, "aes", 3000, *options)
    for name, parts in expected.items():
        found = correlate(campaign, attack=name)
        assert (name, found.key.hex(), found.match) == (name, parts, True)
        assert (found.cipher_key or found.key).hex() == KEY
        if name == "aes-first-round":
            assert found.scores == pytest.approx(attack_aes(campaign).scores)
    if "aes-cbc" in expected:
        wrong = correlate(campaign, attack="aes-first-round", samples=(0, 200))
        assert "no sign of resistance" in wrong.warnings[0]


@pytest.mark.slow
def test_only_all_of_a_key_is_called_the_whole_key(tmp_path):
    options = "--noise", 0, "--cycles", ":250"
    short = captured(tmp_path / "short", "aes", 150, *options)
    long = captured(tmp_path / "long", "aes", 150, *options, "--set", "KEYSIZE=256", key=KEY * 2)
    assert "finds the whole key" in attack_aes(short).verdict
    assert "finds 2 of 2 key bytes, and attacks no" in attack_aes(short, by="data[0:2]").verdict
    assert "finds 16 of 16 key bytes, and attacks no" in attack_aes(long).verdict


def test_the_last_round_keys_of_longer_keys_are_those_of_fips_197():
    assert aes.last_round_key(bytes(range(24))).hex() == "a4970a331a78dc09c418c271e3a41d5d"
    assert aes.last_round_key(bytes(range(32))).hex() == "24fc79ccbf0979e9371ac23c6d68de36"


@pytest.mark.slow
def test_the_attack_on_present_finds_64_bits(tmp_path):
    campaign = captured(tmp_path, "present", 3000, "--cycles", ":250", key=KEY[:20])
    found = correlate(campaign, attack="present-first-round")
    assert (found.key.hex(), found.match) == (KEY[:16], True)
    assert "only the first 64 bits" in found.verdict


@pytest.mark.slow
@pytest.mark.parametrize(
    ("variant", "name"), [("ascon128", "ascon-128"), ("aead128", "ascon-aead128")]
)
def test_the_attack_on_ascon_finds_64_bits(tmp_path, variant, name):
    options = "--set", f"VARIANT={variant}", "--vary", "nonce", "--field", "ad=", "--input", "00"
    found = correlate(
        captured(tmp_path, "ascon", 20_000, *options, "--cycles", ":450"), attack=name
    )
    assert (found.cipher_key.hex(), found.match) == (KEY[:16], True)
    assert "only the first 64 bits" in found.verdict


@pytest.mark.slow
def test_jitter_defeats_cpa_until_the_traces_are_aligned(tmp_path):
    campaign = captured(tmp_path, "aes", 2000, "--scope", "demo", "--cycles", ":250")
    raw, aligned = attack_aes(campaign), attack_aes(campaign, align=True)
    assert not raw.match
    assert raw.rank_bounds[-1][0] > 2**32
    assert aligned.key.hex() == KEY
