"""The names that one file defines, and where."""

from __future__ import annotations

import ast
import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from ibexlab.gui.editor import languages
from ibexlab.gui.editor.languages import Language
from ibexlab.toolchain.branches import directives

if TYPE_CHECKING:
    from tree_sitter import Node

MEMBER, DECLARATION, LABELLING_MACRO, ARGUMENT = "member", "declaration", "label macro", "argument"

_SYMBOL = r"(?<![\w.$\\])(?P<name>[A-Za-z_.$][\w.$]*)"
_IN_ASSEMBLY = {
    "label": re.compile(rf"(?:^|(?<=[;:]))\s*{_SYMBOL}\s*:"),
    "macro": re.compile(rf"^\s*\.macro\s+{_SYMBOL}"),
    "symbol": re.compile(rf"\.(?:equ|equiv|eqv|set|l?comm)\s+{_SYMBOL}"),
    "constant": re.compile(rf"^\s*{_SYMBOL}\s*="),
    ARGUMENT: re.compile(rf"^\s*(?P<macro>\w+)\s+{_SYMBOL}"),
}
_IN_SYSTEMVERILOG = re.compile(
    r"\b(?:module|package|function|task|typedef|(?:local)?param\w*|(?:in|out)put|logic|wire|reg"
    r"|genvar|int)\b(?P<names>[^;()]*)|`define\s+(?P<macro>\w+)"
)
_SIZES_AND_VALUES = re.compile(r"\[[^\]]*\]|=(?:\{[^}]*\}|[^,;])*")
_C_STATEMENTS = {
    "function_definition": "function",
    "declaration": "variable",
    "parameter_declaration": "parameter",
    "type_definition": "type",
    "field_declaration": MEMBER,
}
_C_NAMED = {
    **dict.fromkeys(("struct_specifier", "union_specifier", "enum_specifier"), "type"),
    "enumerator": "constant",
}
_C_SCOPES = ("function_definition", "compound_statement", "for_statement")


class Definition(NamedTuple):
    name: str
    kind: str
    line: int
    column: int
    scope: tuple[int, int] | None = None
    """The lines in which a local name holds."""
    is_global: bool = False
    """Whether the linker knows it, so that other sources reach it without an #include."""
    macro: str = ""
    """For an ARGUMENT: the macro or instruction that is given it first."""


@functools.lru_cache(maxsize=256)
def definitions(text: str, language: Language) -> tuple[Definition, ...]:
    if language in languages.C_FAMILY:
        return (*_macros(text), *_in_c(text))
    if language in languages.ASSEMBLIES:
        return (*_macros(text), *_in_assembly(text))
    if language is languages.PYTHON:
        return tuple(_in_python(text))
    return tuple(_in_systemverilog(text)) if language is languages.SYSTEMVERILOG else ()


def _code_lines(text: str, language: Language) -> Iterator[tuple[int, str]]:
    span = languages.NO_SPAN
    for number, line in enumerate(text.split("\n"), 1):
        yield number, language.code(line, span)
        span = language.scan(line, span)[1]


def _macros(text: str) -> Iterator[Definition]:
    lines = text.split("\n")
    for each in directives(text):
        if each.name == "define" and (name := re.match(r"\w+", each.argument)):
            written = re.search(rf"\b{name[0]}\b", lines[each.first - 1])
            yield Definition(name[0], "macro", each.first, written.start() if written else 0)


def _in_assembly(text: str) -> Iterator[Definition]:
    macro: Definition | None = None
    parameter = ""
    for number, code in _code_lines(text, languages.ASSEMBLY):
        for kind, pattern in _IN_ASSEMBLY.items():
            for found in pattern.finditer(code):
                name, called = found["name"], found.groupdict().get("macro", "")
                exported = kind in ("label", ARGUMENT) and not name.startswith(".L")
                made = Definition(name, kind, number, found.start("name"), None, exported, called)
                if kind == "macro":
                    macro, parameter = made, [*re.findall(r"\w+", code[found.end() :]), ""][0]
                yield made
        if macro and re.match(rf"\s*\\{parameter}(?:\\\(\))?:", code):
            yield macro._replace(kind=LABELLING_MACRO)


def _in_c(text: str) -> Iterator[Definition]:
    import tree_sitter
    import tree_sitter_c

    # A byte for each character, so that the parser's columns are ours.
    source = text.encode("ascii", "replace")
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_c.language()))
    pending: list[tuple[Node, tuple[int, int] | None]] = [(parser.parse(source).root_node, None)]
    while pending:
        node, scope = pending.pop()
        for name, kind, is_global in _declared_by(node):
            row, column = name.start_point
            within = None if kind in (MEMBER, "function") else scope
            word = source[name.start_byte : name.end_byte].decode()
            # The parser makes up empty names at errors, and a prototype's parameters name nothing.
            if word.isidentifier() and (kind != "parameter" or within):
                yield Definition(word, kind, row + 1, column, within, is_global and not within)
        if node.type in _C_SCOPES:
            scope = node.start_point[0] + 1, node.end_point[0] + 1
        if node.type != "initializer_list":
            pending += [(child, scope) for child in reversed(node.named_children)]


def _declared_by(node: Node) -> Iterator[tuple[Node, str, bool]]:
    """Each name, its kind, and whether other sources can reach it."""
    if node.type in _C_NAMED and (node.type == "enumerator" or node.child_by_field_name("body")):
        if name := node.child_by_field_name("name"):
            yield name, _C_NAMED[node.type], False
    elif node.type == "labeled_statement":
        yield node.children[0], "label", False
    elif kind := _C_STATEMENTS.get(node.type):
        storage = {part.text for part in node.children if part.type == "storage_class_specifier"}
        for declarator in node.children_by_field_name("declarator"):
            name = declarator
            while name.named_children:
                name = name.child_by_field_name("declarator") or name.named_children[0]
            is_prototype = name.parent is not None and name.parent.type == "function_declarator"
            if kind == "variable" and (is_prototype or b"extern" in storage):
                yield name, DECLARATION, False
            else:
                yield name, kind, kind in ("function", "variable") and b"static" not in storage


def _in_python(text: str) -> Iterator[Definition]:
    with suppress(SyntaxError, ValueError, RecursionError):
        lines, module = text.split("\n"), ast.parse(text)
        pending: list[tuple[ast.AST, tuple[int, int] | None]] = [(module, None)]
        while pending:
            node, scope = pending.pop()
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                column = max(lines[node.lineno - 1].find(f" {node.name}") + 1, 0)
                yield Definition(node.name, "function", node.lineno, column, None, True)
                scope = node.lineno, node.end_lineno or node.lineno
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                yield Definition(
                    node.id, "variable", node.lineno, node.col_offset, scope, not scope
                )
            elif isinstance(node, ast.arg):
                yield Definition(node.arg, "parameter", node.lineno, node.col_offset, scope)
            pending += [(child, scope) for child in ast.iter_child_nodes(node)]


def _in_systemverilog(text: str) -> Iterator[Definition]:
    for number, code in _code_lines(text, languages.SYSTEMVERILOG):
        bare = _SIZES_AND_VALUES.sub(lambda found: " " * len(found[0]), code)
        for found in _IN_SYSTEMVERILOG.finditer(bare):
            group = "macro" if found["macro"] else "names"
            # A name is the last word before a comma, after any of its type.
            for name in re.finditer(r"(\w+)\s*(?:,|#|import\b|$)", found[group]):
                yield Definition(name[1], "name", number, found.start(group) + name.start())
