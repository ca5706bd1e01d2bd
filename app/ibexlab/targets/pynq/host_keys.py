"""Whether a server is the one that answered last time, by the files that `ssh` uses too."""

from __future__ import annotations

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import paramiko

from ibexlab.base.errors import TargetError
from ibexlab.base.progress import Progress, Question
from ibexlab.base.tools import Tool, execute
from ibexlab.targets.pynq.destination import Destination

_KEYGEN = Tool("The SSH client", ("ssh-keygen",), "openssh-client")


class _Entry(NamedTuple):
    file: Path
    revoked: bool
    kind: str
    key: str


class KnownHost:
    def __init__(self, destination: Destination) -> None:
        self._destination = destination
        self._entries = [entry for file in destination.known_hosts for entry in self._read(file)]

    def knows(self, algorithm: str) -> bool:
        """A server has several keys, and should be asked for one that can be compared."""
        kind = "ssh-rsa" if algorithm.startswith("rsa-sha2") else algorithm
        return any(entry.kind == kind and not entry.revoked for entry in self._entries)

    def verify(self, key: paramiko.PKey, progress: Progress) -> None:
        name = self._destination.key_name
        shown = f"{key.get_name()} {key.fingerprint}"
        same = [entry for entry in self._entries if entry.key == key.get_base64()]
        if any(entry.revoked for entry in same):
            raise TargetError(f"The host key of {name} has been revoked: {shown}.")
        if same:
            return
        if others := [entry for entry in self._entries if not entry.revoked]:
            forget = shlex.join(["ssh-keygen", "-f", str(others[0].file), "-R", name])
            raise TargetError(
                f"The host key of {name} has changed, to {shown}. Another machine may be "
                "answering in its place, so nothing was sent to it.",
                f"If the board has a new SD card, forget the old key with: {forget}",
            )
        unknown = f"{name} is not a known host. Its key is {shown}."
        remedy = "Connect once from a terminal or with ssh, and accept the key."
        if self._destination.accepts_new_key is None:
            progress.ask(Question(f"{unknown}\nTrust it from now on?", remedy=remedy))
        elif not self._destination.accepts_new_key:
            raise TargetError(unknown, "StrictHostKeyChecking is on: add the key to known_hosts.")
        self._remember(f"{name} {key.get_name()} {key.get_base64()}\n", progress)

    def _read(self, file: Path) -> Iterator[_Entry]:
        if not file.is_file():
            return
        # ssh-keygen understands hashed names and patterns.
        found = execute([_KEYGEN.find(), "-F", self._destination.key_name, "-f", file])
        for line in found.stdout.decode(errors="replace").splitlines():
            match line.split():
                case ["@revoked", _, kind, key, *_]:
                    yield _Entry(file, True, kind, key)
                case [names, kind, key, *_] if names[0] not in "#@":
                    yield _Entry(file, False, kind, key)

    def _remember(self, line: str, progress: Progress) -> None:
        file = self._destination.known_hosts[0]
        if not file.is_absolute():  # "none"
            return
        try:
            file.parent.mkdir(mode=0o700, exist_ok=True)
            unended = file.is_file() and file.read_bytes()[-1:] not in (b"", b"\n")
            with file.open("a", encoding="utf-8") as lines:
                lines.write("\n" + line if unended else line)
        except OSError as error:
            progress.note(f"Cannot remember the host key in {file}: {error.strerror}.")
