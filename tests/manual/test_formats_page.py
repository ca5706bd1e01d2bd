"""The page of file formats has the versions and keys that the product writes.

The frozen history and campaign are opened in tests/measure and tests/traces.
"""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from calling import ibexlab
from ibexlab.experiment import manifest
from ibexlab.gateware.bitstream.manifest import BitstreamManifest as BitstreamManifest
from ibexlab.gui.model import drafts
from ibexlab.library import store
from ibexlab.measure import history
from ibexlab.measure.sweep.export import JSON_FORMAT
from ibexlab.toolchain.program import DESCRIPTION_FORMAT, Description
from ibexlab.traces import attributes, export, saved_setup
from manual.pages import PAGES

PAGE = PAGES["file-formats.md"]
FORMAT_1 = Path(__file__).with_name("format-1")
"""An experiment, and in images/ what the first release built of it. Never make these again."""


def undescribed(keys, heading):
    return {key for key in keys if f"`{key}`" not in PAGE.section(heading)}


def test_the_versions():
    rows = re.findall(r"^\| \[`?([^]`]+).*?\| (\d+) \|", PAGE.section("File formats"), re.M)
    assert {name: int(version) for name, version in rows} == {
        "experiment.toml": manifest.FORMAT,
        "Build output": DESCRIPTION_FORMAT,
        "History": history.SCHEMA_VERSION,
        "Library": store.SCHEMA_VERSION,
        "Campaigns": attributes.FORMAT,
        "Sweep exports": JSON_FORMAT,
        "Trace exports": export.FORMAT,
        "Bitstream manifest": BitstreamManifest.model_fields["version"].default,
        "Saved set-ups": saved_setup.FORMAT,
        "Unsaved edits": drafts.FORMAT,
    }


def test_the_keys_of_descriptions_and_bitstream_manifests():
    assert not undescribed(json.loads(Description().encode()), "Build output")
    assert not undescribed(BitstreamManifest.model_fields, "Bitstream manifest")


def test_the_keys_of_a_sweep():
    _, report, _ = ibexlab("sweep", "masking", "--set", "VERSION=leaking", "--json")
    assert not undescribed([*report, *report["rows"][0]], "Sweep exports")


def test_the_columns_and_keys_of_the_library():
    ibexlab("sweep", "masking")
    with closing(sqlite3.connect(store.DATABASE.path)) as database:
        database.row_factory = sqlite3.Row
        row = dict(database.execute("SELECT * FROM entries").fetchone())
    keys = [*row, *json.loads(row["summary"]), *json.loads(row["description"])]
    assert not undescribed(keys, "Library")


def test_the_columns_of_the_history():
    history.recent()
    query = """SELECT tables.name, columns.name
        FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns"""
    with closing(sqlite3.connect(history.database_path())) as database:
        names = {name for row in database.execute(query) for name in row}
    assert "runs" in names
    assert not undescribed(names, "History")


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_1 / "images"], ids=["manifest", "images"])
def test_a_program_of_format_1_still_runs(folder):
    status, report, _ = ibexlab("run", folder, "--field", "mask=0f0f0f0f", "--json")
    assert (status, report["fields"]) == (0, {"masked": "0f1e2d3c"})
    assert report["windows"] == [{"name": "xor", "cycles": 1}]


def test_images_of_a_later_format_are_refused(tmp_path):
    code = shutil.copytree(FORMAT_1 / "images", tmp_path / "images") / "code.vmem"
    code.write_text(code.read_text().replace('"format":1', f'"format":{DESCRIPTION_FORMAT + 1}'))
    status, _, said = ibexlab("run", code.parent)
    assert (status, "later release" in said, "Update Ibex Lab" in said) == (2, True, True)
