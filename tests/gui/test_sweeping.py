"""The Sweep page, on the simulator."""

import pytest
from PySide6.QtCore import QPoint, Qt

from gui.driver import INVERT, PATIENCE_MS, column_of
from ibexlab.gui.theme import THEME
from ibexlab.gui.widgets.table_view import TableView
from ibexlab.measure.sweep import export

MANIFEST = """\
reference = "reference.py:reference"
max_cycles = 1_000_000_000_000

[parameters.LOOPS]
values = [0, 5, 100, 1000000000]

[parameters.IDLE]
values = ["a", "b"]

[[forbid]]
when = { LOOPS = 100, IDLE = "b" }
reason = "Too idle."

[sweeps.short]
set.LOOPS = [5]

[sweeps.broken]
description = "<b>Bold</b> & broken"
set.LOOPS = [0, 100]
"""
SOURCE = """\
#if LOOPS == 0
#error no loops
#endif
int main(void) {
    Trigger(1);
    for (volatile unsigned i = 0; i < LOOPS; i++) {}
    Trigger(0);
    for (unsigned i = 0; i < proact_input_length(); i++) PROACT_OUT[i] = PROACT_IN[i];
    return 0;
}
"""
REFERENCE = 'def reference(inputs, parameters):\n    return inputs["input"]\n'


@pytest.fixture
def user(launch, make_experiment):
    """At an experiment whose default program does not compile."""
    files = {"experiment.toml": MANIFEST, "main.c": SOURCE, "reference.py": REFERENCE}
    return launch(make_experiment(files))


def table_of(page):
    return next(iter(page.view.tables.values()), None) or TableView("")


def tick(user, page, name, *values):
    for value in values:
        user.click(page.form.ticks[name].buttons[value])


@pytest.mark.slow
def test_named_sweeps_run_while_the_chosen_program_is_broken(user):
    user.fill(user.window.parameters.flags, "'unclosed")
    user.see("Cannot read the compiler flags")
    page = user.turn_to("Sweep")
    assert not user.window.editors.isVisible()
    user.pick(page.choice, "All 2 named sweeps")
    user.see("3 cells to build")
    user.run()
    user.see("1 of 3 cells failed")
    user.wait(lambda: column_of(table_of(page), "status") == ["error", "ok"])
    assert page.picker.currentText() == "✗ broken: <b>Bold</b> & broken"
    assert "no loops" in user.shown()
    user.follow_link("main.c:2")
    assert user.editor.isVisible() and user.editor.line == 2
    user.pick(page.picker, "short")
    assert column_of(table_of(page), "LOOPS") == ["5"]
    assert user.run_copied_command()["rows"] == export.as_json(page.result)["rows"]
    user.append(" ")
    assert "The sources have changed" in user.shown()


@pytest.mark.slow
def test_a_custom_matrix_is_sorted_exported_and_repeated(user, choose_file, tmp_path):
    page = user.turn_to("Sweep")
    user.pick(page.choice, "Custom matrix")
    tick(user, page, "LOOPS", "5", "100")
    tick(user, page, "IDLE", "a", "b")
    user.fill(page.form.others.boxes["lengths"], "lots")
    user.see("'lots' is not a length")
    user.fill(page.form.others.boxes["lengths"], "8")
    user.fill(page.form.others.boxes["flags"], "-Os -g")
    user.pick(page.form.others.boxes["baseline"], "LOOPS=5")
    user.see("3 cells to build, verify and time.\nSkipped: LOOPS=100, IDLE=b")
    user.run()
    table = table_of(page)
    user.wait(lambda: column_of(table, "LOOPS") == ["5", "5", "100"])
    user.see("IDLE did nothing")
    assert page.form.mapTo(page, page.form.rect().topRight()).x() < page.view.x()
    assert column_of(table, "change (%)")[0] == "+0.0"
    cycles = [row.measurement.cycles for row in page.result[0].rows]
    assert list(page.view.plot.figure.series[0].y) == cycles

    heading = table.horizontalHeader().viewport()
    for order in ["5", "5", "100"], ["100", "5", "5"]:
        user.qtbot.mouseClick(heading, Qt.MouseButton.LeftButton, pos=QPoint(15, 8))
        assert column_of(table, "LOOPS") == order

    for item, suffix in zip(page.export_button.menu().actions(), export.FORMATS, strict=True):
        choose_file(file := tmp_path / f"table{suffix}")
        item.trigger()
        user.see(f"Exported to {file}")
        page.result.export(again := tmp_path / f"again{suffix}")
        assert file.read_bytes() == again.read_bytes()
    assert user.run_copied_command()["rows"] == export.as_json(page.result)["rows"]
    tick(user, page, "IDLE", "b")
    assert "Out of date" in user.shown()


def test_only_the_status_is_coloured(user):
    page = user.turn_to("Sweep")
    user.pick(page.choice, "Custom matrix")
    tick(user, page, "LOOPS", "0", "5")
    user.fill(page.form.others.boxes["cores"], "ibex")
    user.run()
    model, headings = table_of(page).model(), table_of(page).table.headings
    inks = {
        (heading, row): ink.name()
        for column, heading in enumerate(headings)
        for row in range(2)
        if (ink := model.index(row, column).data(Qt.ItemDataRole.ForegroundRole))
    }
    assert inks == {("status", 0): THEME.colours.bad, ("status", 1): THEME.colours.good}


@pytest.mark.slow
def test_rows_appear_at_once_and_survive_a_stop(user):
    page = user.turn_to("Sweep")
    user.pick(page.choice, "Custom matrix")
    tick(user, page, "LOOPS", "5", "1000000000")
    user.click(user.window.header.run)
    for _ in range(2):
        user.wait(lambda: column_of(table_of(page), "LOOPS") == ["5"], PATIENCE_MS)
        user.see("Sweeping: 1 of 2")
        user.do(page.progress.stop)
        user.see("Stopped after 1 of 2 cells")
        assert not page.export_button.isEnabled()
        user.follow_link("Resume")
        assert user.state.job


@pytest.mark.slow
def test_cores_commas_and_a_held_input_reach_the_command(launch, make_experiment, tmp_path):
    manifest = 'parameters.MASK.values = ["{1,2}", "{3,4}"]'
    source = INVERT.replace("~PROACT_IN[i]", "(uint8_t[])MASK[i % 2] ^ PROACT_IN[i]")
    (outside := tmp_path / "outside.def").write_text("")
    source = f'#include "../{outside.name}"\n{source}'
    user = launch(make_experiment({"experiment.toml": manifest, "main.c": source}))
    user.fill(user.field(), "010203")
    page = user.turn_to("Sweep")
    tick(user, page, "MASK", "{1,2}", "{3,4}")
    user.fill(page.form.others.boxes["cores"], "ibex")
    page.hold.click()
    user.run()
    user.wait(lambda: column_of(table_of(page), "MASK") == ["{1,2}", "{3,4}"])
    assert column_of(table_of(page), "core") == ["ibex"] * 2
    assert user.run_copied_command()["rows"] == export.as_json(page.result)["rows"]
    cycles = page.result[0].rows[0].measurement.cycles
    outside.write_text("// only the sweep has built anything so far")
    user.see("Out of date. outside.def has changed")
    user.turn_to("Run")
    user.run()
    assert user.page.result.cycles == cycles


@pytest.mark.slow
def test_two_experiments_with_chosen_columns_share_a_chart(launch, monkeypatch):
    monkeypatch.setattr("ibexlab.gateware.area.gate_equivalents", lambda core, _: 30_000)
    user = launch("sha256")
    page = user.turn_to("Sweep")
    user.pick(page.choice, "Custom matrix")
    page.extras.fill({"columns": "area,total-energy", "energy": "flip=0", "also": "ascon"})
    user.run()
    user.see("2 cells verified and timed")
    assert [each.matrix.experiment for each in page.result] == ["sha256", "ascon"]
    assert page.result[0].rows[0].measurement.energy_model["costs_fj"]["flip"] == 0
    assert next(iter(page.view.content.figures.values())).y.logarithmic
    assert "--also ascon" in str(page.command_line())


@pytest.mark.slow
def test_one_click_finds_the_fastest_flags_with_the_chosen_compiler(user):
    user.pick(user.window.parameters.lists["LOOPS"], "5")
    user.pick(user.window.parameters.compiler, "clang")
    page = user.turn_to("Sweep")
    assert not user.window.parameters.isVisible()
    user.click(page.find_flags)
    assert user.window.parameters.isVisible()
    user.see("Fastest verified, LOOPS=5, compiler=clang")
    assert "--compiler clang --fastest-flags" in page.command_line()
