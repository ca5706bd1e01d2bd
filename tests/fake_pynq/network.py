"""OpenSSH's server on a loopback port, behind a cable that a test can pull."""

import contextlib
import os
import select
import shutil
import socket
import socketserver
import subprocess
import threading
from pathlib import Path


def make_key(file, kind="ed25519", passphrase=""):
    """Returns the public half, as a known_hosts or authorized_keys file has it."""
    command = ["ssh-keygen", "-q", "-t", kind, "-N", passphrase, "-C", "", "-f", file]
    command += ["-a", "1", *["-b", "2048"] * (kind == "rsa")]  # quick to make and to unlock
    subprocess.run(command, check=True)
    return Path(f"{file}.pub").read_text().strip()


class SshServer(socketserver.ThreadingTCPServer):
    """Starts one `sshd -i` a connection, as inetd does, and relays its bytes."""

    def __init__(self, config):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.port = self.server_address[1]
        self.plugged_in = True
        self.connections = set()
        sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
        assert sshd, "these tests need sshd: apt-get install openssh-server"
        self.command = [sshd, "-i", "-f", config, "-E", config.with_suffix(".log")]
        if os.geteuid() == 0:  # root's sshd insists on the empty folder that its service makes
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def hang_up(self):
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def server_close(self):
        self.shutdown()
        self.hang_up()
        super().server_close()


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        near, far = socket.socketpair()
        with far:
            sshd = subprocess.Popen(self.server.command, stdin=far, stdout=far)
        self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        ends = {self.request, near}
        self.server.connections |= ends
        with near, contextlib.suppress(OSError):
            self._relay({self.request: near, near: self.request})
        self.server.connections -= ends
        sshd.wait()

    def _relay(self, other_end):
        while other_end:
            source = select.select(list(other_end), [], [])[0][0]
            content = source.recv(65536)
            if self.server.plugged_in:
                if not content:
                    return
                other_end[source].sendall(content)
            elif not content:  # without a cable, not even the hanging up gets across
                del other_end[source]
