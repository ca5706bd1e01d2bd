"""A copy of a starter or of a bundled experiment stands alone."""

import pytest

import ibexlab
from ibexlab.experiment.starters import templates


@pytest.mark.parametrize("name", templates())
def test_a_copy_builds_the_same_image_from_its_own_files(name, tmp_path):
    copy = ibexlab.create_experiment(tmp_path / "ma copie", name)
    program = ibexlab.build(copy)
    assert program.image_hash == ibexlab.build(templates()[name]).image_hash
    assert all(file.is_relative_to(copy.path) for file in program.dependencies)
