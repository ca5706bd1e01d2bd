"""The command line and the API follow from the table of analyses. tests/gui has the window."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest

from calling import ibexlab
from campaigns import LEAK_IN_CYCLE_20, add_toy_analysis, answer, column, record_once, refusal
from ibexlab import InputError, traces
from ibexlab.completion import answer as completions
from ibexlab.completion import grammar


@pytest.fixture(scope="module")
def campaign(tmp_path_factory, simulator):
    folder = record_once(tmp_path_factory, simulator, LEAK_IN_CYCLE_20, 400, kind="fixed-vs-random")
    return traces.Campaign(folder)


def test_one_file_and_one_row_reach_the_api_and_the_command_line(campaign, monkeypatch, tmp_path):
    add_toy_analysis(monkeypatch, tmp_path)
    found = traces.analyze(campaign, "peak", allowed=5, samples=(10, 30))
    assert found.highest.max() == column(campaign, "traces")[:, 10:30].max()

    command = "analyze", campaign.folder, "peak"
    assert answer(*command, "--allowed", 5, "--samples", "10:30", status=1) == found.to_json()
    status, text, _ = ibexlab(*command, "--chart", tmp_path / "peak.svg")
    assert (status, text.startswith("No sample is above 1000. From 400 traces")) == (0, True)
    assert "main.S:10" in text
    assert "<svg" in (tmp_path / "peak.svg").read_text()
    assert "do not go with peak: --pairs" in refusal(*command, "--pairs")
    assert "do not go with snr: --allowed" in refusal(*command[:2], "snr", "--allowed", 5)
    assert "For peak. The most that a sample" in " ".join(ibexlab("analyze", "--help")[1].split())


def test_they_reach_the_completion_too(monkeypatch, tmp_path):
    add_toy_analysis(monkeypatch, tmp_path)
    grammar._describe_into(tmp_path)  # not through the cache, which would keep the toy
    described = json.loads((tmp_path / "grammar.json").read_text())
    monkeypatch.setattr(sys.modules["ibexlab.completion.candidates"], "commands", lambda: described)

    def offered(*words):
        return [line.split("\t")[0] for line in completions("fish", " ".join(["ibexlab", *words]))]

    assert offered("analyze", "c", "p") == ["peak"]
    assert offered("analyze", "c", "peak", "--a") == ["--allowed"]
    assert offered("analyze", "c", "cpa", "--all") == []


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tvla", {}, "no analysis called 'tvla'"),
        ("snr", {"order": 2}, "no option called 'order'"),
        ("ttest", {"order": "2"}, "must be an integer"),
        ("ttest", {"pairs": True, "split": True}, "do not go with"),
    ],
)
def test_a_wrong_name_or_option_is_refused(campaign, name, options, message):
    with pytest.raises(InputError, match=message):
        traces.analyze(campaign, name, **options)


def test_a_capture_gives_the_t_test_that_an_analysis_does(campaign):
    captured, analysed = traces.resume_capture(campaign.folder), traces.analyze(campaign, "ttest")
    assert captured.verdict == analysed.verdict
    assert [leak.sample for leak in captured.assessment.leaks] == [20, 21]


def test_the_table_loads_no_numpy():
    code = "import sys, ibexlab.traces.analysis, ibexlab.gui.pages.traces.page\n"
    code += "sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=Path(traces.__file__).parents[2], check=True)


@pytest.mark.parametrize("name", sorted(set(traces.__all__) - {"Mark"}))
def test_every_public_argument_is_explained(name):
    public = getattr(traces, name)
    explained = inspect.getdoc(public).partition("\nArgs:\n")[2]
    assert not [n for n in inspect.signature(public).parameters if f"    {n}: " not in explained]
