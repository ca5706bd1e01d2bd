"""Our figures in docs/results.md are those that the named sweeps give."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from ibexlab import sweep
from ibexlab.experiment.experiment import open_experiment
from ibexlab.measure.sweep.plan import named_plans

PAGE = Path(__file__).resolve().parents[2] / "docs" / "results.md"
# Under a heading that names a sweep, ours are in bold, in the order of the sweep's cells.
SECTION = re.compile(r"^#+ [^\n]*\(`([\w-]+)`(?:, `IMPL=(\w+)`)?\)\n(.*?)(?=^#|\Z)", re.M | re.S)
SECTIONS = SECTION.findall(PAGE.read_text())
AES = open_experiment("aes")


def test_every_table_is_on_the_page():
    assert {name for name, _, _ in SECTIONS} == {plan.name for plan in named_plans(AES, "table*")}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "impl", "text"), SECTIONS, ids=[n + i for n, i, _ in SECTIONS])
def test_the_page_has_the_sweeps_figures(name, impl, text, manuals_sweeps):
    (plan,) = named_plans(AES, name)
    if impl:
        plan = replace(plan, parameters={**plan.parameters, "IMPL": [impl]}, lengths=[4096])
    (result,) = sweep(AES, plan)
    assert result.ok
    figures = [
        f"{found.cycles_per_block:,.1f}" if plan.lengths else f"{found.measured_cycles:,}"
        for found in (row.measurement for row in result.rows)
    ]
    assert re.findall(r"\*\*([\d,.]+)\*\*", text) == figures
