"""Our figures in docs/block-ciphers.md are those of the named sweeps."""

import re
from pathlib import Path

import pytest

from ibexlab import SweepOptions, sweep

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("manuals_sweeps")]

PAGE = Path(__file__).resolve().parents[2] / "docs" / "block-ciphers.md"
MOURAS_CYCLES = {
    "aria": 59_975,
    "gost": 87_868,
    "hight": 67_846,
    "idea": 47_585,
    "noekeon": 28_039,
    "seed": 32_871,
    "simon": 41_252,
}


def rows_of(experiment, name):
    (result,) = sweep(experiment, name, SweepOptions(target="model"))
    assert result.ok
    return result.rows


def printed(heading):
    """The bold figures in each row of a section's table, by the row's name."""
    section = PAGE.read_text().partition(f"## {heading}\n")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| `([a-z\d-]+)` \|(.*)", section, re.M)
    return {name: re.findall(r"\*\*([\d,.]+)\*\*", rest) for name, rest in rows}


def test_mouras_table_is_as_printed_and_takes_a_third_of_the_cycles():
    usual, small = (rows_of("block-ciphers", name) for name in ("moura-5.1", "moura-5.1-small"))
    expected = {}
    for row, small_row in zip(usual, small, strict=True):
        cipher, ours = row.cell.parameters["CIPHER"], row.measurement
        assert 3 * max(ours.cycles, small_row.measurement.cycles) <= MOURAS_CYCLES[cipher]
        counts = ours.cycles, small_row.measurement.cycles, ours.counters["instructions"]
        moved = (ours.counters[f"{how}_bytes"] / 1024 for how in ("fetched", "loaded", "stored"))
        expected[cipher] = [*(f"{n:,}" for n in counts), *(f"{kb:.2f}" for kb in moved)]
    assert expected.keys() == MOURAS_CYCLES.keys()
    assert printed("Moura's Table 5.1") == expected


def test_nishandjis_comparison_is_as_printed():
    expected = {}
    for experiment in "block-ciphers", "sha256", "sha512", "sha3-256":
        rows = rows_of(experiment, "nishandji")
        for first, second in zip(rows[::2], rows[1::2], strict=True):
            pair = first.measurement, second.measurement
            without, with_them = (one.counters["instructions"] for one in pair)
            sizes = [one.code_bytes for one in pair] + [one.data_bytes for one in pair]
            figures = [f"{without:,}", f"{with_them:,}", f"{without / with_them:.2f}"]
            name = first.cell.parameters.get("CIPHER", experiment)
            expected[name] = figures + [f"{size:,}" for size in sizes]
    assert len(expected) == 11
    assert printed("Nishandji's comparison") == expected
