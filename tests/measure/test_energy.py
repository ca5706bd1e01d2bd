"""Counters against counts by hand, and energy against Moura's tables."""

import csv
import runpy
from pathlib import Path

import pytest

from ibexlab import InputError, Plan, SweepOptions, Target, profile, sweep
from ibexlab.base import charts
from ibexlab.measure.energy import Counters, EnergyModel
from ibexlab.measure.profile_comparison import ProfileComparison

ROOT = Path(__file__).resolve().parents[2]
ON_MODEL = SweepOptions(target="model")


def program(folder, body, manifest=""):
    (folder / "experiment.toml").write_text(manifest)
    lines = "".join(f'"{line.strip()}\\n"' for line in body.split(";"))
    (folder / "main.c").write_text(
        "static unsigned words[16];\n"
        'int main(void) { register void *at __asm__("a0") = words; PROACT_PIN(at); Trigger(1);\n'
        f'__asm__ volatile({lines} : : "r"(at) : "a1", "memory"); Trigger(0); return 0; }}\n'
    )
    return folder


# KB fetched, loaded and stored from Tables 5.2 to 5.4, and nJ of fetches and data from Table 5.9.
@pytest.mark.parametrize(
    ("kilobytes", "fetch", "data"),
    [
        ((258.230, 34.993, 5.429), 134.037, 20.006),
        ((478.639, 1.342, 1.295), 248.443, 1.136),
        ((308.428, 3.409, 1.295), 160.093, 2.209),
        ((211.217, 1.342, 1.295), 109.635, 1.136),
        ((175.936, 1.342, 1.295), 91.321, 1.136),
        ((330.445, 20.497, 16.341), 171.521, 16.186),
        ((282.865, 20.497, 16.341), 146.824, 16.186),
    ],
)
def test_the_memory_formula_gives_mouras_table(kilobytes, fetch, data):
    found = EnergyModel().estimate(Counters(0, 0, *(round(1024 * each) for each in kilobytes)))
    assert (found.fetch, found.data) == pytest.approx((fetch, data), abs=0.002)


def test_mouras_data_energy_of_software_aes_does_not_follow_from_its_bytes():
    sizes = (round(1024 * each) for each in (4112.371, 493.120, 303.554))
    found = EnergyModel().estimate(Counters(0, 0, *sizes))
    assert found.fetch == pytest.approx(2134.574, abs=0.002)
    assert found.data == pytest.approx(359.0, abs=0.05)  # Table 5.9 prints 324.950


@pytest.mark.slow
def test_the_default_costs_and_the_manual_are_those_of_the_fit():
    if " 12.2." not in profile("present").provenance.compiler:
        pytest.skip("the fit is that of GCC 12.2")
    script = runpy.run_path(str(ROOT / "scripts" / "fit_energy.py"))
    counters = list(map(script["our_counters"], script["PUBLISHED"]))
    costs, model = script["fit"](script["terms_of"](counters), script["FJ_A_CYCLE"]), EnergyModel()
    assert (model.cycle, model.flip) == pytest.approx(costs, rel=1e-3)
    page = (ROOT / "docs" / "profile.md").read_text()
    assert [row for row in script["report"](counters) if row not in page] == []


@pytest.mark.parametrize("target", ["model", "rtl"])
def test_counters_are_those_worked_out_by_hand(tmp_path, target):
    body = "c.lw a1, 0(a0); lbu a1, 1(a0); lw a1, 3(a0); sh a1, 3(a0); c.sw a1, 8(a0); c.nop"
    costs = {"read": 1e6, "write": 2e6, "cycle": 3e6, "flip": 0}
    found = profile(program(tmp_path, body), target=target, energy=costs)
    assert found.counters[:5] == (13, 6, 18, 9, 6)
    assert found.to_json()["energy_nj"] == {"fetch": 144, "data": 168, "core": 39, "total": 351}


def test_a_vectors_accesses_are_counted_by_bytes_and_are_not_misaligned(tmp_path):
    body = "vsetivli zero, 13, e8, m1, tu, mu; vle8.v v1, (a0); vse8.v v1, (a0); vle8.v v2, (a0)"
    found = profile(program(tmp_path, body, 'extensions = ["vector"]'))
    assert found.counters[1:5] == (4, 16, 26, 13)
    assert not found.misaligned
    assert sum(found.causes.values()) == found.result.cycles


def test_a_comparison_uses_the_same_costs_for_both():
    before, after = profile("present", energy={"flip": 0}), profile("present")
    report = ProfileComparison(before, after).to_json()
    assert report["comparison"]["energy_nj"] == report["energy_nj"] != before.energy_nj._asdict()


def test_a_sweep_has_the_profiles_figures_for_its_counted_window(tmp_path):
    plan, costs = Plan(columns=["cpi", "total-energy"]), {"flip": 10}
    results = sweep("present", plan, SweepOptions(energy=costs))
    (row,), wanted = results.to_json()["rows"], profile("present", window="cipher", energy=costs)
    for key in "counters", "energy_nj", "energy_model":
        assert row[key] == wanted.to_json()[key]
    assert row["reached_instructions"] == len(wanted.instructions)
    assert results[0].tables()["Sweep"].headings == ["status", "CPI", "est. total energy (nJ)"]
    assert "Energy: an estimate" in str(results)
    results.export(tmp_path / "all.csv")
    (saved,) = csv.DictReader((tmp_path / "all.csv").read_text().splitlines())
    assert int(saved["loaded (B)"]) == wanted.counters.loaded_bytes
    assert float(saved["flip cost (fJ)"]) == 10


def test_a_sweep_that_cannot_observe_says_so(monkeypatch):
    monkeypatch.setattr(Target, "observable", False)
    results = sweep("present", Plan(columns=["cycles", "energy"]), ON_MODEL)
    assert results.ok
    assert results.to_json()["rows"][0]["energy_nj"] is None
    assert "A board cannot be watched" in str(results)


def test_mistakes_are_refused():
    with pytest.raises(InputError, match="no energy cost called 'flop'"):
        profile("present", energy={"flop": 1})
    with pytest.raises(InputError, match="cannot be -1"):
        SweepOptions(energy={"flip": -1})
    with pytest.raises(InputError, match="no column called 'lut'"):
        Plan(columns=["lut"])


def test_several_experiments_share_one_chart(tmp_path, monkeypatch):
    monkeypatch.setattr("ibexlab.gateware.area.gate_equivalents", lambda core, _: len(core.name))
    plan = Plan({"IMPL": ["portable", "zbkb"]}, columns=["added-area"])
    results = sweep("ascon", plan, ON_MODEL, also=["sha256"])
    rows, figure = results.to_json()["rows"], results.figures()["All against area"]
    assert [row["added_gate_equivalents"] for row in rows] == [0, 5, 0, 5]
    assert figure.y.logarithmic
    assert [
        (s.name, *point) for s in figure.series for point in zip(s.labels, s.y, strict=True)
    ] == [(row["experiment"], row["parameters"]["IMPL"], row["cycles_per_byte"]) for row in rows]
    results.export(tmp_path / "all.svg")
    assert (tmp_path / "all.svg").read_bytes() == charts.render([figure], ".svg")
