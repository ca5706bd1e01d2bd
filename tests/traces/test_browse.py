"""Browsing, against what NumPy makes of the stored rows."""

import numpy as np
import pytest

from campaigns import UNEQUAL, answer, checked, column, record, refusal
from ibexlab.base.figure import Bands
from ibexlab.traces import browse, import_traces
from ibexlab.traces.analysis.prepare import Preparation, PreparedRows


def campaign_of(tmp_path, fixed=None, **arrays):
    np.savez(tmp_path / "t.npz", **arrays)
    return import_traces(tmp_path / "t.npz", tmp_path / "c", fixed=fixed).campaign


def test_rows_come_with_their_fields_and_what_went_wrong(session_of, tmp_path):
    (inputs := tmp_path / "inputs.txt").write_text("00aabbcc\n01aabbcc\n02aabbcc\n04ffbbcc\n")
    reference = "def reference(inputs, _): return inputs['data'].replace(b'\\xff', b'x')"
    session = session_of(UNEQUAL | {"reference.py": reference})
    campaign = record(session, tmp_path / "c", 8, inputs_file=inputs)
    report = answer("browse", campaign.folder, "--rows", "3, 0:2", "--chart", tmp_path / "c.svg")
    assert [(row["row"], row["inputs"]["data"], row["troubles"]) for row in report["rows"]] == [
        (3, "04ffbbcc", ["wrong output"]),
        (0, "00aabbcc", []),
        (1, "01aabbcc", ["odd length"]),
    ]
    assert report["rows"][1]["trace"] == column(campaign, "traces")[0, :100].tolist()
    assert report["rows"][1]["outputs"] == {"result": "00aabbcc"}
    assert report["went_wrong"] == {
        "wrong output": {"count": 2, "first_rows": [3, 7]},
        "odd length": {"count": 2, "first_rows": [1, 5]},
    }
    assert all(text in (tmp_path / "c.svg").read_text() for text in (">row 3<", ">main<"))
    for rows, cause in ("8", "no row 8"), ("x", "not a list"), ("0:999999999999", "1 to 100"):
        assert cause in refusal("browse", campaign.folder, "--rows", rows)
    assert "5:3 holds no row" in refusal("browse", campaign.folder, "--rows", "0,5:3")


def test_clipped_and_retried_rows_of_a_scope(tmp_path):
    options = "--scope", "demo", "--scope-option", "gain=40", "--scope-option", "missed=0.3"
    answer("capture", "masking", "--traces", 30, "--out", tmp_path / "c", *options)
    report = answer("browse", tmp_path / "c")
    assert {"clipped", "retried"} == set(report["went_wrong"])
    assert report["not_recorded"] == []


@pytest.mark.parametrize("decimate", [1, 2])
def test_bands_name_the_function_of_each_sample(session_of, tmp_path, decimate):
    files = checked("mv t6, ra\n.rept 9; nop; .endr\ncall inner\n.rept 9; nop; .endr\nmv ra, t6")
    files["main.S"] += ".globl inner\ninner: .rept 20; nop; .endr\nret\n"
    campaign = record(session_of(files), tmp_path / "c", 2, decimate=decimate)
    bands = browse(campaign).figures()["Traces"].bands
    assert [band.name for band in bands.between(0, 1e9, 500)] == ["main", "inner", "main"]
    for sample in range(campaign.samples - 1):
        assert bands.name_at(sample) == campaign.instruction_at(sample).function


def test_a_million_bands_are_thinned_to_the_pixels():
    bands = Bands("ab", np.arange(1_000_001.0), np.arange(1_000_000) % 2)
    assert len(bands.between(0, 1e6, 801)) <= 801
    assert [band[:3] for band in bands.between(4.5, 6, 800)] == [("a", 4.5, 5), ("b", 5, 6)]
    assert (bands.between(-9, -1, 800), bands.name_at(-1)) == ([], "")


def test_means_by_class_and_by_weight(tmp_path):
    rng = np.random.default_rng(0)
    traces, group = rng.normal(size=(3000, 9)).astype(np.float32), rng.random(3000) < 0.5
    data = rng.choice(np.uint8([0, 3, 5]), (3000, 2))
    campaign = campaign_of(tmp_path, "group", traces=traces, group=group, data=data)
    means = browse(campaign, means=True).means
    assert means["fixed"].values == pytest.approx(traces[:2000][group[:2000]].mean(0), abs=1e-6)
    assert means["fixed"].traces + means["random"].traces == 2000
    means = browse(campaign, by="data[1]", traces=9999, samples=(2, 5)).means
    assert list(means) == ["weight 0", "weight 2"]
    chosen = traces[~group & (data[:, 1] > 0), 2:5]
    assert means["weight 2"].values == pytest.approx(chosen.mean(0), abs=1e-6)
    assert "one byte" in refusal("browse", campaign.folder, "--by", "data")


def test_a_sine_has_its_frequency_and_amplitude(tmp_path):
    phases = np.arange(5)[:, None] + 2 * np.pi * np.arange(200) / 8
    result = browse(campaign_of(tmp_path, traces=7 + 10 * np.sin(phases)), spectrum=True)
    (line,) = result.figures()["Spectrum"].series
    assert (line.x[line.y.argmax()], line.y.max()) == pytest.approx((125, 20))
    assert result.bands is None
    assert "Not recorded: wrong output, retried, clipped" in result.verdict


def test_prepared_rows_are_those_that_an_analysis_gets(tmp_path):
    shape = np.random.default_rng(0).normal(size=140)
    campaign = campaign_of(tmp_path, traces=[shape[n % 7 :][:120] for n in range(40)])
    prepared = PreparedRows(campaign, Preparation(align=True, smooth=4))
    (batch,) = prepared.batches(samples := prepared.usable())
    span = samples.start, samples.stop
    rows = browse(campaign, rows=range(7), align=True, smooth=4, samples=span).rows
    assert np.array([row.trace for row in rows]) == pytest.approx(batch.traces[:7])
    assert rows[0].trace == pytest.approx(rows[6].trace)
