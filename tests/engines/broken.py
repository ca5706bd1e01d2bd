"""Models in which one rule is wrong."""

import functools
import shutil

from ibexlab.gateware import model as building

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


def break_the_model(name, tmp_path, monkeypatch):
    file, right, wrong = BREAKS[name]
    sources = shutil.copytree(building.SOURCES, tmp_path / "model")
    text = (sources / file).read_text()
    assert text.count(right) == 1
    (sources / file).write_text(text.replace(right, wrong))
    broken = functools.partial(building.model_library, sources=sources)
    monkeypatch.setattr("ibexlab.targets.model.model_library", broken)
