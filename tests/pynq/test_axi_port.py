"""A Zynq hangs on a slave that stays silent, so ours must answer whatever happens."""

import shutil
import tempfile
from pathlib import Path

import pytest

from ibexlab.base import cache
from ibexlab.base.progress import Progress
from ibexlab.base.tools import VERILATOR, execute, output_of
from ibexlab.chip import views
from ibexlab.chip.core import Core
from ibexlab.gateware.design import design_for
from ibexlab.gateware.verilate import source_arguments

SOURCES = [Path(__file__).with_name(name) for name in ("axi_bench.cpp", "axi_master.h")]
OPTIONS = [
    *("--cc", "--exe", "--build", "--prefix", "Vchip", "-o", "bench", "--Mdir", ".", "--no-MMD"),
    *("-Wno-fatal", "--x-initial", "unique", "-CFLAGS", "-std=c++17", "-MAKEFLAGS", "OPT_FAST=-O1"),
]


@pytest.fixture(scope="module")
def bench():
    design = source_arguments(design_for(Core.parse("ibex"), Progress()))

    def build(folder):
        with tempfile.TemporaryDirectory() as scratch:  # Make cannot cope with spaces in paths
            for file in SOURCES:
                shutil.copy(file, scratch)
            Path(scratch, "memory_map.h").write_text(views.c_header())
            output_of([VERILATOR.find(), *OPTIONS, *design, SOURCES[0].name], cwd=Path(scratch))
            shutil.copy(Path(scratch, "bench"), folder)

    files = [*SOURCES, *(argument for argument in design if isinstance(argument, Path))]
    key = [VERILATOR.fingerprint(), cache.digest_files(files), *OPTIONS]
    program = cache.entry("axi-benches", key, build, Progress()) / "bench"
    return lambda *arguments: execute([program, *map(str, arguments)]).stdout.decode().strip()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_port_answers_okay_in_bounded_time_and_keeps_its_data(bench, seed):
    assert bench(seed) == "PASSED"


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("silent-while-running", "a read was kept waiting"),
        ("error-while-running", "a write was not answered OKAY"),
        ("forgets-read-data", "read data changed before it was taken"),
        ("ignores-strobes", "wrong data was read"),
    ],
)
def test_the_bench_notices_a_faulty_port(bench, fault, complaint):
    assert bench(1, fault) == f"FAILED: {complaint}"
