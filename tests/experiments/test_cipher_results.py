"""Our figures for the ciphers with extensions in docs/results.md are those of their sweeps."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from ibexlab import SweepOptions, open_experiment, sweep
from ibexlab.measure.sweep.measurement import Measurement
from ibexlab.measure.sweep.plan import named_plans

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("manuals_sweeps")]

PAGE = Path(__file__).resolve().parents[2] / "docs" / "results.md"
# Base instructions cost the same on every core, so one simulator serves all versions.
CORE = "ibex+zkn+zks+xascon+xaes+xaddr"


def printed(name: str) -> dict[str, list[str]]:
    """The bold figures of the rows that start with this experiment and an IMPL."""
    rows = re.findall(rf"^\| `{name}` \| `(\w+)` \|(.*)", PAGE.read_text(), re.M)
    return {impl: re.findall(r"\*\*([\d,.]+)\*\*", rest) for impl, rest in rows}


def measured(name: str, pattern: str) -> dict[str, list[Measurement]]:
    """For each IMPL, a measurement for each input of the sweeps, the shortest first."""
    experiment = open_experiment(name)
    found: dict[str, dict[int, Measurement]] = {}
    for plan in named_plans(experiment, pattern):
        (result,) = sweep(experiment, replace(plan, cores=[CORE]))
        assert result.ok
        for row in result.rows:
            by_length = found.setdefault(row.cell.parameters["IMPL"], {})
            by_length[row.measurement.input_bytes] = row.measurement
    return {impl: [rows[length] for length in sorted(rows)] for impl, rows in found.items()}


@pytest.mark.parametrize("name", ["aes-ccm", "ascon", "chacha20-poly1305"])
def test_the_page_has_the_packets_cycles_and_memory(name):
    fast, small = measured(name, "moura-5.[234]"), measured(name, "moura-5.8")
    expected = {}
    for impl, (_, ipv6) in small.items():
        cycles = [one.cycles for one in fast[impl]]
        figures = [*cycles, ipv6.cycles, ipv6.code_bytes, ipv6.data_bytes, ipv6.stack_bytes]
        expected[impl] = [f"{figure:,}" for figure in figures]
    assert printed(name) == expected


@pytest.mark.parametrize("name", ["sha256", "sha512", "sha3-256", "present"])
def test_the_page_has_the_gains_of_the_extensions(name):
    found = measured(name, "extensions")
    cycles = {impl: [one.measured_cycles for one in row] for impl, row in found.items()}
    assert printed(name) == {
        impl: [*(f"{count:,}" for count in row), f"{cycles['portable'][-1] / row[-1]:.2f}"]
        for impl, row in cycles.items()
    }


def test_the_page_has_the_aes_blocks():
    (plan,) = named_plans(open_experiment("aes"), "extensions")
    (result,) = sweep("aes", replace(plan, cores=[CORE]))
    assert result.ok
    section = (
        PAGE.read_text().partition("## One AES block with extensions")[2].partition("\n## ")[0]
    )
    rows = [re.findall(r"\*\*([\d,]+)\*\*", line) for line in section.splitlines() if "**" in line]
    by_direction = [figure for column in zip(*rows, strict=True) for figure in column]
    assert by_direction == [f"{row.measurement.measured_cycles:,}" for row in result.rows]


def bold_under(heading: str) -> list[str]:
    section = PAGE.read_text().partition(heading)[2].partition("\n#")[0]
    return re.findall(r"\*\*([\d,. ]+)\*\*", section)


def on_the_model(name: str, pattern: str) -> list[Measurement]:
    (result,) = sweep(name, pattern, SweepOptions(target="model"))
    assert result.ok
    assert not result.warnings
    return [row.measurement for row in result.rows]


def test_the_page_has_the_permutations_layers():
    found = on_the_model("ascon-permutation", "moura-5.6")
    assert bold_under("Table 5.6\n") == [f"{m.cycles}, {m.counters['instructions']}" for m in found]


def test_the_page_has_the_energies():
    names = "aes-ccm", "ascon", "chacha20-poly1305"
    found = [each.energy_nj for name in names for each in on_the_model(name, "moura-5.9")]
    assert bold_under("Table 5.9\n") == [f"{nj:,.1f}" for each in found for nj in each.values()]


def test_the_page_has_the_ascon_cores_cycles_and_area():
    (result,) = sweep("ascon", "moura-5.10")
    assert result.ok
    _, *found = (row.measurement for row in result.rows)
    figures = [float(text.replace(",", "")) for text in bold_under("Table 5.10\n")]
    assert figures[::2] == [each.cycles for each in found]
    # Yosys's result moves a little with the order and the names of the sources.
    assert figures[1::2] == pytest.approx([each.added_gate_equivalents for each in found], abs=400)


def test_the_page_has_the_vector_programs_sizes():
    (result,) = sweep("aes", "vector-table1")
    assert result.ok
    found = [row.measurement for row in result.rows]
    sizes = [(m.reached_instructions, m.reached_code_bytes, m.data_bytes) for m in found]
    assert bold_under("Table I\n") == [f"{size:,}" for row in sizes for size in row]


def test_the_page_has_the_vector_units_cycles():
    (plan,) = named_plans(open_experiment("aes"), "vector-table2")
    (result,) = sweep("aes", replace(plan, area=False, columns=["counted"]))
    assert result.ok
    rows = sorted(result.rows, key=lambda row: row.cell.core != "ibex+vec32")
    figures = bold_under("Table II\n")
    assert figures[:3] + figures[5:8] == [f"{row.measurement.measured_cycles:,}" for row in rows]
