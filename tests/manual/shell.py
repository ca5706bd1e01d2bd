"""The manual's command lines: taking them apart, parsing them, and comparing their output."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

import typer

from ibexlab.cli import application

COMMAND_LINE = typer.main.get_command(application())

_OPERATOR = re.compile(r"[();<>|&]+")


@dataclass
class Line:
    text: str
    output: list[str] = field(default_factory=list)
    """What the page shows below it."""

    @property
    def words(self):
        lexer = shlex.shlex(self.text, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        return list(lexer)

    @property
    def operators(self):
        return set(filter(_OPERATOR.fullmatch, self.words))

    @property
    def commands(self):
        commands = [[]]
        for word in self.words:
            if _OPERATOR.fullmatch(word):
                commands.append([])
            elif commands[-1] or not re.match(r"[A-Z_]+=", word):
                commands[-1].append(word)
        return list(filter(None, commands))

    @property
    def exit_status(self):
        stated = re.search(r"#.*exit status (\d+)", self.text)
        return int(stated[1]) if stated else 0


def lines_of(block):
    """A `sh` block has only commands. In a `console` block they follow a $, above their output."""
    lines = []
    for text in block.text.splitlines():
        if lines and lines[-1].text.endswith("\\"):
            lines[-1].text = lines[-1].text.removesuffix("\\") + text
        elif block.language == "sh" or text.startswith("$ "):
            lines.append(Line(text.removeprefix("$ ")))
        else:
            lines[-1].output.append(text)
    return lines


def is_ours(words):
    return Path(words[0]).name == "ibexlab"


def options_of(command):
    names = (name for option in command.params for name in option.opts + option.secondary_opts)
    return {name for name in names if name.startswith("--")}


def check_names(arguments):
    """For a command that a sentence mentions, perhaps without all that it needs."""
    command = COMMAND_LINE
    if arguments and arguments[0].islower() and not arguments[0].startswith("-"):
        assert arguments[0] in COMMAND_LINE.commands, f"no command {arguments[0]}"
        command = COMMAND_LINE.commands[arguments[0]]
    if arguments[:1] != ["COMMAND"]:
        named = {word.partition("=")[0] for word in arguments if word.startswith("--")}
        assert not named - options_of(command) - {"--help"}, f"unknown option in {arguments}"


def parse(arguments):
    """Have the real command line read the arguments, without doing what they say."""
    check_names(arguments)
    if arguments and arguments[0] in COMMAND_LINE.commands and "--help" not in arguments:
        COMMAND_LINE.commands[arguments[0]].make_context(arguments[0], arguments[1:])


def is_printed(shown, printed, *, exact_numbers=True):
    """Whether `shown` is all of `printed`, apart from spacing. Three dots stand for any text."""

    def normal(text):
        text = text if exact_numbers else re.sub(r"[+-]?\d[\d,.]*\d|[+-]?\d", "0", text)
        return " ".join(text.split())

    parts = [re.escape(normal(part)) for part in shown.split("...")]
    return re.fullmatch(".*".join(parts), normal(printed)) is not None
