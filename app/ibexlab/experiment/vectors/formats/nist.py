"""NIST's CAVP .rsp files and the KAT files of its competitions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ibexlab.base import limits
from ibexlab.experiment.vectors.file import (
    LONGEST_NAME,
    RawValue,
    VectorFile,
    VectorRecord,
    VectorText,
    mistake,
    plain_key,
)

_ASSIGNMENT = re.compile(r"([A-Za-z][\w ]{0,200}?)\s*=\s*(.*)")
_LEADERS = ("count", "len")  # the key that opens each record


def recognises(source: VectorText) -> bool:
    assignments = sum(bool(_ASSIGNMENT.fullmatch(line)) or line[0] == "[" for line in source.head)
    return 2 * assignments >= len(source.head)


def read(source: VectorText) -> VectorFile:
    path, lines = source.path, [line.strip() for line in source.lines]
    first = next((index for index, line in enumerate(lines) if line[:1] not in "#"), len(lines))
    return VectorFile(path, "\n".join(lines[:first]), list(_records(path, lines)), is_table=False)


def _records(path: Path, lines: list[str]) -> Iterator[VectorRecord]:
    """A record runs from its leading key to the next. What stands before the first is inherited."""
    keys = Counter(plain_key(found[1]) for found in map(_ASSIGNMENT.fullmatch, lines) if found)
    leader = next((key for key in _LEADERS if key in keys), next(iter(keys), ""))
    limits.RECORDS.check(max(keys.values(), default=0), path)
    values_so_far = 0
    of_file: dict[str, RawValue] = {}
    inherited = of_file
    own: dict[str, RawValue] = {}
    title = section = ""
    in_heading = False

    def finished() -> Iterator[VectorRecord]:
        nonlocal values_so_far
        values_so_far += len(inherited) + len(own)  # each record has a copy of what it inherits
        limits.VALUES.check(values_so_far, path)
        if own:
            first = next(iter(own.values())).line
            label = f"{title} {lines[first - 1][:40]}".strip()
            yield VectorRecord(label, first, inherited | own, section)

    for number, line in enumerate(lines, 1):
        if not line or line.startswith("#"):
            continue
        if line.startswith("[") and line.endswith("]"):
            yield from finished()
            if not in_heading:  # a heading may take several lines
                inherited, title = dict(of_file), ""
            own, in_heading, title = {}, True, (title + line)[:LONGEST_NAME]
            for part in line[1:-1].split(","):
                if found := _ASSIGNMENT.fullmatch(part.strip()):
                    inherited[plain_key(found[1])] = RawValue(found[2], number)
                else:
                    section = part.strip().lower()
            continue

        in_heading = False
        key, text = _assignment(path, line, number)
        # A key that comes again opens a record even without the leader, so that none gets lost.
        opens_record = key == leader or key in own
        renews_inherited = key in inherited and not lines[number - 2]
        if opens_record or renews_inherited:
            yield from finished()
            own = {}
        (own if own or opens_record else inherited)[key] = RawValue(text, number)
    yield from finished()


def _assignment(path: Path, line: str, number: int) -> tuple[str, str]:
    if line.upper() == "FAIL":  # how the GCM files mark a wrong tag
        return "result", line
    if found := _ASSIGNMENT.fullmatch(line):
        return plain_key(found[1]), found[2]
    fault = f"{line[:40]!r} is not NAME = VALUE, [section] or # comment"
    raise mistake(path, number, fault, "Each value must stand on one line.")
