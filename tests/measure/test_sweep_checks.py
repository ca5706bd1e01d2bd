"""Sweeps against a vector file, and for the fastest flags."""

import tomllib
from dataclasses import replace

import pytest

import ibexlab
from ibexlab import Plan, SweepOptions

ON_THE_MODEL = SweepOptions(target="model")
SOURCE = """int main(void) {
    Trigger(1);
    for (size_t i = 0; i < proact_input_length(); i++) PROACT_OUT[i] = PROACT_IN[i] + STEP;
    Trigger(0);
    return 0;
}
"""
MANIFEST = """
inputs.input = { size = 1 }
parameters.STEP.values = [1, 2, 3]
sweeps.kat = { set.STEP = [1, 2, 3], vectors = "kat.csv" }
[[case]]
when = { STEP = 3 }
inputs.input = { size = 2 }
"""
# At -Os it is fastest, and wrong.
CHEAT = """int main(void) {
    Trigger(1);
#ifndef __OPTIMIZE_SIZE__
    for (size_t i = 0; i < proact_input_length(); i++) PROACT_OUT[i] = PROACT_IN[i] + 1;
#ifdef SLOW
    for (volatile int i = 0; i < 50; i++) {}
#endif
#endif
    Trigger(0);
    return 0;
}
"""


def test_each_cell_is_checked_against_the_file(make_experiment):
    files = {"main.c": SOURCE, "experiment.toml": MANIFEST, "kat.csv": "input,expected\n01,02\n"}
    folder = make_experiment(files)
    (result,) = ibexlab.sweep(folder, "kat", ON_THE_MODEL)
    right, wrong, unfit = (row.measurement for row in result.rows)
    assert (right.verified, right.vectors["passed"], right.compared_bytes) == (True, 1, 1)
    assert (wrong.status, wrong.cycles, wrong.verified) == ("mismatch", None, False)
    assert "kat.csv" in wrong.error["message"]
    assert (unfit.status, unfit.verified, unfit.vectors["skipped"]) == ("ok", False, 1)

    (folder / "kat.csv").write_text("input,expected\n01,0g\n")
    (result,) = ibexlab.sweep(folder, "kat", ON_THE_MODEL)
    assert result.complete
    assert not any(row.measurement.verified for row in result.rows)
    assert result.rows[0].measurement.status == "error"


@pytest.mark.slow
def test_the_fastest_flags_are_verified_and_can_be_kept(make_experiment):
    manifest = 'reference = "r.py:f"\nflags = ["-DSLOW"]'
    reference = "def f(inputs, _):\n    return bytes((x + 1) % 256 for x in inputs['input'])"
    folder = make_experiment({"main.c": CHEAT, "experiment.toml": manifest, "r.py": reference})
    plan = Plan(flags=["-USLOW"], lengths=[8], fastest_flags=True)
    (result,) = ibexlab.sweep(folder, plan, ON_THE_MODEL)
    (best,) = result.fastest
    assert (best.flags, best.verified, best.option) == ("-USLOW", True, "--flags=-USLOW")
    assert tomllib.loads(best.manifest_line) == {"flags": ["-DSLOW", "-USLOW"]}
    assert "-fno-schedule-insns" in {row.cell.flags for row in result.rows}

    (folder / "experiment.toml").write_text('flags = ["-DSLOW"]')
    (best,) = ibexlab.sweep(folder, plan, ON_THE_MODEL)[0].fastest
    assert (best.flags, best.verified) == ("-USLOW", False)
    assert "not verified" in str(best.message)
    assert "agrees with the default build's" in str(best.message)

    (best,) = ibexlab.sweep(folder, replace(plan, lengths=[0]), ON_THE_MODEL)[0].fastest
    assert (best.verified, best.agrees_with_default) == (False, False)
    assert "nothing was compared" in str(best.message)
