"""The application beside chipwhisperer 6.0.0, which needs NumPy 1.26."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from ibexlab.base.errors import ToolError
from ibexlab.traces.scopes import open_scope
from scopes.environment import REQUIREMENTS, chipwhisperer_python

ROOT = Path(__file__).resolve().parents[2]


def in_its_environment(*arguments):
    command = [chipwhisperer_python(), *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": f"{ROOT / 'app'}{os.pathsep}{ROOT / 'tests'}"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.stdout, done.stderr
    return done.stdout


def test_a_missing_package_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "chipwhisperer", None)
    with pytest.raises(ToolError, match=r"-m pip install 'chipwhisperer>="):
        open_scope("chipwhisperer", {})


def test_each_model_takes_a_shot_on_numpy_1_26():
    models = "Lite", "Pro", "Husky", "Husky Plus"
    samples = json.loads(in_its_environment("-m", "scopes.newae", *models))
    assert samples == {model: [0.25, -0.125, 0.375, 0] for model in models}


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
    assert ibexlab("analyze", folder, "ttest", "--explain")["causes"]
    for name in ("t.trs", "t.h5", "t.npz"):
        assert ibexlab("export", folder, tmp_path / name)["traces"] == 200
        assert ibexlab("import", tmp_path / name, "--out", tmp_path / name[2:])["traces"] == 200
    assert ibexlab("browse", folder, "--means", "--spectrum")["spectrum"]["traces"] == 200
