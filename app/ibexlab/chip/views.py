"""The memory map in the other languages of the project."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ibexlab.chip import memory_map

_NOTICE = "Generated from ibexlab/chip/memory_map.py."


def _constants() -> Iterator[tuple[list[str], int]]:
    """Each constant's name, as a list of words, and its value."""
    for group in memory_map.GROUPS:
        prefix = re.findall("[A-Z][a-z]*", group.__name__)
        for name, member in group.__members__.items():
            yield [*prefix, *name.split("_")], int(member)


def _macro_names() -> Iterator[tuple[str, int]]:
    return (("_".join(["PROACT", *words]).upper(), value) for words, value in _constants())


def systemverilog_package() -> str:
    lines = [
        f"  localparam logic [31:0] {''.join(map(str.capitalize, words))} = 32'h{value:08x};"
        for words, value in _constants()
    ]
    return "\n".join([f"// {_NOTICE}", "package ibexlab_map_pkg;", *lines, "endpackage", ""])


def c_header() -> str:
    lines = [f"#define {name} {value:#x}" for name, value in _macro_names()]
    return "\n".join([f"/* {_NOTICE} */", "#pragma once", *lines, ""])


def assembly_symbols() -> str:
    lines = [f".set {name}, {value:#x}" for name, value in _macro_names()]
    return "\n".join([f"/* {_NOTICE} */", *lines, ""])


def linker_symbols() -> str:
    lines = [f"{name} = {value:#x};" for name, value in _macro_names()]
    return "\n".join([f"/* {_NOTICE} */", *lines, ""])
