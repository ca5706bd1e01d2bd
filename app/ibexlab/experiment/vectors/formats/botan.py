"""Botan's .vec files: a heading names the algorithm, and each record ends with Out."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ibexlab.experiment.vectors.file import RawValue, VectorFile, VectorRecord, VectorText
from ibexlab.experiment.vectors.formats.common import named_record, size_of, stanzas
from ibexlab.experiment.vectors.names import TAG, TAG_LENGTH

_HEADING = re.compile(r"\[(?!(?i:encrypt|decrypt)\])[^\s=\]]+\]")
_COUNTER_MODE = re.compile(r"(?i)CTR-BE\(([^,]+)\)")
_TAGGED_MODE = re.compile(r"(?i)(.+/(?:CCM|GCM|EAX|OCB))(?:\((\d{1,3})(?:,\d+)?\))?")
_MAC = re.compile(r"(?i)MAC|^Poly1305|^SipHash")
_USUAL_TAG_BYTES = "16"


def recognises(source: VectorText) -> bool:
    """Under another name than .vec, a heading might be one that a user gave some NIST records."""
    if not (source.head and _HEADING.fullmatch(source.head[0])):
        return False
    keys = {line.partition("=")[0].strip().lower() for line in source.head}
    like_a_name = re.search(r"\w-\d|/|\(|[A-Z]{3}", source.head[0])
    is_alike = like_a_name and {"in", "out"} <= keys and "count" not in keys
    return bool(".vec" in source.path.name.lower() or is_alike)


def read(source: VectorText) -> VectorFile:
    return source.file_of(_records(source))


def _records(source: VectorText) -> Iterator[VectorRecord]:
    name = ""
    shared: dict[str, RawValue] = {}
    for stanza in stanzas(source):
        own: dict[str, RawValue] = {}
        for key, value in stanza:
            if own and (not key or key in own):
                yield _record(source, name, shared, own)
                own = {}
            if key:
                own[key] = value
            else:
                name, shared = value.text, {}
        if own.keys() == {"key"}:  # for the records that follow
            shared = own
        elif own:
            yield _record(source, name, shared, own)


def _record(
    source: VectorText, name: str, shared: dict[str, RawValue], own: dict[str, RawValue]
) -> VectorRecord:
    values, line = shared | own, next(iter(own.values())).line
    name = re.sub("(?i)/NoPadding$", "", name)
    if counter := _COUNTER_MODE.fullmatch(name):
        name = f"{counter[1]}/CTR"
    if tagged := _TAGGED_MODE.fullmatch(name):
        name, values[TAG_LENGTH] = tagged[1], RawValue(tagged[2] or _USUAL_TAG_BYTES, line)

    if "out" in values:
        answer = "md" if "key" not in values else TAG if _MAC.search(name) else "ciphertext"
        values[answer] = output = values.pop("out")
        if counter and "in" not in values:  # the bare key stream
            values["in"] = RawValue("00" * int(size_of(output).text), line)
    if "seek" in values and values["seek"].text == "0":
        del values["seek"]
    if "in" in values:
        values["plaintext"] = values.pop("in")
    return named_record(source, name, "", line, values)
