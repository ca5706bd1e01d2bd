"""The agent as the desktop sees it: started as root over SSH, and then called."""

from __future__ import annotations

import contextlib
import getpass
import importlib
import inspect
import logging
import os
import shlex
import socket
import time
from collections.abc import Sequence

from ibexlab.base.errors import TargetError
from ibexlab.base.progress import Progress
from ibexlab.chip.identity import WrongDesignError
from ibexlab.targets.pynq import ssh
from ibexlab.targets.pynq.agent import bootstrap
from ibexlab.targets.pynq.agent.wire import AgentMessage, AgentWire, MessageKind
from ibexlab.targets.pynq.destination import resolve
from ibexlab.targets.pynq.login import ATTEMPTS, ask_secret

_LOG = logging.getLogger(__name__)
SILENCE_SECONDS = 5.0
"""A board whose heartbeat is missing for this long is gone."""
ABANDONED_SECONDS = 20.0
"""The agent frees the board when the desktop's heartbeat is missing for this long."""

BOARD_PYTHON = "/usr/local/share/pynq-venv/bin/python3"
AGENT_MODULES = (
    "ibexlab.base.errors",
    "ibexlab.chip.memory_map",
    "ibexlab.chip.identity",
    "ibexlab.targets.mailbox",
    "ibexlab.targets.pynq.agent.wire",
    "ibexlab.targets.pynq.agent.claim",
    "ibexlab.targets.pynq.agent.loader",
    "ibexlab.targets.pynq.agent.fabric",
    "ibexlab.targets.pynq.agent.serve",
)

_SLOW_SECONDS = 30.0  # for what may hold up the heartbeat: starting, importing pynq, loading
_POLL_SECONDS = 0.02
_SUDO_PROMPT = "[ibexlab sudo]"
_GREETING = "[ibexlab ready]"


class RemoteAgent:
    """Holds the board from its creation until `close`."""

    def __init__(self, address: str, progress: Progress) -> None:
        self._address = address
        self._where = resolve(address)
        self._cleanup = contextlib.ExitStack()
        self._complaints = b""
        self._unanswered = False
        self._connected = False
        try:
            progress.step(f"Connecting to {self._where.host}")
            self._start(progress)
            progress.step("Starting pynq on the board")
            who = f"{_local_user()}@{socket.gethostname()} (process {os.getpid()})"
            self.call(MessageKind.CLAIM, [who.encode(), b"%f" % ABANDONED_SECONDS], progress)
        except BaseException:
            self.close()
            raise

    def call(
        self, kind: MessageKind, parts: Sequence[bytes], progress: Progress
    ) -> Sequence[bytes]:
        """One round trip."""
        if not self._connected:
            raise TargetError(f"{self._where.host} is no longer connected.", "Connect again.")
        if self._unanswered:  # an interruption left it, and its answer must not pass for ours
            self._wire.send(MessageKind.STOP)
            self._await_answer(MessageKind.EXCHANGE, Progress())
        self._unanswered = True
        self._wire.send(kind, parts)
        answer = self._await_answer(kind, progress)
        _LOG.debug("%s: %s of %d parts -> %s", self._where, kind.name, len(parts), answer.kind.name)
        if answer.kind == MessageKind.DONE:
            return answer.parts
        cause, remedy = (part.decode() for part in answer.parts)
        if answer.kind == MessageKind.WRONG_DESIGN:
            raise WrongDesignError(
                cause,
                "To replace what is there, build ours with 'ibexlab bitstream pynq-z2' and load it "
                f"with 'ibexlab load FOLDER --target pynq:{self._address}'.",
            )
        raise TargetError(cause, remedy)

    def close(self) -> None:
        """The agent sees its input end, stops the chip and exits."""
        self._connected = False
        with contextlib.suppress(*ssh.NETWORK_ERRORS):
            self._cleanup.close()

    def _start(self, progress: Progress) -> None:
        transport, password = ssh.open_connection(self._where, self._cleanup, progress)
        program = _agent_program()
        _LOG.debug("%s: logged in, and starting the agent", self._where)
        try:
            self._channel = transport.open_session(timeout=ssh.CONNECT_SECONDS)
        except ssh.NETWORK_ERRORS as error:
            cause = f"{self._where.host} does not let {self._where.user} run a command."
            raise TargetError(cause, "Try whether ssh gives you a shell there.") from error
        try:
            self._channel.exec_command(_command(len(program)))
            self._await_greeting(password, progress)
            self._channel.sendall(program)
        except ssh.NETWORK_ERRORS as error:
            raise self._lost(error) from error
        self._wire = AgentWire(self._channel.recv, self._channel.sendall)
        self._cleanup.callback(self._wire.close)
        self._connected = True

    def _await_greeting(self, login_password: str | None, progress: Progress) -> None:
        """Answer sudo until Python runs. Anything sent earlier would be taken for a password."""
        output, attempt = b"", 0
        deadline = time.monotonic() + _SLOW_SECONDS
        while not output.endswith(_GREETING.encode()):  # the login shell may print first
            progress.check()
            ended = self._channel.eof_received or self._channel.closed
            self._collect_complaints()
            if self._channel.recv_ready():
                output += self._channel.recv(4096)
            elif ended:
                raise EOFError
            elif _SUDO_PROMPT.encode() in self._complaints:
                self._complaints = b""
                if login_password is None:
                    password, attempt = self._ask_for_sudo(attempt, progress), attempt + 1
                else:
                    password, login_password = login_password, None
                _LOG.debug("%s: answering sudo", self._where)
                self._channel.sendall(f"{password}\n".encode())
                deadline = time.monotonic() + _SLOW_SECONDS
            elif time.monotonic() > deadline:
                raise TimeoutError
            else:
                time.sleep(_POLL_SECONDS)

    def _ask_for_sudo(self, attempt: int, progress: Progress) -> str:
        if attempt == ATTEMPTS:
            raise TargetError(f"sudo on {self._where.host} did not accept the password.")
        remedy = "To connect without questions, allow sudo without a password: see docs/boards.md."
        return ask_secret(f"Password of {self._where}, for sudo:", attempt, remedy, progress)

    def _await_answer(self, kind: MessageKind, progress: Progress) -> AgentMessage:
        patience = (
            _SLOW_SECONDS if kind in (MessageKind.CLAIM, MessageKind.LOAD) else SILENCE_SECONDS
        )
        stopping = False
        while True:
            if progress.cancelled and not stopping:
                if kind == MessageKind.CLAIM:  # nothing is under way that should be seen to its end
                    progress.check()
                self._wire.send(MessageKind.STOP)
                stopping = True
            self._collect_complaints()
            try:
                answer = self._wire.receive(_POLL_SECONDS, patience)
            except (EOFError, TimeoutError) as error:
                raise self._lost(error) from None
            if answer:
                self._unanswered = False
                return answer

    def _collect_complaints(self) -> None:
        while self._channel.recv_stderr_ready():
            self._complaints = (self._complaints + self._channel.recv_stderr(4096))[-4096:]

    def _lost(self, error: Exception) -> TargetError:
        """Give the connection up, and say why."""
        host = self._where.host
        failed = False
        if isinstance(error, EOFError):
            failed = self._channel.status_event.wait(1) and self._channel.exit_status > 0
            self._collect_complaints()
        self.close()
        if failed:
            last_words = self._complaints.decode(errors="replace").strip().splitlines()[-1:]
            return TargetError(
                f"The agent on {host} failed: {''.join(last_words) or 'it gave no reason'}",
                "The board needs PYNQ image 3.0.1 or 3.1, and a user who may use sudo.",
            )
        if isinstance(error, TimeoutError):
            return TargetError(f"{host} has stopped answering.", ssh.CHECK_THE_BOARD)
        return TargetError(f"The connection to {host} has ended.", ssh.CHECK_THE_BOARD)


def _agent_program() -> bytes:
    sources = {name: inspect.getsource(importlib.import_module(name)) for name in AGENT_MODULES}
    return f"{inspect.getsource(bootstrap)}\nstart({sources!r})\n".encode()


def _command(program_bytes: int) -> str:
    """A command skips the login scripts, which would choose the Python and set XILINX_XRT."""
    loader = (
        f"import os, sys; os.write(1, b'{_GREETING}'); exec(sys.stdin.buffer.read({program_bytes}))"
    )
    # With -I, a file in the user's home folder cannot stand in for a module.
    python = [BOARD_PYTHON, "-I", "-c", loader]
    return shlex.join(["sudo", "-S", "-p", _SUDO_PROMPT, "env", "XILINX_XRT=/usr", *python])


def _local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # in a container
        return f"user {os.getuid()}"
