"""The random programs catch a model in which one rule is broken, and shrink the evidence."""

import functools
import shutil

import pytest

from engines import equality
from engines.programs import random_program
from ibexlab import connect
from ibexlab.chip.core import Core
from ibexlab.gateware import model as building

SLOW = pytest.mark.slow
BREAKS = {
    "no wait for a second word": ("decoder.cpp", "pc & 2 && instruction.length == 4", "false"),
    "a skipped shift is not reversed": ("core.h", "a, -b).result", "a, b).result"),
    "a partial product": ("core.h", "sum += x.high * y.low;", "sum += x.high * y.low + 1;"),
    "the divider forgets": ("core.h", "state_.run.last_product = a * b,", "a * b,"),
    "the store bus does not turn": ("core.h", "8 * path.adder", "0"),
    "a fault clears the load bus": ("bus.h", "load_bus = state_.data_word;", "load_bus = 0;"),
    "a redundant trigger counts": (
        "instruments.h",
        "= cycles_before(now);\n        } else",
        "= cycles_before(now + 1);\n        } else",
    ),
    "a write after the limit": ("core.h", "split && !ended()", "split"),
    "clearing bits flushes": ("core.h", "operation != kClear && ", ""),
    "mret is not counted": ("core.h", "retired_++;\n        if (in_->system", "if (in_->system"),
    "an incomplete fetch": ("code.cpp", "pc & 2 && !instruction.late", "false"),
    "c.lwsp to x0 is legal": ("compressed.h", "offset), rd != 0}", "offset), true}"),
}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[SLOW] * (index > 1)) for index, name in enumerate(BREAKS)]
)
def test_a_broken_rule_is_caught(name, tmp_path, monkeypatch):
    file, right, wrong = BREAKS[name]
    sources = shutil.copytree(building.SOURCES, tmp_path / "model")
    text = (sources / file).read_text()
    assert text.count(right) == 1
    (sources / file).write_text(text.replace(right, wrong))
    broken = functools.partial(building.model_library, sources=sources)
    monkeypatch.setattr("ibexlab.targets.model.model_library", broken)

    with connect("model") as model, connect("rtl") as rtl:
        equality.clear(model), equality.clear(rtl)
        reports = (
            equality.report(model, rtl, random_program(seed, Core())) for seed in range(3000)
        )
        report = next(filter(None, reports), None)
    assert report, "3,000 programs have not noticed"
    # A cycle limit falls elsewhere once a piece is gone, so a failure there shrinks less well.
    assert len(report.splitlines()) < 15 or "'limit'" in report
