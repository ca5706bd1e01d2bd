"""From `[USER@]HOST[:PORT]` to where and how to log in, as the user's SSH configuration has it.

OpenSSH itself reads the configuration, so Host, Match and Include mean what they always do.
"""

from __future__ import annotations

import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base.errors import InputError
from ibexlab.base.tools import SSH, execute

BOARD_USER = "xilinx"

_ADDRESS = re.compile(
    r"(?:(?P<user>\w[\w.@-]*)@)?(?:(?P<name>\w[\w.-]*)|\[(?P<ipv6>[\w:.%]+)\])(?::(?P<port>\d+))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Destination:
    user: str
    host: str
    port: int
    key_name: str
    """What known_hosts calls it."""
    known_hosts: tuple[Path, ...]
    """The user's own first."""
    accepts_new_key: bool | None
    """None: ask."""
    identities: tuple[Path, ...]
    identities_only: bool
    proxy_jump: str | None
    proxy_command: str | None

    def __str__(self) -> str:
        return f"{self.user}@{self.host}"


def resolve(address: str, default_user: str = BOARD_USER) -> Destination:
    found = _ADDRESS.fullmatch(address)
    if not found or not 0 < int(found["port"] or 22) < 65536:
        raise InputError(
            f"{address!r} is not the address of a board.",
            "Write pynq:HOST or pynq:USER@HOST:PORT, with an IPv6 address in square brackets.",
        )
    alias = found["name"] or found["ipv6"]
    options = ["-l", found["user"]] if found["user"] else []
    options += ["-p", found["port"]] if found["port"] else []
    lines = [line.partition(" ") for line in _configuration([*options, alias], default_user)]
    settings = {name: value for name, _, value in lines}
    user, host, port = settings["user"], settings["hostname"], int(settings["port"])
    tokens = {"%": "%", "d": str(Path.home()), "h": host, "n": alias, "p": str(port), "r": user}

    def expand(text: str) -> str:
        return re.sub("%(.)", lambda token: tokens.get(token[1], token[0]), text)

    def path(text: str) -> Path:
        return Path(expand(text)).expanduser()

    files = f"{settings['userknownhostsfile']} {settings['globalknownhostsfile']}"
    strictness = settings["stricthostkeychecking"]
    return Destination(
        user=user,
        host=host,
        port=port,
        key_name=settings.get("hostkeyalias") or (host if port == 22 else f"[{host}]:{port}"),
        known_hosts=tuple(map(path, re.split(r" (?=[/~])", files))),  # a path may hold spaces
        accepts_new_key=None if strictness == "ask" else strictness not in ("true", "yes"),
        identities=tuple(path(value) for name, _, value in lines if name == "identityfile"),
        identities_only=settings["identitiesonly"] == "yes",
        proxy_jump=settings.get("proxyjump"),
        proxy_command=expand(settings.get("proxycommand", "")) or None,
    )


def _configuration(arguments: list[str], default_user: str) -> list[str]:
    own = os.environ.get("IBEXLAB_SSH_CONFIG")
    files = [Path(own).absolute()] if own else [Path("~/.ssh/config"), Path("/etc/ssh/ssh_config")]
    with tempfile.NamedTemporaryFile("w", prefix="ibexlab-") as top:
        # The first value of a setting counts, so ours comes last.
        top.writelines([*(f'Include "{file}"\n' for file in files), f'User "{default_user}"\n'])
        top.flush()
        finished = execute([SSH.find(), "-G", "-T", "-F", top.name, *arguments])
    if finished.status:
        raise InputError(
            f"The SSH configuration cannot be read:\n{finished.messages.strip()}", "Correct it."
        )
    return os.fsdecode(finished.stdout).splitlines()
