"""Addresses, the SSH configuration, host keys, secrets, and the questions about them."""

import contextlib
import getpass
import json
import logging
import os
import pty
import select
import socket
import subprocess
import sys
import threading
from pathlib import Path

import paramiko
import pytest

from fake_pynq.network import make_key
from ibexlab.base.errors import CancelledError, InputError, TargetError
from ibexlab.base.progress import Progress
from ibexlab.targets import connect
from ibexlab.targets.pynq import ssh
from ibexlab.targets.pynq.destination import resolve

MAIN = Path(__file__).resolve().parents[2] / "main.py"


class User(Progress):
    """Gives these answers, in order."""

    def __init__(self, *answers):
        super().__init__(on_ask=self._answer)
        self._answers = list(answers)
        self.questions = []

    def _answer(self, question):
        self.questions.append(question)
        return self._answers.pop(0)


def log_in(address, user=None):
    """Only the SSH connection, without starting an agent."""
    where = resolve(address.removeprefix("pynq:"))
    with contextlib.ExitStack() as cleanup:
        transport, password = ssh.open_connection(where, cleanup, user or Progress())
        assert transport.is_authenticated()
        return password


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("127.0.0.2", ("xilinx", "127.0.0.2", 22)),
        ("ada@[::1]:2022", ("ada", "::1", 2022)),
        ("bench", ("grace", "127.0.0.3", 2200)),
        ("ada@bench:23", ("ada", "127.0.0.3", 23)),
    ],
)
def test_the_address_wins_over_the_configuration_and_that_over_defaults(board, address, expected):
    included = board.root / "included"
    included.write_text("Host bench\nHostName 127.0.0.3\nUser grace\nPort 2200\n")
    board.configure_client(f'Include "{included}"')
    where = resolve(address)
    assert (where.user, where.host, where.port) == expected


@pytest.mark.parametrize("address", ["", "ada@", ":22", "a:0", "a:65536", "a:x", "-v", "a b"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="not the address of a board"):
        resolve(address)


def test_there_is_no_default_host():
    with pytest.raises(InputError, match="pynq:HOST"):
        connect("pynq:")


def test_an_unknown_key_is_shown_and_kept_only_with_consent(board):
    board.known_hosts.write_text("# no line end")
    with pytest.raises(TargetError, match=r"no terminal.*not a known host"):
        log_in(board.address)
    with pytest.raises(CancelledError):
        log_in(board.address, User(None))
    user = User("yes")
    log_in(board.address, user)
    listing = subprocess.check_output(["ssh-keygen", "-l", "-f", board.root / "ed25519"], text=True)
    assert listing.split()[1] in user.questions[0].text
    log_in(board.address)


def test_a_hashed_entry_with_another_kind_of_key_is_honoured(board):
    board.known_hosts.write_text(f"{board.key_name} {board.host_keys['ecdsa']}\n")
    subprocess.run(["ssh-keygen", "-H", "-f", board.known_hosts], check=True, capture_output=True)
    log_in(board.address)


def test_a_changed_revoked_or_unwelcome_key_is_refused_without_a_question(board, tmp_path):
    board.configure_client("StrictHostKeyChecking yes")
    for entry, complaint in [
        (f"{board.key_name} {make_key(tmp_path / 'old')}", r"(?s)has changed.*ssh-keygen -f .* -R"),
        (f"@revoked * {board.host_keys['ed25519']}", "revoked"),
        ("", "StrictHostKeyChecking"),
    ]:
        board.known_hosts.write_text(f"{entry}\n")
        with pytest.raises(TargetError, match=complaint):
            log_in(board.address, User())


@pytest.mark.parametrize("kind", ["ed25519", "ecdsa", "rsa"])
def test_a_locked_key_asks_for_its_passphrase(board, tmp_path, kind):
    board.authorized_keys.write_text(make_key(tmp_path / "my key", kind, "open sesame"))
    board.configure_client(identity=tmp_path / "my key")
    user = User("wrong", "open sesame")
    log_in(board.address, user)
    assert [question.secret for question in user.questions] == [True, True]
    with pytest.raises(TargetError, match="did not let"):
        log_in(board.address, User(""))


def test_a_key_in_ssh_agent_needs_no_file(board, tmp_path, monkeypatch):
    board.configure_client("IdentitiesOnly no", identity=tmp_path / "missing")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SSH_AUTH_SOCK", "agent")
    with subprocess.Popen(["ssh-agent", "-D", "-a", "agent"], stdout=subprocess.PIPE) as agent:
        try:
            agent.stdout.readline()
            subprocess.run(["ssh-add", "-q", board.root / "id"], check=True)
            log_in(board.address)
        finally:
            agent.terminate()


@pytest.mark.parametrize("way", ["ProxyJump gate", "ProxyCommand ssh -F '{}' -W %h:%p gate"])
def test_a_board_behind_a_gateway(board, way):
    gate = f"Host gate\nHostName 127.0.0.1\nPort {board.server.port}\nUser {getpass.getuser()}"
    board.configure_client(f"{gate}\nHost 127.0.0.1\n{way.format(board.ssh_config)}")
    log = board.root / "sshd_config.log"
    logins = log.read_text().count("Accepted publickey")
    log_in(board.address)
    assert log.read_text().count("Accepted publickey") == logins + 2


@pytest.fixture
def password_server(board):
    """sshd only checks the passwords of this machine's accounts, so here paramiko is the server."""

    class Accounts(paramiko.ServerInterface):
        def check_auth_password(self, username, password):
            known = (username, password) == ("xilinx", board.PASSWORD)
            return paramiko.AUTH_SUCCESSFUL if known else paramiko.AUTH_FAILED

    def serve():
        transport = paramiko.Transport(listener.accept()[0])
        transport.add_server_key(paramiko.Ed25519Key(filename=board.root / "ed25519"))
        transport.start_server(threading.Event(), Accounts())

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"


def test_a_password_is_asked_for_again(board, password_server):
    assert log_in(password_server, User("yes", "wrong", board.PASSWORD)) == board.PASSWORD


def test_three_wrong_passwords_end_it(password_server):
    with pytest.raises(TargetError, match="did not let xilinx log in"):
        log_in(password_server, User("yes", "a", "b", "c"))


def test_sudo_gets_its_password_and_nothing_else_does(board, caplog):
    board.require_sudo_password()
    caplog.set_level(logging.DEBUG)
    user = User("wrong", board.PASSWORD)
    connect(board.address, progress=user).close()
    assert user.questions[1].text.startswith("That was not accepted")
    files = [file for file in board.root.rglob("*") if file.is_file()]
    holders = [file.name for file in files if board.PASSWORD.encode() in file.read_bytes()]
    assert holders == ["sudo-password"]  # and not last-command, nor sshd's log
    assert "answering sudo" in caplog.text
    assert board.PASSWORD not in caplog.text

    with pytest.raises(TargetError, match="3 incorrect password attempts"):
        connect(board.address, progress=User("a", "b", "c"))


def test_the_login_password_also_serves_sudo(board, monkeypatch):
    board.require_sudo_password()
    by_key = ssh.log_in
    monkeypatch.setattr(ssh, "log_in", lambda *arguments: by_key(*arguments) or board.PASSWORD)
    connect(board.address).close()


@pytest.mark.skipif(Path("/usr/local/share/pynq-venv").exists(), reason="this machine has pynq")
def test_a_machine_without_pynq_says_so(board):
    (board.root / "no-pynq").touch()
    with pytest.raises(TargetError, match=r"(?s)pynq-venv.*No such file.*PYNQ image 3\.0\.1"):
        connect(board.address)


def test_a_closed_or_silent_port_is_reported(board, monkeypatch):
    monkeypatch.setattr(ssh, "CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(TargetError, match="Connection refused"):
            log_in(address)
        ours.listen()
        with pytest.raises(TargetError, match="no SSH server answers"):
            log_in(address)


@pytest.fixture
def run_command(board, make_experiment):
    folder = make_experiment({"main.c": "int main(void) { PROACT_OUT[0] = 7; return 0; }"})
    board.require_sudo_password()
    board.known_hosts.unlink()
    options = ["--input", "00", "--target", board.address, "--json"]
    return [sys.executable, MAIN, "run", folder, *options]


def on_terminal(command, replies):
    """Types each reply when its prompt shows. Returns status, standard output and the screen."""
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": theirs}
    screen = b""
    with subprocess.Popen(["setsid", "--ctty", *command], **streams) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while select.select([ours], [], [], 60)[0]:
                screen += os.read(ours, 4096)
                if replies and replies[0][0] in screen:
                    os.write(ours, replies.pop(0)[1])
        os.close(ours)
        output = process.stdout.read()
    return process.returncode, json.loads(output), screen


@pytest.mark.slow
def test_the_terminal_asks_beside_spinner_and_json(board, run_command):
    password = board.PASSWORD.encode()
    replies = [(b"[y/N]", b"y\n"), (b"for sudo:", password + b"\n")]
    status, report, screen = on_terminal(run_command, replies)
    assert (status, report["output"]) == (0, "07")
    assert b"SHA256:" in screen
    assert password not in screen


def test_ctrl_c_at_a_prompt_stops(run_command):
    status, _, _ = on_terminal(run_command, [(b"[y/N]", b"y\n"), (b"for sudo:", b"\x03")])
    assert status == 130


def test_without_a_terminal_a_question_is_an_error(run_command):
    finished = subprocess.run(run_command, stdin=subprocess.DEVNULL, capture_output=True)
    assert finished.returncode == 3
    assert "no terminal" in json.loads(finished.stdout)["error"]["message"]
