"""The pretend board as a whole, and the files with which a desktop reaches it."""

import contextlib
import getpass
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from bitstreams.samples import xilinx_bitstream
from fake_pynq.environment import PYNQ_VERSIONS, pynq_package, pynq_python
from fake_pynq.network import SshServer, make_key
from fake_pynq.zynq import OURS, Zynq
from ibexlab.base.progress import Progress
from ibexlab.targets.pynq import load_bitstream


def write_bitstream(
    folder, design=OURS, part="7z020clg400", base=0x4000_0000, padding=64, top="ibexlab"
):
    """An ibexlab.bit in Vivado's format, and the part of its .hwh that is read."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ibexlab.hwh").write_text(
        f'<EDKSYSTEM><MODULES><MODULE><MEMORYMAP><MEMRANGE BASEVALUE="{base:#010x}"/>'
        "</MEMORYMAP></MODULE></MODULES></EDKSYSTEM>"
    )
    file = folder / "ibexlab.bit"
    file.write_bytes(xilinx_bitstream(top, part, bytes(padding) + design))
    return file


class Board(contextlib.ExitStack):
    PASSWORD = "correct horse é"

    def __init__(self, root):
        super().__init__()
        self.root = root
        self.ssh_config = root / "ssh_config"
        self.known_hosts = root / "known_hosts"
        self.authorized_keys = root / "authorized_keys"
        self.bitstream = write_bitstream(root / "bitstream")
        self.zynq = Zynq(root)
        self.install(PYNQ_VERSIONS[-1])
        self._write_programs()
        self._write_server_files()
        self.enter_context(self.zynq.serving())
        self.server = self.enter_context(SshServer(root / "sshd_config"))
        self.address = f"pynq:{getpass.getuser()}@127.0.0.1:{self.server.port}"
        self.key_name = f"[127.0.0.1]:{self.server.port}"
        self.reset_logins()

    def progress(self, **callbacks):
        """Trusts the host, and knows the password."""
        return Progress(on_ask=lambda asked: self.PASSWORD if asked.secret else "yes", **callbacks)

    def load(self):
        return load_bitstream(self.address, self.bitstream, self.progress())

    def restart(self):
        """The image's start-up clears pynq's state."""
        for folder in ("run", "pynq-state"):
            shutil.rmtree(self.root / folder, ignore_errors=True)
            (self.root / folder).mkdir()
        self.zynq.power_on()

    def install(self, version):
        """Start from an image with that pynq."""
        (self.root / "pynq").unlink(missing_ok=True)
        (self.root / "pynq").symlink_to(pynq_package(version))
        self.version = version
        self.restart()

    def notebook(self, code):
        """Run someone else's Python on the board."""
        command = [pynq_python(), "-I", Path(__file__).with_name("device.py"), "-c", code]
        environment = {"IBEXLAB_BOARD_ROOT": self.root, "XILINX_XRT": "/usr"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    def require_sudo_password(self):
        (self.root / "sudo-password").write_bytes(self.PASSWORD.encode())

    def reset_logins(self):
        """The host is known, the key is accepted, and sudo does not ask."""
        for switch in ("sudo-password", "no-pynq"):
            (self.root / switch).unlink(missing_ok=True)
        self.known_hosts.write_text(f"{self.key_name} {self.host_keys['ed25519']}\n")
        self.authorized_keys.write_text(f"{self._user_key}\n")
        self.configure_client()

    def configure_client(self, first="", identity=None):
        """Settings in `first` win."""
        self.ssh_config.write_text(
            f'{first}\nHost *\nIdentityFile "{identity or self.root / "id"}"\nIdentitiesOnly yes\n'
            f'UserKnownHostsFile "{self.known_hosts}"\nGlobalKnownHostsFile /dev/null\n'
        )

    def _write_programs(self):
        command = [sys.executable, "-I", Path(__file__).with_name("sudo.py"), self.root]
        sudo = self.root / "bin" / "sudo"
        sudo.parent.mkdir()
        sudo.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, [*command, pynq_python()]))} "$@"\n')
        xbutil = sudo.with_name("xbutil")  # which 3.0.1 asks for XRT's version
        xbutil.write_text("#!/bin/sh\necho 'Version : 2.13.0'\n")
        for program in (sudo, xbutil):
            program.chmod(0o755)

    def _write_server_files(self):
        root = self.root
        self._user_key = make_key(root / "id")
        self.host_keys = {kind: make_key(root / kind, kind) for kind in ("ed25519", "ecdsa")}
        (root / ".bashrc").write_text("echo A login script may print.\n")
        settings = [
            *(f'HostKey "{root / kind}"' for kind in self.host_keys),
            f'AuthorizedKeysFile "{self.authorized_keys}"',
            f'SetEnv "HOME={root}" "PATH={root}/bin:/usr/bin:/bin"',
            "AuthenticationMethods publickey",
            "PermitOpen 127.0.0.1:*",
            *(f"{name} no" for name in ("StrictModes", "UsePAM", "PermitUserRC")),
        ]
        (root / "sshd_config").write_text("\n".join(settings) + "\n")
