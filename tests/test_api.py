"""The Python API as a notebook meets it."""

import _thread
import csv
import inspect
import logging
import subprocess
from html.parser import HTMLParser

import numpy as np
import pytest

import ibexlab
from ibexlab import traces

MARKUP = "<b>$x$</b>&amp;"
XOR = """int main(void) {
    Trigger(1);
    for (int i = 0; i < 4; i++) PROACT_OUT[i] = PROACT_IN[i] ^ MASK;
    Trigger(0);
}"""


class Page(HTMLParser):
    """The texts and the tags of what a notebook would show of a value."""

    def __init__(self, value):
        super().__init__()
        self.texts, self.tags = [], set()
        self.feed(value._repr_mimebundle_(include=None, exclude=None)["text/html"])

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append((self.lasttag, text))

    def within(self, tag):
        return [text for found, text in self.texts if found == tag]


@pytest.mark.parametrize("module", [ibexlab, traces])
def test_every_public_name_explains_itself(module):
    for name in set(module.__all__) - {"__version__"}:
        assert name in dir(module)
        text = inspect.getdoc(getattr(module, name))
        # A dataclass without a docstring is given its signature as one.
        assert text, name
        assert not text.startswith(f"{name}("), name


def test_a_run_shows_its_report_and_marks_the_wrong_byte(session_of):
    result = session_of(XOR, flags="-DMASK=1").run("10203040", expect="11213941")
    assert "output    11213141\nexpected  11213941\nMISMATCH" in str(result)
    assert "simulated on ibex, by the model" in Page(result).within("td")
    assert "<mark>3</mark><mark>1</mark>41" in result._repr_html_()


def test_an_experiment_shows_what_can_be_chosen():
    page = Page(ibexlab.open_experiment("aes"))
    assert {"parameter KEYSIZE", "input key", "sweep table7"} <= set(page.within("th"))
    assert "128, 192, 256 (default 128)" in page.within("td")


def test_a_programs_text_stays_text(session_of):
    source = f'#include <stdio.h>\nint main(void) {{ puts("{MARKUP}"); }}'
    page = Page(session_of(source).run("00"))
    assert MARKUP in page.within("td")
    assert "b" not in page.tags


def test_a_sweep_gives_records_a_chart_and_exports(make_experiment, tmp_path):
    manifest = '[parameters.MASK]\nvalues = [1, 2]\n[parameters.status]\nvalues = ["a", "b"]'
    folder = make_experiment({"main.c": XOR, "experiment.toml": manifest})
    results = ibexlab.sweep(folder, ibexlab.Plan({"MASK": [1, 2]}))
    results.export(str(tmp_path / "cells.csv"))

    headings, *rows = csv.reader((tmp_path / "cells.csv").read_text().splitlines())
    records = results.records()
    assert results.ok
    assert [record["MASK"] for record in records] == ["1", "2"]
    assert [str(r["cycles"]) for r in records] == [row[headings.index("cycles")] for row in rows]
    assert (records[0]["status"], records[0]["status_"]) == ("a", "unverified")
    assert {"table", "svg"} <= Page(results).tags


def test_loaded_traces_are_those_of_an_export(tmp_path):
    plan, options = traces.CapturePlan("fixed-vs-random"), traces.CaptureOptions(90, jobs=1)
    captured = traces.capture_traces("masking", tmp_path / "campaign", plan, options)
    campaign = captured.campaign
    traces.export_traces(campaign, tmp_path / "all.npz")
    exported = np.load(tmp_path / "all.npz")

    assert set(traces.load_traces(campaign)) == set(exported) - {"notice", "settings"}
    for limit in None, 7:
        for name, array in traces.load_traces(campaign, limit=limit).items():
            np.testing.assert_array_equal(array, exported[name][:limit], strict=True)
    for shown in captured, campaign, traces.t_test(campaign):
        assert any(campaign.notice in text for _, text in Page(shown).texts)


def test_a_session_outlives_an_interrupted_kernel(session_of):
    session = session_of("int main(void) { while (*(volatile uint8_t *)PROACT_IN); }")
    session.run("00")

    class Interrupting(ibexlab.Progress):
        """The chip is asked whether to stop only while it runs."""

        polls = 0

        @property
        def cancelled(self):
            self.polls += 1
            if self.polls == 5:
                _thread.interrupt_main()
            return False

    session.progress = Interrupting()
    with pytest.raises(KeyboardInterrupt):
        session.run("01")
    assert session.run("00").status == "ok"


def test_notes_go_to_the_log_when_nobody_listens(caplog):
    with caplog.at_level(logging.INFO, "ibexlab"):
        ibexlab.Progress().quiet().note("Building, 100%s.")
    assert caplog.messages == ["Building, 100%s."]


def test_the_simulator_passes_its_selfcheck():
    outcomes = ibexlab.selfcheck()
    assert len(outcomes) > 4
    assert all(outcome.ok for outcome in outcomes)


def test_a_simulated_result_names_its_verilator():
    installed = subprocess.check_output(["verilator", "--version"], text=True)
    named = ibexlab.run("masking", target="rtl").provenance.simulator
    assert named.split() == installed.split()[:2]
