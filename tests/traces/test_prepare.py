"""Alignment, smoothing and outliers, on traces whose shifts and faults are known."""

import numpy as np
import pytest

from campaigns import (
    LEAK_IN_CYCLE_20,
    UNEQUAL,
    answer,
    checked,
    column,
    record,
    record_once,
    refusal,
)
from ibexlab import InputError
from ibexlab.traces import Campaign, signal_to_noise, t_test
from ibexlab.traces.analysis.prepare import Preparation, PreparedRows

ROWS, WIDTH = 1200, 100  # more than one chunk


@pytest.fixture(scope="module")
def folder(tmp_path_factory, simulator):
    plan = {"kind": "fixed-vs-random", "end_cycle": WIDTH}
    return record_once(tmp_path_factory, simulator, UNEQUAL, ROWS, **plan)


@pytest.fixture
def campaign(folder):
    return Campaign(folder)


def holding(campaign, traces):
    """The campaign, which from now on reads those traces for its own."""
    stored, traces = campaign.arrays.read, traces.astype(np.float32)
    campaign.arrays.read = lambda name, rows: (
        traces[rows.start : rows.stop] if name == "traces" else stored(name, rows)
    )
    return campaign


def jittered(shifts, extra=0):
    """One shape with noise and `extra`: in step, and each row late by its shift."""
    rng = np.random.default_rng(1)
    long = 5 * rng.standard_normal(WIDTH + 20) + rng.standard_normal((ROWS, WIDTH + 20))
    long[:, 10:-10] += extra
    late = np.array([row[10 - by :][:WIDTH] for row, by in zip(long, shifts, strict=True)])
    return long[:, 10:-10], late


def read(rows, **which):
    return np.concatenate([batch.traces for batch in rows.batches(rows.usable(**which))])


SHIFTS = np.random.default_rng(2).integers(-4, 5, ROWS)


def test_alignment_undoes_the_shifts_and_cuts_the_edges(campaign):
    in_step, late = jittered(SHIFTS)
    rows = PreparedRows(holding(campaign, late), Preparation(align=True))
    assert rows.shifts.tolist() == SHIFTS.tolist()
    assert rows.usable() == range(4, WIDTH - 4)
    np.testing.assert_array_equal(read(rows), in_step[:, 4:-4].astype(np.float32))
    assert rows.to_json()["shifts"][0] == {"shift": -4, "traces": (SHIFTS == -4).sum()}
    assert not list(rows.warnings())
    short = PreparedRows(campaign, Preparation(align=True, max_shift=3))
    assert "may not be aligned" in next(short.warnings())


@pytest.mark.parametrize(("length", "first"), [(5, 2), (4, 1)])
def test_smoothing_is_a_centred_mean_of_the_aligned_traces(campaign, length, first):
    in_step, late = jittered(SHIFTS)
    rows = PreparedRows(holding(campaign, late), Preparation(align=True, smooth=length))
    assert rows.usable() == range(4 + first, WIDTH - 6)
    expected = [np.convolve(row[4:-4], np.ones(length) / length, "valid") for row in in_step]
    np.testing.assert_allclose(read(rows), expected, atol=1e-5)


def test_the_end_of_a_short_trace_is_not_smoothed_into_its_padding(session_of, tmp_path):
    campaign = record(session_of(UNEQUAL), tmp_path / "c", 40)
    rows = PreparedRows(campaign, Preparation(smooth=3))
    (batch,) = rows.batches(rows.usable(common=False))
    assert batch.lengths.tolist() == (column(campaign, "lengths") - 2).tolist()
    assert not batch.traces[batch.lengths == 98, 98:].any()


def test_a_leak_keeps_its_sample_and_none_is_made(campaign):
    leak = np.outer(column(campaign, "fixed"), np.arange(WIDTH) == 40)
    found = t_test(holding(campaign, jittered(SHIFTS, leak)[1]), align=True)
    assert [leak.sample for leak in found.leaks] == [40]
    assert "aligned, samples 4:96 of 100" in found.verdict
    assert "by -4 to 4 samples" in found.to_json()["settings"]["aligned"]
    assert t_test(holding(campaign, jittered(SHIFTS, leak)[1])).ok, "the jitter hides it"
    holding(campaign, jittered(SHIFTS)[1])
    for order in 1, 2:
        passed = t_test(campaign, order=order, align=True, smooth=3, drop_outliers=2)
        assert passed.ok
        assert "leaves 10 samples at their edges untested" in passed.warnings[0]


def test_outliers_are_dropped_and_counted(campaign):
    traces, bad = jittered(0 * SHIFTS)[1], [0, 7, 1100]
    traces[bad] = 0
    rows = PreparedRows(holding(campaign, traces), Preparation(drop_outliers=6))
    assert np.flatnonzero(rows.is_outlier).tolist() == bad
    found = t_test(campaign, align=True, drop_outliers=6).to_json()
    assert (found["traces"], found["unused"], found["preparation"]["dropped"]) == (ROWS - 3, 0, 3)
    assert "3 outliers left out" in found["verdict"]
    assert signal_to_noise(campaign, drop_outliers=6).prepared.dropped == 3


def test_a_leak_that_a_step_takes_away_is_no_pass(campaign):
    fixed = column(campaign, "fixed")
    with pytest.raises(InputError, match="differ in how far"):
        t_test(holding(campaign, jittered(SHIFTS // 2 + fixed)[1]), align=True)
    traces = jittered(0 * SHIFTS)[1]
    traces[np.flatnonzero(~fixed)[:80], 50] += 40
    with pytest.raises(InputError, match="how many outliers"):
        t_test(holding(campaign, traces), drop_outliers=6)


def test_the_command_line_prepares_and_explains(session_of, tmp_path):
    folder = record(
        session_of(LEAK_IN_CYCLE_20), tmp_path / "c", 400, kind="fixed-vs-random"
    ).folder
    command = "analyze", folder, "ttest"
    plain = answer(*command, "--explain", status=1)
    smoothed = answer(*command, "--explain", "--smooth", 3, status=1)
    assert {leak["sample"] for leak in smoothed["leaks"]} == {19, 20, 21, 22}
    assert not smoothed["unexplained"]
    assert [c["signal"] for c in smoothed["causes"]] == [c["signal"] for c in plain["causes"]]
    assert "preparation" not in plain
    assert "leave no sample" in refusal(*command, "--smooth", 500)
    assert "Add --align" in str(answer(*command, "--max-shift", 3, status=2))
    assert "too few to compare" in refusal(*command, "--align", "--max-shift", 30)
    assert "split by signal" in refusal(*command, "--align", "--split")


@pytest.mark.slow
def test_a_leak_on_the_rehearsal_scope_is_explained_with_and_without_alignment(
    session_of, tmp_path
):
    window = """.rept 25; mv a2, a0; addi a3, a0, 77; nop; li a2, -1; .endr; .rept 6; nop; .endr
        mv a4, a1
        .rept 6; nop; .endr; .rept 9; li a2, 0; nop; mul a3, a0, a0; li a2, -1; nop; .endr"""
    session, plan = session_of(checked(window)), {"kind": "fixed-vs-random", "scope": "demo"}
    campaign = record(session, tmp_path / "c", 1500, **plan)
    raw, aligned = (t_test(campaign, explain=True, align=align) for align in (False, True))
    for found in raw, aligned:
        assert {cause.instruction.line for cause in found.causes if 106 in cause.cycles} == {10}
    assert "--align" in raw.explanation.unexplained[0].reason
    assert not aligned.explanation.unexplained
    assert campaign.cycle_of(min(aligned.leaking_samples)) == 106
    assert aligned.curve.max_t > 5 * raw.curve.max_t
    with pytest.raises(InputError, match="too short to align"):
        t_test(record(session, tmp_path / "short", 40, end_cycle=4, **plan), align=True)
