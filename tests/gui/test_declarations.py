"""The edits that the manifest's form makes, on the bundled manifests."""

import tomllib

import pytest

from ibexlab.base import paths
from ibexlab.base.errors import InputError
from ibexlab.experiment.manifest_edits import ManifestText
from ibexlab.gui.editor.declarations import TABLES, Entry, declare

AES = paths.EXPERIMENTS / "aes"


def edit(folder, rename=str, without=(), reference=None, text=None):
    text = text or (folder / "experiment.toml").read_text()
    content = tomllib.loads(text)
    tables = {
        table: [Entry(name, rename(name)) for name in content.get(table, {}) if name not in without]
        for table in TABLES
    }
    return declare(text, folder, {}, tables, reference or content.get("reference", ""))


@pytest.mark.parametrize("name", paths.experiments_in(paths.EXPERIMENTS))
def test_an_untouched_form_changes_nothing(name):
    folder = paths.EXPERIMENTS / name
    assert edit(folder).text == (folder / "experiment.toml").read_text()


@pytest.mark.slow
def test_a_new_name_reaches_cases_conditions_sweeps_and_paths():
    names = {"IMPL": "HOW", "KEYSIZE": "BITS", "key": "iv", "iv": "key", "data": "text"}
    outcome = edit(AES, lambda name: names.get(name, name))
    experiment = outcome.configuration.experiment
    chosen = experiment.configure({"BITS": 256, "HOW": "opt1", "MODE": "ecb"})
    sizes = {field.name: field.max_size for field in chosen.interface.inputs}
    assert sizes == {"iv": 32, "key": 16, "text": 4096}
    assert (
        chosen.interface.outputs[0].length_of == "text" and "opt1" in chosen.settings.include_dirs
    )
    back = {new: old for old, new in names.items()}
    restored = edit(AES, lambda name: back.get(name, name), text=outcome.text)
    assert restored.text == (AES / "experiment.toml").read_text()


def test_a_field_goes_with_its_cases_but_a_parameter_in_use_cannot():
    experiment = edit(AES, without=["key"]).configuration.experiment
    assert [f.name for f in experiment.configure({"KEYSIZE": 256}).interface.inputs] == [
        "iv",
        "data",
    ]
    with pytest.raises(InputError, match="KEYSIZE: no such parameter"):
        edit(AES, without=["KEYSIZE"])


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("reference.py:missing", "no function missing"),
        ("host:IMPL=none", "IMPL cannot be"),
        ("reference.c", "FILE.py:FUNCTION"),
    ],
)
def test_a_reference_that_could_not_work_is_refused(reference, cause):
    with pytest.raises(InputError, match=cause):
        edit(AES, reference=reference)


def test_an_output_keeps_its_place_when_its_only_key_gives_way_to_another(tmp_path):
    text = "outputs.a.size = 1\noutputs.b.size = 2\n"
    entries = [Entry("a", "a", {"size": "", "max_size": "4"}), Entry("b", "b")]
    outcome = declare(text, tmp_path, {}, {"outputs": entries}, "")
    assert outcome.text == "outputs.a.max_size = 4\noutputs.b.size = 2\n"


def test_every_kind_of_path_follows_a_move(tmp_path):
    text = """\
sources = "old/a.c"
exclude = ["old/*.s", "older", "{IMPL}/old"]
flags = ["-Iold -include old/a.h -DX=old -O2"]
description = "old"
generator = "old/a.py:old"
inputs.key = { example = "@old/key.hex" }  # old
[[case]]
include_dirs = ["old"]
"""
    (manifest := ManifestText(text)).move_path(tmp_path / "old", tmp_path / "new", tmp_path)
    expected = text.replace("old/", "new/").replace("-Iold", "-Inew").replace('["old"]', '["new"]')
    assert manifest.text == expected
