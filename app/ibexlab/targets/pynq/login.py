"""Logging in: with the SSH agent's keys, with key files, and last with a password."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterator
from pathlib import Path

import paramiko

from ibexlab.base.errors import TargetError
from ibexlab.base.progress import Progress, Question
from ibexlab.targets.pynq.destination import Destination

ATTEMPTS = 3

_KEY_TYPES = (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey)
_UNATTENDED = (
    "To connect without questions, install a key with ssh-copy-id and add it to ssh-agent."
)


def log_in(transport: paramiko.Transport, where: Destination, progress: Progress) -> str | None:
    """Returns the password if one was needed, since sudo is about to ask for the same."""
    try:
        transport.auth_none(where.user)
        return None
    except paramiko.BadAuthenticationType as refusal:
        methods = set(refusal.allowed_types)

    if "publickey" in methods:
        with contextlib.closing(_keys(where, progress)) as keys:
            for key in keys:
                with contextlib.suppress(paramiko.AuthenticationException):
                    transport.auth_publickey(where.user, key)
                if transport.is_authenticated():
                    return None

    if methods & {"password", "keyboard-interactive"}:
        for attempt in range(ATTEMPTS):
            password = ask_secret(f"Password of {where}:", attempt, _UNATTENDED, progress)
            with contextlib.suppress(paramiko.AuthenticationException):
                transport.auth_password(where.user, password)
            if transport.is_authenticated():
                return password
    raise TargetError(
        f"{where.host} did not let {where.user} log in.",
        "Check the key or password, or name another user with pynq:USER@HOST.",
    )


def ask_secret(text: str, attempt: int, remedy: str, progress: Progress) -> str:
    again = "That was not accepted. " if attempt else ""
    return progress.ask(Question(again + text, secret=True, remedy=remedy))


def _keys(where: Destination, progress: Progress) -> Generator[paramiko.PKey]:
    """Those that need no question come first."""
    offered = set()
    with contextlib.suppress(paramiko.SSHException), contextlib.closing(paramiko.Agent()) as agent:
        named = {_public_half(file) for file in where.identities}
        for held in agent.get_keys():
            if held.get_base64() in named or not where.identities_only:
                offered.add(held.get_base64())
                yield held

    locked = []
    for file in where.identities:
        if _public_half(file) not in offered:
            try:
                yield from _read_key(file, None)
            except paramiko.PasswordRequiredException:
                locked.append(file)

    for file in locked:
        for attempt in range(ATTEMPTS):
            text = f"Passphrase of {file} (none to skip this key):"
            passphrase = ask_secret(text, attempt, _UNATTENDED, progress)
            if not passphrase:
                break
            if key := next(_read_key(file, passphrase), None):
                yield key
                break


def _read_key(file: Path, passphrase: str | None) -> Iterator[paramiko.PKey]:
    """The key, unless the file is missing or of another kind, or the passphrase is wrong."""
    for key_type in _KEY_TYPES:
        try:
            key = key_type.from_private_key_file(str(file), passphrase)
        except paramiko.PasswordRequiredException:
            raise
        except (paramiko.SSHException, OSError, ValueError, IndexError):
            continue
        yield key
        return


def _public_half(file: Path) -> str | None:
    try:
        return Path(f"{file}.pub").read_text(encoding="utf-8").split()[1]
    except (OSError, ValueError, IndexError):
        return None
