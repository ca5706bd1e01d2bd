"""Each version computes Ascon's permutation, and only the hardened one passes the t-test."""

import random
import runpy
import struct

import pytest

from campaigns import record
from ibexlab import Session
from ibexlab.traces import t_test

OTHER_STATE = bytes(range(40))


def assess(folder, version, traces, state=None, rng="seeded", **plan):
    with Session("masked-ascon", parameters={"VERSION": version}, rng=rng) as session:
        plan = {"kind": "fixed-vs-random", "noise": 0, "input": state, **plan}
        campaign = record(session, folder / "campaign", traces, **plan)
    assert campaign.faults == 0
    return t_test(campaign, explain=True)


def test_the_reference_gives_the_standard_s_hash_of_nothing():
    with Session("masked-ascon") as session:
        permute = runpy.run_path(session.configuration.experiment.path / "reference.py")["permute"]
    state = permute(struct.pack("<5Q", 0x0000080100CC0002, 0, 0, 0, 0))
    state, digest = bytes([state[0] ^ 1]) + state[1:], b""
    for _ in range(4):
        state = permute(state)
        digest += state[:8]
    assert digest.hex() == "0b3be5850f2f6b98caf29f8fdea89b64a1fa70aa249b8f839bd53baa304d92b2"


@pytest.mark.parametrize("version", ["plain", "hardened", "unfinished"])
def test_it_matches_the_reference(version, simulator):
    states = [random.Random(seed).randbytes(40) for seed in range(20)]
    with Session("masked-ascon", parameters={"VERSION": version}, target=simulator) as session:
        results = list(session.run_batch(states))
    assert [result.match for result in results] == [True] * 20
    assert len({result.cycles for result in results}) == 1


def test_every_leak_of_the_plain_version_has_a_cause(tmp_path):
    found = assess(tmp_path, "plain", 1000, end_cycle=1000, noise=4)
    assert len(found.causes) > 10 and not found.explanation.unexplained
    chains = {tuple(f.scope.name for f in cause.instruction.frames) for cause in found.causes}
    assert ("masked_permute", "apply_round", "chi") in chains


@pytest.mark.slow
@pytest.mark.parametrize("state", [None, OTHER_STATE], ids=["zero", "other"])
def test_the_hardened_version_passes_in_all_its_rounds(state, tmp_path):
    found = assess(tmp_path, "hardened", 3000, state)
    assert found.ok and found.curve.varying > 5000


@pytest.mark.slow
def test_it_fails_without_masks(tmp_path):
    found = assess(tmp_path, "hardened", 200, rng="zero", end_cycle=600)
    assert found.leak_count > 100 and found.causes[0].kind.name == "unmasked_value"


def test_the_unfinished_version_lacks_one_repair(tmp_path):
    found = assess(tmp_path, "unfinished", 2000, end_cycle=600)
    assert {(cause.kind.name, cause.signal) for cause in found.causes} == {
        ("register_overwritten", "register s11")
    }
