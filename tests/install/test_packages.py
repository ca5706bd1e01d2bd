"""The sdist, the wheel and `pip install git+...`, each as its users get it."""

import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.cli import _COMMANDS
from ibexlab.gateware.verilate import simulator_library
from manual.pages import PAGES
from read_only import hand_over, make_read_only, ordinary_user, public_folder

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
PIP = sys.executable, "-m", "pip"
BUNDLED = ("bitstreams/", "docs/", "experiments/", "firmware_templates/", "hw/")
JUNK = [
    "app/ibexlab/__pycache__/cache.cpython-311.pyc",
    "app/ibexlab/api.py.orig",
    "bitstreams/pynq-z2/ibexlab.bit",
    "bitstreams/pynq-z2/vivado.log",
    "experiments/aes/__pycache__/reference.cpython-311.pyc",
    "experiments/aes/.main.c.swp",
    "experiments/aes/out/code.vmem",
    "experiments/aes/out/program.elf",
    "hw/sim/obj_dir/Vchip.cpp",
    "traces/zarr.json",
]
# FIPS 197, appendix C.1
KEY, PLAINTEXT = bytes(range(16)).hex(), "00112233445566778899aabbccddeeff"
CIPHERTEXT = "69c4e0d86a7b0430d8cdb78070b4c55a"


OTHER_COMMANDS = """
    list
    doctor
    ports
    build aes --out built
    verify aes --random 3
    sweep aes --set IMPL=asm
    profile aes
    disassemble aes
    time aes --runs 4
    taint aes
    history
    selfcheck
    scopes
    wiring --board ulx3s --scope rigol
    preview aes --scope demo
    capture aes --traces 300 --out traces
    analyze traces snr
    browse traces
    export traces traces.npz
    import traces.npz --out imported
    cache
"""


def output_of(*command, status=0, **options):
    ended = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert (ended.returncode, "Traceback" in ended.stderr) == (status, False), (
        ended.stdout + ended.stderr
    )
    return ended.stdout


def tracked_files():
    names = output_of("git", "ls-files", "-z", cwd=ROOT).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The sdist and the wheel of a checkout with junk in it, and the wheel of that sdist."""
    work = tmp_path_factory.mktemp("packages")
    for name in [*tracked_files(), *JUNK]:
        copy = work / "checkout" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.touch() if name in JUNK else shutil.copy(ROOT / name, copy)
    backend = tomllib.loads((ROOT / "pyproject.toml").read_text())["build-system"]["requires"]
    output_of(*PIP, "install", "--target", work / "backend", *backend)
    options = {"cwd": work / "checkout", "env": os.environ | {"PYTHONPATH": str(work / "backend")}}

    def wheel_of(source, folder):
        output_of(
            *PIP, "wheel", "--no-deps", "--no-build-isolation", "-w", folder, source, **options
        )
        return next(folder.glob("*.whl"))

    output_of(sys.executable, "-m", "hatchling", "build", "--target", "sdist", **options)
    (sdist,) = work.glob("checkout/dist/*.tar.gz")
    return sdist, wheel_of(".", work / "of checkout"), wheel_of(sdist, work / "of sdist")


def python_for_everybody():
    """Root's own may lie where nobody else can read it."""
    check = "import sys, venv; sys.exit(sys.version_info < (3, 11))"
    for python in Path(sys.executable).resolve(), "/usr/bin/python3":
        with contextlib.suppress(OSError, subprocess.CalledProcessError):
            subprocess.run([python, "-c", check], cwd="/", check=True, **ordinary_user())
            return python
    pytest.fail("Only root can start a Python of 3.11 or later: apt-get install python3")


class User:
    """Somebody who is not root, with an empty home, and an installation that they cannot write."""

    def __init__(self, folder):
        self.home, self.environment = folder / "chez moi", folder / "environment"
        self.home.mkdir()
        self.commands = set()

    def install(self, package):
        output_of(python_for_everybody(), "-m", "venv", "--without-pip", self.environment)
        pip = *PIP, "--python", self.environment, "install", "--no-compile"
        output_of(*pip, "--constraint", ROOT / "requirements.txt", package)
        make_read_only(self.environment)
        hand_over(self.home)

    def run(self, *command, status=0):
        if command[0] == "ibexlab":
            self.commands.add(command[1])
        variables = {
            "HOME": str(self.home),
            "PATH": f"{self.environment / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPYCACHEPREFIX": str(self.home / "bytecode"),  # cheaper than pip compiling all
            "QT_QPA_PLATFORM": "offscreen",
        }
        return output_of(*command, status=status, cwd=self.home, env=variables, **ordinary_user())

    def ibexlab(self, *arguments):
        return json.loads(self.run("ibexlab", *arguments, "--json"))


@pytest.fixture
def user():
    with public_folder() as folder:
        yield User(folder)


def use_everything(user):
    result = user.ibexlab("run", "aes", "--field", f"key={KEY}", "--input", PLAINTEXT)
    assert (result["output"], result["match"]) == (CIPHERTEXT, True)

    seen = json.loads(user.run("python", "-c", (Path(__file__).parent / "window.py").read_text()))
    assert any("match the reference" in label for label in seen["labels"])
    assert any(page.startswith("The window\n") for page in seen["manual"])
    assert Path(seen["package"]).is_relative_to(user.environment)
    assert (seen["icon_drawn"], seen["desktop_file"]) == (True, "ibexlab")
    assert seen["style_images"] and all(seen["style_images"].values())

    # This one shares sources with its neighbour, and the hint must work as it is printed.
    hint = user.run("ibexlab", "new", "my ccm", "--template", "aes-ccm").partition("Try: ")[2]
    assert shlex.split(hint) == ["ibexlab", "run", "my ccm"]
    user.run("sh", "-c", "echo '// mine' >> 'my ccm/main.c' && touch 'my ccm/aes/tables/tables.c'")
    assert "match the reference" in user.run("sh", "-c", hint)

    user.ibexlab("time", "aes", "--runs", "8")
    kept = user.ibexlab("library", "--find", "timing aes")["entries"][0]
    user.ibexlab("report", str(kept["id"]), "--out", "timing.html")
    assert kept["commands"][0] in (user.home / "timing.html").read_text()

    user.ibexlab("bitstream", "pynq-z2", "--out", "board")
    written = {file.name for file in (user.home / "board").rglob("*")}
    assert written >= {"build.tcl", "pins.xdc", "ibex_core.sv", "ibexlab_soc.sv"}

    entry = Path(user.ibexlab("desktop")["files"][0]).read_text()
    assert f'Exec="{user.environment}/bin/ibexlab" gui' in entry
    script = 'eval "$(ibexlab completion bash)"; _ibexlab ibexlab prese; echo $COMPREPLY'
    line = "COMP_LINE=ibexlab run prese", "COMP_POINT=17"
    assert user.run("env", *line, "bash", "-c", script) == "present\n"

    for words in map(str.split, OTHER_COMMANDS.strip().splitlines()):
        user.ibexlab(*words)
    connect = "target remote | ibexlab debug aes --gdb"
    steps = connect, "break main", "continue", "reverse-stepi", "monitor cycles"
    said = user.run("gdb-multiarch", "-nx", "-batch", *(f"-ex={step}" for step in steps))
    assert "Breakpoint 1, main" in said
    assert user.run("sh", "-c", "timeout 5 ibexlab simulate --serial; true").startswith("/dev/pts/")
    # These two need an extra and a board, and say so.
    assert "pip install yowasp" in user.run("ibexlab", "area", "--json", status=3)
    assert "error" in user.run("ibexlab", "load", "board", "--json", status=2)
    assert set(_COMMANDS) - user.commands == {"completion", "debug", "gui", "simulate"}  # above


def test_the_packages_hold_the_tracked_files_and_no_junk(built):
    sdist, *wheels = built
    tracked = tracked_files()
    expected = {name.removeprefix("app/") for name in tracked if name.startswith("app/")}
    expected |= {f"ibexlab/bundled/{name}" for name in tracked if name.startswith(BUNDLED)}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    with tarfile.open(sdist) as archive:
        assert {name.partition("/")[2] for name in archive.getnames()} == {*tracked, "PKG-INFO"}


def test_a_wheel_works_from_an_empty_cache(built, user):
    user.install(built[1])
    use_everything(user)
    hint = "from ibexlab.base.installation import extra_remedy; print(extra_remedy('visa'))"
    python, *words = shlex.split(user.run("python", "-c", hint).partition(": ")[2])
    assert python == f"{user.environment}/bin/python"
    assert sorted(words[3:]) == ["pyvisa-py[usb,vicp]>=0.7", "pyvisa>=1.14"]

    pages = (page for name, page in PAGES.items() if name != "README.md")
    links = {link.partition("#")[0] for page in pages for link in page.links() if ":" not in link}
    script = "import sys, ibexlab.base.paths as p\n"
    script += "for link in sys.argv[1:]: p.linked_from_manual(link).stat()"
    user.run("python", "-c", script, *links)


def test_an_installation_from_git_works(user, monkeypatch):
    """Of the last commit. It gets our simulator, because building one is the test above."""
    monkeypatch.delenv("IBEXLAB_ASSERTIONS")  # a user's simulator has none
    entry = simulator_library(Core(), None, Progress()).parent
    simulators = user.home / ".cache/ibexlab/simulators"
    shutil.copytree(entry, simulators / entry.name)
    shutil.copy(entry.with_suffix(".seal"), simulators)
    user.install(f"git+{ROOT.as_uri()}")
    use_everything(user)
