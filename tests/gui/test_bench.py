"""The Traces page, with a fake scope on loopback."""

import contextlib

import numpy as np
import pytest

from ibexlab.measure.session import Session
from ibexlab.traces import bench
from ibexlab.traces.store import Campaign
from scopes.instruments import DIALECTS
from scopes.rig import Wires


@pytest.fixture
def rig(monkeypatch, simulator):
    monkeypatch.setattr(bench, "FIRST_PAUSE_SECONDS", 0.001)
    monkeypatch.setattr(bench, "MAX_ATTEMPTS", 2)
    with (
        contextlib.closing(Wires(monkeypatch)) as wires,
        contextlib.closing(DIALECTS["rigol"]()) as scope,
    ):
        wires.attach(Session("aes", target=simulator))
        wires.on_edge = scope.edge
        yield wires, scope


@pytest.mark.slow
def test_clipping_is_seen_and_a_broken_capture_resumes(launch, rig, tmp_path):
    wires, scope = rig
    scope.per_cycle, scope.volts_per_step = 4, 0.001
    user = launch("aes")
    page = user.turn_to("Traces")
    form = page.form
    user.wait(form.board.count)
    user.pick(form.boxes["kind"], "random")
    user.pick(form.scope, "rigol")
    user.fill(form.boxes["address"], scope.resource)
    user.turn(form.instrument, "trigger_wait", "0.02")
    user.fill(form.traces, "12")
    user.fill(form.boxes["cycles"], "20:120")
    user.fill(form.boxes["out"], str(folder := tmp_path / "campaign"))
    user.do(page.check_button)
    assert "12 of 12 pilot traces are clipped" in user.shown()
    user.pick(page.view.plot.picker, "Extremes")
    lowest, floor = page.view.plot.figure.series[1].y, scope.middle_volts - 128 * 0.001
    assert len(lowest) == 400 and np.isclose(lowest, floor).sum() > 20

    scope.volts_per_step = 0.004
    last_good_edge = scope.edges + 12 + 7  # the pilots, and some rows
    scope.misses = lambda edge: edge > last_good_edge
    user.run()
    kept = Campaign(folder).rows
    assert 0 < kept < 12
    assert "The scope saw no trigger" in user.shown()
    user.see(f"{kept} of 12 traces so far, for {folder}")

    scope.misses = lambda edge: False
    user.do(page.campaign.resume)
    assert "Captured 12 traces" in user.shown()
    assert "no trigger" not in user.shown()
    wires.assert_paired(Campaign(folder), per_cycle=4)
    assert page.campaign.view.plot.figure.say_point(399, 0).startswith("Sample 399, cycle 119")
