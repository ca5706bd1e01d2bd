"""./ibexlab, in a copy of the checkout with stand-ins for everything that installs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from read_only import hand_over, make_read_only, ordinary_user, public_folder

ROOT = Path(__file__).resolve().parents[1]
UTILITIES = ["bash", "env", "dirname", "readlink", "cmp", "cp", "flock", "cksum", "mkdir"]
TOOLS = ["verilator", "g++", "make", "srec_cat", "riscv32-unknown-elf-gcc"]


def stand_in(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def checkout(tmp_path):
    """Set up completely. Its Python prints its arguments, and ends with status 7."""
    root = tmp_path / "dépôt 1"
    python = 'printf "%s\\n" "$@"; [ "$1" = -m ] && exit "${PIP_STATUS:-0}"; exit 7'
    for name in "python", "pip":
        stand_in(root / ".venv/bin" / name, python)
    (root / "scripts").mkdir()
    for name in "ibexlab", "scripts/setup.sh", "requirements.txt":
        shutil.copy(ROOT / name, root / name)
    shutil.copy(root / "requirements.txt", root / ".venv/installed-requirements.txt")
    for name in TOOLS:
        stand_in(root / "bin" / name, "")
    stand_in(root / "bin/sudo", 'exec "$@"')
    stand_in(root / "bin/apt-get", 'echo "apt-get $*"')
    for name in UTILITIES:
        (root / "bin" / name).symlink_to(shutil.which(name))
    (tmp_path / "link").symlink_to(root / "ibexlab")
    return root


def launch(checkout, *arguments, **variables):
    environment = {"PATH": str(checkout / "bin"), **variables}
    command = [checkout.parent / "link", *arguments]
    return subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True)


def test_arguments_and_status_pass_through_and_nothing_is_installed(checkout):
    ended = launch(checkout, "run", "a b", "")
    assert (ended.returncode, ended.stderr) == (7, "")
    assert ended.stdout.splitlines() == [str(checkout / "main.py"), "run", "a b", ""]


def test_a_missing_tool_is_announced_and_installed_on_standard_error(checkout):
    (checkout / "bin/srec_cat").unlink()
    ended = launch(checkout, "list")
    announcement, *_, installation = ended.stderr.splitlines()
    assert "installing with apt" in announcement
    assert installation.startswith("apt-get install")
    assert installation.endswith(" srecord")
    assert ended.stdout.splitlines()[1:] == ["list"]


def test_without_apt_the_command_is_named_and_the_program_still_starts(checkout):
    for name in "apt-get", "verilator":
        (checkout / "bin" / name).unlink()
    ended = launch(checkout, "list")
    assert (ended.returncode, "apt-get install verilator" in ended.stderr) == (7, True)


def test_changed_requirements_are_installed_until_that_succeeds(checkout):
    (checkout / "requirements.txt").write_text("other\n")
    failed = launch(checkout, "list", PIP_STATUS="1")
    assert (failed.returncode, failed.stdout) == (3, "")
    assert "installing the Python packages" in launch(checkout, "list").stderr
    assert launch(checkout, "list").stderr == ""


@pytest.mark.parametrize(
    ("line", "synthesizes"),
    [
        ("--verbose area", True),
        ("bitstream ulx3s", True),
        ("bitstream --estimate pynq-z2", True),
        ("sweep --area aes", True),
        ("bitstream pynq-z2", False),
        ("run area", False),
    ],
)
def test_yosys_is_installed_for_the_commands_that_need_it(checkout, line, synthesizes):
    (checkout / "requirements-synthesis.txt").touch()
    assert ("requirements-synthesis.txt" in launch(checkout, *line.split()).stderr) == synthesizes


@pytest.mark.parametrize(
    ("line", "opens"), [("", True), ("--verbose", True), ("--verbose gui", True), ("--help", False)]
)
def test_the_window_s_libraries_are_installed_for_the_window(checkout, line, opens):
    stand_in(checkout / "bin/dpkg-query", "")
    assert ("libxcb-cursor0" in launch(checkout, *line.split()).stderr) == opens


def test_the_real_launcher_runs_aes_without_a_display(simulator):
    if not (ROOT / ".venv/installed-requirements.txt").exists():
        pytest.skip("this checkout has not been set up by its launcher")
    shown = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    environment = {name: value for name, value in os.environ.items() if name not in shown}
    command = [ROOT / "ibexlab", "run", "aes"]
    ended = subprocess.run(command, env=environment, cwd="/", capture_output=True, text=True)
    assert (ended.returncode, "match the reference" in ended.stdout) == (0, True)


def test_a_tab_installs_nothing(checkout):
    (checkout / "bin/srec_cat").unlink()
    assert launch(checkout, "--complete", "bash", "ibexlab r").stderr == ""
    (checkout / "requirements.txt").write_text("other\n")
    ended = launch(checkout, "--complete", "bash", "ibexlab r")
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "", "")


@pytest.mark.parametrize("fault", [None, "no environment", "outdated", "unreachable Python"])
def test_in_a_checkout_of_somebody_else_s_only_the_home_is_written(checkout, fault):
    python = checkout / ".venv/bin/python"
    shutil.copy(python, checkout / "python")
    creation = '[ "$1" = -c ] || { mkdir -p "$4/bin" && cp "${0%/*}/../python" "$4/bin"; }'
    stand_in(checkout / "bin/python3", creation)
    if fault == "no environment":
        shutil.rmtree(checkout / ".venv")
    elif fault == "outdated":
        (checkout / "requirements.txt").write_text("other\n")
    elif fault == "unreachable Python":
        python.chmod(0o600)

    with public_folder() as folder:
        shared, home = folder / "checkout", folder / "home"
        make_read_only(shutil.copytree(checkout, shared, symlinks=True))
        home.mkdir()
        hand_over(home)
        options = {"env": {"PATH": str(shared / "bin"), "HOME": str(home)}, **ordinary_user()}
        first, second = (
            subprocess.run([shared / "ibexlab", "list"], capture_output=True, text=True, **options)
            for _ in range(2)
        )
    assert (first.returncode, second.returncode, second.stderr) == (7, 7, "")
    assert (f"into {home}/.local/share/ibexlab/venv-" in first.stderr) == bool(fault)


@pytest.mark.parametrize("offered", ["18", "19"])
def test_the_installer_takes_the_newest_clang_that_apt_offers(checkout, offered):
    shutil.copy(ROOT / "scripts/install", checkout / "scripts")
    (checkout / "bin/grep").symlink_to(shutil.which("grep"))
    stand_in(checkout / "bin/apt-cache", f'[ "${{3#lld-}}" -le {offered} ] && echo "Package: $3"')
    stand_in(checkout / ".venv/bin/python", 'exec "$IBEXLAB_INSTALLER" clang')
    assert launch(checkout, "list").stderr.endswith(f" clang-{offered} lld-{offered}\n")
    for name in "clang", "ld.lld":
        stand_in(checkout / f"bin/{name}-{offered}", "")
    assert launch(checkout, "list").stderr == ""
