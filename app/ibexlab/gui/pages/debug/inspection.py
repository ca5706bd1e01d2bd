"""Questions to GDB about the program as it stands: its frames, variables and addresses."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ibexlab.base.presentation import Place
from ibexlab.debugger.values import Variable
from ibexlab.gui.pages.debug.machine import Task, ask, console, quoted
from ibexlab.toolchain.lines import Location

_MOST_FRAMES, _MOST_GLOBALS = 100, 200
_CONSTANT = re.compile(r"const (?!volatile)[^*]*")


class StackFrame(NamedTuple):
    function: str
    address: int
    place: Place | None
    """If it lies in the user's files."""
    inlined: bool


class Whereabouts(NamedTuple):
    """Where a value is kept."""

    where: str | int
    """A register's name, or an address."""
    size: int = 1


def frames() -> Task[list[StackFrame]]:
    listed = (yield from ask(f"-stack-list-frames 0 {_MOST_FRAMES - 1}")).values.get("stack", [])
    callers: list[Mapping[str, str]] = [*listed[1:], {}]
    return [_frame(each, caller) for each, caller in zip(listed, callers, strict=False)]


def _frame(listed: Mapping[str, str], caller: Mapping[str, str]) -> StackFrame:
    file = Path(os.path.normpath(listed["fullname"])) if "fullname" in listed else None
    place = None if not file or Location(file=file).in_library else Place(file, int(listed["line"]))
    # An inlined frame has its caller's address. So has a recursive one, but its name too.
    inlined = listed["addr"] == caller.get("addr") and listed.get("func") != caller.get("func")
    return StackFrame(listed.get("func", "??"), int(listed["addr"], 16), place, inlined)


def global_variables(files: Collection[Path]) -> Task[list[Variable]]:
    """Those that `files` define, without their values."""
    own = {file.resolve() for file in files}
    listed = (yield from ask("-symbol-info-variables")).values.get("symbols") or {}
    found: dict[str, Variable] = {}
    for unit in listed.get("debug", ()):
        for symbol in unit["symbols"] if Path(unit["fullname"]).resolve() in own else ():
            name, static = symbol["name"], symbol["description"].startswith("static ")
            expression = f"'{Path(unit['fullname']).name}'::{name}" if static else f"::{name}"
            found.setdefault(expression, Variable(name, expression, "", symbol["type"]))
    return list(found.values())[:_MOST_GLOBALS]


def local_variables() -> Task[list[Variable]]:
    """Of the selected frame, without their values. An inner one hides an outer of its name."""
    listed = (yield from ask("-stack-list-variables --simple-values")).values.get("variables", ())
    found: dict[str, Variable] = {}
    for each in listed:
        found.setdefault(
            each["name"], Variable(each["name"], each["name"], "", each.get("type", ""))
        )
    return list(found.values())


def evaluated(values: Sequence[Variable]) -> Task[list[Variable]]:
    """A constant that has its text is not read again."""
    due = [value for value in values if not (value.text and _CONSTANT.fullmatch(value.type))]
    replies = yield [console(f"output/x {value.expression}") for value in due]
    texts = (f"<{reply.error}>" if reply.error else reply.said.strip() for reply in replies)
    read = dict(zip(due, texts, strict=True))
    return [value._replace(text=read.get(value, value.text)) for value in values]


def storage_of(expression: str) -> Task[Whereabouts | str]:
    """Or else why it has none."""
    if re.fullmatch(r"\$\w+", expression):
        return Whereabouts(expression[1:])
    address, size = yield [_number(f"&({expression})"), _number(f"sizeof({expression})")]
    if register := re.search(r"in register \$(\w+)", address.error):
        return Whereabouts(register[1])
    if address.error or size.error:
        return f"{expression} is not kept in one register or at one address here."
    return Whereabouts(int(address.values["value"]), int(size.values["value"]))


def address_to_show(expression: str) -> Task[int | None]:
    """What a pointer points at, and else where the value itself lies."""
    replies = yield [_number(f"&*({expression})"), _number(f"&({expression})")]
    kind = (yield from ask(console(f"whatis {expression}"))).said
    target, own = (None if each.error else int(each.values["value"]) for each in replies)
    if "*" in kind and target is None:  # a pointer to void
        plain = yield from ask(_number(expression))
        return None if plain.error else int(plain.values["value"])
    return target if "*" in kind else own


def _number(expression: str) -> str:
    return f"-data-evaluate-expression {quoted(f'(unsigned long) ({expression})')}"


def first_line_of(bkpt: Mapping[str, Any], asked: int) -> int:
    """Where GDB has put a breakpoint, which inlining may have given many locations."""
    lines = [int(each["line"]) for each in bkpt.get("locations", [bkpt]) if "line" in each]
    return asked if asked in lines else min(lines, default=asked)
