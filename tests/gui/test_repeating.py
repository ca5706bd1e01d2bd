"""One click takes a finding to the Run page, which then shows the very same run."""

import pytest
from PySide6.QtCore import Qt

from gui.driver import PATIENCE_MS, column_of
from unlucky import MANIFEST, SOURCE, UNLUCKY


@pytest.fixture
def user(launch, make_experiment):
    return launch(make_experiment(UNLUCKY))


def arrived(user):
    user.wait(lambda: user.state.idle, PATIENCE_MS)
    assert user.page.isVisible() and user.state.error is None
    assert not user.page.outdated.isVisible()
    return user.page.result


def follow(user, link):
    user.follow_link(link)
    return arrived(user)


def set_options(user, **texts):
    user.page.inputs.options.fill(texts)


@pytest.mark.slow
def test_a_failing_input_runs_with_its_seeds_and_build_whatever_was_chosen_since(user):
    workbench = user.window.workbench
    workbench.set_recipe({"FLAKY": "1", "SLOW": "1"}, "-O1", "ibex+zbkb", "gcc")
    set_options(user, seed="0x7")
    page = user.turn_to("Verify")
    user.fill(page.form.boxes["random"], "12")
    user.run()
    user.click_row(page.view.tables["Failures"], 1)
    wrong = page.result.failures[1].result

    workbench.set_recipe({}, "-O0", "ibex")
    set_options(user, rng="zero", chunk="2", max_cycles="10")
    user.fill(user.page.expected, "0000")
    run = follow(user, "Run this row")
    assert (run.inputs, run.cycles, run.output) == (wrong.inputs, wrong.cycles, wrong.output)
    assert run.provenance == wrong.provenance and user.verdict() == wrong.verdict
    assert f"{wrong.cycles:,} cycles" in user.shown() and "has changed" not in user.shown()
    copied = user.run_copied_command()
    assert (copied["cycles"], copied["output"]) == (wrong.cycles, wrong.output.hex())
    assert page.why_outdated() is None

    profile = user.turn_to("Profile")
    user.run()
    assert profile.result.cycles == wrong.cycles and not profile.view.run_link.isVisible()
    assert f"--run-seed {wrong.run_seed:016x}" in user.turn_to("Debug").command_line()

    user.turn_to("Run")
    user.click(user.page.inputs.examples)
    assert "--run-seed" not in user.page.command_line()


def test_a_vector_brings_its_answer_and_a_repair_is_told_apart(user, tmp_path):
    (vectors := tmp_path / "vectors.csv").write_text("input,output\n0000,ffff\n2001,dfff\n")
    user.drop(vectors)
    user.run()
    run = follow(user, "Run this row")
    assert (run.output.hex(), user.page.expected.text, run.match) == ("dffe", "dfff", False)
    assert user.marked_bytes() == ["fe"]

    user.editor.setPlainText(SOURCE.replace("~PROACT_IN[1]", "0xff"))
    user.editor.document().setModified(True)
    user.turn_to("Verify")
    assert follow(user, "Run this row").match
    assert "The program has changed since that finding" in user.shown()
    user.run()
    assert "The program has changed" not in user.shown()
    user.click(user.page.inputs.examples)
    assert user.page.expected.text == "", "the vector's answer goes with its input"


@pytest.mark.slow
def test_timed_inputs_take_the_cycles_that_were_counted(user):
    set_options(user, seed="7")
    page = user.turn_to("Timing")
    user.fill(page.form.boxes["runs"], "40")
    user.run()
    timing = page.result
    for link, cycles in zip(["Run A", "Run B"], timing.divergence.cycles, strict=True):
        user.turn_to("Timing")
        assert follow(user, link).cycles == cycles

    user.turn_to("Timing")
    page.view.tabs.setCurrentWidget(extremes := page.view.tables["Extremes"])
    user.click_row(extremes, 1)
    assert follow(user, "Run this row").cycles == max(timing.total)


@pytest.mark.slow
def test_a_row_of_a_sweep_runs_as_its_cell_did(launch, make_experiment):
    sweep = 'sweeps.all = { set.FLAKY = [0, 1], flags = ["", "-O0"], cores = ["ibex+zbkb"] }'
    files = UNLUCKY | {"experiment.toml": MANIFEST + sweep}
    other = make_experiment(files | {"main.c": SOURCE.replace("% 61", "% 7")}, "other")
    user = launch(make_experiment(files))
    user.window.workbench.connect_to("model")  # which spares a build of this core's RTL
    user.wait(lambda: user.state.idle, PATIENCE_MS)
    user.window.workbench.set_recipe({"SLOW": "1"}, "-Os", "ibex")
    page = user.turn_to("Sweep")
    page.extras.boxes["also"].setText(str(other))
    user.run()
    ours, theirs = page.result
    (table,) = page.view.tables.values()
    assert column_of(table, "status") == ["ok", "ok", "mismatch", "mismatch"]

    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    user.click_row(table, 3)
    found = ours.rows[table.current].measurement
    assert follow(user, "Run this row").cycles == found.cycles
    for key in "image_hash", "core", "parameters", "flags":
        assert user.page.result.provenance.to_json()[key] == found.provenance[key]

    user.turn_to("Sweep")
    failed = follow(user, "Run this input")  # not the timed input, which passes
    assert not failed.passed and failed.verdict in ours.rows[2].measurement.error["message"]

    user.turn_to("Sweep")
    user.click_row(table, 2)
    user.do(page.view.row_link)
    debug, cell = user.window.page_area.current, ours.rows[table.current].cell
    assert debug.debugger and not debug.notice.isVisible(), "it is the cell's own program"
    assert user.state.recipe.flags == cell.flags

    user.turn_to("Sweep")
    user.pick(page.picker, page.picker.itemText(1))
    (table,) = page.view.tables.values()
    user.click_row(table, 0)
    found = theirs.rows[table.current].measurement
    table.doubleClicked.emit(table.currentIndex())
    assert arrived(user).provenance.image_hash == found.provenance["image_hash"]
    assert user.state.experiment.path == other
