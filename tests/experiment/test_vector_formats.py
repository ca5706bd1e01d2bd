"""The formats that name their algorithm, from text to what is run. Nothing is built here."""

import json
import random
import re

import pytest

from experiment.vector_formats import WRITERS, Record
from ibexlab import InputError, open_experiment
from ibexlab.base import paths
from ibexlab.experiment.vectors.cases import Skipped, read_cases
from ibexlab.experiment.vectors.records import FORMATS

FIELDS = """
[inputs]
key.size = 2
data = { max_size = 8, primary = true }
[outputs]
result.max_size = 12
"""
TOY = 'vectors = { algorithm = "TOY", mode = "ECB" }' + FIELDS
OPENS = 'vectors = { algorithm = "TOY", direction = "decrypt", tag_bytes = 1 }' + FIELDS.replace(
    "[outputs]", "ad.max_size = 4\n[outputs]"
)
HASH = 'vectors.mode = "SHA-256"\n[inputs]\ndata.max_size = 8\n[outputs]\nresult.size = 1'
ONE = [Record(b"\x00\xa1", b"\x01", b"\x0b\x0c")]
each_format = pytest.mark.parametrize("name", WRITERS)


@pytest.fixture
def read(tmp_path):
    """Each record as its inputs and its answer in hex, or as the reason for skipping it."""

    def brief(entry):
        if isinstance(entry, Skipped):
            return entry.reason
        answer = "reject" if entry.must_fail else b"".join(entry.expected.values()).hex()
        return (*(value.hex() for value in entry.inputs.values()), answer)

    def read(text, name="v.txt", manifest=TOY):
        (tmp_path / "experiment.toml").write_text(manifest)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        setup = open_experiment(tmp_path).configure()
        return list(map(brief, read_cases(tmp_path / name, setup, setup.interface, {})))

    return read


@each_format
def test_random_records_come_back_however_they_are_saved(read, name):
    for seed in range(12):
        chance = random.Random(seed)
        records = [
            Record(*(chance.randbytes(size) for size in (2, chance.randint(1, 8), 8)))
            for _ in range(chance.randint(1, 5))
        ]
        text = chance.choice([str, str.upper, str.lower])(WRITERS[name]("TOY", records))
        text = text.replace("\n", chance.choice(["\n", "\r\n", "\r"]))
        saved = text.encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))
        assert read(saved, name) == [tuple(map(bytes.hex, each)) for each in records], seed


@each_format
def test_random_damage_gives_cases_or_an_error_that_names_the_file(read, name):
    text, refused = WRITERS[name]("TOY", ONE * 2), 0
    for seed in range(60):
        chance = random.Random(seed)
        at = chance.randrange(len(text))
        insert = chance.choice(["", "\n", "\n\n", '"', "=", ":", "[", "}", "\\", "é", "null", "9"])
        try:
            read(text[:at] + insert + text[at + chance.choice([0, 1, 9, 999]) :], name)
        except InputError as error:
            assert error.file.name == name, seed
            refused += 1
    assert refused


@each_format
def test_plaintext_and_ciphertext_change_places_to_decrypt(read, name):
    manifest = TOY.replace("{ algorithm", '{ direction = "decrypt", algorithm')
    assert read(WRITERS[name]("TOY", ONE), name, manifest) == [("00a1", "0b0c", "01")]


@each_format
@pytest.mark.parametrize("other", ["TOYS", "TOY-24", "X-TOY"])
def test_another_algorithm_is_skipped(read, name, other):
    (reason,) = read(WRITERS[name](other, ONE), name)
    assert reason.startswith(f"the record is for {other}")


@each_format
def test_bad_hex_is_refused_with_its_line(read, name):
    text = WRITERS[name]("TOY", ONE).replace("0b0c", "0b0z")
    with pytest.raises(InputError) as refusal:
        read(text, name)
    place = text.rindex("{\n") if name.endswith("json") else text.index("0b0z")
    assert refusal.value.line == text.count("\n", 0, place) + 1


def test_an_unknown_format_is_refused_with_the_list_that_the_manual_has(read):
    for text in "<vectors/>", '{"vectors": []}':
        with pytest.raises(InputError) as refusal:
            read(text)
        assert ", ".join(FORMATS) in refusal.value.remedy
    manual = (paths.EXPERIMENTS.parent / "docs/vectors.md").read_text().split("\n## ")[1]
    assert re.findall(r"(?m)^\| ([^|]+) \|", manual)[1:] == list(FORMATS)


def test_without_a_name_one_algorithm_is_run_and_several_are_not(read):
    first, second = (WRITERS["v.vec"](name, ONE) for name in ("ONE", "TWO"))
    assert read(first, "v.vec", FIELDS) == [("00a1", "01", "0b0c")]
    assert all("vectors.algorithm" in reason for reason in read(first + second, "v.vec", FIELDS))


def test_a_record_with_a_tweak_is_skipped(read):
    text = "[TOY-16]\nKey = 00a1\nTweak = 07\nIn = 01\nOut = 02\n"
    assert read(text, "v.vec") == ["the record has tweak, which the program does not take"]


def test_openssl_has_forgeries_pieces_and_no_aad(read):
    record = "Cipher = TOY\nKey = 00a1\nPlaintext = 01\nCiphertext = 02\nTag = {}\n{}\n\n"
    text = "".join(
        record.format(*rest)
        for rest in [
            ("ee", ""),
            ("ee", 'AAD = 05\nAAD = "a"'),
            ("ef", "Operation = DECRYPT\nResult = CIPHERFINAL_ERROR"),
            ("eeee", ""),
        ]
    )
    assert read(text, manifest=OPENS) == [
        ("00a1", "02ee", "", "01"),
        ("00a1", "02ee", "0561", "01"),
        ("00a1", "02ef", "", "reject"),
        "the record's tag does not have the program's 1 bytes",
    ]


@pytest.mark.parametrize(
    "text",
    [
        'Digest = SHA2-256\nInput = "ab"\nNcopy = {}\nOutput = 07\n',
        'AlgorithmType: MessageDigest\nName: SHA-256\nMessage: r{} "ab"\nDigest: 07\nTest: Verify',
        "Primitive Name: Sha-2\nHash size: 256 bits\nTest vectors -- set 1\nSome words:\n"
        'Set 1, vector#0:\nmessage={} times "ab"\nhash=07',
    ],
)
def test_repetitions_are_written_out_up_to_a_limit(read, text):
    assert read(text.format(2), manifest=HASH) == [("61626162", "07")]
    assert "more than 1 MB" in read(text.format(10**8), manifest=HASH)[0]


def test_a_wrong_digest_is_not_demanded_of_a_program_that_only_hashes(read):
    text = "AlgorithmType: MessageDigest\nName: SHA-256\nMessage: 01\nDigest: 07\nTest: NotVerify"
    assert "forgery" in read(text, manifest=HASH)[0]


def test_no_answer_of_nessie_or_cryptopp_goes_unmentioned(read):
    text = WRITERS["v.test-vectors"]("TOY", ONE)
    assert "chains" in read(text.rstrip() + "\n Iterated 100 times=0708")[1]
    with pytest.raises(InputError, match="line 8: decrypted differs"):
        read(text.replace("decrypted=01", "decrypted=02"))
    cut = WRITERS["v.txt"]("TOY", ONE).removesuffix("Test: Encrypt\n")
    assert read(cut) == ["no line Test: follows the answer"]


def test_an_acvp_prompt_is_joined_with_its_results_by_number(read, tmp_path):
    def half(tests, **group):
        groups = [{"tgId": 1, **group, "tests": tests}]
        return json.dumps([{"acvVersion": "1.0"}, {"algorithm": "TOY", "testGroups": groups}])

    asked = [{"tcId": n, "key": "00a1", "ct": f"0{n}ee"} for n in (1, 2)]
    prompt = half(asked, direction="decrypt", tagLen=8)
    answers = [{"tcId": 2, "testPassed": False}, {"tcId": 1, "pt": "07"}]
    with pytest.raises(InputError, match=r"expectedResults\.json is not beside it"):
        read(prompt, "prompt.json", OPENS)
    both = [("00a1", "01ee", "", "07"), ("00a1", "02ee", "", "reject")]
    assert read(half(answers), "expectedResults.json", OPENS) == both[::-1]
    assert read(prompt, "prompt.json", OPENS) == both
    (tmp_path / "expectedResults.json").write_text(half(answers[:1]))
    with pytest.raises(InputError, match="lacks tgId 1, tcId 1"):
        read(prompt, "prompt.json", OPENS)


def test_json_with_two_answers_under_one_key_is_refused(read):
    text = WRITERS["v.json"]("TOY", ONE).replace('"ct"', '"CT": "ffff", "ct"')
    with pytest.raises(InputError, match="a key twice"):
        read(text, "v.json")


@pytest.mark.parametrize("opening", ["// from the project's site", "```json"])
def test_json_below_another_line_is_refused_at_that_line(read, opening):
    with pytest.raises(InputError, match="line 1: the JSON is damaged"):
        read(f"{opening}\n{WRITERS['v.json']('TOY', ONE)}", "v.json")
