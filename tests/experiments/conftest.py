import pytest

from ibexlab import build
from ibexlab.measure.sweep import cell


@pytest.fixture(scope="session")
def manuals_compiler():
    if " 12.2." not in build("present").description.compiler:
        pytest.skip("the manual's figures are those of GCC 12.2")


@pytest.fixture
def manuals_sweeps(manuals_compiler, monkeypatch):
    """Sweeps check little, since other tests see to correctness."""
    monkeypatch.setattr(cell, "RANDOM_CHECKS", 1)
