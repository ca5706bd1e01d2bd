"""Each analysis says what it compared and how that was captured, or gives no verdict."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import trsfile
import zarr

from calling import ibexlab
from campaigns import (
    LEAK_IN_CYCLE_20,
    answer,
    assembly,
    checked,
    column,
    contents,
    read_hdf5,
    read_npz,
    read_trs,
    record,
    refusal,
)
from ibexlab import InputError, Session, traces
from ibexlab.traces import Campaign, attack_aes, export_traces, signal_to_noise, t_test
from ibexlab.traces.plan import CORE_SIGNALS, SIGNALS

TWO_CLASSES = {"kind": "fixed-vs-random"}
TESTS = [[], ["--order", 2], ["--pairs"]]


def reports_of(folder, experiment):
    """The text and the JSON of every command."""
    for command in (
        ["capture", experiment, "--out", folder, "--resume"],
        *(["analyze", folder, statistic] for statistic in ("ttest", "snr", "cpa")),
        ["export", folder, folder.parent / "c.npz"],
    ):
        summary = ibexlab(*command, "--json")[1]
        json.dumps(summary, allow_nan=False)
        yield " ".join(ibexlab(*command)[1].split()), summary


def exported_settings(campaign):
    for suffix, read in {"npz": read_npz, "h5": read_hdf5, "trs": read_trs}.items():
        export_traces(campaign, path := campaign.folder.with_suffix(f".{suffix}"))
        yield json.loads(read(path)[2])


@pytest.mark.slow
def test_settings_and_warnings_reach_every_report_and_export(make_experiment, tmp_path):
    experiment = make_experiment(
        checked("la a3, proact_in_data\nlw a2, 1(a3)\n.rept 9; nop; .endr")
    )
    options = "--rng zero --seed 77 --noise 2.5 --weight load=3 --decimate 2 --cycles 1:9"
    options += " --flags=-DMINE --field key=01020304 --vary data[1:2] --plan fixed-vs-random"
    answer(
        "capture",
        experiment,
        "--out",
        tmp_path / "c",
        "--traces",
        600,
        "--input",
        "00000000",
        *options.split(),
    )
    for text, summary in reports_of(tmp_path / "c", experiment):
        for words in (
            *("rng zero", "seed 77", "noise 2.5", "load=3", "decimated by 2", "1:9", "-DMINE"),
            *("key=01020304", "data[1:2]", "fixed-vs-random", "on ibex", "misaligned access"),
        ):
            assert words in text
        assert (summary["provenance"]["rng"], summary["plan"]["noise"]) == ("zero", 2.5)
        assert sum("misaligned access" in warning for warning in summary["warnings"]) == 1
    for settings in exported_settings(Campaign(tmp_path / "c")):
        assert "rng zero" in str(settings["summary"])
        assert "misaligned access" in settings["warnings"][0]


def test_a_warning_of_a_row_after_the_pilots_is_kept(session_of, tmp_path):
    inputs = tmp_path / "inputs.txt"
    inputs.write_text("00000000\n" * 120 + "01000000\n" * 2)
    session = session_of(checked("la a3, proact_in_data\nadd a3, a3, a1\nlw a2, 0(a3)"))
    (warning,) = record(session, tmp_path / "c", None, inputs_file=inputs).warnings
    assert warning.startswith("First in row 120: A misaligned access")


def test_settings_too_long_for_one_trs_parameter_are_kept(session_of, tmp_path):
    manifest = "inputs.table = { size = 17000 }\n"
    fields = {"table": "ab" * 17000}
    campaign = record(session_of(assembly("nop", manifest)), tmp_path / "c", 2, fields=fields)
    export_traces(campaign, tmp_path / "c.trs")
    with trsfile.open(str(tmp_path / "c.trs")) as file:
        of_set = file.get_header(trsfile.Header.TRACE_SET_PARAMETERS)
    text = "".join(of_set[f"IBEXLAB:SETTINGS:{part}"].value for part in (1, 2))
    assert json.loads(text)["plan"]["fields"] == fields


def test_each_result_says_what_it_compared(make_experiment, tmp_path):
    experiment, out = make_experiment(LEAK_IN_CYCLE_20), tmp_path / "c"
    live = answer("capture", experiment, "--out", out, "--traces", 700, "--plan", "fixed-vs-random")
    fixed = int(column(Campaign(out), "fixed").sum())
    assert live["classes"] == {"fixed": fixed, "random": 700 - fixed}
    assert (live["points"], live["no_verdict"]) == (40, None)
    said = {
        "ttest": f"700 traces ({fixed} fixed, {700 - fixed} random), samples 30:40 of 40",
        "snr": f"{700 - fixed} traces, samples 30:40 of 40, {fixed} of the fixed class left out",
    }
    for statistic, words in (said | {"cpa": said["snr"]}).items():
        text = ibexlab("analyze", out, statistic, "--samples", "30:999")[1]
        assert words in " ".join(text.split())


@pytest.mark.parametrize(
    ("window", "traces", "plan", "why"),
    [
        ("nop", 1, {}, "needs at least"),
        ("nop", 12, {}, "needs at least"),
        ("nop; nop", 60, {"noise": 0}, "same in every trace"),
        ("mv a2, a1", 60, {"weights": dict.fromkeys(CORE_SIGNALS, 0)}, "Every weight"),
    ],
)
def test_a_t_test_that_could_find_nothing_gives_no_verdict(
    session_of, tmp_path, window, traces, plan, why
):
    session = session_of(checked(window), rng="zero")
    plan = {"vary": ["key"], **plan}
    folder = record(session, tmp_path / "c", traces, **TWO_CLASSES, **plan).folder
    for options in TESTS:
        assert why in refusal("analyze", folder, "ttest", *options)
    resume = "capture", session.configuration.experiment.path, "--out", folder, "--resume"
    done = answer(*resume)
    assert why in done["no_verdict"] and "no verdict" in done["verdict"]


def test_classes_that_hold_the_same_input_give_no_verdict(session_of, tmp_path):
    inputs = tmp_path / "inputs.txt"
    inputs.write_text("00000000\n" * 80 + "ffffffff\n")
    session = session_of(LEAK_IN_CYCLE_20)
    campaign = record(session, tmp_path / "c", 80, **TWO_CLASSES, inputs_file=inputs)
    assert "another input than the fixed" in refusal("analyze", campaign.folder, "ttest")


def test_classes_that_differ_in_length_do_not_pass_on_their_common_start(session_of, tmp_path):
    loop = "andi a2, a1, 15\n1: addi a2, a2, -1\nbgez a2, 1b"
    campaign = record(session_of(checked(loop)), tmp_path / "c", 100, **TWO_CLASSES, noise=1000)
    assert "differ in how long" in refusal("analyze", campaign.folder, "ttest")
    assert answer("analyze", campaign.folder, "ttest", "--samples", ":2")["points"] == 2


def test_a_program_that_is_wrong_for_some_inputs_fails_the_check(make_experiment, tmp_path):
    experiment = make_experiment(checked("andi a2, a1, -2\nsw a2, 0(a0)"))
    assert 30 < answer("capture", experiment, "--check", status=1)["faults"] < 70
    options = "--out", tmp_path / "c", "--plan", "fixed-vs-random", "--traces", 100
    faults = answer("capture", experiment, *options, status=1)["faults"]
    assert f"{faults} of 100 runs went wrong" in t_test(Campaign(tmp_path / "c")).warnings[0]


def test_a_pass_says_what_limits_it(session_of, tmp_path):
    campaign = record(session_of(LEAK_IN_CYCLE_20), tmp_path / "c", 30, kind="fixed-vs-fixed")
    same_input, few = t_test(campaign).warnings
    assert "says nothing of whether the program leaks" in same_input
    assert "only a very strong leak" in few


@pytest.mark.parametrize("analyse", [signal_to_noise, attack_aes])
def test_snr_and_cpa_need_traces_that_differ_and_enough_of_them(session_of, tmp_path, analyse):
    session = session_of(LEAK_IN_CYCLE_20)
    with pytest.raises(InputError, match="too few"):
        analyse(record(session, tmp_path / "few", 5))
    campaign = record(session, tmp_path / "c", 300, noise=0, vary=["data[0:3]"])
    with pytest.raises(InputError, match="All traces are the same"):
        analyse(campaign, samples=(5, 15))
    assert "bytes 3" in analyse(campaign, by="data[2:4]").warnings[0]


@pytest.mark.parametrize(
    ("experiment", "parameters", "options", "fits"),
    [
        ("aes", {}, {}, True),
        ("aes", {"KEYSIZE": 256}, {}, True),
        ("aes", {"MODE": "cbc"}, {"fields": {"iv": "00" * 16}}, True),
        ("aes", {"MODE": "cbc"}, {}, False),
        ("aes", {"MODE": "ctr"}, {}, False),
        ("aes", {"DIRECTION": "decrypt"}, {}, False),
        ("aes", {}, {"vary": ["data", "key"]}, False),
        ("masking", {}, {}, False),
    ],
    ids=str,
)
def test_cpa_warns_where_its_model_does_not_fit(
    simulator, tmp_path, experiment, parameters, options, fits
):
    session = Session(experiment, parameters=parameters, target=simulator)
    record(session, tmp_path, 12, end_cycle=50, **options)
    found = answer("analyze", tmp_path, "cpa")
    assert found["model_fits"] is fits
    assert any("does not fit" in warning for warning in found["warnings"]) is not fits


def test_the_second_block_meets_the_first_half_of_the_key_too(simulator, tmp_path):
    session = Session("aes", parameters={"MODE": "ecb", "KEYSIZE": 256}, target=simulator)
    campaign = record(session, tmp_path, 12, input="00" * 32, end_cycle=50)
    assert attack_aes(campaign, by="data[16:32]").true_key == bytes(range(16))


def test_masks_from_rand_draw_a_warning_that_the_analysis_repeats(make_experiment, tmp_path):
    source = """#include <stdlib.h>
    volatile int masked;
    int main(void) { int m = rand(); Trigger(1); masked = PROACT_IN[0] ^ m; Trigger(0); }"""
    command = "capture", make_experiment({"main.c": source}), "--out", tmp_path / "c"
    for summary in answer(*command, "--traces", 20), answer("analyze", tmp_path / "c", "cpa"):
        assert any("proact_random()" in warning for warning in summary["warnings"])


def test_the_probe_sees_an_extensions_result(make_experiment, tmp_path):
    files = assembly("nop\norn a2, zero, a1\nnop", 'extensions = ["zbkb"]')
    weights = {name: int(name == "result") for name in SIGNALS}
    with Session(make_experiment(files)) as session:
        campaign = record(session, tmp_path / "c", 20, noise=0, weights=weights)
    zeros = 32 - np.unpackbits(column(campaign, "inputs/data"), axis=1).sum(axis=1)
    np.testing.assert_array_equal(column(campaign, "traces")[:, 1:], np.c_[zeros, zeros])
    assert not any("rs1 + rs2" in warning for warning in campaign.warnings)


@pytest.mark.slow
def test_format_1_on_a_core_with_extensions_is_marked_and_keeps_its_kind_of_row(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1-extension.zip"), out := tmp_path / "c")
    unbroken = contents(out)
    zarr.open_group(out, mode="r+").attrs["rows"] = 25
    assert answer("capture", "inverting", "--out", out, "--resume")["traces"] == 60
    np.testing.assert_equal(contents(out), unbroken)

    answer("capture", "inverting", "--out", out, "--resume", "--traces", 600)
    for text, summary in reports_of(out, "inverting"):
        assert "rs1 + rs2" in text
        assert any("rs1 + rs2" in warning for warning in summary["warnings"])
    assert all("rs1 + rs2" in stored["warnings"][0] for stored in exported_settings(Campaign(out)))


def test_the_plan_names_the_field_that_varies(tmp_path):
    plan = traces.CapturePlan(input="0a0b0c0d")
    done = traces.capture_traces("masking", tmp_path / "c", plan, traces.CaptureOptions(4, 1))
    said = dict(done.campaign.settings())["plan"]
    assert said.startswith("random, varying secret, starting from secret=0a0b0c0d")
