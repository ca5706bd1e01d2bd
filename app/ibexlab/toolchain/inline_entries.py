"""Where the copies of an inlined function begin.

An inlined function has no call to count, and its instructions are mixed with its caller's. But
where GCC optimises, the line table has a row for the start of each statement in each copy. The rows
of a function's first statement thus stand for its calls. Unlike DW_AT_entry_pc, they are copied
when a loop is unrolled.
"""

from __future__ import annotations

import functools
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any, NamedTuple

_HOLDERS = "DW_TAG_namespace", "DW_TAG_class_type", "DW_TAG_structure_type"
_POSITION = "DW_AT_decl_file", "DW_AT_decl_line", "DW_AT_decl_column"
_COMMENT = rb"/\*.*?\*/|//[^\n]*"
_HEAD = re.compile(
    rb"\w+\s*\((?:%s|[^{;])*+\{(?:\s|%s|\#\s*pragma[^\n]*)*+" % (_COMMENT, _COMMENT), re.DOTALL
)
# Statements whose place may stand for several: a loop without a condition, or perhaps a #define.
_REPEATED = re.compile(rb"for\s*\([^;]*;\s*;|while\s*\(\s*(?:\d+|true)\s*\)|do\b")
_CALLED = re.compile(rb"(?!(?:if|for|while|switch|return|(?:__)?asm_*)\b)(\w+)\s*[(;:]")

_Position = tuple[Path, int, int]


class Inlined(NamedTuple):
    name: str
    """As in the source: for C++, without its class and parameters."""
    file: Path
    entries: tuple[int, ...] | None
    """An address for each copy, inlined or not; two may share one. None if they are not marked."""


def inlined_functions(elf: Path, sources: Collection[Path]) -> list[Inlined]:
    """Those of `sources`, and all the others there: under -flto, DWARF does not say which are."""
    from elftools.elf.elffile import ELFFile  # slow to load

    functions: set[str] = set()
    defined: set[tuple[str, _Position]] = set()
    statements: dict[_Position, list[int]] = defaultdict(list)
    unmarked: set[Path] = set()
    with elf.open("rb") as stream:
        dwarf = ELFFile(stream).get_dwarf_info(relocate_dwarf_sections=False)
        for unit in dwarf.iter_CUs():
            program, top = dwarf.line_program_for_CU(unit), unit.get_top_DIE()
            if program is None:
                continue
            if not (files := {n: path for n, path in _files(program, top) if path in sources}):
                continue
            if not _marks_statements(_text(top.attributes, "DW_AT_producer")):
                unmarked.update(files.values())
                continue
            for known, is_definition in _functions(top):
                functions.add(name := _text(known, "DW_AT_name"))
                if is_definition and all(key in known for key in _POSITION):
                    file, line, column = (known[key].value for key in _POSITION)
                    if file in files:
                        defined.add((name, (files[file], line, column)))
            for row in (entry.state for entry in program.get_entries()):
                if row and row.is_stmt and not row.end_sequence and row.file in files:
                    statements[files[row.file], row.line, row.column].append(row.address)

    found, read = [], functools.cache(Path.read_bytes)
    for name, position in defined:
        file = position[0]
        first = None if file in unmarked else _first_statement(read(file), position, functions)
        found.append(Inlined(name, file, (first and tuple(statements[first])) or None))
    return found


def _marks_statements(producer: str) -> bool:
    levels = re.findall(r" -O(\w*)", producer)
    optimises = bool(levels) and levels[-1] != "0"
    return producer.startswith("GNU") and optimises and "-gno-statement-frontiers" not in producer


def _first_statement(source: bytes, name: _Position, functions: set[str]) -> _Position | None:
    """Of the function whose name stands there, if its rows can be taken for calls."""
    file, line, column = name
    offset = sum(map(len, source.splitlines(keepends=True)[: line - 1])) + column - 1
    if not (head := _HEAD.match(source, offset)) or _REPEATED.match(source, head.end()):
        return None
    if (called := _CALLED.match(source, head.end())) and called[1].decode() not in functions:
        return None
    before = source[: head.end() + 1].splitlines()
    return file, len(before), len(before[-1])


def _text(attributes: dict[str, Any], key: str) -> str:
    return os.fsdecode(attributes[key].value) if key in attributes else ""


def _files(program: Any, unit: Any) -> Iterator[tuple[int, Path]]:
    """Each file's number and path. Before DWARF 5, both files and folders count from 1."""
    first, base = int(program["version"] < 5), _text(unit.attributes, "DW_AT_comp_dir")
    folders = [b""] * first + list(program["include_directory"])
    for number, entry in enumerate(program["file_entry"], first):
        path = Path(base, os.fsdecode(folders[entry.dir_index]), os.fsdecode(entry.name))
        yield number, Path(os.path.normpath(path))


def _functions(holder: Any) -> Iterator[tuple[dict[str, Any], bool]]:
    """The attributes of each, and whether it is a definition."""
    for entry in holder.iter_children():
        if entry.tag in _HOLDERS:
            yield from _functions(entry)
        elif entry.tag == "DW_TAG_subprogram":
            known = entry.attributes
            if "DW_AT_specification" in known:  # it has only what its declaration lacks
                known = entry.get_DIE_from_attribute("DW_AT_specification").attributes | known
            yield known, "DW_AT_declaration" not in entry.attributes
