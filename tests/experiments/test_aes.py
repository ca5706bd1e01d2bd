"""The bundled AES: right in every combination, constant in time, and as fast as promised."""

from __future__ import annotations

import functools
import random
import runpy
from collections.abc import Callable, Iterator

import pytest

from ibexlab.experiment.experiment import open_experiment
from ibexlab.experiment.parameters import Parameters, choose
from ibexlab.measure.result import RunResult
from ibexlab.measure.session import Session
from ibexlab.targets import Target, connect
from matrices import combinations, name_of, quick_or_slow

AES = open_experiment("aes")
IMPLEMENTATIONS = [name for name in AES.manifest.parameters["IMPL"].values if name != "fastest"]
COMBINATIONS = [chosen for chosen in combinations(AES.manifest) if chosen["IMPL"] != "fastest"]
EXTENDED_CORE = "ibex+zkn+zks+xascon+xaes+xaddr"  # one simulator for all that need an extension
OpenAes = Callable[..., Session]
FIPS_197_PLAINTEXT = "00112233445566778899aabbccddeeff"
FIPS_197_CIPHERTEXTS = {
    128: "69c4e0d86a7b0430d8cdb78070b4c55a",
    192: "dda97ca4864cdfe06eaf70a0ec0d7191",
    256: "8ea2b7ca516745bfeafc49904b496089",
}
# The first two blocks of the AES-128 examples in SP 800-38A, appendix F.
SP_800_38A_KEY = "2b7e151628aed2a6abf7158809cf4f3c"
SP_800_38A_PLAINTEXT = "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51"
SP_800_38A_IVS = {
    "ecb": "00000000000000000000000000000000",
    "cbc": "000102030405060708090a0b0c0d0e0f",
    "ctr": "f0f1f2f3f4f5f6f7f8f9fafbfcfdfeff",
}
SP_800_38A_CIPHERTEXTS = {
    "ecb": "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf",
    "cbc": "7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2",
    "ctr": "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff",
}


@pytest.fixture(scope="module")
def open_aes(simulator: Target) -> Iterator[OpenAes]:
    """Building takes far longer than running, so each program is built for all tests at once."""

    @functools.cache
    def shared_session(*chosen: tuple[str, str]) -> Session:
        parameters = dict(chosen)
        where = {"target": simulator}
        if parameters["IMPL"] == "vector":
            where = {"target": vector_unit}
        elif AES.configure(parameters).settings.extensions:
            where = {"core": EXTENDED_CORE, "target": extended}
        return Session(AES, parameters=parameters, keep_history=False, **where)

    with connect("sim", core=EXTENDED_CORE) as extended, connect("sim") as vector_unit:
        yield lambda **parameters: shared_session(*choose(AES.manifest, parameters).items())


def session_with_the_program_of(session: Session, open_aes: OpenAes) -> Session:
    """CTR decryption compiles exactly what CTR encryption does, so one build serves both."""
    parameters = session.configuration.parameters
    if parameters["MODE"] != "ctr":
        return session
    twin = open_aes(**parameters | {"DIRECTION": "encrypt"})
    examples = {"inputs": {"data": {"example"}}}
    ours, theirs = (s.configuration.settings.model_dump(exclude=examples) for s in (session, twin))
    assert ours == theirs
    return twin


def cycles(result: RunResult, window: str) -> int:
    assert result.match, result.error or result.comparison
    return next(found.cycles for found in result.windows if found.name == window)


def cycles_a_block(open_aes: OpenAes, **parameters: str | int) -> float:
    return cycles(open_aes(**parameters).run(bytes(4096)), "cipher") / 256


def counter_before_carry(rng: random.Random, carried_bytes: int) -> bytes:
    """A counter whose second increment carries out of so many bytes."""
    upper = bytes(rng.randrange(255) for _ in range(16 - carried_bytes))
    return upper + b"\xff" * (carried_bytes - 1) + b"\xfe"


def ivs_and_lengths(mode: str, rng: random.Random) -> list[tuple[bytes, int]]:
    lengths = {"block": [16], "ecb": [0, 16, 48], "cbc": [0, 16, 48], "ctr": [0, 1, 15, 16, 50]}
    cases = [(rng.randbytes(16), length) for length in lengths[mode]]
    if mode == "ctr":
        # The carry comes before a partial block, and before whole ones.
        carries = [(1, 33), (1, 64), (4, 67), (16, 64)]
        cases += [(counter_before_carry(rng, carried), length) for carried, length in carries]
    return cases


def test_tables_are_the_generators_output() -> None:
    folder = AES.path / "tables"
    generated = runpy.run_path(str(folder / "generate.py"))["generate"]()
    assert (folder / "tables.c").read_text() == generated


@pytest.mark.parametrize("parameters", quick_or_slow(COMBINATIONS))
def test_combination_is_right_in_constant_time(open_aes: OpenAes, parameters: Parameters) -> None:
    rng = random.Random(name_of(parameters))
    session = open_aes(**parameters)
    built = session_with_the_program_of(session, open_aes)
    key_bytes = int(parameters["KEYSIZE"]) // 8
    for iv, length in ivs_and_lengths(parameters["MODE"], rng):
        rows = [
            {"key": fill(key_bytes), "iv": iv, "data": fill(length)}
            for fill in (bytes, rng.randbytes)
        ]
        zeros, noise = map(session.check, built.run_batch(rows))
        assert zeros.match and noise.match, (iv.hex(), length, noise.error or noise.comparison)
        assert zeros.windows == noise.windows
        assert noise.misaligned == 0


@pytest.mark.parametrize("keysize", FIPS_197_CIPHERTEXTS)
def test_examples_are_those_of_fips_197(open_aes: OpenAes, keysize: int) -> None:
    encrypted = open_aes(KEYSIZE=keysize).run()
    decrypted = open_aes(KEYSIZE=keysize, DIRECTION="decrypt").run()
    assert encrypted.output.hex() == FIPS_197_CIPHERTEXTS[keysize]
    assert decrypted.output.hex() == FIPS_197_PLAINTEXT
    assert [window.name for window in encrypted.windows] == ["key_schedule", "cipher"]
    assert not encrypted.warnings


@pytest.mark.parametrize("impl", IMPLEMENTATIONS)
@pytest.mark.parametrize("mode", SP_800_38A_CIPHERTEXTS)
def test_known_answers_of_sp_800_38a(open_aes: OpenAes, mode: str, impl: str) -> None:
    fields = {"key": SP_800_38A_KEY, "iv": SP_800_38A_IVS[mode]}
    plaintext, ciphertext = SP_800_38A_PLAINTEXT, SP_800_38A_CIPHERTEXTS[mode]
    encrypt = open_aes(MODE=mode, IMPL=impl)
    decrypt = open_aes(MODE=mode, IMPL=impl, DIRECTION="decrypt")
    decrypt = session_with_the_program_of(decrypt, open_aes)
    assert encrypt.run(plaintext, fields=fields).output.hex() == ciphertext
    assert decrypt.run(ciphertext, fields=fields).output.hex() == plaintext


@pytest.mark.parametrize("impl", IMPLEMENTATIONS)
def test_counter_carries_out_of_every_byte(open_aes: OpenAes, impl: str) -> None:
    rng = random.Random(impl)
    session = open_aes(MODE="ctr", IMPL=impl)
    for carried_bytes in range(1, 17):
        iv = counter_before_carry(rng, carried_bytes)
        assert session.run(rng.randbytes(55), fields={"iv": iv}).match, iv.hex()
    longest_segment = {"iv": bytes(16)}
    assert session.run(rng.randbytes(4096), fields=longest_segment).match


@pytest.mark.parametrize(
    ("impl", "direction", "key_schedule", "cipher"),
    [
        ("opt2", "encrypt", 410, 1100),
        ("opt2", "decrypt", 1500, 1100),
        ("asm", "encrypt", 410, 1085),
        ("asm", "decrypt", 1500, 1085),
        ("xaddr", "encrypt", 340, 790),
        ("xaddr", "decrypt", 900, 790),
        ("vector", "encrypt", 400, 380),
        ("vector", "decrypt", 400, 480),
        ("xaes-bytes", "encrypt", 200, 470),
        ("xaes-bytes", "decrypt", 200, 470),
        ("zkn", "encrypt", 220, 285),
        ("zkn", "decrypt", 370, 285),
        ("xaes", "encrypt", 170, 250),
        ("xaes", "decrypt", 200, 250),
    ],
)
def test_cycles_of_one_block(
    open_aes: OpenAes, impl: str, direction: str, key_schedule: int, cipher: int
) -> None:
    result = open_aes(IMPL=impl, DIRECTION=direction).run()
    assert cycles(result, "key_schedule") <= key_schedule
    assert cycles(result, "cipher") <= cipher


@pytest.mark.parametrize(
    ("core", "counts"),
    [
        ("ibex+vec32", {"gather": 670, "indices": 1114, "slides": 1402}),
        ("ibex+vec128", {"gather": 373, "indices": 703, "slides": 628}),
    ],
)
def test_each_form_of_shift_rows_on_each_vector_unit(core: str, counts: dict[str, int]) -> None:
    with connect("sim", core=core) as target:
        for form, count in counts.items():
            chosen = {"IMPL": "vector", "SHIFTROWS": form}
            session = Session(AES, parameters=chosen, core=core, target=target)
            assert (session.core.name, cycles(session.run(), "cipher")) == (core, count)
            assert session.program.data_bytes == 256 + 16 * (form == "indices")


@pytest.mark.parametrize("impl", ["opt2", "asm"])
@pytest.mark.parametrize(("mode", "limit"), [("cbc", 1085), ("ctr", 950)])
def test_cycles_of_the_modes(open_aes: OpenAes, impl: str, mode: str, limit: int) -> None:
    assert cycles_a_block(open_aes, IMPL=impl, MODE=mode) <= limit


@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
def test_each_implementation_is_faster_than_the_one_before(
    open_aes: OpenAes, direction: str
) -> None:
    scalar = [name for name in IMPLEMENTATIONS if name != "vector"]
    results = [open_aes(IMPL=name, DIRECTION=direction).run() for name in scalar]
    counts = [cycles(result, "cipher") for result in results]
    assert counts == sorted(set(counts), reverse=True)


@pytest.mark.parametrize("impl", ["opt2", "asm"])
@pytest.mark.parametrize(
    ("mode", "switch", "off"),
    [("cbc", "CBC", "baseline"), ("ctr", "FACE0", 0), ("ctr", "FACE1", 0), ("ctr", "FACE2", 0)],
)
def test_each_switch_saves_cycles(
    open_aes: OpenAes, impl: str, mode: str, switch: str, off: str | int
) -> None:
    without = cycles_a_block(open_aes, IMPL=impl, MODE=mode, **{switch: off})
    assert cycles_a_block(open_aes, IMPL=impl, MODE=mode) < without


@pytest.mark.parametrize(("direction", "limit"), [("encrypt", 230), ("decrypt", 275)])
def test_keys_on_the_fly_store_no_schedule(open_aes: OpenAes, direction: str, limit: int) -> None:
    result = open_aes(IMPL="xaes", KEYS="on-the-fly", DIRECTION=direction).run()
    assert cycles(result, "key_schedule") < 2 * 44  # the cycles of storing its 44 words
    assert cycles(result, "cipher") <= limit


@pytest.mark.parametrize(
    ("core", "chosen", "impl"),
    [
        ("ibex", {}, "asm"),
        ("ibex+zkne", {}, "zkn"),
        ("ibex+zkne", {"DIRECTION": "decrypt"}, "asm"),
        ("ibex+zkne", {"DIRECTION": "decrypt", "MODE": "ctr"}, "zkn"),
        ("ibex+zkn", {"DIRECTION": "decrypt"}, "zkn"),
        ("ibex+zkn+xaes", {}, "xaes"),
        ("ibex+xaddr", {}, "xaddr"),
        ("ibex+xaddr+vec32", {}, "vector"),
    ],
)
def test_fastest_is_what_the_core_can_run(core: str, chosen: Parameters, impl: str) -> None:
    session = Session(AES, parameters=chosen | {"IMPL": "fastest"}, core=core)
    assert session.configuration.parameters["IMPL"] == impl
    assert session.core == AES.core(core)
    assert session.program.diagnostics == ()  # the assembler refuses what the core lacks


@pytest.mark.parametrize("impl", ["xaddr", "xaes-bytes", "zkn", "xaes"])
def test_instructions_need_no_optimiser(open_aes: OpenAes, impl: str) -> None:
    chosen = {"IMPL": impl, "DIRECTION": "decrypt"}
    target = open_aes(**chosen).target
    flags = "-O0 -Wextra -Werror"
    session = Session(AES, parameters=chosen, flags=flags, core=EXTENDED_CORE, target=target)
    assert session.run().match
