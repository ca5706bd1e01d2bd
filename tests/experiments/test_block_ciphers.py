"""The experiment block-ciphers: right in each version and key size, and constant in time."""

import functools
import itertools
import subprocess
import sys
from contextlib import suppress

import pytest

from ibexlab import Session, TimingPlan, connect, create_experiment, open_experiment, run
from ibexlab.experiment.parameters import ForbiddenError, choose
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.verify import verify

NAME = "block-ciphers"
CORE = "ibex+zkn+zks+xascon+xaes+xaddr"
EXPERIMENT = open_experiment(NAME)
VALUES = {name: parameter.values for name, parameter in EXPERIMENT.manifest.parameters.items()}


@pytest.fixture(scope="module")
def open_cipher():
    """Each program is built for all tests at once."""

    @functools.cache
    def shared_session(*chosen):
        return Session(NAME, parameters=dict(chosen), core=CORE, target=model, keep_history=False)

    with connect("model", core=CORE) as model:
        yield lambda **chosen: shared_session(*choose(EXPERIMENT.manifest, chosen).items())


def allowed(name):
    """Each cipher with each value of this parameter that it takes."""
    for cipher, value in itertools.product(VALUES["CIPHER"], VALUES[name]):
        with suppress(ForbiddenError):
            choose(EXPERIMENT.manifest, {"CIPHER": cipher, name: value})
            if value not in ("usual", "fastest"):
                yield cipher, value


def check_round_trip(session):
    assert verify(session, random=6, fields={"data": bytes(range(48))}).passed == 6
    assert time_runs(session, TimingPlan(runs=16, lengths=[16], jobs=1)).constant


@pytest.mark.parametrize(("cipher", "impl"), list(allowed("IMPL")))
def test_each_version_is_right_and_constant_in_time(open_cipher, cipher, impl):
    check_round_trip(open_cipher(CIPHER=cipher, IMPL=impl, DIRECTION="round-trip"))


@pytest.mark.slow
@pytest.mark.parametrize(("cipher", "bits"), list(allowed("KEYSIZE")))
def test_each_key_size_is_right_and_constant_in_time(open_cipher, cipher, bits):
    session = open_cipher(CIPHER=cipher, KEYSIZE=bits, IMPL="fastest", DIRECTION="round-trip")
    assert 8 * len(session.run().inputs["key"]) == int(bits)
    check_round_trip(session)


@pytest.mark.parametrize("cipher", VALUES["CIPHER"])
def test_each_cipher_decrypts_as_its_reference_does(open_cipher, cipher):
    session = open_cipher(CIPHER=cipher, DIRECTION="decrypt")
    assert verify(session, random=4, fields={"data": bytes(range(48))}).passed == 4


def test_idea_takes_as_long_with_factors_of_zero_and_one(open_cipher):
    session = open_cipher(CIPHER="idea", DIRECTION="round-trip")
    words = "0000", "0001", "ffff", "8000"
    results = [session.run(data * 4, fields={"key": key * 8}) for key in words for data in words]
    assert all(result.match for result in results)
    assert len({result.cycles for result in results}) == 1


@pytest.mark.parametrize("direction", ["encrypt", "decrypt"])
@pytest.mark.parametrize(
    ("chosen", "file", "passed"),
    [
        *((f"CIPHER=aria KEYSIZE={bits}", "aria.vec", 3) for bits in (128, 192, 256)),
        ("CIPHER=camellia", "camellia.vec", 7),
        ("CIPHER=camellia KEYSIZE=192", "camellia.vec", 4),
        ("CIPHER=camellia KEYSIZE=256", "camellia.vec", 6),
        ("CIPHER=cast128", "cast128.vec", 43),
        *((f"CIPHER=cast128 KEYSIZE={bits}", "cast128.vec", 1) for bits in range(88, 128, 8)),
        ("CIPHER=gost", "gost_28147.vec", 18),
        ("CIPHER=gost SBOXES=cryptopro", "gost_28147.vec", 10),
        ("CIPHER=hight", "hight.txt", 15),
        ("CIPHER=idea", "idea.vec", 542),
        ("CIPHER=misty1", "misty.vec", 31),
        ("CIPHER=noekeon", "noekeon.vec", 1030),
        ("CIPHER=seed", "seed.vec", 5),
        *((f"CIPHER=simon KEYSIZE={bits}", "simon.txt", 8) for bits in (128, 192, 256)),
        ("CIPHER=tdea KEYSIZE=64", "des.vec", 258),
        ("CIPHER=tdea KEYSIZE=128", "des.vec", 18),
        ("CIPHER=tdea", "des.vec", 39),
    ],
)
def test_the_published_files_pass(open_cipher, vectors, direction, chosen, file, passed):
    parameters = dict(pair.split("=") for pair in chosen.split())
    found = verify(open_cipher(DIRECTION=direction, **parameters), vectors=vectors / file)
    assert (found.passed, found.failed) == (passed, 0)


@pytest.mark.parametrize(
    ("bits", "byte", "ciphertext"),
    [
        (80, "00", "5579c1387b228445"),
        (80, "ff", "3333dcd3213210d2"),
        (128, "00", "96db702a2e6900af"),
        (128, "ff", "628d9fbd4218e5b4"),
    ],
)
def test_present_gives_its_known_answers(open_cipher, bits, byte, ciphertext):
    session = open_cipher(CIPHER="present", KEYSIZE=bits)
    result = session.run(byte * 8, fields={"key": byte * (bits // 8)})
    assert (result.output.hex(), result.match) == (ciphertext, True)


def test_a_round_trip_passes_a_file_of_ciphertexts(open_cipher, vectors):
    session = open_cipher(CIPHER="hight", DIRECTION="round-trip")
    assert verify(session, vectors=vectors / "hight.txt").passed == 15


def test_a_round_trip_shows_a_fault_in_decryption_alone(tmp_path):
    create_experiment(tmp_path / "mine", template=NAME)
    source = tmp_path / "mine" / "ciphers" / "gost" / "gost.c"
    chosen = {"CIPHER": "gost", "DIRECTION": "round-trip"}
    assert run(tmp_path / "mine", parameters=chosen).match
    source.write_text(source.read_text().replace("run(schedule, 1,", "run(schedule, 2,"))
    assert run(tmp_path / "mine", parameters=chosen).match is False


def test_the_tables_are_those_of_the_generator():
    script = "import generate as g; print(*map(g.header, sorted(g.TABLES)), sep='', end='')"
    made = subprocess.check_output([sys.executable, "-Bc", script], cwd=EXPERIMENT.path, text=True)
    assert made == "".join(
        path.read_text() for path in sorted(EXPERIMENT.path.glob("ciphers/*/tables.h"))
    )
