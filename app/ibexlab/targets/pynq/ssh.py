"""An SSH connection to a checked host, directly or by the way that the configuration names."""

from __future__ import annotations

import contextlib
import dataclasses
import getpass
import logging
import shlex
import socket
import threading
import time
from typing import Any

import paramiko

from ibexlab.base.errors import InputError, TargetError
from ibexlab.base.progress import Progress
from ibexlab.targets.pynq.destination import Destination, resolve
from ibexlab.targets.pynq.host_keys import KnownHost
from ibexlab.targets.pynq.login import log_in

CONNECT_SECONDS = 8.0
NETWORK_ERRORS = (OSError, EOFError, paramiko.SSHException)
CHECK_THE_BOARD = "Check the board's power and network cable, and connect again."

_MOST_JUMPS = 8

# Without a handler, paramiko's thread prints a traceback for each error that it also raises.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


def open_connection(
    where: Destination, cleanup: contextlib.ExitStack, progress: Progress, jumps: int = 0
) -> tuple[paramiko.Transport, str | None]:
    """The connection, which `cleanup` closes, and the password if it took one."""
    try:
        stream = _open_stream(where, cleanup, progress, jumps)
        transport = cleanup.enter_context(paramiko.Transport(stream))
        known = KnownHost(where)
        security = transport.get_security_options()
        security.key_types = sorted(security.key_types, key=known.knows, reverse=True)
        _shake_hands(transport, progress)
        known.verify(transport.get_remote_server_key(), progress)
        return transport, log_in(transport, where, progress)
    except NETWORK_ERRORS as error:
        reason = getattr(error, "strerror", None) or str(error) or "it closed the connection"
        raise TargetError(
            f"Cannot connect to {where.host}, port {where.port}: {reason.rstrip('.')}.",
            "Check the address, and that the board has started and is on the network.",
        ) from error


def _open_stream(
    where: Destination, cleanup: contextlib.ExitStack, progress: Progress, jumps: int
) -> Any:
    if where.proxy_jump:
        if jumps == _MOST_JUMPS:
            raise InputError("ProxyJump leads in a circle.", "Correct the SSH configuration.")
        earlier, _, last = where.proxy_jump.rpartition(",")
        gate = resolve(last, default_user=getpass.getuser())
        if earlier:
            gate = dataclasses.replace(gate, proxy_jump=earlier)
        transport, _ = open_connection(gate, cleanup, progress, jumps + 1)
        ends = (where.host, where.port), ("", 0)
        return transport.open_channel("direct-tcpip", *ends, timeout=CONNECT_SECONDS)
    if where.proxy_command:
        return paramiko.ProxyCommand(shlex.join(["sh", "-c", f"exec {where.proxy_command}"]))
    stream = socket.create_connection((where.host, where.port), CONNECT_SECONDS)
    stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return cleanup.enter_context(stream)


def _shake_hands(transport: paramiko.Transport, progress: Progress) -> None:
    finished = threading.Event()
    transport.start_client(finished)
    deadline = time.monotonic() + CONNECT_SECONDS
    while not finished.wait(0.05):
        progress.check()
        if time.monotonic() > deadline:
            raise TimeoutError("no SSH server answers")
    if not transport.is_active():
        raise transport.get_exception() or EOFError()
