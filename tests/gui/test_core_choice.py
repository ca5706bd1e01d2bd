"""The options of the core: one declaration, in the window, the command line and the manual."""

import json
import re

import pytest

import ibexlab
from gui.audit import MARKUP, faults
from gui.driver import INVERT
from ibexlab.base import paths
from ibexlab.chip.core import MEMORY_OPTIONS
from ibexlab.chip.core_options import built_in_options
from ibexlab.chip.extensions import BUILT_IN, BUNDLES
from ibexlab.cli import main
from ibexlab.gui.panels.core_chooser import toggled


def test_every_option_is_described_once():
    names = [option.name for option in built_in_options()]
    assert sorted(names) == sorted([*BUILT_IN, *BUNDLES, *MEMORY_OPTIONS])
    manual = (paths.EXPERIMENTS.parent / "docs/extensions.md").read_text()
    assert set(names) <= set(re.findall(r"`(\w+)`", manual))


@pytest.mark.parametrize(
    ("chosen", "name", "after"),
    [
        ("ibex+zbkb+zbkc+zbkx+zksed", "zksh", "ibex+zks"),
        ("ibex+zks", "zbkc", "ibex+zbkb+zbkx+zksed+zksh"),
        ("ibex+zkn+zks", "zkn", "ibex+zks"),
        ("ibex+zkn+zks", "zbkb", "ibex+zbkc+zbkx+zkne+zknd+zknh+zksed+zksh"),
        ("ibex+zkn+mem128k", "zkn", "ibex+mem128k"),
        ("ibex+vector+mine", "vec32", "ibex+vec32+mine"),
        ("ibex+mine+xaes", "mine", "ibex+xaes"),
    ],
)
def test_a_tick_gives_a_core_that_exists(chosen, name, after):
    assert toggled(chosen, name) == after


def test_the_dialog_and_the_command_describe_the_same_options(launch, make_experiment, capsys):
    manifest = f'extensions = ["zkne"]\nown_extensions.mine.module = "{MARKUP}.sv"'
    folder = make_experiment({"main.c": INVERT, "experiment.toml": manifest, f"{MARKUP}.sv": ""})
    with pytest.raises(SystemExit):
        main(["list", str(folder), "--cores", "--json"])
    listed = json.loads(capsys.readouterr().out)["core_options"]
    assert listed == [option._asdict() for option in ibexlab.core_options(folder)]

    user = launch(folder)
    user.choose("Core…")
    dialog = user.window.parameters.core.dialog
    shown = {name: tick.accessibleDescription() for name, tick in dialog.ticks.items()}
    assert shown == {o["name"]: o["description"] for o in listed if o["group"] != "Memory"}
    assert shown["mine"] == f"Instructions, in {MARKUP}.sv"
    assert faults(dialog) == []

    for name in "zks", "mine":
        dialog.ticks[name].click()
    for box in dialog.memories.values():
        user.pick(box, "256 KB")
    assert "--core ibex+zks+mem256k+mine" in user.page.command_line()
    assert dialog.ticks["zksed"].isChecked() and not dialog.ticks["zkne"].isChecked()
    assert "runs on ibex+zks+zkne+mine+mem256k" in dialog.note.text()

    (folder / "experiment.toml").write_text("")
    user.wait(lambda: "no option 'mine'" in dialog.note.text())
    dialog.ticks["mine"].click()
    assert (user.state.error, user.state.configuration.core.name) == (None, "ibex+zks+mem256k")
    user.click(dialog.plain)
    assert "--core" not in user.page.command_line()
