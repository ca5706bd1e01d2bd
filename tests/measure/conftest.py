import shutil

import pytest


@pytest.fixture
def tmp_path(tmp_path_factory):
    """Empty, and at one path for all: that is in a build's key, so equal sources build once."""
    folder = tmp_path_factory.getbasetemp() / "measure"
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()
    return folder
