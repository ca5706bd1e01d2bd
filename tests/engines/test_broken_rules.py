"""The random programs catch a model in which one rule is broken, and shrink the evidence."""

import pytest

from engines import equality
from engines.broken import BREAKS, break_the_model
from engines.programs import random_program
from ibexlab import connect
from ibexlab.chip.core import Core

SLOW = pytest.mark.slow


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[SLOW] * (index > 1)) for index, name in enumerate(BREAKS)]
)
def test_a_broken_rule_is_caught(name, tmp_path, monkeypatch):
    break_the_model(name, tmp_path, monkeypatch)
    with connect("model") as model, connect("rtl") as rtl:
        equality.clear(model), equality.clear(rtl)
        reports = (
            equality.report(model, rtl, random_program(seed, Core())) for seed in range(3000)
        )
        report = next(filter(None, reports), None)
    assert report, "3,000 programs have not noticed"
    # A cycle limit falls elsewhere once a piece is gone, so a failure there shrinks less well.
    assert len(report.splitlines()) < 15 or "'limit'" in report
