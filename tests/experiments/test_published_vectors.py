"""The published files, unchanged, against programs that run on the chip."""

import hashlib

import pytest

from ibexlab import Session, create_experiment, open_experiment, verify
from ibexlab.experiment.vectors.cases import read_cases
from ibexlab.measure.verify import NothingToRunError

CCM = "aes-ccm"


def parameters(text):
    return dict(pair.split("=") for pair in text.split())


@pytest.mark.parametrize(
    ("program", "chosen", "file", "passed", "skipped"),
    [
        ("aes", "", "ECBGFSbox128.rsp", 7, 7),
        ("aes", "DIRECTION=decrypt", "ECBGFSbox128.rsp", 7, 7),
        ("aes", "KEYSIZE=192", "ECBMMT192.rsp", 1, 19),
        ("aes", "KEYSIZE=192 MODE=ecb", "ECBMMT192.rsp", 10, 10),
        ("aes", "MODE=cbc", "CBCMMT128.rsp", 10, 10),
        ("aes", "MODE=cbc KEYSIZE=256 DIRECTION=decrypt", "CBCMMT256.rsp", 10, 10),
        ("sha256", "", "SHA256ShortMsg.rsp", 65, 0),
        ("sha512", "", "SHA512ShortMsg.rsp", 129, 0),
        ("sha3-256", "", "ShortMsgKAT_SHA3-256.txt", 256, 0),
        (CCM, "", "VPT128.rsp", 250, 0),
        (CCM, "DIRECTION=decrypt", "VPT128.rsp", 250, 0),
        (CCM, "TAG=4", "DVPT128.rsp", 40, 200),
        (CCM, "DIRECTION=decrypt", "DVPT128.rsp", 120, 120),
        (CCM, "DIRECTION=decrypt TAG=4", "DVPT128.rsp", 120, 120),
        ("ascon", "", "Ascon128v12_KAT.txt", 1089, 0),
        ("ascon", "VARIANT=aead128 DIRECTION=decrypt", "AsconAEAD128_KAT.txt", 1089, 0),
    ],
)
def test_a_right_program_passes(simulator, vectors, program, chosen, file, passed, skipped):
    found = verify(program, vectors=vectors / file, parameters=parameters(chosen), target=simulator)
    assert (found.passed, found.failed, found.skipped) == (passed, 0, skipped)


@pytest.mark.parametrize(
    ("program", "chosen", "file", "reason"),
    [
        ("aes", "", "ECBMCT128.rsp", "200 because Monte Carlo"),
        ("aes", "", "ECBMMT192.rsp", "key takes 16 bytes"),
        ("aes", "", "CBCMMT128.rsp", "file is for CBC"),
        ("aes", "MODE=cbc", "ECBGFSbox128.rsp", "file is for ECB"),
        ("aes", "", "VPT128.rsp", "file is for CCM"),
        ("sha256", "", "SHA512ShortMsg.rsp", "file is for SHA-512"),
        ("sha256", "", "ShortMsgKAT_SHA3-256.txt", "file is for SHA3-256"),
        ("sha256", "", "ECBGFSbox128.rsp", "file is for ECB"),
        (CCM, "TAG=4", "VPT128.rsp", "needs TAG=16"),
    ],
)
def test_a_file_for_something_else_is_an_error(simulator, vectors, program, chosen, file, reason):
    with pytest.raises(NothingToRunError, match=reason):
        verify(program, vectors=vectors / file, parameters=parameters(chosen), target=simulator)


def test_accepting_a_forgery_fails(simulator, vectors, tmp_path):
    file = vectors / "DVPT128.rsp"
    main = create_experiment(tmp_path, CCM).path / "main.c"
    main.write_text(main.read_text().replace("return !authentic;", "return 0;"))
    found = verify(tmp_path, vectors=file, parameters={"DIRECTION": "decrypt"}, target=simulator)
    assert (found.passed, found.failed, found.rejected) == (40, 80, 0)
    first = found.failures[0]
    assert "must reject" in first.message
    assert first.record == "[Alen = 0, Plen = 0, Nlen = 7, Tlen = 16] Count = 16"
    assert file.read_text().splitlines()[first.line - 1] == "Count = 16"


def test_a_tag_length_that_nothing_settles_is_not_guessed(tmp_path, vectors):
    manifest = create_experiment(tmp_path, CCM).manifest_path
    manifest.write_text(manifest.read_text().replace('{ TAG = "Tlen" }', "{}"))
    setup = open_experiment(tmp_path).configure()
    entries = read_cases(vectors / "DVPT128.rsp", setup, setup.interface, {})
    assert {entry.reason for entry in entries} == {
        "the records differ in tlen, and no parameter or field has that name"
    }


def test_a_message_beyond_the_buffers_is_hashed_alike_everywhere(simulator, tmp_path):
    manifest = create_experiment(tmp_path / "copy", "sha256").path / "experiment.toml"
    manifest.write_text(manifest.read_text().replace("reference.py:reference", "host"))
    (manifest.parent / "reference.py").unlink()
    message = bytes(range(256)) * 8
    result = Session(manifest.parent, target=simulator).run(message)
    assert (result.output, result.match) == (hashlib.sha256(message).digest(), True)
