"""A set-up of the bench as a TOML file, which people may edit and flags may override."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from ibexlab.base import files
from ibexlab.base.arguments import as_path, require, suggest
from ibexlab.base.errors import InputError
from ibexlab.base.options import FileOption, MappingOption, Option, check_fields, options_of
from ibexlab.experiment.manifest import mistake, read_toml
from ibexlab.gateware.bitstream.boards import board_named
from ibexlab.traces.plan import PROBE, CapturePlan, Rows, plan_with
from ibexlab.traces.scopes import driver_named
from ibexlab.traces.scopes.options import parsed

FORMAT = 1

BoardName = Annotated[str | None, Option("Show how to wire this board to the scope.")]
SetupFile = Annotated[
    Path | None, FileOption("A saved set-up, which other options override.", flag="--setup")
]
SaveSetup = Annotated[Path | None, FileOption("Save the set-up as this TOML file.")]

_OF_THE_EXPERIMENT = "input", "fields"  # and may be secret, so they are never saved
# What a typed option takes the place of, beside itself.
_DISPLACES = {
    "cycles": ("function", "call"),
    "function": ("cycles", "call"),
    "vary": ("inputs_file",),
    "inputs_file": ("vary",),
}


@dataclass(frozen=True)
class SavedSetup:
    """What is kept of a set-up: the plan without its fixed input, and a little more.

    Args:
        plan: What each row holds.
        traces: How many to capture.
        board: Whose wiring is shown.
    """

    plan: CapturePlan = field(default_factory=CapturePlan)
    traces: Rows = None
    board: BoardName = None

    def __post_init__(self) -> None:
        require("plan", self.plan, CapturePlan, "a CapturePlan")
        check_fields(self)
        if self.board is not None:
            board_named(self.board)
        if (
            self.plan.scope != PROBE
            and (driver := driver_named(self.plan.scope)).declared_options()
        ):
            assert driver.Options is not None
            parsed(driver.Options, self.plan.scope_options)

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> SavedSetup:
        """From the `values` of options, by name."""
        of_plan = {
            name: value for name, value in values.items() if name not in options_of(SavedSetup)
        }
        return cls(plan_with(**of_plan), values.get("traces"), values.get("board"))

    @classmethod
    def load(cls, file: str | os.PathLike[str]) -> SavedSetup:
        """Read one. Nothing is contacted.

        Args:
            file: As `save` writes it.
        """
        return cls.of(_read(as_path("file", file)))

    def values(self) -> dict[str, Any]:
        """As options, less those at their default."""
        plan = self.plan
        have = vars(plan) | vars(self) | {"cycles": (plan.first_cycle, plan.end_cycle)}
        options = _options().values()
        return {each.name: have[each.name] for each in options if have[each.name] != each.default}

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write it, in place of any file of that name.

        Args:
            file: Usually ends in .toml. A file of inputs is named relative to it.
        """
        path, values = as_path("file", file), self.values()
        top, tables = ["# A set-up for ibexlab capture --setup", f"format = {FORMAT}"], []
        for key, option in _options().items():
            if (value := values.get(option.name)) is None:
                continue
            if isinstance(option, MappingOption):
                entries = (f"{_key(name)} = {_toml(each)}" for name, each in value.items())
                tables += ["", f"[{key}]", *entries]
            elif isinstance(value, Path):
                relative = os.path.relpath(value.resolve(), path.resolve().parent)
                top.append(f"{key} = {_quoted(relative)}")
            elif option.repeats:
                top.append(f"{key} = [{', '.join(map(_quoted, value))}]")
            else:
                top.append(f"{key} = {_toml(option.spell(value)[0])}")
        files.require_writable(path)
        files.write_bytes(path, "\n".join([*top, *tables, ""]).encode(errors="replace"))


def overridden(file: Path | None, typed: Mapping[str, Any]) -> dict[str, Any]:
    """The options of a saved set-up, if there is one, under those that were typed."""
    saved = _read(file) if file else {}
    gone = [name for option in typed for name in _DISPLACES.get(option, ())]
    if "scope" in typed and _driver(typed["scope"]) != _driver(saved.get("scope", PROBE)):
        gone += ["scope_options", "noise", "weights"]
    kept = {name: value for name, value in saved.items() if name not in gone}
    both = (name for name in typed if isinstance(kept.get(name), dict))
    return kept | dict(typed) | {name: kept[name] | typed[name] for name in both}


def _driver(scope: str) -> str:
    return scope.partition(":")[0]


def _options() -> dict[str, Option]:
    """By key: a table has the option's name in Python, and all else that of its flag."""
    declared = options_of(SavedSetup) | options_of(CapturePlan) | options_of(plan_with)
    return {
        name if isinstance(option, MappingOption) else option.flag[2:]: option
        for name, option in declared.items()
        if name not in _OF_THE_EXPERIMENT
    }


def _read(path: Path) -> dict[str, Any]:
    content, options = read_toml(path, example='vary = ["key"]'), _options()
    if "format" not in content:
        raise InputError(
            f"{path.name} has no format.", f"Begin a set-up with format = {FORMAT}.", file=path
        )
    if str(content.pop("format")) != str(FORMAT):
        remedy = f"Write format = {FORMAT}, or update Ibex Lab."
        raise mistake(path, ["format"], f"this release reads format {FORMAT}", remedy)
    values = {}
    for key, value in content.items():
        if key not in options:
            raise mistake(path, [key], "no such key", suggest(key, list(options)))
        try:
            values[options[key].name] = _value(options[key], value, path.parent)
        except InputError as error:
            raise mistake(path, [key], error.cause.rstrip("."), error.remedy) from None
    try:
        SavedSetup.of(values)
    except InputError as error:
        raise InputError(f"{path.name}: {error.cause}", error.remedy, file=path) from None
    return values


def _value(option: Option, value: Any, folder: Path) -> Any:
    if isinstance(option, MappingOption):
        if not isinstance(value, dict):
            raise InputError("it is a table", f"Write [{option.name}], and below it NAME = VALUE.")
        words = [f"{name}={_word(each)}" for name, each in value.items()]
    else:
        words = list(map(_word, value if option.repeats and isinstance(value, list) else [value]))
    if isinstance(option, FileOption):
        return folder / os.path.expanduser(words[0])  # noqa: PTH111 - which never raises
    return option.check(option.parse(words))


def _word(value: Any) -> str:
    """What would be typed for it."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{value!r:.40} is neither text nor a number", "Put text in quotes.")
    return f"{value:.15g}" if isinstance(value, float) else str(value).strip()


def _toml(value: str | float) -> str:
    """Without quotes where a number would be read back as the same text."""
    text = _word(value)
    plain = re.fullmatch(r"-?(0|[1-9]\d{0,8})(\.\d{0,5}[1-9])?", text, re.ASCII)
    return text if plain and _word(float(text)) == text != "-0" else _quoted(text)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else _quoted(name)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")
