"""Overlays, reports and saved tables."""

import base64
import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt

import ibexlab as api
from calling import ibexlab
from campaigns import LEAK_IN_CYCLE_20
from ibexlab import InputError, library, traces
from ibexlab.base.presentation import Tone
from kept import AWKWARD, LONGER, TWO_CLASSES, captured, execute, newest, swept, timed

TAGS = "html head meta title style body h1 h2 h3 p ul li a div blockquote pre img table tr th td"
ATTRIBUTES = "lang charset http-equiv content name class style id href src alt"


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), [], []
        self.feed(Path(file).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.texts.append(data)

    @property
    def images(self):
        sources = (value for name, value in self.attributes if name == "src")
        return [base64.b64decode(each.partition(",")[2]).decode() for each in sources]


def test_two_t_curves_keep_their_own_values_and_thresholds():
    one, other = captured("a"), captured("b", parameters={"VERSION": "repaired"})
    both = library.overlay(one.id, other.id)
    series = both.figures()["t-curve"].series
    assert [each.name for each in series] == ["#1 t", "#2 t", "#1 threshold", "#2 threshold"]
    for line, entry in zip(series, (one, other), strict=False):
        np.testing.assert_allclose(line.y, traces.t_test(traces.Campaign(entry.folder)).curve.t)
    assert ("program", "VERSION=leaking", "VERSION=repaired") in both.tables()["Differences"].rows
    assert "program" in both.verdict.detail and "plan" not in both.verdict.detail

    Path("b").rename("moved")
    (warning,) = library.overlay(one.id, other.id).remarks()
    assert (warning.tone, warning.headline) == (
        Tone.WARNING,
        "#2: " + library.get(2).verdict.headline,
    )


def test_samples_at_different_cycles_are_drawn_against_the_clock():
    whole = captured("a", **LONGER)
    part = captured("b", plan=replace(TWO_CLASSES, first_cycle=3, decimate=2), **LONGER)
    figure = library.overlay(whole.id, part.id).figures()["Mean"]
    assert (figure.x.unit, figure.clock) == ("cycles", None)
    assert [each.x[:2] for each in figure.series] == [[0, 1], [3, 5]]


def test_the_bars_of_one_cell_become_neighbours():
    both, one = swept(), swept("repaired")
    figure = library.overlay(both.id, one.id).figures()["Cycles"]
    heights = {
        figure.x.categories[x]: y for s in figure.series for x, y in zip(s.x, s.y, strict=True)
    }
    leaking, repaired = (
        api.run("masking", parameters={"VERSION": v}) for v in ("leaking", "repaired")
    )
    assert [(name, heights[name]) for name in figure.x.categories] == [
        ("VERSION=leaking #1", leaking.cycles),
        ("VERSION=repaired #1", repaired.cycles),
        ("VERSION=repaired #2", repaired.cycles),
    ]


def test_cycles_from_a_board_are_overlaid_on_simulated_ones_and_both_are_named():
    timed(), timed(runs=30)
    as_on_a_board = "replace(description, ', simulated', ', measured')"
    execute(f"UPDATE entries SET description = {as_on_a_board} WHERE id = 2")
    (figure,) = library.overlay(1, 2).figures().values()
    assert figure.x.caption == "Time, simulated and measured (cycles)"
    assert [(each.name, each.style, sum(each.y)) for each in figure.series] == [
        ("#1 runs simulated", "points", 40),  # as bars, one would hide the other
        ("#2 runs measured", "points", 30),
    ]


@pytest.mark.slow
def test_what_cannot_be_compared_is_refused_with_the_reason():
    timed(), swept(), captured("c")
    traces.signal_to_noise(traces.Campaign("c"))
    captured("d", 20, replace(TWO_CLASSES, scope="demo"))
    np.savez("t.npz", traces=np.ones((3, 4), np.float32))
    traces.import_traces("t.npz", "e")
    with library.paused():
        captured("f")
    traces.t_test(traces.Campaign("f"))
    for pair, reason in {
        (1, 2): "axis “Runs”, and the other “Cycles, all windows",
        (3, 4): "“Simulated t”, and the other “Simulated SNR”",
        (3, 6): "(bit flips)”, and the other “Imported (file's units)”",
        (1, 7): "#7 has no figure",
        (1, 1): "itself",
        (1, 9): "no entry 9",
    }.items():
        with pytest.raises(InputError, match=re.escape(reason)):
            library.overlay(*pair)
    partly = library.overlay(3, 5)
    assert list(partly.figures()) == ["t-curve"]
    assert "(bit flips)”, and the other “Simulated (scope units)”" in partly.remarks()[0]
    status, _, error = ibexlab("report", 1, 2, "--overlay", "--out", "r.html")
    assert (status, "cannot be overlaid" in error, Path("r.html").exists()) == (2, True, False)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_report_is_whole_and_alone_and_keeps_text_as_text(make_experiment):
    note = f"</blockquote><script>alert(1)</script>\n<img src=x onerror=y> &amp; {AWKWARD}"
    folder = make_experiment(LEAK_IN_CYCLE_20, AWKWARD)
    flags = ["-DA='<i>$x$'", "-DB"]
    api.sweep(folder, api.Plan(flags=flags, name='<u>"$a$'))
    traces.capture_traces(folder, AWKWARD, TWO_CLASSES, traces.CaptureOptions(100, 1))
    test = traces.t_test(traces.Campaign(AWKWARD), explain=True)
    library.set_note(1, note)
    assert ibexlab("report", 1, 2, "--out", "r.html", "--json")[1]["entries"] == [1, 2, 3]

    page = Page("r.html")
    assert page.tags <= set(TAGS.split())
    links = [value for name, value in page.attributes if name in ("src", "href")]
    assert all(each.startswith(("#entry-", "data:image/svg+xml;base64,")) for each in links)
    assert {name for name, _ in page.attributes} <= set(ATTRIBUTES.split())
    assert not re.search(r"url\(|@import", Path("r.html").read_text())
    wanted = note, f"#1 sweep of {AWKWARD}", flags[0], test.verdict.detail, newest().commands[0]
    assert {*wanted, test.campaign.recipe.provenance.image_hash} <= set(page.texts)
    assert len(page.images) == 1 + 3 + 1
    assert not any(re.search(r'<script|href="[^#]|url\([^#]', each) for each in page.images)
    assert f"flags={flags[0]}" in "".join(ElementTree.fromstring(page.images[0]).itertext())


def test_a_report_vouches_for_no_traces_that_fail_their_checksum():
    said = captured("c").verdict.headline
    traces.t_test(traces.Campaign("c"))
    content = bytearray((chunk := Path("c/traces/c/0/0")).read_bytes())
    content[9] ^= 1
    chunk.write_bytes(content)
    assert library.get(1).verdict.headline == said  # a listing reads no traces
    verdicts = {each.verdict.headline for each in library.report(2, "r.html")}
    assert verdicts == {"The campaign is damaged."}
    assert Page("r.html").texts.count("The campaign is damaged.") == 2


def test_a_report_may_begin_with_an_overlay_and_replaces_no_other_kind_of_file():
    timed(), timed("repaired")
    assert ibexlab("report", 1, 2, "--overlay", "--out", "r.html")[0] == 0
    assert "#2 runs" in Page("r.html").images[0]
    assert ibexlab("library", 1, 2, "--chart", "both.svg")[0] == 0
    assert "VERSION=repaired" in Path("both.svg").read_text()
    for wrong in "1", "1 --out main.c", "1 --overlay --out r.html", "3 --out r.html":
        assert ibexlab("report", *wrong.split())[0] == 2
    assert sorted(file.name for file in Path().iterdir()) == ["both.svg", "r.html"]


def test_a_kept_sweep_gives_the_very_table_that_the_sweep_itself_exports():
    api.sweep("masking", api.Plan({"VERSION": ["leaking", "repaired"]})).export("then.tex")
    assert ibexlab("library", 1, "--out", "now.tex")[0] == 0
    then, now = (Path(name).read_text() for name in ("then.tex", "now.tex"))
    assert then[then.index(r"\begin") :] in now
    assert all(said in now for said in ("% 2 cells verified", "Cycles, simulated.", "% Compiler: "))


def test_saved_tables_say_what_has_become_of_their_campaign():
    traces.t_test(traces.Campaign(captured(AWKWARD).folder))
    Path(AWKWARD).rename("moved")
    library.load(2).save_tables("t.md")
    html = MarkdownIt().enable("table").render(Path("t.md").read_text())
    page = ElementTree.fromstring(f"<body>{html}</body>")
    assert [each.text for each in page.iter("h3")] == list(library.load(2).tables())
    assert page.find("p").text == library.get(2).verdict
    assert page.find("p").text.startswith("The campaign was moved or deleted.")


def test_tables_replace_no_other_kind_of_file():
    timed(), timed("repaired")
    for wrong in "--out t.md", "1 --out main.c", "1 --out no/t.md", "1 --out t.md --remove":
        assert ibexlab("library", *wrong.split())[0] == 2
    assert (list(Path().iterdir()), len(library.entries())) == ([], 2)
    assert ibexlab("library", 1, 2, "--out", "t.md")[0] == 0
    assert "VERSION=repaired" in Path("t.md").read_text()
