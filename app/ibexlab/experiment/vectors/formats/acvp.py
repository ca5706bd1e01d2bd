"""NIST's ACVP JSON: an internalProjection, or a prompt with its expectedResults beside it."""

from __future__ import annotations

import re
from pathlib import Path

from ibexlab.base.errors import InputError
from ibexlab.experiment.vectors.file import (
    MONTE_CARLO,
    NOT_WHOLE_BYTES,
    RawValue,
    VectorFile,
    VectorRecord,
    VectorText,
    hex_or_none,
    read_lines,
)
from ibexlab.experiment.vectors.formats import groups
from ibexlab.experiment.vectors.formats.common import named_record
from ibexlab.experiment.vectors.names import ANSWERS, SIDE_INPUTS, TAG_LENGTH, VERDICT

_PAIR = re.compile(r"(?i)prompt|expectedResults")
_REMARKS = (
    "testtype",
    "internaltesttype",
    "direction",
    "function",
    "digestsize",
    "mctversion",
    "reason",
    "ivgen",
    "ivgenmode",
    "parameterset",
    "tcid",
    "tgid",
)
_BIT_LENGTHS = (
    "len",
    "msglen",
    "payloadlen",
    "ptlen",
    "aadlen",
    "adlen",
    "ivlen",
    "taglen",
    "maclen",
    "outlen",
)
_OBSTACLES = {
    "MCT": MONTE_CARLO,
    "CTR": "a counter test leaves the counters to the implementation",
    "LDT": "a large-data test has gigabytes of input",
}


def recognises(source: VectorText) -> bool:
    return groups.has_key(source, "vsId", "tgId", "acvVersion")


def read(source: VectorText) -> VectorFile:
    top, tests = groups.read_tests(source)
    if partner := _partner(source.path):
        other = VectorText(partner, read_lines(partner), source.known_keys)
        top, tests = _joined(source, top, tests, other)
    name = "-".join(str(top[key]) for key in ("algorithm", "mode") if top.get(key))
    name = re.sub("(?i)^ACVP-", "", name)
    return source.file_of(_record(source, name, test) for test in tests)


def _partner(path: Path) -> Path | None:
    """The other half of a pair, whose names differ only in that word."""
    half = _PAIR.search(path.name)
    if not half:
        return None
    other = "expectedResults" if half[0].lower() == "prompt" else "prompt"
    wanted = path.with_name(path.name.replace(half[0], other))
    alike = (each for each in path.parent.glob("*") if each.name.lower() == wanted.name.lower())
    if found := wanted if wanted.is_file() else next(alike, None):
        return found
    raise InputError(
        f"{path.name} is half of a pair, and {wanted.name} is not beside it.",
        "Put both in one folder, or give internalProjection.json.",
        file=path,
    )


def _joined(
    source: VectorText, top: groups.JsonObject, tests: list[groups.Test], other: VectorText
) -> tuple[groups.JsonObject, list[groups.Test]]:
    other_top, other_tests = groups.read_tests(other)
    remedy = f"Are {source.path.name} and {other.path.name} of the same set?"
    for key in {"vsid", "algorithm", "mode"} & top.keys() & other_top.keys():
        if top[key] != other_top[key]:
            raise other.mistake(1, f"the pair differs in {key}", remedy)

    def number(test: groups.Test) -> str:
        return f"tgId {test.fields.get('tgid')}, tcId {test.fields.get('tcid')}"

    halves: dict[str, groups.Test] = {}
    for test in other_tests:
        if halves.setdefault(number(test), test) is not test:
            raise other.mistake(test.line, f"{number(test)} is there twice")
        # A record has the lines of one file only, so the other's faults must show here.
        for key in test.fields.keys() & {*ANSWERS}.union(*SIDE_INPUTS):
            if hex_or_none(str(test.fields[key])) is None:
                raise other.mistake(test.line, f"{key} is not hex")
    joined = []
    for test in tests:
        half = halves.pop(number(test), None)
        if half is None:
            raise source.mistake(test.line, f"{other.path.name} lacks {number(test)}", remedy)
        if any(test.fields.get(key, value) != value for key, value in half.fields.items()):
            raise source.mistake(test.line, f"the pair disagrees on {number(test)}", remedy)
        joined.append(groups.Test(test.line, half.fields | test.fields))
    for test in halves.values():
        raise other.mistake(test.line, f"{source.path.name} lacks {number(test)}", remedy)
    return other_top | top, joined


def _record(source: VectorText, name: str, test: groups.Test) -> VectorRecord:
    fields, values = test.fields, groups.texts(test, _REMARKS)
    lengths = {key: n for key in _BIT_LENGTHS if (n := groups.bits(source, test, key)) is not None}
    obstacle = _OBSTACLES.get(str(fields.get("testtype")).upper(), "")
    if not obstacle and any(length % 8 for length in lengths.values()):
        obstacle = NOT_WHOLE_BYTES
    for key, usual, unit in (
        ("len", "len", 1),
        ("outlen", "outputlen", 1),
        ("taglen", TAG_LENGTH, 8),
        ("maclen", TAG_LENGTH, 8),
    ):
        if key in lengths:
            values[usual] = RawValue(str(lengths[key] // unit), test.line)
    if "testpassed" in fields:
        if not isinstance(fields["testpassed"], bool):
            raise source.mistake(test.line, "testPassed must be true or false")
        values[VERDICT] = RawValue("valid" if fields["testpassed"] else "invalid", test.line)
    name, label = str(fields.get("parameterset") or name), f"tcId {fields.get('tcid', '?')}"
    direction = str(fields.get("direction", "")).lower()
    return named_record(
        source, name, label, test.line, values, direction=direction, obstacle=obstacle
    )
