import pytest


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    """Commands that repeat a capture make their folder where they are run."""
    (folder := tmp_path / "here").mkdir()
    monkeypatch.chdir(folder)
