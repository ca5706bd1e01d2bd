"""Makes a program's own declarations of PROACT_IN and PROACT_OUT mean the chip's buffers.

Van Ooijen's programs declare `uint8_t *PROACT_IN;` or `uint8_t PROACT_IN[16];`, which to a C
compiler is a wild pointer or an unrelated array. So the preprocessor's output is edited, within
each line, before it is compiled. The declaration is renamed and serves only to carry the type:

    uint8_t PROACT_IN[16];   becomes   uint8_t PROACT_IN_1[16];
    sizeof PROACT_IN         becomes   sizeof (*(__typeof__(PROACT_IN_1) *)(void *)PROACT_IN)

A local pointer is given an initial value instead, and one at file scope stands for a pointer in
the run-time library that all files share.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ibexlab.chip.memory_map import Chip

if TYPE_CHECKING:
    from tree_sitter import Node

_NAME = re.compile(rb"\bPROACT_(?:IN|OUT)\b")
_END_OF_HEADER = re.compile(rb"extern uint8_t PROACT_OUT\[[^;]*;")
_DIRECTIVE = re.compile(rb"^#.*$", re.MULTILINE)
_ZERO = re.compile(rb"=(?:[\s{}(),*]|void|0[xX]?0*[uUlL]*)*")
_WRAPPERS = ("pointer_declarator", "array_declarator", "attributed_declarator", "init_declarator")
_SCOPES = ("compound_statement", "for_statement", "translation_unit")


@dataclass(frozen=True)
class _Declaration:
    statement: Node
    declarator: Node
    """Without the initial value."""
    shape: Node
    """The part of the declarator that is nearest to the name: array, pointer, or the name."""
    initialiser: tuple[int, int] | None


def bind_buffers(preprocessed: bytes, unit_tag: str) -> bytes | None:
    """The edited text, or None if the program declares neither name.

    `unit_tag` keeps the new names of one source file apart from those of the others.
    """
    header = _END_OF_HEADER.search(preprocessed)
    start = header.end() if header else 0
    mentions = list(_NAME.finditer(preprocessed, start))
    if not mentions:
        return None

    import tree_sitter  # few builds get this far, so the others need not load it
    import tree_sitter_c

    code = _DIRECTIVE.sub(lambda line: b" " * len(line[0]), preprocessed)
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_c.language()))
    root = parser.parse(b" " * start + code[start:]).root_node

    edits: list[tuple[int, int, bytes]] = []
    meanings: list[tuple[bytes, int, bytes]] = []  # a name, the end of its scope, what it becomes
    for mention in mentions:
        name, node = mention[0], root.descendant_for_byte_range(*mention.span())
        if node is None or node.type not in ("identifier", "type_identifier"):
            continue
        if declaration := _declaration_of(node):
            carrier = b"%s_%s_%d" % (name, unit_tag.encode(), len(meanings))
            meaning, additions = _bind(declaration, name, carrier, code)
            edits += [(*mention.span(), carrier), *additions]
            meanings.append((name, _scope_end(declaration.statement), meaning))
            continue
        visible = [text for known, end, text in meanings if known == name and mention.end() <= end]
        if visible:
            edits.append((*mention.span(), visible[-1]))
    if not edits:
        return None

    edited = bytearray(preprocessed)
    for begin, end, text in sorted(edits, key=lambda edit: edit[:2], reverse=True):
        edited[begin:end] = text
    return bytes(edited)


def _declaration_of(name: Node) -> _Declaration | None:
    node, declarator, shape, initialiser = name, name, name, None
    while (parent := node.parent) is not None:
        declares = node in parent.children_by_field_name("declarator")
        if declares and parent.type in ("declaration", "parameter_declaration"):
            return _Declaration(parent, declarator, shape, initialiser)
        if parent.type != "parenthesized_declarator" and not (
            declares and parent.type in _WRAPPERS
        ):
            break
        if parent.type == "init_declarator":
            initialiser = (parent.children[-2].start_byte, parent.end_byte)
        else:
            declarator = parent
            if shape == name and parent.type in ("pointer_declarator", "array_declarator"):
                shape = parent
        node = parent
    return None


def _bind(
    declaration: _Declaration, name: bytes, carrier: bytes, code: bytes
) -> tuple[bytes, list[tuple[int, int, bytes]]]:
    """What a use of the name becomes, and the edits that the declaration needs."""
    statement = declaration.statement
    pointer = declaration.shape.type == "pointer_declarator"
    own_value = declaration.initialiser and not _ZERO.fullmatch(code, *declaration.initialiser)
    if statement.type == "parameter_declaration" or (pointer and own_value):
        return carrier, []

    end = declaration.declarator.end_byte
    unused = (end, end, b" __attribute__((unused))")
    in_function = _scope(statement).type != "translation_unit"
    is_extern = any(child.text == b"extern" for child in statement.children)
    if pointer and in_function and not is_extern:
        # Token by token, so that the line markers within a NULL stay where they are.
        tokens = re.compile(rb"\S+").finditer(code, *(declaration.initialiser or (0, 0)))
        value = (end, end, unused[2] + b" = (void *)" + name)
        return carrier, [value, *((*token.span(), b"") for token in tokens)]
    if pointer:
        return b"(*(__typeof__(%s) *)(void *)&%s_pointer)" % (carrier, name.lower()), [unused]

    checks = b""
    if own_value:
        checks = b'_Static_assert(0, "%s is the chip\'s buffer: remove its initial value");' % name
    elif declaration.shape.child_by_field_name("size"):
        checks = b'_Static_assert(sizeof %s <= %d, "%s holds at most %d bytes");' % (
            (carrier, Chip.BUFFER_BYTES, name, Chip.BUFFER_BYTES)
        )
    use = b"(*(__typeof__(%s) *)(void *)%s)" % (carrier, name)
    return use, [unused, (statement.end_byte, statement.end_byte, checks)]


def _scope(node: Node) -> Node:
    while node.type not in _SCOPES and node.parent is not None:
        node = node.parent
    return node


def _scope_end(statement: Node) -> int:
    if statement.type != "parameter_declaration":
        return _scope(statement).end_byte
    node = statement
    while node.type not in ("function_definition", "declaration") and node.parent is not None:
        node = node.parent
    return node.end_byte
