"""The window's places for the smaller commands give what those commands give."""

import numpy as np
import pytest

from calling import ibexlab
from gui.audit import faults
from gui.driver import INVERT, PATIENCE_MS, column_of
from ibexlab import desktop
from ibexlab.base import paths
from ibexlab.gui.help.cache import CacheDialog
from ibexlab.gui.help.doctor import Doctor
from ibexlab.gui.panels.other_build import ANOTHER
from ibexlab.traces.store import Campaign
from unlucky import UNLUCKY


def rest(user):
    user.wait(lambda: user.state.at_rest, PATIENCE_MS)


@pytest.mark.slow
def test_the_saved_program_is_that_of_the_edited_sources(
    launch, make_experiment, choose_file, tmp_path
):
    user = launch(folder := make_experiment({"main.c": INVERT}))
    user.editor.setPlainText(INVERT.replace("~", "1 + "))
    user.editor.document().setModified(True)
    choose_file(saved := tmp_path / "saved")
    user.choose("Save the program…")
    rest(user)
    assert "code.vmem" in user.window.status.currentMessage()
    assert ibexlab("run", saved, "--input", "07", "--json")[1]["output"] == "08"
    ibexlab("build", folder, "--out", twin := tmp_path / "twin")
    files = {file.name: file.read_bytes() for file in twin.iterdir()}
    assert len(files) == 4 and {file.name: file.read_bytes() for file in saved.iterdir()} == files


@pytest.mark.slow
def test_a_profile_and_a_listing_are_compared_with_a_named_build(launch, make_experiment):
    user = launch(make_experiment(UNLUCKY))
    for title in "Profile", "Code":
        page = user.turn_to(title)
        rest(user)
        user.pick(page.against, ANOTHER)
        user.fill(page.other.boxes["against_set"], "SLOW=1")
        user.run()
        user.wait(lambda: "against the" in user.verdict() or "other" in user.verdict())
        assert "--against-set SLOW=1" in user.state.last_command
        assert user.verdict() == user.run_copied_command()["verdict"]
        assert faults(user.window) == []

    whole = len(page.view.tables["Instructions"].table.rows)
    user.pick(page.form.boxes["function"], "main")
    user.wait(lambda: page.result.only == "main" and user.state.idle)
    assert len(page.view.tables["Instructions"].table.rows) < whole


@pytest.mark.slow
def test_a_capture_takes_its_limit_of_faults_and_exports_them(
    launch, make_experiment, choose_file, tmp_path
):
    user = launch(make_experiment(UNLUCKY))
    user.window.workbench.choose({"FLAKY": "1"})
    page = user.turn_to("Traces")
    page.form.boxes["max_faults"].setText("1")
    user.run()
    campaign = Campaign(page.campaign.campaign.folder)
    assert (campaign.faults, page.campaign.result.ending) == (1, "faults")
    page.campaign.with_faults.trigger()
    choose_file(file := tmp_path / "all.npz")
    page.campaign.formats.actions()[-1].trigger()
    rest(user)
    assert len(np.load(file)["traces"]) == campaign.rows


@pytest.mark.slow
def test_the_cache_is_emptied_and_the_window_builds_again(
    launch, make_experiment, monkeypatch, tmp_path
):
    usual = paths.cache_dir()
    monkeypatch.setenv("IBEXLAB_CACHE", str(cache := tmp_path / "cache"))
    assert paths.cache_dir() == cache != usual
    user = launch(make_experiment({"main.c": INVERT}))
    user.choose("Compile")
    rest(user)
    elf = user.state.program.elf

    user.choose("Cache…")
    dialog = user.window.findChild(CacheDialog)
    user.wait(lambda: dialog.view.tables)
    sizes = ibexlab("cache", "--json")[1]["kinds"]
    entries = [str(kind["entries"]) for kind in sizes.values()]
    assert column_of(dialog.view.tables["Cache"], "entries")[:-1] == entries
    user.fill(dialog.form.boxes["prune"], "soon")
    user.click(dialog.prune)
    assert "takes a whole number" in user.shown() and faults(dialog) == []
    user.fill(dialog.form.boxes["prune"], "1")
    user.do(dialog.prune)
    assert elf.exists() and "Removed 0.0 MB" in user.shown()
    user.do(dialog.clear)
    assert not elf.exists() and user.stages_done() == set()

    dialog.close()
    user.choose("Compile")
    rest(user)
    assert user.state.error is None and user.state.program.elf.exists()


def test_the_desktops_entry_comes_and_goes(launch):
    user = launch()
    user.choose("Check the installation")
    user.window.workbench.stop()
    doctor = user.window.findChild(Doctor)
    for way, installed in ("Add", True), ("Remove", False):
        assert doctor.menu_entry.text().startswith(way)
        user.click(doctor.menu_entry)
        assert desktop.is_installed() == installed
