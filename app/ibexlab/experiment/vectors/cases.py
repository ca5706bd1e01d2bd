"""What each record of a vector file asks of an experiment, or why it cannot be run."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.interface import Field, Inputs, Interface
from ibexlab.experiment.vectors import values
from ibexlab.experiment.vectors.algorithms import Algorithm
from ibexlab.experiment.vectors.file import MONTE_CARLO, VectorFile, VectorRecord, plain_key
from ibexlab.experiment.vectors.names import (
    ANSWERS,
    BLOCK_LENGTH,
    CIPHERTEXT,
    DIGEST,
    JOINED,
    PLAINTEXT,
    SIDE_INPUTS,
    TAG,
    TAG_LENGTH,
    VERDICT,
    FieldKeys,
)
from ibexlab.experiment.vectors.records import read_vectors
from ibexlab.experiment.vectors.unread import Unread
from ibexlab.experiment.vectors.values import CannotRunError

_MONTE_CARLO = re.compile(r"MCT|(?i:monte)")
# Lengths that change the answer, and that no input of the record shows.
_TAG_LENGTHS = ("tlen", "taglen")
_OUTPUT_LENGTH = "outputlen"
_PROOFS = {TAG, "mac", "sig", "signature"}
_DESCRIPTIONS = {TAG_LENGTH, BLOCK_LENGTH, _OUTPUT_LENGTH, "len"}


@dataclass(frozen=True)
class Case:
    label: str
    line: int | None
    inputs: Inputs
    expected: dict[str, bytes] | None = None
    """The output fields that the record gives, or JOINED. None leaves it to the reference."""
    must_fail: bool = False
    exit_code: int | None = None
    in_file: bool = True
    """False if the expectation is the reference's."""
    may_fail: bool = False
    """The file allows a rejection in place of the expected output."""


@dataclass(frozen=True)
class Skipped:
    reason: str


def read_cases(
    path: Path, configuration: Configuration, interface: Interface, given: Inputs
) -> list[Case | Skipped]:
    """One entry a record. `given` fills the fields that the file does not have."""
    file = read_file(path, configuration, interface)
    return cases_of(file, configuration, interface, given)


def read_file(path: Path, configuration: Configuration, interface: Interface) -> VectorFile:
    return read_vectors(path, _names(configuration, interface).known)


def cases_of(
    file: VectorFile, configuration: Configuration, interface: Interface, given: Inputs
) -> list[Case | Skipped]:
    """As `read_cases`, for a file that has been read."""
    algorithm = Algorithm(configuration, file)
    entries = list(_Matcher(file, algorithm, configuration, interface, given).cases())
    runnable = (
        r for r, entry in zip(file.records, entries, strict=True) if isinstance(entry, Case)
    )
    if doubt := algorithm.why_ambiguous(runnable):
        return [Skipped(doubt) if isinstance(entry, Case) else entry for entry in entries]
    return entries


def _names(configuration: Configuration, interface: Interface) -> FieldKeys:
    aliases = configuration.settings.vectors.names
    return FieldKeys(interface, aliases, _direction(configuration, interface))


def _direction(configuration: Configuration, interface: Interface) -> str:
    chosen = configuration.parameters.get("DIRECTION", "").lower()
    decrypts = chosen == "decrypt" if chosen else plain_key(interface.primary) in CIPHERTEXT
    return configuration.settings.vectors.direction or ("decrypt" if decrypts else "encrypt")


class _Matcher:
    def __init__(
        self,
        file: VectorFile,
        algorithm: Algorithm,
        configuration: Configuration,
        interface: Interface,
        given: Inputs,
    ) -> None:
        self._rules = configuration.settings.vectors
        self._direction = _direction(configuration, interface)
        self._names = names = _names(configuration, interface)
        self._file, self._algorithm = file, algorithm
        self._has_reference = configuration.settings.reference is not None
        self._parameters = configuration.parameters
        self._parameter_keys = {key: name for name in self._parameters for key in names.own(name)}
        self._interface = interface
        self._unread = Unread(file, names, interface, self._parameter_keys)
        self._given = given
        answer_keys = set[str]().union(*names.outputs.values())
        self._has_answers = any(answer_keys & record.values.keys() for record in file.records)
        self._read: dict[str, bytes] = {}
        """What has been taken from the present record, by key."""

    def cases(self) -> Iterator[Case | Skipped]:
        self._unread.refuse_columns({*self._given, *self._rules.unused})
        obstacle, unsettled = self._why_the_file_does_not_apply(), self._unsettled_length()
        for record in self._file.records:
            try:
                if obstacle or record.commented_out:
                    raise CannotRunError(obstacle or "the row is commented out")
                if reason := self._algorithm.why_not(record) or record.obstacle or unsettled:
                    raise CannotRunError(reason)
                self._check_applies(record)
                self._read = {}
                case = self._case(record)
                if record.algorithm:
                    self._check_all_is_taken(record)
                if not case.must_fail:
                    self._unread.refuse_answers(record, self._read, case.expected)
                yield case
            except CannotRunError as reason:
                yield Skipped(str(reason))

    def _why_the_file_does_not_apply(self) -> str | None:
        file = self._file
        names_itself = any(record.algorithm for record in file.records[:1])
        if not (file.is_table or names_itself) and _MONTE_CARLO.search(
            f"{file.path.name} {file.comments}"
        ):
            return MONTE_CARLO
        return self._algorithm.why_not_the_file()

    def _unsettled_length(self) -> str | None:
        records = [each for each in self._file.records if not self._algorithm.why_not(each)]
        for key in self._lengths_left_open():
            if len({record.text(key) for record in records} - {""}) > 1:
                return f"the records differ in {key}, and no parameter or field has that name"
        return None

    def _lengths_left_open(self) -> list[str]:
        """Those that the program is not told, and that the sizes of its fields do not settle."""
        tag, outputs = self._names.tag, self._interface.outputs
        open_keys: list[str] = []
        if not all(field.min_size == field.max_size for field in outputs):
            open_keys.append(_OUTPUT_LENGTH)
            varies = tag is None or (tag in outputs and tag.min_size != tag.max_size)
            if varies and not self._rules.tag_bytes:
                open_keys += _TAG_LENGTHS
        return [
            k for k in open_keys if k not in self._parameter_keys and k not in self._names.known
        ]

    def _check_applies(self, record: VectorRecord) -> None:
        if record.section in ("encrypt", "decrypt") and record.section != self._direction:
            raise CannotRunError(
                f"the record is to {record.section}, and the program {self._direction}s"
            )
        for key, name in self._parameter_keys.items():
            is_data = key in self._names.known or (record.algorithm and key in ANSWERS)
            wanted = "" if is_data else record.text(key)
            if wanted and wanted.lower() != self._parameters[name].lower():
                raise CannotRunError(f"the record needs {name}={wanted[:40]}")
        size, ours = values.number_at(record, TAG_LENGTH), self._rules.tag_bytes
        if ours and size not in (None, ours):
            raise CannotRunError(f"the record's tag does not have the program's {ours} bytes")

        # Running without a key or IV that the record has would be a false failure.
        unused = [] if self._file.is_table else self._rules.unused
        taken = {k for name, keys in self._names.inputs.items() if name not in unused for k in keys}
        for key in (key for keys in SIDE_INPUTS for key in keys if key not in taken):
            read = key in self._parameter_keys or any(
                key in k for k in self._names.outputs.values()
            )
            if not read and key in record.values and values.bytes_at(self._file, record, key):
                raise CannotRunError(f"the record has {key}, which the program does not take")

    def _check_all_is_taken(self, record: VectorRecord) -> None:
        """A tweak, an offset or a number of rounds would make the answer another one."""
        for key, (text, _) in record.values.items():
            placed = key in self._read or key in self._parameter_keys or key in self._names.known
            if text and not (placed or key in ANSWERS or key in _DESCRIPTIONS):
                raise CannotRunError(f"the record has {key}, which the program does not take")

    def _case(self, record: VectorRecord) -> Case:
        valid, exit_code = values.is_valid(record), values.exit_code(self._file, record)
        must_fail = valid is False or bool(exit_code)
        may_fail = record.text(VERDICT).lower() == "acceptable"
        if must_fail and self._direction == "encrypt" and any(map(record.text, CIPHERTEXT)):
            raise CannotRunError("the record is a forgery to reject, and the program encrypts")

        inputs = {field.name: self._input(record, field) for field in self._interface.inputs}
        # Only a program that takes a tag or a signature can judge it.
        judges = not record.algorithm or not _PROOFS.isdisjoint(self._read)
        if must_fail:
            if not judges and self._read.keys().isdisjoint(CIPHERTEXT):
                raise CannotRunError("the record is a forgery to reject, and the program encrypts")
            return Case(record.label, record.line, inputs, must_fail=True, exit_code=exit_code)
        if expected := self._expected(record):
            return Case(record.label, record.line, inputs, expected, may_fail=may_fail)
        if self._file.is_table and self._has_reference:
            return Case(record.label, record.line, inputs)
        # Without these, a program that rejects everything would pass a file of signatures.
        unread = {*PLAINTEXT, *CIPHERTEXT, *DIGEST} - self._names.known
        decrypts = bool(record.algorithm) and not self._read.keys().isdisjoint(CIPHERTEXT)
        if (valid or exit_code == 0) and judges and not (decrypts or any(map(record.text, unread))):
            return Case(record.label, record.line, inputs, {}, may_fail=may_fail)
        if self._has_answers:  # so this record's may stand under a misspelt key
            self._unread.refuse_answers(record, self._read, None)
        raise CannotRunError("the record has no expected output")

    def _input(self, record: VectorRecord, field: Field) -> bytes:
        keys, unused = self._names.inputs[field.name], field.name in self._rules.unused
        value = self._length_as_input(record, field)
        if value is None:
            value = self._find(record, keys)
        # A table may hold only what varies. A published record is complete, or for another cipher.
        no_column = self._file.is_table and value is None and field.name != self._interface.primary
        if value == b"" and field.min_size and self._file.is_table:
            value = None  # a blank cell
        if value is None:
            value = self._given.get(field.name, field.example if unused or no_column else None)
        if value is None:
            raise CannotRunError(f"the record has no value for the field {field.name}")
        if not field.accepts(len(value)):
            for key in record.values.keys() & keys:  # skipping the row would hide the damage
                values.refuse_damage(self._file, record, key, field.min_size)
            raise CannotRunError(f"the field {field.name} takes {field.sizes}, unlike the record")
        return value

    def _length_as_input(self, record: VectorRecord, field: Field) -> bytes | None:
        """Tlen, Outputlen and their like are decimal, and reach a field as a number."""
        for key in self._names.inputs[field.name]:
            if key.endswith("len") and (number := values.number_at(record, key)) is not None:
                if number >> 8 * field.max_size:
                    raise CannotRunError(f"{key} does not fit in the field {field.name}")
                return number.to_bytes(field.max_size, "little")
        return None

    def _expected(self, record: VectorRecord) -> dict[str, bytes]:
        outputs = self._interface.outputs
        found = {
            name: value
            for name, keys in self._names.outputs.items()
            if (value := self._find(record, keys)) is not None
        }
        if JOINED in found and len(found) > 1:  # the usual name is then for the first other field
            value = found.pop(JOINED)
            rest = [field.name for field in outputs if field.name not in found]
            if not rest and value != b"".join(found[field.name] for field in outputs):
                raise self._file.mistake(record.line, "two expected outputs disagree", "Keep one.")
            found |= dict.fromkeys(rest[:1], value)
        for name, value in list(found.items()):
            fields = [field for field in outputs if name in (JOINED, field.name)]
            smallest, largest = sum(f.min_size for f in fields), sum(f.max_size for f in fields)
            if self._file.is_table:  # the user's own: a wrong size is a failure like any other
                if smallest and not value:  # a blank cell
                    del found[name]
            elif not smallest <= len(value) <= largest:
                raise CannotRunError("the expected output has a size that the program cannot give")
        return found

    def _find(self, record: VectorRecord, keys: Sequence[str]) -> bytes | None:
        """The value under the first of `keys`, with the tag where the program has it."""
        has_verdict = values.is_valid(record) is not None
        key = next(
            (k for k in keys if k in record.values and (k, has_verdict) != (VERDICT, True)), ""
        )
        if key in CIPHERTEXT:
            text, tag = self._ciphertext_and_tag(record, key)
            return text if self._names.tag else text + (tag or b"")
        if key:
            return self._bytes_at(record, key)
        joined = next((key for key in CIPHERTEXT if key in record.values), None)
        return self._ciphertext_and_tag(record, joined)[1] if TAG in keys and joined else None

    def _bytes_at(self, record: VectorRecord, key: str) -> bytes:
        self._read[key] = values.bytes_at(self._file, record, key)
        return self._read[key]

    def _ciphertext_and_tag(self, record: VectorRecord, key: str) -> tuple[bytes, bytes | None]:
        """CCM and LWC files append the tag to the ciphertext; GCM files give it apart."""
        text, field = self._bytes_at(record, key), self._names.tag
        if field is None:
            return text, self._bytes_at(record, TAG) if TAG in record.values else None
        if self._file.is_table or any(k in record.values for k in self._names.own(field.name)):
            return text, None
        size = values.number_at(record, TAG_LENGTH)
        if size is None and field.min_size != field.max_size:
            raise CannotRunError("the record does not say how long its tag is")
        start = max(0, len(text) - (field.max_size if size is None else size))
        return text[:start], text[start:]
