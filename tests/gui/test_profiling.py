"""The Profile page, on the simulator."""

import pytest
from PySide6.QtCore import Qt

from gui.driver import column_of

MAIN = """\
void mix(void);
int main(void) {
    Trigger(1);
    mix();
    Trigger(0);
    Trigger(1);
    for (volatile int i = 0; i < 5; i++) {}
    Trigger(0);
    return 0;
}
"""
MIX = """\
.macro fetch to
    lw \\to, 1(sp)
.endm
.globl mix
mix:
    fetch t0
    fetch t1
    ret
"""


def total(table):
    return sum(int(text.replace(",", "")) for text in column_of(table, "cycles"))


@pytest.mark.slow
def test_cycles_reach_the_margin_and_clicks_reach_lines(launch, make_experiment):
    user = launch(make_experiment({"main.c": MAIN, "mix.S": MIX}))
    page = user.turn_to("Profile")
    assert "every cycle is charged" in user.shown()
    user.run()
    assert column_of(page.view.tables["Misaligned"], "misaligned") == ["1", "1"]
    cycles = user.run_copied_command()["cycles"]
    assert f"{cycles} cycles" in user.shown()
    for title in "Functions", "Lines", "Classes", "Causes":
        assert total(page.view.tables[title]) == cycles
    assert 7 in user.editor.gutter.notes

    functions = page.view.tables["Functions"]
    user.click_row(functions, column_of(functions, "function").index("mix"))
    assert user.window.editors.document.path.name == "mix.S"
    assert {line: user.editor.gutter.notes[line] for line in (2, 6, 7)} == {2: "6", 6: "3", 7: "3"}
    assert column_of(page.code, "source") == ["lw \\to, 1(sp)"] * 2 + ["ret"]
    user.click_row(page.code, 0)
    assert user.editor.line == 2

    user.append(" ")
    assert "Out of date" in user.shown()
    assert not user.editor.gutter.notes

    other = make_experiment({"main.c": MAIN, "mix.S": MIX}, "other")
    user.pick(page.against, "Against another build")
    user.fill(page.other.boxes["against"], str(other))
    user.run()
    assert page.result.other and "Out of date" not in user.shown()
    (other / "mix.S").write_text(MIX.replace("    fetch t1\n", ""))
    user.see("Out of date")


@pytest.mark.slow
def test_a_window_is_compared_with_the_previous_or_a_pinned_profile(launch):
    user = launch("aes")
    page = user.turn_to("Profile")
    page.form.boxes["window"].setCurrentText("cipher")
    user.run()
    user.see("peak stack")
    first = page.result.cycles
    user.click(page.pin)
    for size in "192", "256":
        user.pick(user.window.parameters.lists["KEYSIZE"], size)
        user.run()
    user.see("cycles of KEYSIZE=128")
    report = user.run_copied_command()
    assert (report["window"], report["comparison"]["cycles"]) == ("cipher", first)
    user.see(f"{report['cycles'] - first:+,} (")
    assert user.verdict() == report["verdict"]
    assert (
        sum(map(int, column_of(page.view.tables["Causes"], "change"))) == report["cycles"] - first
    )
    user.pick(page.against, "Against previous")
    user.see("cycles of KEYSIZE=192")


def test_a_run_without_a_profile_says_why(launch, make_experiment):
    example = {"experiment.toml": 'inputs.input.example = "@in.hex"', "in.hex": "00"}
    user = launch(folder := make_experiment({"main.c": "int main(void) { return 0; }", **example}))
    page = user.turn_to("Profile")
    user.run()
    assert "Not measured" in user.shown()
    assert not page.pin.isEnabled() and "Out of date" not in user.shown()
    (folder / "in.hex").write_text("0102")
    user.see("Out of date")


def test_the_flame_graph_names_its_frames_and_leads_to_them(
    launch, make_experiment, choose_file, tmp_path
):
    user = launch(make_experiment({"main.c": MAIN, "mix.S": MIX}))
    page = user.turn_to("Profile")
    user.run()
    assert column_of(page.view.tables["Macros"], "calls") == ["2"]
    bar, plot = page.view.tabs.tabBar(), page.view.plot
    user.qtbot.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(1).center())
    assert plot.isVisible()
    main, mix, fetch = plot.figure.flames
    area, at = plot.flames.viewport(), plot.flames.box_of(fetch).center().toPoint()
    user.qtbot.mouseMove(area, at)
    user.see("fetch (macro): 6 cycles")
    user.qtbot.mouseClick(area, Qt.MouseButton.LeftButton, pos=at)
    assert (user.window.editors.document.path.name, user.editor.line) == ("mix.S", 2)

    for key in Qt.Key.Key_Up, Qt.Key.Key_Plus, Qt.Key.Key_Return:
        user.qtbot.keyClick(plot, key)
    assert user.editor.line == 6
    assert plot.flames.box_of(mix).width() == pytest.approx(area.width())
    choose_file(file := tmp_path / "flames.csv")
    plot.save.menu().actions()[-1].trigger()
    user.wait(lambda: user.state.idle and file.exists())
    assert f"main,False,0,0,{main.cycles}," in file.read_text()
