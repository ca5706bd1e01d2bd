"""Makes a program's own declarations of PROACT_IN and PROACT_OUT mean the chip's buffers.

Van Ooijen's programs declare `uint8_t *PROACT_IN;` or `uint8_t PROACT_IN[16];`, which to a C
compiler is a wild pointer or an unrelated array. So the preprocessor's output is edited, within
each line, before it is compiled. The declaration is renamed and serves only to carry the type:

    uint8_t PROACT_IN[16];   becomes   uint8_t PROACT_IN_1[16];
    sizeof PROACT_IN         becomes   sizeof (*(__typeof__(PROACT_IN_1) *)(void *)PROACT_IN)

A local pointer is given an initial value instead, and one at file scope stands for a pointer in
the run-time library that all files share.

Every other mention is wrapped as `(__extension__ ...)`, which changes nothing in an expression and
is a syntax error in a declaration. One that is not recognised here thus cannot compile.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ibexlab.chip.memory_map import Chip

if TYPE_CHECKING:
    from tree_sitter import Node

_NAME = re.compile(rb"\bPROACT_(?:IN|OUT)\b")
_END_OF_HEADER = re.compile(rb"extern [\w ]+ PROACT_OUT\[[^;]*;")
# Line markers and attributes, which the parser would trip over in the middle of a declaration.
_DISTRACTIONS = re.compile(
    rb"^#.*$|\b__attribute__\s*\(\((?:[^();]|\((?:[^();]|\([^();]*\))*\))*\)\)", re.MULTILINE
)
_TOKEN = re.compile(rb"\S+")
_ZERO = re.compile(rb"=(?:\([\w\s]+\*\s*\)|[\s{}(),]|0[xX]?0*[uUlL]*\b)*")
_NOT_VARIABLES = ("field_identifier", "statement_identifier", "string_content")
_STATEMENTS = ("declaration", "parameter_declaration", "type_definition")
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


class Binding(NamedTuple):
    text: bytes
    declares: bool
    """If not, `text` means the same as the original, provided that it compiles."""


def bind_buffers(preprocessed: bytes, unit_tag: str) -> Binding | None:
    """The edited text, or None if the program mentions neither name.

    `unit_tag` keeps the new names of one source file apart from those of the others.
    """
    header = _END_OF_HEADER.search(preprocessed)
    start = header.end() if header else 0
    mentions = list(_NAME.finditer(preprocessed, start))
    if not mentions:
        return None

    import tree_sitter  # few builds get this far, so the others need not load it
    import tree_sitter_c

    code = _DISTRACTIONS.sub(lambda found: b" " * len(found[0]), preprocessed)
    parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_c.language()))
    root = parser.parse(b" " * start + code[start:]).root_node

    edits: list[tuple[int, int, bytes]] = []
    meanings: list[tuple[bytes, int, bytes]] = []  # a name, the end of its scope, what it becomes
    for mention in mentions:
        name, node = mention[0], root.descendant_for_byte_range(*mention.span())
        if node is None or node.type in _NOT_VARIABLES or code[mention.start()] == ord(" "):
            continue
        if declaration := _declaration_of(node):
            carrier = b"%s_%s_%d" % (name, unit_tag.encode(), len(meanings))
            pointer = _is_pointer(declaration, root, code)
            meaning, additions = _bind(declaration, pointer, name, carrier, code)
            edits += [(*mention.span(), carrier), *additions]
            meanings.append((name, _scope_end(declaration.statement), meaning))
            continue
        visible = [text for known, end, text in meanings if known == name and mention.end() <= end]
        edits.append((*mention.span(), b"(__extension__ %s)" % (visible or [name])[-1]))

    edited = bytearray(preprocessed)
    for begin, end, text in sorted(edits, key=lambda edit: edit[:2], reverse=True):
        edited[begin:end] = text
    return Binding(bytes(edited), bool(meanings))


def _declaration_of(name: Node) -> _Declaration | None:
    node, declarator, shape, initialiser = name, name, name, None
    while (parent := node.parent) is not None:
        declares = node in parent.children_by_field_name("declarator")
        if declares and parent.type in _STATEMENTS:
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


def _is_pointer(declaration: _Declaration, root: Node, code: bytes) -> bool:
    """Whether it declares a pointer, itself or through typedefs."""
    if declaration.shape.type in _WRAPPERS:
        return declaration.shape.type == "pointer_declarator"
    kind = declaration.statement.child_by_field_name("type")
    if kind is None or kind.type != "type_identifier":
        return False
    spelling = re.compile(rb"\b%s\b" % re.escape(code[kind.start_byte : kind.end_byte]))
    for mention in reversed(list(spelling.finditer(code, 0, kind.start_byte))):
        node = root.descendant_for_byte_range(*mention.span())
        typedef = _declaration_of(node) if node else None
        if typedef and _scope_end(typedef.statement) > kind.start_byte:
            return _is_pointer(typedef, root, code)
    return False


def _bind(
    declaration: _Declaration, pointer: bool, name: bytes, carrier: bytes, code: bytes
) -> tuple[bytes, list[tuple[int, int, bytes]]]:
    """What a use of the name becomes, and the edits that the declaration needs."""
    statement = declaration.statement
    own_value = declaration.initialiser and not _ZERO.fullmatch(code, *declaration.initialiser)
    if statement.type == "parameter_declaration":
        return carrier, []

    end = declaration.declarator.end_byte
    unused = (end, end, b" __attribute__((unused))")
    in_function = _scope(statement).type != "translation_unit"
    keywords = {child.text for child in statement.children}
    shared = b"%s_pointer" % name.lower()
    if pointer and own_value:
        private = in_function or b"static" in keywords
        return carrier, [] if private else [(end, end, b' __asm__("%s")' % shared)]
    if pointer and in_function and b"extern" not in keywords:
        # Token by token, so that the line markers within a NULL stay where they are.
        tokens = _TOKEN.finditer(code, *(declaration.initialiser or (0, 0)))
        following = _TOKEN.search(code, end)  # the value must come after any attributes
        at = following.start() if following else end
        value = (at, at, b"%s = (void *)%s " % (unused[2], name))
        return carrier, [value, *((*token.span(), b"") for token in tokens)]
    if pointer:
        return b"(*(__typeof__(%s) *)(void *)&%s)" % (carrier, shared), [unused]

    checks = _checks(declaration, bool(own_value), name.decode(), carrier.decode())
    use = b"(*(__typeof__(%s) *)(void *)%s)" % (carrier, name)
    return use, [unused, (statement.end_byte, statement.end_byte, checks)]


def _checks(declaration: _Declaration, own_value: bool, name: str, carrier: str) -> bytes:
    """What the compiler must confirm of a declaration that is laid over the buffer."""
    demands = {}
    is_array = declaration.shape.type == "array_declarator"
    if own_value:
        demands["0"] = "is the chip's buffer: remove its initial value"
    if not is_array:
        # Class 5 holds pointers and arrays; only an array changes its type after a comma.
        decayed = f"__typeof__({carrier}), __typeof__((void)0, {carrier})"
        pointer = f"__builtin_classify_type({carrier}) == 5"
        demands[f"!({pointer} && __builtin_types_compatible_p({decayed}))"] = (
            "is a pointer in disguise: write the * in its declaration"
        )
    if not is_array or declaration.shape.child_by_field_name("size"):
        size = f"sizeof {carrier}"
        fixed_size = f"__builtin_choose_expr(__builtin_constant_p({size}), {size}, 0)"
        demands[f"{fixed_size} <= {Chip.BUFFER_BYTES:d}"] = (
            f"holds at most {Chip.BUFFER_BYTES:d} bytes"
        )
    return "".join(
        f'_Static_assert({condition}, "{name} {fault}");' for condition, fault in demands.items()
    ).encode()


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
