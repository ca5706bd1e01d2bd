"""An option is declared once, where it is used, and every front end follows from that.

The declaration is an annotation, on a parameter of a function or on a field of a dataclass:

    runs: Annotated[int | None, IntegerOption("How many inputs to try.", limit=TIMING_RUNS)] = None

From it come the check of what a Python caller passes, the command line's option and its help, the
window's control, and the command that the window shows for its work.
"""

from __future__ import annotations

import functools
import inspect
import os
import re
import typing
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, is_dataclass, replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, ParamSpec, TypeVar
from urllib.parse import unquote, urlsplit

from ibexlab.base.arguments import as_path, by_name, replace_fields, require, several, suggest
from ibexlab.base.errors import InputError
from ibexlab.base.limits import Limit

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Option:
    """An option whose value is text. Each subclass reads and writes another kind of value."""

    help: str
    _: KW_ONLY
    flag: str = ""
    """On the command line. By default the parameter's name, with dashes."""
    label: str = ""
    """In the window. By default the flag, as words."""
    metavar: str = "NAME"
    """What stands for the value in the help, which also tells the shell how to complete it."""
    empty: str = ""
    """What the default means, where its value does not say that."""
    name: str = ""
    default: Any = None
    """These two are the parameter's, and are filled in by `options_of`."""

    repeats: ClassVar[bool] = False
    """Whether the command line takes it several times."""

    def check(self, value: Any) -> Any:
        """The value that a Python caller passed, in its plain form. Raises InputError."""
        require(self.name, value, str | Integral, "text")
        return str(value) if isinstance(value, Integral) else value

    def parse(self, words: Sequence[str]) -> Any:
        """The value that was typed: one word, or several if the option repeats."""
        return words[0]

    def spell(self, value: Any) -> list[str]:
        """The words that `parse` takes."""
        return [str(value)]

    def split(self, text: str) -> list[str]:
        """The words in a box of the window. An empty box has none, and means the default."""
        return [text.strip()] if text.strip() else []

    def command_words(self, value: Any) -> Iterator[str]:
        """What gives `value` on the command line: nothing for the default."""
        if value is None or value == self.default:
            return
        for word in self.spell(value):  # a word with a dash would be taken for an option
            yield from [f"{self.flag}={word}"] if word.startswith("-") else [self.flag, word]

    def _refusal(self, word: str, wanted: str, remedy: str) -> InputError:
        return InputError(f"{self.flag} takes {wanted}, not {word[:40]!r}.", remedy)


@dataclass(frozen=True, kw_only=True)
class ObjectOption(Option):
    """Text on the command line. From Python it may be an object, which its user checks."""

    def check(self, value: Any) -> Any:
        return value


@dataclass(frozen=True, kw_only=True)
class ChoiceOption(Option):
    choices: tuple[str, ...]

    def check(self, value: Any) -> Any:
        if value not in self.choices:
            cause = f"There is no {self.label.lower()} called {value!r:.40}."
            raise InputError(cause, suggest(str(value), self.choices))
        return value


@dataclass(frozen=True, kw_only=True)
class SwitchOption(Option):
    opposite: str = ""
    """The flag that turns it off, for one that is on by default."""

    def check(self, value: Any) -> bool:
        return bool(value)

    def command_words(self, value: Any) -> Iterator[str]:
        if value != self.default:
            yield self.flag if value else self.opposite


@dataclass(frozen=True, kw_only=True)
class IntegerOption(Option):
    limit: Limit | None = None
    metavar: str = "N"

    def check(self, value: Any) -> int:
        if self.limit:
            self.limit.check(value)
        return int(several(self.name, [value], Integral)[0])

    def parse(self, words: Sequence[str]) -> int:
        digits = re.sub(r"[\s_]|,(?=\d{3}\b)", "", words[0]).lower()
        try:
            return int(digits, 16 if digits.startswith("0x") else 10)
        except ValueError:
            remedy = "Write it in decimal, or in hex after 0x."
            raise self._refusal(words[0], "a whole number", remedy) from None


@dataclass(frozen=True, kw_only=True)
class NumberOption(Option):
    limit: Limit
    metavar: str = "X"

    def check(self, value: Any) -> Any:
        (value,) = several(self.name, [value], Real)
        if not self.limit.least <= value <= self.limit.most:  # nan fails too
            cause = f"The {self.label.lower()} cannot be {value}."
            raise InputError(cause, f"Give {self.limit.least} to {self.limit.most:,}.")
        return value

    def parse(self, words: Sequence[str]) -> float:
        try:
            return float(words[0])
        except ValueError:
            raise self._refusal(words[0], "a number", "Write it as in 2.5.") from None


@dataclass(frozen=True, kw_only=True)
class QuantityOption(Option):
    """An instrument's setting: a number within a range, which the window turns like a knob."""

    least: float
    most: float
    unit: str = ""
    step: float = 1
    """Of the knob. Values between two steps can be typed, unless it is `whole`."""
    whole: bool = False
    metavar: str = "X"

    @property
    def range(self) -> str:
        return f"{self.least:g} to {self.most:g} {self.unit}".strip()

    def check(self, value: Any) -> float:
        (value,) = several(self.name, [value], Real)
        if not self.least <= value <= self.most or (self.whole and value % 1):  # nan fails too
            kind = "a whole number" if self.whole else "a number"
            cause = f"The {self.label.lower()} cannot be {value}."
            raise InputError(cause, f"Give {kind} from {self.range}.")
        return int(value) if self.whole else float(value)

    def parse(self, words: Sequence[str]) -> float:
        try:
            return float(words[0].removesuffix(self.unit))
        except ValueError:
            raise self._refusal(words[0], "a number", f"Give {self.range}.") from None

    def spell(self, value: Any) -> list[str]:
        return [f"{value:.12g}"]


@dataclass(frozen=True, kw_only=True)
class FileOption(Option):
    """A file, or with the metavar DIR a folder."""

    metavar: str = "FILE"

    def check(self, value: Any) -> Path:
        return as_path(self.name, value)

    def parse(self, words: Sequence[str]) -> Path:
        return Path(words[0])

    def split(self, text: str) -> list[str]:
        """In full, since the window has no current folder and no shell to expand a ~."""
        name = text.strip()
        if name.startswith("file://"):  # as a file that is dropped on a box is spelt
            name = unquote(urlsplit(name).path)
        return [os.path.abspath(os.path.expanduser(name))] if name else []  # noqa: PTH100, PTH111


@dataclass(frozen=True, kw_only=True)
class ListOption(Option):
    """A list of texts, for each of which the flag is repeated."""

    item: str = r"[^\s,\[]*\s*\[[^\]]*\]?|[^\s,]+"
    """What one of them looks like in a box. By default a word, or a range such as key[0:8]."""
    repeats: ClassVar[bool] = True

    def check(self, value: Any) -> tuple[Any, ...]:
        return several(self.name, value, str)

    def parse(self, words: Sequence[str]) -> tuple[Any, ...]:
        return tuple(words)

    def spell(self, value: Any) -> list[str]:
        return list(value)

    def split(self, text: str) -> list[str]:
        return list(dict.fromkeys(filter(None, map(str.strip, re.findall(self.item, text)))))


@dataclass(frozen=True, kw_only=True)
class CommaListOption(ListOption):
    """A list that may also be written with commas."""

    metavar: str = "A,B"

    def parse(self, words: Sequence[str]) -> tuple[Any, ...]:
        return tuple(",".join(words).replace(",", " ").split())

    def spell(self, value: Any) -> list[str]:
        return [",".join(map(str, value))] if value else []


@dataclass(frozen=True, kw_only=True)
class LengthsOption(CommaListOption):
    metavar: str = "N,M"

    def check(self, value: Any) -> tuple[int, ...]:
        return several(self.name, value, Integral)

    def parse(self, words: Sequence[str]) -> tuple[int, ...]:
        numbers = super().parse(words)
        if wrong := [word for word in numbers if not word.isdecimal() or len(word) > 18]:
            raise InputError(
                f"{wrong[0][:20]!r} is not a length.", "Write bytes, as in 16,64,1024."
            )
        if grouped := re.search(r"\d+,0\d\d\b", " ".join(words)):  # 1,024 would be 1 and 24
            whole = grouped[0].replace(",", "")
            raise InputError(f"A comma parts two lengths in {grouped[0]}.", f"Write {whole}.")
        return tuple(map(int, numbers))


@dataclass(frozen=True, kw_only=True)
class MappingOption(Option):
    """A dict, for each entry of which the flag is repeated with NAME=VALUE."""

    values: Option = ObjectOption("")
    """The kind of each value."""
    metavar: str = "NAME=VALUE"
    repeats: ClassVar[bool] = True

    def check(self, value: Any) -> dict[str, Any]:
        given = by_name(self.name, value).items()
        return {name: self._of(name).check(each) for name, each in given}

    def parse(self, words: Sequence[str]) -> dict[str, Any]:
        parsed: dict[str, Any] = {}
        for word in words:
            name, equals, text = map(str.strip, word.partition("="))
            if not equals:
                remedy = f"Write {self.flag} NAME=VALUE."
                raise InputError(f"{self.flag} {word} has no value.", remedy)
            if name in parsed:
                raise InputError(f"{self.flag} gives {name} twice.", "Leave one out.")
            parsed[name] = self._of(name).parse([text])
        return parsed

    def spell(self, value: Any) -> list[str]:
        return [f"{name}={self.values.spell(each)[0]}" for name, each in value.items()]

    def split(self, text: str) -> list[str]:
        return text.replace(",", " ").split()

    def _of(self, name: str) -> Option:
        label = f"{self.label} of {name}"
        return replace(self.values, name=name, flag=f"{self.flag} {name}", label=label)


@dataclass(frozen=True, kw_only=True)
class RangeOption(Option):
    """(start, end), without the end. An end of None is as far as there is."""

    metavar: str = "A:B"

    def check(self, value: Any) -> tuple[int, int | None]:
        if not isinstance(value, tuple | list) or len(value) != 2:
            raise InputError(f"{self.name} cannot be {value!r:.40}.", "Give (start, end).")
        start, end = value
        start, *rest = several(self.name, [start] if end is None else value, Integral)
        return start, next(iter(rest), None)

    def parse(self, words: Sequence[str]) -> tuple[int, int | None]:
        found = re.fullmatch(r"\s*(\d{0,18})\s*:\s*(\d{0,18})\s*", words[0], re.ASCII)
        if not found:
            cause = f"{words[0]!r} is not a range of {self.label.lower()}."
            raise InputError(cause, "Write START:END, as in 100:600.")
        return int(found[1] or 0), int(found[2]) if found[2] else None

    def spell(self, value: Any) -> list[str]:
        return [f"{value[0]}:{'' if value[1] is None else value[1]}"]


@functools.cache
def options_of(owner: Callable[..., Any]) -> dict[str, Option]:
    """The options among the parameters of a function or a class, by name and in order."""
    plain_class = isinstance(owner, type) and not is_dataclass(owner)
    hints = typing.get_type_hints(
        vars(owner)["__init__"] if plain_class else owner, include_extras=True
    )
    found = {}
    for name, parameter in inspect.signature(owner).parameters.items():
        for option in getattr(hints.get(name), "__metadata__", ()):
            if isinstance(option, Option):
                flag = option.flag or "--" + name.replace("_", "-")
                label = option.label or flag[2:].replace("-", " ").capitalize()
                # A dataclass shows no default for a field that has a factory, and those are dicts.
                plain = isinstance(parameter.default, str | Real | tuple | None)
                default = parameter.default if plain else {}
                found[name] = replace(option, name=name, flag=flag, label=label, default=default)
    return found


def words_for(values: Mapping[str, Any], *owners: Callable[..., Any]) -> list[str]:
    """The words of a command that give those of `values` which are options of `owners`."""
    options = (each for owner in owners for each in options_of(owner).values())
    given = (option for option in options if option.name in values)
    return [word for option in given for word in option.command_words(values[option.name])]


def check_values(owner: Callable[..., Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `values` that are options of `owner`, checked and in their plain form."""
    options = options_of(owner).items()
    return {
        name: option.check(values[name])
        for name, option in options
        if name in values and (values[name] is not None or option.default is not None)
    }


def check_fields(instance: Any) -> None:
    """For the `__post_init__` of a frozen dataclass."""
    replace_fields(instance, **check_values(type(instance), vars(instance)))


def checked(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Have a function check the options that it is given by keyword."""

    @functools.wraps(function)
    def checking(*arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        keywords.update(check_values(function, keywords))
        return function(*arguments, **keywords)

    return checking
