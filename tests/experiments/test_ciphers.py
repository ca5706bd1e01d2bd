"""The bundled AEADs, hashes and PRESENT: right in every version, constant in time, and fast."""

from __future__ import annotations

import functools
import random
import runpy
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest

from ibexlab import Session, TimingPlan, connect, create_experiment, open_experiment
from ibexlab.experiment.parameters import Parameters
from ibexlab.experiment.vectors.cases import read_cases
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.verify import verify
from matrices import combinations

# Base instructions cost the same on every core, so one simulator serves all versions.
CORE = "ibex+zkn+zks+xascon+xaes+xaddr"
AEADS = ("ascon", "chacha20-poly1305")
HASH_BLOCK_BYTES = {"sha256": 64, "sha512": 128, "sha3-256": 136}
ALL = (*AEADS, *HASH_BLOCK_BYTES, "present")


@pytest.fixture(scope="module")
def open_cipher() -> Iterator[Callable[..., Session]]:
    """Building takes far longer than running, so each program is built for all tests at once."""

    @functools.cache
    def shared_session(name: str, *chosen: tuple[str, str]) -> Session:
        # A co-processor needs the RTL, of which each core is a build.
        where = {} if ("IMPL", "coprocessor") in chosen else {"core": CORE, "target": model}
        return Session(name, parameters=dict(chosen), keep_history=False, **where)

    with connect(core=CORE) as model:
        yield lambda name, **parameters: shared_session(name, *sorted(parameters.items()))


def versions(*names: str, **wanted: str) -> list[object]:
    """Every different program. PACKET only changes the example, and `fastest` is another name."""
    return [
        pytest.param(name, chosen, id="-".join([name, *chosen.values()]))
        for name in names
        for chosen in combinations(open_experiment(name).manifest)
        if chosen["IMPL"] != "fastest"
        and chosen.get("PACKET", "none") == "none"
        and wanted.items() <= chosen.items()
    ]


@functools.cache
def model_of(name: str) -> Callable[[dict[str, bytes], Parameters], bytes]:
    return runpy.run_path(str(open_experiment(name).path / "reference.py"))["reference"]


def sealed(name: str, chosen: Parameters, ad_bytes: int, text_bytes: int) -> dict[str, bytes]:
    """Valid inputs of an AEAD, for either direction."""
    rng = random.Random(f"{ad_bytes}/{text_bytes}")
    key_bytes, nonce_bytes = (16, 16) if name == "ascon" else (32, 12)
    sizes = {"key": key_bytes, "nonce": nonce_bytes, "ad": ad_bytes, "data": text_bytes}
    inputs = {field: rng.randbytes(size) for field, size in sizes.items()}
    if chosen["DIRECTION"] == "decrypt":
        inputs["data"] = model_of(name)(inputs, chosen | {"DIRECTION": "encrypt"})
    return inputs


@pytest.mark.parametrize(("name", "chosen"), versions(*AEADS))
def test_an_aead_is_right_around_every_block_boundary(open_cipher, name, chosen):
    session = open_cipher(name, **chosen)
    assert session.run().match
    lengths = [(0, 0), (0, 1), (1, 0), (7, 8), (8, 7), (15, 16), (16, 15), (17, 63), (32, 64)]
    for ad_bytes, text_bytes in [*lengths, (33, 65), (9, 130)]:
        result = session.run(fields=sealed(name, chosen, ad_bytes, text_bytes))
        assert (result.status, result.match) == ("ok", True), (ad_bytes, text_bytes)


@pytest.mark.parametrize(("name", "chosen"), versions(*AEADS, DIRECTION="decrypt"))
def test_a_forgery_is_rejected_in_constant_time(open_cipher, name, chosen):
    session, genuine = open_cipher(name, **chosen), sealed(name, chosen, 5, 21)
    places = [("key", 0), ("nonce", 11), ("ad", 4), *(("data", at) for at in (0, *range(20, 37)))]
    cycles = set()
    for field, at in places:
        forged = bytearray(genuine[field])
        forged[at] ^= 0x80
        result = session.run(fields=genuine | {field: bytes(forged)})
        assert (result.status, result.exit_code, result.output) == ("failed", 1, b"")
        assert result.match
        cycles.add(result.cycles)
    assert len(cycles) == 1


@pytest.mark.parametrize("impl", ["portable", "asm"])
@pytest.mark.parametrize("name", AEADS)
def test_a_copy_leaves_no_plaintext_in_memory_after_a_forgery(name, impl, tmp_path, simulator):
    main = create_experiment(tmp_path / "copy", name).path / "main.c"
    source = main.read_text()
    assert "genuine ? length : 0" in source
    main.write_text(source.replace("genuine ? length : 0", "length"))
    chosen = {"DIRECTION": "decrypt", "IMPL": impl}
    session = Session(main.parent, parameters=chosen, target=simulator)
    inputs = sealed(name, session.configuration.parameters, 5, 70)
    result = session.run(fields=inputs | {"data": inputs["data"][:-16] + bytes(16)})
    assert (result.exit_code, result.output) == (1, bytes(70))


@pytest.mark.parametrize(
    ("name", "chosen"), versions(*AEADS, IMPL="portable") + versions(*AEADS, IMPL="asm")
)
def test_the_longest_and_the_generated_inputs_are_right(open_cipher, name, chosen):
    session = open_cipher(name, **chosen)
    assert session.run(fields=sealed(name, chosen, 1024, 4096)).match
    found = verify(session, random=5)
    forgeries = 2 if chosen["DIRECTION"] == "decrypt" else 0
    assert (found.passed, found.failed, found.rejected) == (5, 0, forgeries)


@pytest.mark.parametrize(("name", "chosen"), versions(*HASH_BLOCK_BYTES))
def test_a_hash_is_right_wherever_its_padding_changes(open_cipher, name, chosen):
    session, block = open_cipher(name, **chosen), HASH_BLOCK_BYTES[name]
    for length in (0, 3, *(block + offset for offset in (-17, -16, -9, -8, -1, 0, 1, block + 2))):
        assert session.run(random.Random(length).randbytes(length)).match, length


@pytest.mark.parametrize(("name", "chosen"), versions("present"))
def test_present_gives_its_specifications_vectors(open_cipher, name, chosen):
    session = open_cipher(name, **chosen)
    for key, plaintext, ciphertext in [
        ("00", "00", "5579c1387b228445"),
        ("ff", "00", "e72c46c0f5945049"),
        ("00", "ff", "a112ffc72f68417b"),
        ("ff", "ff", "3333dcd3213210d2"),
    ]:
        result = session.run(plaintext * 8, fields={"key": key * 10})
        assert (result.output.hex(), result.match) == (ciphertext, True)  # so the model gives it
    assert verify(session, random=20).passed == 20


@pytest.mark.parametrize(
    ("variant", "file"), [("ascon128", "Ascon128v12_KAT.txt"), ("aead128", "AsconAEAD128_KAT.txt")]
)
def test_the_model_of_ascon_gives_the_published_vectors(vectors: Path, variant, file):
    setup, model = open_experiment("ascon").configure({"VARIANT": variant}), model_of("ascon")
    cases = read_cases(vectors / file, setup, setup.interface, {})
    assert len(cases) == 1089
    for case in cases:
        assert [model(case.inputs, setup.parameters)] == [*case.expected.values()]


def test_chacha20_poly1305_gives_the_vector_of_rfc_8439(open_cipher):
    chosen = {"IMPL": "portable", "DIRECTION": "encrypt", "PACKET": "none"}
    assert open_cipher("chacha20-poly1305", **chosen).run().output.hex() == (
        "d31a8d34648e60db7b86afbc53ef7ec2a4aded51296e08fea9e2b5a736ee62d6"
        "3dbea45e8ca9671282fafb69da92728b1a71de0a9e060b2905d6a5b67ecd3b36"
        "92ddbd7f2d778b8c9803aee328091b58fab324e4fad675945585808b4831d7bc"
        "3ff4def08e4b7a9de576d26586cec64b6116"
        "1ae10b594f09e26a7e902ecbd0600691"
    )


def test_poly1305_is_right_at_the_extremes_that_random_keys_never_reach(session_of):
    folder = open_experiment("chacha20-poly1305").path
    files = {name: (folder / name).read_text() for name in ("poly1305.c", "poly1305.h", "words.h")}
    main = """
        #include "poly1305.h"
        int main(void) {
            poly1305 mac;
            poly1305_start(&mac, (const uint32_t *)PROACT_IN);
            poly1305_absorb_padded(&mac, PROACT_IN + 32, proact_input_length() - 32);
            poly1305_finish(&mac, (uint32_t *)PROACT_OUT);
            proact_set_output_length(16);
            return 0;
        }"""
    session = session_of(files | {"main.c": main})
    ones, prime = 2**128 - 1, 2**130 - 5
    around_the_prime = [(1, 0, [ones, ones - less]) for less in range(6)]
    for r, s, blocks in [*around_the_prime, (2, ones, [ones]), (ones, ones, [ones] * 40)]:
        total = 0
        for block in blocks:
            total = (total + block + 2**128) * (r & 0x0FFFFFFC0FFFFFFC0FFFFFFC0FFFFFFF) % prime
        result = session.run(b"".join(n.to_bytes(16, "little") for n in (r, s, *blocks)))
        assert int.from_bytes(result.output, "little") == (total + s) % 2**128


@pytest.mark.parametrize(("name", "chosen"), versions(*ALL))
def test_the_time_does_not_depend_on_the_secrets(open_cipher, name, chosen):
    lengths = [] if name == "present" else [85]
    timing = time_runs(open_cipher(name, **chosen), TimingPlan(runs=16, lengths=lengths, jobs=1))
    assert timing.constant


@pytest.mark.parametrize(
    ("name", "impl", "limit"),
    [
        ("ascon", "portable", 125_000),
        ("ascon", "zbkb_xascon", 47_000),
        ("chacha20-poly1305", "portable", 85_000),
    ],
)
def test_an_ipv6_packet_is_as_fast_as_promised(name, impl, limit):
    core = "ibex" if impl == "portable" else CORE
    with Session(name, parameters={"IMPL": impl, "PACKET": "ipv6"}, core=core) as session:
        result = session.run()
    assert [len(result.inputs[field]) for field in ("ad", "data")] == [40, 1224]
    assert result.match
    assert result.cycles <= limit


@pytest.mark.parametrize("name", ALL)
def test_fastest_tries_the_versions_in_order_of_speed(open_cipher, name):
    experiment = open_experiment(name)
    defaults = experiment.configure().parameters
    impl = experiment.manifest.parameters["IMPL"]
    order = impl.picks["fastest"]
    # A version in C gives way to its counterpart in assembly, which needs the same core.
    in_c = {one: one.removeprefix("asm_").replace("asm", "portable") for one in order}
    assert {*order, *in_c.values(), "fastest"} == {*impl.values}

    def cycles(one: str, *data: bytes) -> int:
        return open_cipher(name, **defaults | {"IMPL": one}).run(*data).cycles

    found = [cycles(one) for one in order]
    assert found == sorted(set(found))
    for one, replaced in in_c.items():
        if one != replaced:
            assert cycles(one) < cycles(replaced)
            assert cycles(one, bytes(4096)) < cycles(replaced, bytes(4096))
    plain = "asm" if "asm" in order else "portable"
    for core, expected in ("ibex", plain), (f"{CORE}+asconcore", order[0]):
        assert experiment.configure({"IMPL": "fastest"}, (), core).parameters["IMPL"] == expected
