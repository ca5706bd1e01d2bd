"""The drivers with their options, as a report."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ibexlab.base.errors import ToolError
from ibexlab.base.options import Option, QuantityOption
from ibexlab.base.presentation import Block, Table
from ibexlab.traces.scopes import driver_named, drivers
from ibexlab.traces.scopes.options import allowed

_HEADINGS = "option", "values", "default", "meaning"


def option_rows(options: dict[str, Option]) -> list[tuple[str, str, str, str]]:
    return [
        (name, allowed(each), " ".join(each.spell(each.default)), each.help)
        for name, each in options.items()
    ]


class Catalogue:
    """Of one driver, or of all. Nothing is contacted."""

    def __init__(self, only: str | None = None) -> None:
        self._options: dict[str, dict[str, Option] | None] = {}
        self._failures: dict[str, str] = {}
        for name in [only] if only else sorted(drivers()):
            try:
                self._options[name] = driver_named(name).declared_options()
            except ToolError as error:  # one broken plug-in must not hide the others
                if only:
                    raise
                self._failures[name] = error.cause

    def present(self) -> Iterator[Block]:
        shown: list[dict[str, Option] | None] = []
        for options in self._options.values():
            if options not in shown:
                shown.append(options)
                yield ", ".join(name for name, same in self._options.items() if same == options)
                yield Table(_HEADINGS, option_rows(options)) if options else "No declared options."
        yield from self._failures.values()

    def to_json(self) -> dict[str, Any]:
        scopes = {
            name: {key: _described(each) for key, each in options.items()} if options else None
            for name, options in self._options.items()
        }
        return {"scopes": scopes, "broken": self._failures}


def _described(option: Option) -> dict[str, Any]:
    known = {"default": option.default, "help": option.help}
    if isinstance(option, QuantityOption):
        return known | {key: getattr(option, key) for key in ("unit", "least", "most", "whole")}
    return known | {"choices": getattr(option, "choices", None)}
