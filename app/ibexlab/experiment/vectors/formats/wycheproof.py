"""The JSON files of Project Wycheproof."""

from __future__ import annotations

from ibexlab.experiment.vectors.file import RawValue, VectorFile, VectorRecord, VectorText
from ibexlab.experiment.vectors.formats import groups
from ibexlab.experiment.vectors.formats.common import named_record
from ibexlab.experiment.vectors.names import TAG_LENGTH, VERDICT

_REMARKS = ("type", "comment", "source", "tcid")
_RESULTS = ("valid", "invalid", "acceptable")


def recognises(source: VectorText) -> bool:
    return groups.has_key(source, "testGroups", "numberOfTests", "generatorVersion")


def read(source: VectorText) -> VectorFile:
    top, tests = groups.read_tests(source)
    return source.file_of(_record(source, str(top.get("algorithm") or ""), test) for test in tests)


def _record(source: VectorText, algorithm: str, test: groups.Test) -> VectorRecord:
    values = groups.texts(test, _REMARKS)
    if VERDICT not in values or values[VERDICT].text.lower() not in _RESULTS:
        raise source.mistake(test.line, f"the test's result is none of {', '.join(_RESULTS)}")
    if (size := groups.bits(source, test, "tagsize")) is not None:
        values[TAG_LENGTH] = RawValue(str(size // 8), test.line)
    label = f"tcId {test.fields.get('tcid', '?')} {test.fields.get('comment', '')}"
    return named_record(source, algorithm, label, test.line, values)
