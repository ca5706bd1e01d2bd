"""The commands and their options, as plain data that loads without the commands."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from ibexlab.base import cache
from ibexlab.base.installation import PACKAGE
from ibexlab.base.progress import Progress

_FILE = "grammar.json"


class OptionSyntax(TypedDict):
    metavar: str
    """Empty for a flag."""
    help: str
    only_with: NotRequired[list[str]]
    """The values of the command's last argument that it goes with."""


class CommandSyntax(TypedDict):
    help: str
    arguments: list[str]
    """Their metavars."""
    options: dict[str, OptionSyntax]


def commands() -> dict[str, CommandSyntax]:
    # Options are declared all over the package. Times are quicker to read than texts.
    key = [f"{file}:{file.stat().st_mtime_ns}" for file in sorted(PACKAGE.rglob("*.py"))]
    folder = cache.entry("completion", key, _describe_into, Progress())
    described: dict[str, CommandSyntax] = json.loads((folder / _FILE).read_bytes())
    return described


def _describe_into(folder: Path) -> None:
    import typer

    from ibexlab.cli import application
    from ibexlab.cli.analyzing import TAKEN_BY

    group: Any = typer.main.get_command(application())
    described = {name: _describe(command) for name, command in group.commands.items()}
    for flag, names in TAKEN_BY.items():
        described["analyze"]["options"][flag]["only_with"] = names
    (folder / _FILE).write_text(json.dumps(described))


def _describe(command: Any) -> CommandSyntax:
    arguments, options = [], {"--help": OptionSyntax(metavar="", help="List the options.")}
    for parameter in command.params:
        metavar = parameter.metavar or parameter.name.upper()
        if parameter.param_type_name == "argument":
            arguments.append(metavar.strip("[]"))
            continue
        option = OptionSyntax(
            metavar="" if parameter.is_flag else metavar, help=parameter.help or ""
        )
        options |= dict.fromkeys([*parameter.opts, *parameter.secondary_opts], option)
    return CommandSyntax(help=command.help.splitlines()[0], arguments=arguments, options=options)
