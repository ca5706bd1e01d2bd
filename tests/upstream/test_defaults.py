"""What the commands do with an upstream folder when they are told nothing more."""

import pytest

import ibexlab
from ibexlab.measure.sweep.plan import chosen_plans
from upstream.toy_schemes import AEAD, HASH, aead_kat, edited, inside

KAT = {"LWC_AEAD_KAT_32_16.txt": aead_kat()}


def test_a_wrong_algorithm_fails_its_kat_file_and_passes_itself_with_a_caveat(make_experiment):
    folder = make_experiment(edited(AEAD, "16777619u", "3") | KAT)
    assert ibexlab.verify(folder, target="model").failed == 6
    checked = ibexlab.verify(folder, random=4, target="model")
    assert checked.ok
    assert "shares the algorithm's mistakes" in checked.gaps[0].cause
    assert checked.gaps[0] in ibexlab.run(folder, target="model").warnings


@pytest.mark.slow
def test_a_decryption_needs_no_input(make_experiment):
    folder, options = make_experiment(AEAD), {"parameters": {"DIRECTION": "decrypt"}}
    result = ibexlab.run(folder, target="model", **options)
    assert (result.passed, len(result.output)) == (True, 16)
    assert ibexlab.profile(folder, target="model", **options).cycles == result.cycles


def test_a_sweep_ranges_over_the_implementations(make_experiment):
    opened = ibexlab.open_experiment(make_experiment(inside("a", HASH) | inside("b", HASH)))
    assert list(chosen_plans(opened, ibexlab.Plan())[0].parameters["IMPL"]) == ["a", "b"]
    assert list(chosen_plans(opened, ibexlab.Plan({"impl": ["b"]}))[0].parameters) == ["impl"]


@pytest.mark.slow
def test_a_sweep_checks_each_cell_against_its_kat_file(make_experiment):
    wrong = edited(AEAD, "16777619u", "3")
    files = inside("right/ref", AEAD | KAT) | inside("wrong/ref", wrong | KAT)
    folder = make_experiment(files | inside("bare/ref", wrong))
    swept = ibexlab.sweep(folder, "implementations", ibexlab.SweepOptions("model", jobs=1))
    statuses = {cell["IMPL"]: cell["status"] for cell in swept.records()}
    assert statuses == {"right/ref": "ok", "wrong/ref": "mismatch", "bare/ref": "ok"}
    assert "_32_16.txt (6 records or more) or, where it has no such file, the" in str(swept)
    warned = {row.cell.parameters["IMPL"] for row in swept[0].rows if row.measurement.warnings}
    assert "bare/ref" in warned
    assert "right/ref" not in warned


def test_verify_runs_the_kat_file_on_the_functions_that_nists_benchmarks_name(make_experiment):
    files = edited(edited(AEAD, "CRYPTO_NAMESPACE(encrypt)", "seal"), "crypto_aead_decrypt", "undo")
    files["lwc_crypto_aead.c"] = (
        'aead_ctx c = {\n"toy", "ref", 4, 2, CRYPTO_ABYTES,\nseal,\nundo\n};'
    )
    folder = make_experiment(files | KAT)
    for direction in "encrypt", "decrypt":
        checked = ibexlab.verify(folder, parameters={"DIRECTION": direction}, target="model")
        assert (checked.ok, checked.passed, checked.from_file) == (True, 6, 6)
        assert "same C" not in str(checked)
