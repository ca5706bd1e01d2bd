"""Exports, parsed back. Whatever a name holds, it stays text."""

import csv
import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import ibexlab
from ibexlab import Plan

NAMES = ["=1+1", '@a,b;"c"', "a|b\\|*c*_d_`e`", "<b>&amp;[x](y)", "50%$#{}~^--\\input", "-é"]
MANIFEST = f"""
windows = ["status", "cycles"]
parameters.V = {{ values = {json.dumps(NAMES)}, defines = {{ "-é" = "BROKEN" }} }}
[sweeps."+a|b"]
description = "Two\\nlines <i>"
set.V = {json.dumps(NAMES)}
"""
SOURCE = """int main(void) {
    Trigger(1); __asm__ volatile("nop"); Trigger(0);
    Trigger(1); __asm__ volatile(".rept 1200; nop; .endr"); Trigger(0);
#ifdef BROKEN
    return 1;
#endif
}"""


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("names")
    (folder / "experiment.toml").write_text(MANIFEST)
    (folder / "main.c").write_text(SOURCE)
    results = ibexlab.sweep(folder, "*")

    def text(suffix):
        results.export(folder / f"out{suffix}")
        return (folder / f"out{suffix}").read_text()

    return text


def test_csv(exported):
    rows = list(csv.DictReader(exported(".CSV").splitlines()))
    assert [row["V"].removeprefix("'") for row in rows] == NAMES
    assert not any(re.match("[=+@-]", cell) for row in rows for cell in row.values())
    counts = [(r["status"], r["status window"], r["cycles window"], r["cycles"]) for r in rows]
    assert counts == [("unverified", "1", "1200", "1201")] * 5 + [("failed", "", "", "")]
    assert rows[0]["compiler"] and rows[0]["design_hash"] and rows[5]["error"]
    assert rows[0]["simulated"] == "True"


def test_markdown(exported):
    html = MarkdownIt().enable(["table", "strikethrough"]).render(exported(".md"))
    page = ElementTree.fromstring(f"<body>{html}</body>")
    assert page.find("h3").text == "+a|b: Two lines <i>"
    rows = [[cell.text for cell in row] for row in page.iterfind(".//tbody/tr")]
    assert [row[0] for row in rows] == NAMES
    assert (rows[0][4], rows[5][4]) == ("1,201", None)
    notes = " ".join(paragraph.text for paragraph in page.iter("p"))
    assert all(word in notes for word in ("simulated", "Compiler", "same image", "not verified"))


def test_latex(exported):
    lines = [line for line in exported(".tex").splitlines() if line.endswith(r" \\")]
    rows = [re.split(r"(?<!\\)&", line[:-3]) for line in lines]
    assert {len(row) for row in rows} == {8}
    assert [row[0].strip() for row in rows[3:6]] == [
        r"a\textbar{}b\textbackslash{}\textbar{}{*}c{*}\_d\_`e`",
        r"\textless{}b\textgreater{}\&amp;{[}x](y)",
        r"50\%\$\#\{\}\textasciitilde{}\textasciicircum{}-{}-\textbackslash{}input",
    ]


def test_json(exported):
    report = json.loads(exported(".json"))
    assert set(report) >= {"format", "rows", "skipped", "warnings", "complete"}
    assert [row["parameters"]["V"] for row in report["rows"]] == NAMES


def test_chart(exported):
    texts = [text.text for text in ElementTree.fromstring(exported(".svg")).iterfind(".//{*}text")]
    assert [text for text in texts if text.startswith("V=")] == [f"V={name}" for name in NAMES]
    assert (texts.count("1,201 unverified"), texts.count("failed")) == (5, 1)


def test_a_sweep_without_any_count_has_a_chart_that_says_why(make_experiment, tmp_path):
    results = ibexlab.sweep(make_experiment({"main.c": "int main(void) { return 1; }"}), Plan())
    for suffix in "svg", "pdf", "png":
        results.export(tmp_path / f"chart.{suffix}")
    assert "1 of 1 cell failed." in (tmp_path / "chart.svg").read_text()
    assert (tmp_path / "chart.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
