"""Upstream folders on the simulator, against models in Python."""

import shutil

import pytest

import ibexlab
from ibexlab import InputError, Session, TimingPlan
from ibexlab.experiment.generate import completed
from ibexlab.traces import Campaign, CaptureOptions, CapturePlan, capture_traces, resume_capture
from upstream import toy_schemes as toys
from upstream.toy_schemes import AEAD, HASH, KEM, KEM_FOLDER, SIGN, edited, inside

ON_THE_MODEL = {"target": "model"}
DECRYPT = {"DIRECTION": "decrypt"}


def verify(folder, parameters=None, **options):
    return ibexlab.verify(folder, parameters=parameters, jobs=1, **ON_THE_MODEL, **options)


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """Each scheme with its known answers. Tests that leave it alone share what is compiled."""
    root = tmp_path_factory.mktemp("schémas partagés")
    files = inside("aead", AEAD | {"kat.txt": toys.aead_kat()})
    files |= inside("kem", KEM | {"kat.rsp": toys.nist_kat(toys.kem_record)})
    files |= inside("sign", SIGN | {"kat.rsp": toys.nist_kat(toys.sign_record)})
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def test_an_aead_runs_and_its_folder_stays_as_it_was(shared):
    folder = shared / "aead"
    fields = {"key": b"keys", "nonce": b"no", "ad": b"head"}
    result = ibexlab.run(folder, b"message", fields=fields, **ON_THE_MODEL)
    assert result.output == toys.seal(**fields, data=b"message")
    assert result.match
    assert [window.name for window in result.windows] == ["encrypt"]
    assert {file.name for file in folder.iterdir()} == {*AEAD, "kat.txt"}


def test_a_hash_runs(make_experiment):
    assert ibexlab.run(make_experiment(HASH), b"abc", **ON_THE_MODEL).output == toys.mix(b"abc")


@pytest.mark.parametrize("parameters", [{}, DECRYPT])
def test_an_aead_passes_its_kat_file(shared, parameters):
    folder = shared / "aead"
    checked = verify(folder, parameters, vectors=folder / "kat.txt")
    assert (checked.passed, checked.failed, checked.from_file) == (6, 0, 6)


@pytest.mark.slow
def test_decryption_gets_ciphertexts_and_forgeries(make_experiment):
    checked = verify(make_experiment(AEAD), DECRYPT, random=20)
    assert (checked.ok, checked.passed, checked.rejected) == (True, 20, 10)


@pytest.mark.slow
@pytest.mark.parametrize("check", ["0", "memcmp(tag, c + *mlen, 3)"])
def test_a_weak_check_of_the_tag_fails_though_the_reference_is_the_same_c(make_experiment, check):
    folder = make_experiment(edited(AEAD, "memcmp(tag, c + *mlen, 4)", check))
    assert verify(folder, DECRYPT, random=20).failed


def test_without_a_reference_the_simulator_makes_the_ciphertext(make_experiment):
    folder = make_experiment(AEAD | {"unused.S": "nop\n"})
    with Session(folder, parameters=DECRYPT, **ON_THE_MODEL) as session:
        assert session.reference is None
        inputs = completed(session.configuration, session.program.interface, 0, {"key": b"keys"})
        result = session.run(fields=inputs)
    assert inputs["data"] == toys.seal(b"keys", b"\0\1", bytes(range(16)), result.output)
    assert len(result.output) == 16


@pytest.mark.parametrize("operation", ["all", "keypair", "decapsulate"])
def test_a_kem_passes_a_file_made_with_nists_generator(shared, operation):
    root = shared / "kem"
    checked = verify(root / KEM_FOLDER, {"OPERATION": operation}, vectors=root / "kat.rsp")
    assert (checked.passed, checked.failed) == (3, 0)
    assert checked.compared_bytes == 3 * {"all": 33, "keypair": 24, "decapsulate": 4}[operation]


@pytest.mark.parametrize("operation", ["all", "keypair", "open"])
def test_a_signature_passes_a_file_made_with_nists_generator(shared, operation):
    folder = shared / "sign"
    checked = verify(folder, {"OPERATION": operation}, vectors=folder / "kat.rsp")
    assert (checked.passed, checked.failed) == (3, 0)
    assert checked.compared_bytes == 3 * {"all": 55, "keypair": 16, "open": 33}[operation]


@pytest.mark.slow
def test_nists_generator_stays_out_of_the_windows(make_experiment):
    result = ibexlab.run(make_experiment(KEM) / KEM_FOLDER, **ON_THE_MODEL)
    assert [window.name for window in result.windows] == ["keypair", "encapsulate", "decapsulate"]
    assert result.cycles < 2000  # one block of its AES takes more


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "parameters", "rejected"),
    [
        (KEM, {"OPERATION": "encapsulate"}, 0),
        (KEM, {"OPERATION": "decapsulate", "CIPHERTEXTS": "mixed"}, 0),
        (SIGN, {"OPERATION": "sign"}, 0),
        (SIGN, {"OPERATION": "open"}, 4),
    ],
)
def test_each_operation_gets_valid_inputs(make_experiment, files, parameters, rejected):
    folder = make_experiment(files) / (KEM_FOLDER if files is KEM else "")
    checked = verify(folder, parameters, random=8)
    assert (checked.ok, checked.rejected) == (True, rejected)


def test_generated_ciphertexts_are_for_one_key(shared):
    folder, parameters = shared / "kem" / KEM_FOLDER, {"OPERATION": "decapsulate"}
    chosen = ibexlab.open_experiment(folder).configure(parameters)
    first, second = (completed(chosen, chosen.interface, seed, {}) for seed in (0, 1))
    assert first["sk"] == second["sk"] == toys.kem_record(bytes(range(48)))["sk"]
    assert first["ct"] != second["ct"]


def test_a_kem_whose_secrets_differ_fails(make_experiment):
    root = make_experiment(edited(KEM, "put(own, mix(1, sk, 20))", "put(own, mix(1, sk, 19))"))
    result = ibexlab.run(root / KEM_FOLDER, **ON_THE_MODEL)
    assert not result.passed
    assert "both_have_the_same_secret" in result.log + result.error.cause


@pytest.mark.slow
def test_a_signature_that_accepts_anything_fails(make_experiment):
    folder = make_experiment(edited(SIGN, "memcmp(tag, sm, 4)", "0"))
    assert verify(folder, random=2).failed == 2
    with pytest.raises(InputError, match="accepts a signed message with a flipped bit"):
        verify(folder, {"OPERATION": "open"}, random=2)


def test_a_flag_that_changes_the_sizes_is_refused(make_experiment):
    with pytest.raises(ibexlab.BuildError, match="does not have the size"):
        ibexlab.build(make_experiment(SIGN), flags=["-DLEVEL=2"])


@pytest.mark.slow
def test_a_sweep_goes_on_past_broken_implementations(make_experiment):
    folder = make_experiment(
        inside("ref", HASH)
        | inside("wrong", edited(HASH, "16777619u", "3"))
        | inside("syntax", HASH | {"more.c": "\nint ?;"})
        | inside("sizeless", HASH | {"api.h": "#define CRYPTO_BYTES many"})
        | inside("headless", {"hash.c": HASH["hash.c"]})
        | inside("avx2", HASH)
        | inside("simd", HASH | {"architectures": "amd64\nx86\n"})
    )
    swept = ibexlab.sweep(folder, "implementations", ibexlab.SweepOptions(jobs=1, **ON_THE_MODEL))
    statuses = {cell["IMPL"]: cell["status"] for cell in swept.records()}
    errors = dict.fromkeys(["syntax", "sizeless", "headless", "avx2", "simd"], "error")
    assert statuses == {"ref": "ok", "wrong": "mismatch"} | errors
    for words in "written for avx2", "written for amd64, x86", "no api.h", "is many", "more.c":
        assert words in str(swept.to_json())


@pytest.mark.slow
def test_time_and_profile(make_experiment):
    folder = make_experiment(AEAD)
    assert ibexlab.time(folder, TimingPlan(runs=8), **ON_THE_MODEL).constant
    early_exit = ibexlab.time(folder, TimingPlan(runs=8), parameters=DECRYPT, **ON_THE_MODEL)
    assert not early_exit.constant
    profile = ibexlab.profile(folder, **ON_THE_MODEL)
    assert "crypto_aead_encrypt" in str(profile.to_json()["functions"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "inner", "parameters"),
    [
        (inside("ref", AEAD) | inside("asm", AEAD | {"unused.S": "nop\n"}), "asm", DECRYPT),
        (KEM, KEM_FOLDER, {"OPERATION": "decapsulate"}),
    ],
)
def test_a_campaign_resumes_without_the_folder(make_experiment, tmp_path, files, inner, parameters):
    root, out = make_experiment(files), tmp_path / "campaign"
    first = capture_traces(
        root / inner, out, CapturePlan(), CaptureOptions(4), parameters=parameters, **ON_THE_MODEL
    )
    assert "outside the campaign" not in str(first.to_json())
    shutil.rmtree(root)
    resume_capture(out, CaptureOptions(8), **ON_THE_MODEL)
    assert Campaign(out).rows == 8
