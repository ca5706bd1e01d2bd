"""The JSON that ACVP and Wycheproof share: groups of tests, each with its tcId."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from ibexlab.base.errors import InputError
from ibexlab.experiment.vectors.file import RawValue, VectorText, plain_key
from ibexlab.experiment.vectors.names import ANSWERS, SIDE_INPUTS, VERDICT

JsonObject = dict[str, Any]

_HEX_KEYS = {*ANSWERS}.union(*SIDE_INPUTS) - {VERDICT}
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}\n]')


class Test(NamedTuple):
    line: int
    fields: JsonObject
    """By `plain_key`, with those of its group."""


class _Object(dict[str, Any]):
    line = 1


def has_key(source: VectorText, *keys: str) -> bool:
    return source.is_json and bool(re.search(rf'(?i)"(?:{"|".join(keys)})"\s*:', source.text))


def _lines_of_objects(text: str) -> Iterator[int]:
    """Where each object opens, in the order in which they close: json keeps no positions."""
    line, opened = 1, []
    for token in _TOKEN.finditer(text):
        if token[0] == "\n":
            line += 1
        elif token[0] == "{":
            opened.append(line)
        elif token[0] == "}":
            yield opened.pop()


def _load(source: VectorText) -> Any:
    lines = _lines_of_objects(source.text)

    def as_object(pairs: list[tuple[str, Any]]) -> _Object:
        made = _Object((plain_key(key), value) for key, value in pairs)
        made.line = next(lines)
        if len({key.lower() for key, _ in pairs}) < len(pairs):
            raise source.mistake(made.line, "this object has a key twice", "Keep the right one.")
        return made

    try:
        return json.loads(source.text, object_pairs_hook=as_object)
    except json.JSONDecodeError as error:
        fault = f"the JSON is damaged at column {error.colno} ({error.msg.lower()})"
        raise source.mistake(error.lineno, fault, "Mend it, or fetch the file again.") from error
    except (RecursionError, ValueError) as error:
        cause = f"{source.path.name} nests too deeply, or has a number that is too long."
        raise InputError(cause, "Is it a file of vectors?", file=source.path) from error


def read_tests(source: VectorText) -> tuple[JsonObject, list[Test]]:
    """What the file says of itself, and its tests. ACVP's server wraps them in a list."""
    content = _load(source)
    tops = content if isinstance(content, list) else [content]
    sets = [top for top in tops if isinstance(top, _Object) and "testgroups" in top]
    if len(sets) != 1:
        fault = f"the file has {len(sets)} lists called testGroups"
        raise source.mistake(1, fault, "Give a file with one set of vectors.")

    def members(owner: _Object, key: str) -> list[_Object]:
        found = owner.get(key.lower())
        if not (isinstance(found, list) and all(isinstance(each, _Object) for each in found)):
            raise source.mistake(owner.line, f"{key} must be a list of objects")
        return found

    tests = []
    for group in members(sets[0], "testGroups"):
        shared = {key: value for key, value in group.items() if key != "tests"}
        for test in members(group, "tests"):
            given = {key: value for key, value in test.items() if value is not None}
            for key in given.keys() & _HEX_KEYS:
                if not isinstance(given[key], str):
                    raise source.mistake(test.line, f"{key} must be hex in quotes")
            tests.append(Test(test.line, shared | given))
    return sets[0], tests


def texts(test: Test, remarks: Collection[str]) -> dict[str, RawValue]:
    """Numbers and flags are left out: they describe the values, which show the same."""
    return {
        key: RawValue(text, test.line)
        for key, text in test.fields.items()
        if isinstance(text, str) and key not in remarks
    }


def bits(source: VectorText, test: Test, key: str) -> int | None:
    number = test.fields.get(key)
    if number is not None and (type(number) is not int or number < 0):
        remedy = "Write a whole number, without quotes, in the test or its group."
        raise source.mistake(test.line, f"{key} must be a number of bits", remedy)
    return number
