"""Verdicts on files in the libraries' formats, and the parameters that they suggest."""

import json

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESCCM

from ibexlab.measure.session import Session
from ibexlab.measure.verify import NoVerdictError, verify

MANIFEST = """
vectors = { algorithm = "TOY", direction = "decrypt" }
[inputs]
data = { size = 2, primary = true }
[outputs]
result.size = 1
"""
# A ciphertext is the plaintext, and its tag is the same byte again.
PROGRAM = """

int main(void) { proact_out.result[0] = proact_in.data[0] ^ %d; return %s; }
"""
CHECKS_TAG = "proact_in.data[0] != proact_in.data[1]"


def wycheproof(path, algorithm, tests, **group):
    numbered = [{"tcId": index, **test} for index, test in enumerate(tests, 1)]
    content = {"algorithm": algorithm, "testGroups": [group | {"tests": numbered}]}
    path.write_text(json.dumps(content))
    return path


def checked(experiment, vectors, **parameters):
    with Session(experiment, parameters=parameters, target="model") as session:
        try:
            return verify(session, vectors=vectors, jobs=1)
        except NoVerdictError as error:
            return error.verification


@pytest.mark.parametrize(
    ("flip", "exit_code", "results", "ok"),
    [
        (0, CHECKS_TAG, ["valid", "invalid", "acceptable"], True),
        (0, "0", ["valid", "invalid"], False),
        (0, "1", ["valid", "invalid"], False),
        (0, "0", ["acceptable"], True),
        (1, "0", ["acceptable"], False),
        (0, "1", ["acceptable"], False),
    ],
)
def test_only_a_right_program_passes(make_experiment, tmp_path, flip, exit_code, results, ok):
    folder = make_experiment({"experiment.toml": MANIFEST, "main.c": PROGRAM % (flip, exit_code)})
    tests = [
        {"msg": "07", "ct": "07", "tag": "07" if result == "valid" else "08", "result": result}
        for result in results
    ]
    outcome = checked(folder, wycheproof(tmp_path / "v.json", "TOY", tests))
    assert outcome.ok == ok
    excused = any("acceptable" in gap.cause for gap in outcome.gaps)
    assert excused == (exit_code == CHECKS_TAG)


def test_a_tag_is_not_taken_for_the_parameter_of_that_name(tmp_path):
    key, nonce = bytes(range(16)), bytes(12)
    sealed = AESCCM(key, 8).encrypt(nonce, b"a", None)
    test = {"key": key, "iv": nonce, "msg": b"a", "ct": sealed[:1], "tag": sealed[1:]}
    tests = [{name: value.hex() for name, value in test.items()} | {"result": "valid"}]
    file = wycheproof(tmp_path / "v.json", "AES-CCM", tests, tagSize=64)
    outcome = checked("aes-ccm", file)
    assert outcome.to_json()["fits"] == [{"parameters": {"TAG": "8"}, "records": 1}]
    assert "fits TAG=8 (1 record)" in outcome.verdict.detail
    assert checked("aes-ccm", file, TAG=8).ok


def test_a_table_that_fails_is_found_to_fit_the_other_direction(tmp_path):
    key, block = bytes(range(16)), bytes(range(16, 32))
    opened = Cipher(algorithms.AES(key), modes.ECB()).decryptor().update(block)
    file = tmp_path / "v.csv"
    file.write_text(f"key,data,result\n{key.hex()},{block.hex()},{opened.hex()}\n")
    outcome = checked("aes", file)
    assert (outcome.failed, list(map(str, outcome.fits))) == (1, ["DIRECTION=decrypt"])
    file.write_text(f"key,data,result\n{key.hex()},{block.hex()},{block.hex()}\n")
    assert checked("aes", file).fits == []
