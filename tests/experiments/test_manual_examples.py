"""The files and commands that the manual shows, as a reader would save and type them."""

import re
import shlex
from pathlib import Path

import pytest

from calling import ibexlab
from ibexlab.experiment import manifest

DOCS = Path(__file__).resolve().parents[2] / "docs"
PAGES = ["experiments.md", "verify-and-sweep.md"]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch):
    text = (DOCS / page).read_text()
    for name, content in re.findall(r"^`(\S+)`:\n\n```\w+\n(.*?)```", text, re.M | re.S):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(content)
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^ibexlab (.*)", text, re.M)
    assert commands
    for command in commands:
        status, out, err = ibexlab(*shlex.split(command))
        assert (status, "warning" in out + err) == (0, False), command + out + err


def test_every_key_of_the_manifest_is_described():
    text = "".join((DOCS / page).read_text() for page in PAGES)
    tables = "Manifest Parameter InputField OutputField Vectors Sweep Case Forbid"
    keys = {key for table in tables.split() for key in getattr(manifest, table).model_fields}
    assert {key for key in keys if not re.search(rf"`\[*{key}\b", text)} == set()
