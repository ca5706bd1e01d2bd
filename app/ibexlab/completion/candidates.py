"""What may stand in place of a word that is half typed.

Modules are imported where they are needed, so that a Tab waits only for those of its own answer.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from ibexlab.base.paths import EXPERIMENTS, STARTERS, experiments_in
from ibexlab.completion.grammar import CommandSyntax, commands

if TYPE_CHECKING:
    from ibexlab.experiment.experiment import Experiment


class Candidate(NamedTuple):
    word: str
    description: str = ""
    final: bool = True
    """False if more is to follow in the same word, as after a folder's slash."""


def candidates(words: Sequence[str], typed: str) -> list[Candidate]:
    """`words` are the finished ones, from the command's name on."""
    known = commands()
    found: Iterable[Candidate] = ()
    if not words:
        found = [Candidate(name, command["help"]) for name, command in known.items()]
        if typed.startswith("-"):
            found = _plain(["--help", "--version"])
    elif words[0] in known:
        found = _Line(words[0], known[words[0]], words[1:]).complete(typed)
    return sorted({each for each in found if each.word.startswith(typed)})


class _Line:
    """One command, and what has been given to it so far."""

    def __init__(self, name: str, command: CommandSyntax, words: Sequence[str]) -> None:
        self._name, self._command = name, command
        self._arguments: list[str] = []
        self._options: dict[str, str] = {}
        self._awaiting = ""
        for word in words:
            if self._awaiting:
                self._options[self._awaiting], self._awaiting = word, ""
            elif not word.startswith("-"):
                self._arguments.append(word)
            elif self._metavar(word):
                self._awaiting = word
            else:
                option, _, self._options[option] = word.partition("=")

    def complete(self, typed: str) -> Iterable[Candidate]:
        if self._awaiting:
            return self._values(self._awaiting, self._metavar(self._awaiting), typed)
        option, equals, value = typed.partition("=")
        if equals and self._metavar(option):
            return _after(f"{option}=", self._values(option, self._metavar(option), value))
        missing = self._command["arguments"][len(self._arguments) :]
        if missing and not typed.startswith("-"):
            return self._values("", missing[0], typed)
        return [
            Candidate(name, about["help"])
            for name, about in self._command["options"].items()
            if missing or "only_with" not in about or self._arguments[-1] in about["only_with"]
        ]

    def _metavar(self, option: str) -> str:
        options = self._command["options"]
        return options[option]["metavar"] if option in options else ""

    def _values(self, option: str, metavar: str, typed: str) -> Iterable[Candidate]:
        match option, metavar:
            case "--set" | "--against-set" | "--baseline", _:
                return self._parameters(typed)
            case "--field", _:
                name, equals, data = typed.partition("=")
                if equals:
                    return _after(f"{name}=", _data(data))
                return [Candidate(f"{field}=", final=False) for field in self._fields()]
            case "--vary", _:
                return _plain(self._fields())
            case "--window", _:
                return _plain(self._experiment().configure().interface.windows)
            case "--name", _:
                return _plain(self._experiment().manifest.sweeps)
            case "--compiler", _ if "/" not in typed:
                return _plain(["gcc", "clang"])
            case "--core", _:
                return self._cores(typed)
            case "--target", _:
                return _targets(self._name, typed)
            case "--template", _:
                return _plain(experiments_in(STARTERS) | experiments_in(EXPERIMENTS))
            case "--scope", _:
                from ibexlab.traces.plan import PROBE
                from ibexlab.traces.scopes import drivers

                return [Candidate(PROBE), *(Candidate(name, final=False) for name in drivers())]
            case ("--board", _) | (_, "BOARD"):
                from ibexlab.gateware.bitstream.boards import BOARDS

                return [Candidate(name, board.summary) for name, board in BOARDS.items()]
            case _, "EXP":
                return [*_plain(experiments_in(EXPERIMENTS)), *_files(typed, ".elf")]
            case _, "DIR" | "FOLDER":
                return [each for each in _files(typed) if not each.final]
            case _, "FILE" | "FILE_OR_FOLDER":
                return _files(typed)
            case _, "DATA":
                return _data(typed)
        return _plain(metavar.split("|") if "|" in metavar else [])

    def _experiment_name(self) -> str:
        if self._arguments and self._command["arguments"][:1] == ["EXP"]:
            return self._arguments[0]
        return self._options.get("--experiment", "")

    def _experiment(self) -> Experiment:
        from ibexlab.experiment.experiment import open_experiment

        return open_experiment(self._experiment_name())

    def _fields(self) -> list[str]:
        return [field.name for field in self._experiment().configure().interface.inputs]

    def _parameters(self, typed: str) -> Iterable[Candidate]:
        parameters = self._experiment().manifest.parameters
        name, equals, _ = typed.partition("=")
        if not equals:
            return [Candidate(f"{n}=", p.description, final=False) for n, p in parameters.items()]
        values = [*parameters[name].values, *parameters[name].picks] if name in parameters else []
        return _after(_up_to_last("=,", typed), _plain(values))

    def _cores(self, typed: str) -> Iterable[Candidate]:
        from ibexlab.experiment.cores import described_options

        start = _up_to_last("+,", typed)
        if not start.endswith("+"):
            return [Candidate(f"{start}ibex", final=False)]
        manifest = self._experiment().manifest if self._experiment_name() else None
        chosen = start.rpartition(",")[2].split("+")
        others = (each for each in described_options(manifest) if each.name not in chosen)
        return [Candidate(start + each.name, each.description, final=False) for each in others]


def _plain(words: Iterable[str]) -> list[Candidate]:
    return [Candidate(word) for word in words]


def _after(start: str, endings: Iterable[Candidate]) -> list[Candidate]:
    return [each._replace(word=start + each.word) for each in endings]


def _up_to_last(separators: str, text: str) -> str:
    return re.sub(f"[^{separators}]*$", "", text)


def _targets(command: str, typed: str) -> list[Candidate]:
    pynq = Candidate("pynq:", final=False)
    if command == "load":
        return [Candidate("jtag"), pynq]
    if not typed.startswith("serial:"):
        return [*map(Candidate, ("sim", "model", "rtl")), Candidate("serial:", final=False), pynq]

    from ibexlab.targets.serial.ports import available_ports

    return [Candidate(f"serial:{port.device}", port.description) for port in available_ports()]


def _data(typed: str) -> list[Candidate]:
    return _after("@", _files(typed[1:])) if typed.startswith("@") else []


def _files(typed: str, suffix: str = "") -> Iterator[Candidate]:
    """Folders, and the files that end in `suffix`."""
    folder = _up_to_last("/", typed)
    try:
        entries = list(os.scandir(os.path.expanduser(folder) or "."))  # noqa: PTH111 - cannot raise
    except OSError:
        return
    for entry in entries:
        if entry.name.startswith(".") and not typed.startswith(f"{folder}."):
            continue
        if entry.is_dir():
            yield Candidate(f"{folder}{entry.name}/", final=False)
        elif entry.name.endswith(suffix):
            yield Candidate(folder + entry.name)
