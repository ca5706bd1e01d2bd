"""Changing keys in TOML as a careful person would: nothing else moves, and no comment is lost.

The text is cut into statements, and only those concerned are rewritten, by tomlkit. Given the whole
text, it would count a comment above a table to the table before, and remove the two together.
"""

from __future__ import annotations

import functools
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import tomlkit

Key = tuple[str | int, ...]
"""The way to a value. A number is a position in a list."""

_LINE_STRING = r""""(?:\\.|[^"\\\n])*"|'[^'\n]*'"""
_STRING = rf'''"""(?:\\[\s\S]|[^\\])*?"{{3,5}}|\'\'\'[\s\S]*?'{{3,5}}|{_LINE_STRING}'''
_TOKEN = re.compile(rf"{_STRING}|#.*|[\[\]{{}}\n]")
_KEY_PART = re.compile(rf"[ \t]*([\w-]+|{_LINE_STRING})[ \t]*(\.?)")
_BRACKETS = re.compile(r"[ \t]*(\[{0,2})")


class _Statement(NamedTuple):
    text: str
    table: Key
    """That in which it stands, or which it starts."""
    key: Key = ()
    """In full. Empty for a comment or a blank line."""
    spans: tuple[tuple[int, int], ...] = ()
    """Where the last parts of `key` are written."""
    is_header: bool = False


class TomlText:
    def __init__(self, text: str) -> None:
        """`text` is valid TOML with plain line feeds."""
        self.text = text

    def content(self) -> Mapping[str, Any]:
        return _content(self.text)

    def find(self, *pattern: str) -> list[tuple[Key, Any]]:
        """The keys that fit, with their values. A * stands for any key or position."""
        found: list[tuple[Key, Any]] = [((), self.content())]
        for wanted in pattern:
            found = [
                ((*key, part), inner)
                for key, value in found
                for part, inner in _items(value)
                if wanted in ("*", part)
            ]
        return found

    def set(self, key: Key, value: object) -> None:
        statements = self._statements()
        if (index := _holder(statements, key)) is None:
            self._add(statements, key, value)
            return
        document, inner = _parsed(statements[index], key)
        while len(inner) > 1 and _at(document, inner[:-1], missing_ok=True) is None:
            inner, value = inner[:-1], {inner[-1]: value}
        _at(document, inner[:-1])[inner[-1]] = _item(value)
        self._replace(statements, {index: document.as_string()})

    def remove(self, key: Key) -> None:
        statements = self._statements()
        changes = {index: "" for index, each in enumerate(statements) if _under(each.key, key)}
        if changes:
            before, after = min(changes) - 1, max(changes) + 1
            followed = after < len(statements) and statements[after].text.strip()
            if before >= 0 and not statements[before].text.strip() and not followed:
                changes[before] = ""  # or two blank lines would meet
        elif (index := _holder(statements, key)) is not None:
            document, inner = _parsed(statements[index], key)
            with suppress(LookupError):
                del _at(document, inner[:-1])[inner[-1]]
                changes[index] = document.as_string()
        self._replace(statements, changes)

    def rename(self, key: Key, name: str) -> None:
        """Give the last part of `key` another name. It keeps its place."""
        statements, changes = self._statements(), {}
        for index, each in enumerate(statements):
            later = sum(isinstance(part, str) for part in each.key[len(key) :])
            if _under(each.key, key) and later < len(each.spans):
                start, end = each.spans[-1 - later]
                changes[index] = each.text[:start] + _spelt((name,)) + each.text[end:]
        if not changes and (holder := _holder(statements, key)) is not None:
            document, inner = _parsed(statements[holder], key)
            table = _at(document, inner[:-1]).unwrap()
            renamed = {name if part == key[-1] else part: table[part] for part in table}
            self.set(key[:-1], renamed)
        else:
            self._replace(statements, changes)

    def _statements(self) -> list[_Statement]:
        statements, lengths = [], Counter[Key]()
        table: Key = ()
        for text in _cut(self.text):
            if not text.strip() or text.lstrip().startswith("#"):
                statements.append(_Statement(text, table))
                continue
            brackets, names, spans = _read_key(text)
            if brackets:
                table = ()
                for depth, name in enumerate(names, 1):
                    table += (name,)
                    lengths[table] += brackets == "[[" and depth == len(names)
                    table += (lengths[table] - 1,) if lengths[table] else ()
            key = table if brackets else (*table, *names)
            statements.append(_Statement(text, table, key, spans, bool(brackets)))
        return statements

    def _replace(self, statements: list[_Statement], changes: Mapping[int, str]) -> None:
        texts = [each.text for each in statements]
        for index, text in changes.items():
            lost = Counter(comments(texts[index])) - Counter(comments(text))
            texts[index] = "".join(f"{comment}\n" for comment in lost.elements()) + text
        self.text = "".join(texts)

    def _add(self, statements: list[_Statement], key: Key, value: object) -> None:
        """Beside the other keys of its table, which is made if it is new."""
        texts, parent = [each.text for each in statements], key[:-1]

        def last(wanted: Iterator[bool]) -> int | None:
            return max((index for index, fits in enumerate(wanted) if fits), default=None)

        def pair(table: Key) -> str:
            return f"{_spelt(key[len(table) :])} = {_item(value).as_string()}\n"

        beside = last(_under(s.key, parent) and _under(parent, s.table) for s in statements)
        if not parent:
            beside = last(bool(each.key) and not each.table for each in statements)
        if beside is not None:
            place, text = beside + 1, pair(statements[beside].table)
        elif not parent:
            place = next((i for i, each in enumerate(statements) if each.is_header), len(texts))
            followed = place < len(texts)
            while followed and place and texts[place - 1].strip():  # the table's own comment
                place -= 1
            text = pair(()) + "\n" * followed
        else:
            kin = last(_under(each.key, parent[:-1] or parent) for each in statements)
            if kin is None:
                place = len(texts)
            else:
                table = statements[kin].table
                place = 1 + (last(bool(s.key) and s.table == table for s in statements) or 0)
            text = "\n" * bool(place and texts[place - 1].strip())
            text += f"[{_spelt(parent)}]\n{pair(parent)}"
        before = "".join(texts[:place])
        ending = "\n" if before and not before.endswith("\n") else ""
        self.text = before + ending + text + "".join(texts[place:])


def comments(text: str) -> list[str]:
    return [token for token in _TOKEN.findall(text) if token.startswith("#")]


@functools.lru_cache(maxsize=2)
def _content(text: str) -> Mapping[str, Any]:
    return tomllib.loads(text)


def _cut(text: str) -> Iterator[str]:
    start = depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == "\n" and not depth:
            yield text[start : token.end()]
            start = token.end()
    if text[start:]:
        yield text[start:]


@functools.lru_cache(maxsize=4096)
def _read_key(text: str) -> tuple[str, list[str], tuple[tuple[int, int], ...]]:
    """A statement's opening brackets, the parts of its key, and where those stand."""
    opening = _BRACKETS.match(text)
    assert opening
    parts = [opening]
    while (len(parts) == 1 or parts[-1][2]) and (part := _KEY_PART.match(text, parts[-1].end())):
        parts.append(part)
    names = [next(iter(tomllib.loads(f"{part[1]} = 0"))) for part in parts[1:]]
    return opening[1], names, tuple(part.span(1) for part in parts[1:])


def _under(key: Key, start: Key) -> bool:
    return key[: len(start)] == start


def _holder(statements: list[_Statement], key: Key) -> int | None:
    """The pair whose value is that of `key`, or would hold it."""
    pairs = ((i, each) for i, each in enumerate(statements) if each.key and not each.is_header)
    return next((index for index, each in pairs if _under(key, each.key)), None)


def _parsed(statement: _Statement, key: Key) -> tuple[tomlkit.TOMLDocument, Key]:
    return tomlkit.parse(statement.text), key[len(statement.table) :]


def _at(value: Any, key: Key, *, missing_ok: bool = False) -> Any:
    for part in key:
        if missing_ok and isinstance(value, Mapping) and part not in value:
            return None
        value = value[part]
    return value


def _items(value: object) -> list[tuple[str | int, Any]]:
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value)) if isinstance(value, list) else []


def _spelt(key: Key) -> str:
    return ".".join(tomlkit.key(part).as_string() for part in key if isinstance(part, str))


def _item(value: Any) -> Any:
    return tomlkit.value(_written(value))


def _written(value: Any) -> str:
    """On one line, and spaced as in the manual."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{_spelt((key,))} = {_written(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    # The escape \e, which tomlkit would write, is not yet known to Python's own reader.
    written = tomlkit.item(value).as_string()
    return re.sub(r"\\.", lambda found: r"\u001b" if found[0] == r"\e" else found[0], written)
