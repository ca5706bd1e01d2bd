"""A campaign holds all that its reference and generator need, wherever that lay."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from campaigns import answer, assembly, refusal

MAIN = Path(__file__).resolve().parents[2] / "main.py"

HOST_VARIANT = {
    "own/experiment.toml": """sources = ["main.c", "../theirs/{KIND}"]
        include_dirs = ["../unused"]
        reference = "host:KIND=plain"
        parameters.KIND.values = ["shifted", "plain"]""",
    "own/main.c": """int twice(int);
        int main(void) { Trigger(1); PROACT_OUT[0] = twice(PROACT_IN[0]); Trigger(0); }""",
    "theirs/shifted/twice.c": "int twice(int x) { return x << 1; }",
    "theirs/plain/twice.c": '#include "../../two.h"\nint twice(int x) { return TWO * x; }',
    "two.h": "#define TWO 2",
    "unused/nothing.h": "",
}


def with_reference(reference, **others):
    files = assembly("mv a2, a1", 'reference = "reference.py"', reference=reference)
    return {f"own/{name}": text for name, text in files.items()} | others


FAR_PYTHON = with_reference(
    """import sys, pathlib
here = pathlib.Path(__file__).parent
sys.path.append(str(here.parent / "library"))
from far_away.deep import same
def reference(inputs, parameters):
    assert len((here / "large.bin").read_bytes()) > 4 << 20
    with (here / "calls.log").open("a") as log:
        log.write("called")
    return same(inputs["data"]) + (here / "../tables/.nothing").read_bytes()
""",
    **{
        "library/far_away/__init__.py": "",
        "library/far_away/deep.py": "def same(x): return x",
        "own/large.bin": bytes(5 << 20),
        "tables/.nothing": "",
    },
)


@pytest.mark.slow
@pytest.mark.parametrize("files", [HOST_VARIANT, FAR_PYTHON], ids=["host", "python"])
def test_a_reference_from_outside_the_folder_goes_along(make_experiment, tmp_path, files):
    tree, out = make_experiment(files), tmp_path / "c"
    done = answer("capture", tree / "own", "--input", "05060708", "--traces", 10, "--out", out)
    assert done["setup"]["known_answer"]
    assert not any("outside" in warning for warning in done["warnings"])
    shutil.rmtree(tree)
    resume = [sys.executable, MAIN, "capture", "own", "--out", out, "--resume", "--traces", "20"]
    ended = subprocess.run(resume, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr


def test_a_file_that_the_copy_still_reads_in_its_old_place_is_named(make_experiment, tmp_path):
    (table := tmp_path / "table").touch()
    reference = f"""import pathlib
def reference(inputs, _): return inputs["data"] + pathlib.Path({str(table)!r}).read_bytes()"""
    own = make_experiment(with_reference(reference)) / "own"
    (warning,) = answer("capture", own, "--traces", 3, "--out", tmp_path / "c")["warnings"]
    assert f"{table}, outside the campaign" in warning


def test_a_start_that_fails_in_the_copy_leaves_nothing(make_experiment, tmp_path):
    reference = """import pathlib
assert (pathlib.Path(__file__).parents[1] / "only looked at").exists()
def reference(inputs, _): return inputs["data"]"""
    tree = make_experiment(with_reference(reference, **{"only looked at": ""}))
    message = refusal("capture", tree / "own", "--traces", 3, "--out", tmp_path / "new" / "c")
    assert "fails in the campaign's copy" in message
    assert list(tmp_path.iterdir()) == [tree]
