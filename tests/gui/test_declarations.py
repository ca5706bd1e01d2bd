"""The edits that the manifest's form makes, on the bundled manifests."""

import tomllib
from pathlib import Path

import pytest

from ibexlab.base import paths
from ibexlab.base.errors import InputError
from ibexlab.experiment.manifest_edits import ManifestText, experiment_with
from ibexlab.gui.editor import old_names
from ibexlab.gui.editor.declarations import TABLES, Declaration, declare

AES = paths.EXPERIMENTS / "aes"


def edit(folder, rename=str, without=(), reference=None, text=None):
    text = text or (folder / "experiment.toml").read_text()
    content = tomllib.loads(text)
    tables = {
        table: [
            Declaration(name, rename(name))
            for name in content.get(table, {})
            if name not in without
        ]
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


@pytest.mark.parametrize(("removed", "in_the_way"), [("iv", "unused"), ("KEYSIZE", "{ KEYSIZE")])
def test_a_mistake_that_no_box_can_mend_has_its_line_in_the_editors_text(removed, in_the_way):
    text = "# not saved\n" + (AES / "experiment.toml").read_text()
    with pytest.raises(InputError) as caught:
        edit(AES, without=[removed], text=text)
    assert caught.value.line == text[: text.index(in_the_way)].count("\n") + 1


def test_the_uses_of_names_that_are_no_longer_declared_are_found(tmp_path):
    before = "inputs.key.size = 1\nparameters.MODE.values = ['ecb', 'cbc']"
    after = "inputs.k.size = 1\noutputs.tag.size = 1\nparameters.MODE.values = ['ecb']"
    before, after = (experiment_with(text, tmp_path).manifest for text in (before, after))
    lost = "proact_in.key proact_in_key_length PROACT_IN_LENGTH(key) i['key'] PROACT_OUT MODE_CBC"
    others = "key proact_in.keys proact_out.key ['key'] PROACT_IN MODE MODE_ECB p['MODE']"
    pattern = old_names.uses_of_lost_names(before, after).pattern
    assert [*filter(pattern.search, f"{lost} {others}".split())] == lost.split()
    assert old_names.uses_of_lost_names(before, before) is None


def test_only_lines_that_include_a_file_by_its_whole_name_are_found():
    text = '#include "../a.h"\n .include "a.h"\n#include "my-a.h"\n#include <a.hpp>\n// from a.h'
    assert old_names.includes_of(Path("lib/a.h")).pattern.findall(text) == ["a.h"] * 2
    assert old_names.includes_of(Path("a.py")).pattern.findall("from a import b\nimport ab") == [
        "a"
    ]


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
    entries = [Declaration("a", "a", {"size": "", "max_size": "4"}), Declaration("b", "b")]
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
