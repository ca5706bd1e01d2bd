"""The sdist, the wheel and `pip install git+...`, each as its users get it."""

import json
import os
import pwd
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from ibexlab.chip.core import Core
from ibexlab.gateware.verilate import simulator_library
from ibexlab.progress import Progress

pytestmark = pytest.mark.slow

ROOT = Path(__file__).resolve().parents[2]
BUNDLED = ("bitstreams/", "docs/", "experiments/", "firmware_templates/", "hw/")
JUNK = [
    "app/ibexlab/__pycache__/cache.cpython-311.pyc",
    "app/ibexlab/cache.py.orig",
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


def output_of(*command, **options):
    ended = subprocess.run(command, capture_output=True, text=True, timeout=900, **options)
    assert ended.returncode == 0, ended.stdout + ended.stderr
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
    output_of(sys.executable, "-m", "pip", "install", "--target", work / "backend", *backend)

    def build(target, source):
        environment = os.environ | {"PYTHONPATH": str(work / "backend")}
        command = sys.executable, "-m", "hatchling", "build", "--target", target
        return source / output_of(*command, cwd=source, env=environment).split()[-1]

    sdist, wheel = build("sdist", work / "checkout"), build("wheel", work / "checkout")
    output_of("tar", "xf", sdist, cwd=work)
    return sdist, wheel, build("wheel", work / sdist.name.removesuffix(".tar.gz"))


class User:
    """Somebody who is not root, with an empty home, and an installation that they cannot write."""

    def __init__(self, folder):
        self.home, self.environment = folder / "chez moi", folder / "environment"
        self.home.mkdir()
        self._identity = {}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            self._identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def install(self, package):
        # Root's own Python may lie where nobody else can read it.
        python = "/usr/bin/python3" if self._identity else sys.executable
        output_of(python, "-m", "venv", "--without-pip", self.environment, umask=0o022)
        pip = sys.executable, "-m", "pip", "--python", self.environment, "install", "--no-compile"
        output_of(*pip, "--constraint", ROOT / "requirements.txt", package, umask=0o022)
        output_of("chmod", "-R", "a-w", self.environment)
        if self._identity:
            output_of("chown", "-R", "nobody", self.home)

    def run(self, *command):
        variables = {
            "HOME": str(self.home),
            "PATH": f"{self.environment / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPYCACHEPREFIX": str(self.home / "bytecode"),  # cheaper than pip compiling all
            "QT_QPA_PLATFORM": "offscreen",
        }
        return output_of(*command, cwd=self.home, env=variables, **self._identity)

    def ibexlab(self, *arguments):
        return json.loads(self.run("ibexlab", *arguments, "--json"))


@pytest.fixture
def user():
    with tempfile.TemporaryDirectory(prefix="ibexlab-") as folder:  # pytest's are private
        Path(folder).chmod(0o755)
        yield User(Path(folder))


def use_everything(user):
    result = user.ibexlab("run", "aes", "--field", f"key={KEY}", "--input", PLAINTEXT)
    assert (result["output"], result["match"]) == (CIPHERTEXT, True)

    seen = json.loads(user.run("python", "-c", (Path(__file__).parent / "window.py").read_text()))
    assert "Ibex Lab" in seen["title"]
    assert Path(seen["package"]).is_relative_to(user.environment)
    assert (seen["icon_drawn"], seen["desktop_file"]) == (True, "ibexlab")
    assert seen["style_images"] and all(seen["style_images"].values())

    # This one shares sources with its neighbour, and the hint must work as it is printed.
    hint = user.run("ibexlab", "new", "my ccm", "--template", "aes-ccm").partition("Try: ")[2]
    assert shlex.split(hint) == ["ibexlab", "run", "my ccm"]
    user.run("sh", "-c", "echo '// mine' >> 'my ccm/main.c' && touch 'my ccm/aes/tables/tables.c'")
    assert "match the reference" in user.run("sh", "-c", hint)

    user.ibexlab("bitstream", "pynq-z2", "--out", "board")
    written = {file.name for file in (user.home / "board").rglob("*")}
    assert written >= {"build.tcl", "pins.xdc", "ibex_core.sv", "ibexlab_soc.sv"}

    entry = Path(user.ibexlab("desktop")["files"][0]).read_text()
    assert f'Exec="{user.environment}/bin/ibexlab" gui' in entry
    script = 'eval "$(ibexlab completion bash)"; _ibexlab ibexlab prese; echo $COMPREPLY'
    line = "COMP_LINE=ibexlab run prese", "COMP_POINT=17"
    assert user.run("env", *line, "bash", "-c", script) == "present\n"


def check_contents(sdist, *wheels):
    tracked = tracked_files()
    expected = {name.removeprefix("app/") for name in tracked if name.startswith("app/")}
    expected |= {f"ibexlab/bundled/{name}" for name in tracked if name.startswith(BUNDLED)}
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            assert {name for name in archive.namelist() if ".dist-info/" not in name} == expected
    with tarfile.open(sdist) as archive:
        assert {name.partition("/")[2] for name in archive.getnames()} == {*tracked, "PKG-INFO"}


def test_the_packages_hold_the_tracked_files_and_no_junk(built):
    check_contents(*built)


def test_a_wheel_works_from_an_empty_cache(built, user):
    user.install(built[1])
    use_everything(user)
    hint = "from ibexlab.installation import extra_remedy; print(extra_remedy('visa'))"
    assert user.run("python", "-c", hint).endswith(
        f" {user.environment}/bin/python -m pip install 'ibexlab[visa]'\n"
    )


def test_an_installation_from_git_works(user):
    """Of the last commit. It gets our simulator, because building one is the test above."""
    entry = simulator_library(Core(), None, Progress()).parent
    simulators = user.home / ".cache/ibexlab/simulators"
    shutil.copytree(entry, simulators / entry.name)
    shutil.copy(entry.with_suffix(".seal"), simulators)
    user.install(f"git+{ROOT.as_uri()}")
    use_everything(user)
