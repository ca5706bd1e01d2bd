"""The ChipWhisperer driver against a stand-in, and its calls against the real package."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from packaging.requirements import Requirement

from ibexlab.errors import InputError, ToolError
from ibexlab.traces.capture import CaptureOptions, capture
from ibexlab.traces.plan import CapturePlan
from ibexlab.traces.scopes import ScopeError, Span, open_scope
from scopes.environment import REQUIREMENTS, chipwhisperer_python
from scopes.stand_in import Device

ROOT = Path(__file__).resolve().parents[2]
MODELS = {"Lite": 1, "Pro": 1, "Husky": 4, "Husky Plus": 4}  # and their samples a cycle
SPAN = Span(50_000_000, 0, 100)


@pytest.fixture
def connect(monkeypatch, wires):
    def plug_in(model):
        device = Device(model)
        monkeypatch.setitem(sys.modules, "chipwhisperer", device)
        wires.on_edge = device.edge
        return device

    return plug_in


def one_shot(device, volts, span=SPAN, **options):
    scope = open_scope("chipwhisperer:1234", options)
    scope.configure(span)
    scope.settings()
    scope.arm()
    device.edge(volts)
    waveform = scope.read()
    scope.close()
    return waveform


def in_its_environment(*arguments):
    command = [chipwhisperer_python(), *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(ROOT / "app")}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.stdout, done.stderr
    return done.stdout


@pytest.mark.parametrize("model", ["Lite", "Husky"])
def test_a_forced_trigger_is_never_stored(connect, wires, aes, tmp_path, model):
    connect(model).misses = lambda edge: edge % 4 == 0
    plan = CapturePlan(scope="chipwhisperer", first_cycle=30, end_cycle=230)
    campaign = capture(aes, tmp_path / "c", plan, CaptureOptions(8)).campaign
    assert campaign.values("retries", np.arange(8)).sum() >= 2
    wires.assert_paired(campaign, MODELS[model], tolerance=0.001)


@pytest.mark.parametrize("model", MODELS)
def test_no_pin_is_driven_and_clipping_is_seen(connect, model):
    device = connect(model)
    waveform = one_shot(device, np.array([0.49, 0.6, -0.49, -0.6]))
    assert waveform.clipped[:: MODELS[model]][:4].tolist() == [False, True, False, True]
    driven = [use for use in device.uses if use[1].startswith("io.")]
    assert {use[2] for use in driven} == {None, "high_z"}
    assert {"io.hs2", "io.tio2", "io.tio4"} <= {use[1] for use in driven}
    assert device.uses[0] == ["call", "scope", {"sn": "1234"}]


def test_a_long_window_is_cut_to_the_buffer(connect):
    span = Span(50_000_000, 0, 10**6)
    assert len(one_shot(connect("Lite"), np.zeros(9), span).samples) == 24_400


def test_what_a_model_cannot_do_is_refused(connect):
    with pytest.raises(InputError, match="Use a Lite"):
        one_shot(connect("Nano"), np.zeros(9))
    with pytest.raises(InputError, match="cannot take 4 samples a cycle at 50 MHz"):
        one_shot(connect("Lite"), np.zeros(9), samples_per_cycle="4")
    with pytest.raises(InputError, match="no gain of 60"):
        one_shot(connect("Pro"), np.zeros(9), gain="60")


def test_a_missing_or_lost_clock_is_reported(connect, monkeypatch):
    monkeypatch.setattr("ibexlab.traces.scopes.chipwhisperer._LOCK_SECONDS", 0)
    device = connect("Husky")
    device.values["clock.freq_ctr"] = 0
    with pytest.raises(ScopeError, match=r"(?s)counts 0\.00 MHz.*HS1"):
        one_shot(device, np.zeros(9))
    device = connect("Husky")
    device.edge = lambda volts, edge=device.edge: (
        edge(volts),
        device.values.update({"clock.adc_locked": False}),
    )
    with pytest.raises(ScopeError, match="lost the chip's clock"):
        one_shot(device, np.zeros(9))


def test_a_missing_package_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "chipwhisperer", None)
    with pytest.raises(ToolError, match=r"-m pip install 'chipwhisperer>="):
        open_scope("chipwhisperer", {})


@pytest.mark.slow
def test_the_real_classes_have_all_that_the_driver_uses(connect, tmp_path):
    uses = {}
    for model in MODELS:
        one_shot(device := connect(model), np.zeros(9))
        uses[model] = device.uses
    # Mistakes, to see that the check finds them.
    uses["Lite"] += [["set", "clock.adc_locked", 1], ["set", "io.tio4", "hi_z"]]
    uses["Husky"] += [["call", "capture", {"wait": True}]]
    (file := tmp_path / "uses.json").write_text(json.dumps(uses))
    refused = in_its_environment(Path(__file__).with_name("real_package.py"), file)
    assert refused.splitlines() == ["Lite: clock.adc_locked", "Lite: io.tio4", "Husky: capture"]


def test_our_requirements_allow_those_of_chipwhisperer():
    pinned = dict(line.split("==") for line in REQUIREMENTS.read_text().splitlines()[1:])
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    ours = {one.name: one.specifier for one in map(Requirement, project["dependencies"])}
    assert [name for name in ours if name in pinned and pinned[name] not in ours[name]] == []


@pytest.mark.slow
def test_capture_analysis_and_export_work_on_numpy_1_26(tmp_path):
    def ibexlab(*arguments):
        return json.loads(in_its_environment("-m", "ibexlab", *arguments, "--json"))

    folder = tmp_path / "c"
    plan = ("--plan", "fixed-vs-random", "--traces", 200, "--jobs", 1)
    assert ibexlab("capture", "aes", *plan, "--out", folder)["traces"] == 200
    assert ibexlab("analyze", folder, "ttest")["leak_count"] > 0
    for name in ("t.trs", "t.h5", "t.npz"):
        assert ibexlab("export", folder, tmp_path / name)["traces"] == 200
