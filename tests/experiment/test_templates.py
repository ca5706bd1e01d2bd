"""A copy of a starter or of a bundled experiment stands alone."""

import pytest

import ibexlab
from ibexlab.experiment.starters import templates


@pytest.mark.parametrize("name", templates())
def test_a_copy_builds_the_same_image_from_its_own_files(name, tmp_path):
    template = templates()[name]
    original, copy = ibexlab.build(template), ibexlab.create_experiment(tmp_path / "ma copie", name)

    def is_copied_as_it_is(file):
        if not file.is_relative_to(template):
            return False
        return (copy.path / file.relative_to(template)).read_bytes() == file.read_bytes()

    # The same files give the same image wherever they lie: tests/toolchain/test_build.py has that.
    if not all(map(is_copied_as_it_is, [template / "experiment.toml", *original.dependencies])):
        program = ibexlab.build(copy)
        assert program.image_hash == original.image_hash
        assert all(file.is_relative_to(copy.path) for file in program.dependencies)
