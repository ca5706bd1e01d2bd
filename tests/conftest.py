"""Fixtures for all tests. The build cache is the user's own; settings and history are not."""

import gc
import os
import signal
import tempfile
from pathlib import Path

import pytest

from ibexlab.gateware.verilate import ASSERTIONS
from ibexlab.measure.session import Session
from ibexlab.targets import connect

os.environ["QT_QPA_PLATFORM"] = "offscreen"
# Each core has a worker already, and OpenBLAS's threads would spin while they wait for it.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Waiting for the disk shows nothing without a power cut. test_durability checks the calls' order.
os.fsync = lambda _descriptor: None
# A shell starts a background job with Ctrl-C ignored, and some tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

VECTORS = Path(__file__).resolve().parents[2] / "shared" / "vectors"
ON_THE_RTL = {"chip", "extensions", "targets", "pynq", "bitstreams"}


def pytest_configure(config):
    """Every simulator of the tests, in any process, checks the RTL's assertions."""
    folder = tempfile.TemporaryDirectory(prefix="ibexlab-assertions-")
    config.add_cleanup(folder.cleanup)
    config.failed_assertions = Path(folder.name, "failed")
    os.environ[ASSERTIONS] = str(config.failed_assertions)
    # For the fixtures of a whole module, which run before any test has its own folders.
    os.environ["XDG_DATA_HOME"] = str(Path(folder.name, "data"))
    os.environ.pop("IBEXLAB_DATA", None)


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks thousands of tests and all that they import


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    finally:
        if (report := item.config.failed_assertions).exists():
            names = report.read_text()
            report.unlink()
            pytest.fail(f"Assertions of the RTL have failed:\n{names}", pytrace=False)


@pytest.fixture(autouse=True)
def private_user_folders(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.delenv("IBEXLAB_DATA", raising=False)


@pytest.fixture(scope="session")
def rtl_target():
    with connect("rtl") as target:
        yield target


@pytest.fixture(scope="session")
def model_target():
    with connect("sim") as target:
        yield target


@pytest.fixture(scope="module")
def simulator(request):
    """The RTL for the tests of the chip, its firmware and the links; the default for the rest."""
    on_rtl = not ON_THE_RTL.isdisjoint(request.path.relative_to(Path(__file__).parent).parts)
    return request.getfixturevalue("rtl_target" if on_rtl else "model_target")


@pytest.fixture
def make_experiment(tmp_path):
    """Writes files, given by name, into a folder with an awkward name."""

    def make(files, name="mon expérience"):
        folder = tmp_path / name
        for file_name, content in files.items():
            path = folder / file_name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return make


@pytest.fixture
def session_of(make_experiment, simulator):
    """A session of the given files, or of the text of a main.c."""

    def open_session(files, **options):
        folder = make_experiment({"main.c": files} if isinstance(files, str) else files)
        return Session(folder, **{"target": simulator, **options})

    return open_session


@pytest.fixture
def vectors():
    if not VECTORS.is_dir():
        pytest.skip(f"the published vector files are not in {VECTORS}")
    return VECTORS
