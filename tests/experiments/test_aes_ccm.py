"""The bundled AES-CCM. NIST's files are in test_published_vectors.py."""

from __future__ import annotations

import functools
import random
import runpy
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from ibexlab import (
    Plan,
    Session,
    Target,
    TimingPlan,
    connect,
    create_experiment,
    open_experiment,
    sweep,
    time,
)
from ibexlab.experiment.generate import InputMaker
from ibexlab.experiment.parameters import Parameters, choose
from matrices import combinations, quick_or_slow

CCM = open_experiment("aes-ccm")
IMPLEMENTATIONS = [name for name in CCM.manifest.parameters["IMPL"].values if name != "fastest"]
PROGRAMS = [
    chosen
    for chosen in combinations(CCM.manifest)
    if chosen["IMPL"] != "fastest" and chosen["PACKET"] == "none"
]
EXTENDED_CORE = "ibex+zkn+zks+xascon+xaes+xaddr"
OpenCcm = Callable[..., Session]
ENCRYPT = runpy.run_path(str(CCM.path / "reference.py"))["encrypt"]
EXAMPLE_3_OF_SP_800_38C = "e3b201a9f5b71a7a9b1ceaeccd97e70b6176aad9a4428aa5484392fbc1b09951"
# Of nonce, associated data and text. 14 bytes of associated data fill their first block.
LENGTHS = [(7, 0, 0), (8, 1, 1), (9, 14, 15), (10, 15, 16), (11, 30, 17), (13, 31, 50)]


@pytest.fixture(scope="module")
def open_ccm() -> Iterator[OpenCcm]:
    @functools.cache
    def shared_session(*chosen: tuple[str, str]) -> Session:
        where = {"core": EXTENDED_CORE, "target": extended}
        return Session(CCM, parameters=dict(chosen), keep_history=False, **where)

    with connect("sim", core=EXTENDED_CORE) as extended:
        yield lambda **parameters: shared_session(*choose(CCM.manifest, parameters).items())


def valid_inputs(
    session: Session, lengths: tuple[int, int, int], fill: Callable[[int], bytes]
) -> dict[str, bytes]:
    inputs = dict(zip(["key", "nonce", "ad", "data"], map(fill, [16, *lengths]), strict=True))
    parameters = session.configuration.parameters
    if parameters["DIRECTION"] == "decrypt":
        inputs["data"] = ENCRYPT(inputs, parameters)
    return inputs


def flipped(value: bytes, index: int) -> bytes:
    changed = bytearray(value)
    changed[index] ^= 1 << index % 8
    return bytes(changed)


@pytest.mark.parametrize("parameters", quick_or_slow(PROGRAMS))
def test_combination_is_right_in_constant_time(open_ccm: OpenCcm, parameters: Parameters) -> None:
    rng = random.Random(str(parameters))
    session = open_ccm(**parameters)
    for lengths in LENGTHS:
        rows = [valid_inputs(session, lengths, fill) for fill in (bytes, rng.randbytes)]
        zeros, noise = session.run_batch(rows)
        assert zeros.match and noise.match, (lengths, noise.error or noise.comparison)
        assert (noise.status, noise.misaligned) == ("ok", 0)
        assert zeros.cycles == noise.cycles
    example = session.run()
    assert (example.status, example.match, example.warnings) == ("ok", True, ())


@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
def test_lengths_and_counter_reach_their_second_byte(open_ccm: OpenCcm, direction: str) -> None:
    session = open_ccm(DIRECTION=direction, IMPL="xaes")
    inputs = valid_inputs(session, (13, 1024, 8192), random.Random(0).randbytes)
    result = session.run(fields=inputs)
    assert (result.status, result.match) == ("ok", True)


def test_the_example_is_that_of_sp_800_38c(open_ccm: OpenCcm) -> None:
    assert open_ccm(TAG=8).run().output.hex() == EXAMPLE_3_OF_SP_800_38C


@pytest.mark.parametrize("tag", [4, 16])
def test_any_change_is_rejected_in_the_same_time(open_ccm: OpenCcm, tag: int) -> None:
    session = open_ccm(DIRECTION="decrypt", TAG=tag)
    inputs = valid_inputs(session, (12, 20, 19), random.Random(tag).randbytes)
    forgeries = [
        inputs | {name: flipped(value, index)}
        for name, value in inputs.items()
        for index in range(len(value))
    ]
    genuine, *forged = session.run_batch([inputs, *forgeries])
    assert genuine.status == "ok"
    assert {(r.exit_code, r.output, r.cycles) for r in forged} == {(1, b"", genuine.cycles)}


def test_a_copy_stands_alone_and_wipes_rejected_text(tmp_path: Path, simulator: Target) -> None:
    main = create_experiment(tmp_path / "é b", "aes-ccm").path / "main.c"
    main.write_text(main.read_text().replace("authentic ? packet.text_length : 0", "19"))
    session = Session(main.parent, parameters={"DIRECTION": "decrypt"}, target=simulator)
    assert session.run(bytes(19 + 16)).output == bytes(19)
    assert session.run().output == bytes(range(0x20, 0x20 + 19))


def test_the_generator_keeps_the_length() -> None:
    setup = CCM.configure({"DIRECTION": "decrypt"})
    assert len(InputMaker(setup, setup.interface, 0).typical(100)["data"]) == 100


def test_time_finds_it_constant(simulator: Target) -> None:
    """test_mutants.py has decryption, with its forgeries."""
    assert time(CCM, TimingPlan(runs=5), target=simulator).constant


@pytest.mark.parametrize(("packet", "ad", "text"), [("zigbee", 25, 86), ("ipv6", 40, 1224)])
def test_packets(open_ccm: OpenCcm, packet: str, ad: int, text: int) -> None:
    encrypted, decrypted = (
        open_ccm(PACKET=packet, DIRECTION=direction).run() for direction in ("encrypt", "decrypt")
    )
    assert (len(encrypted.inputs["ad"]), len(encrypted.inputs["data"])) == (ad, text)
    assert encrypted.output == decrypted.inputs["data"]
    assert decrypted.output == encrypted.inputs["data"]


def test_a_sweep_over_packets_is_not_taken_for_a_mistake() -> None:
    (result,) = sweep(CCM, Plan({"PACKET": ["none", "zigbee"]}))
    assert (result.ok, result.warnings) == (True, ())


def test_cycles_of_the_ipv6_packet(open_ccm: OpenCcm) -> None:
    cycles = {impl: open_ccm(PACKET="ipv6", IMPL=impl).run().cycles for impl in IMPLEMENTATIONS}
    assert cycles["opt2"] <= 200_000
    assert cycles["zkn"] <= 55_000
    assert [*cycles.values()] == sorted(set(cycles.values()), reverse=True)


@pytest.mark.parametrize(
    ("core", "impl"), [("ibex", "asm"), ("ibex+zkne", "zkn"), ("ibex+zkn+xaes", "xaes")]
)
def test_fastest_is_what_the_core_can_run(core: str, impl: str) -> None:
    chosen = {"IMPL": "fastest", "DIRECTION": "decrypt"}
    session = Session(CCM, parameters=chosen, flags="-Wextra", core=core)
    assert session.configuration.parameters["IMPL"] == impl
    assert session.core == CCM.core(core)
    assert session.program.diagnostics == ()
