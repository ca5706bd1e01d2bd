"""What each record of a vector file asks of an experiment, or why it cannot be run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ibexlab.errors import InputError
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.hexdata import parse_hex
from ibexlab.experiment.interface import Field, Inputs, Interface
from ibexlab.experiment.vectors.records import Record, VectorFile, plain_key, read_vectors

# Names that mean the same in the published files.
_PLAINTEXT = ("plaintext", "pt", "payload", "msg", "message")
_CIPHERTEXT = ("ciphertext", "ct", "md", "digest", "mac")
_SIDE_INPUTS = (
    ("key", "k"),
    ("iv", "nonce", "npub"),
    ("ad", "adata", "aad", "associateddata"),
)
_ANY_INPUT = ("input", "in")
_ANY_OUTPUT = ("output", "out", "expected", "expectedoutput")
# The files write an empty value as 00, and give its true length elsewhere: key, and bits a unit.
_LENGTHS = {"msg": ("len", 1), "adata": ("alen", 8), "payload": ("plen", 8)}

_VERDICT = re.compile(r"(?P<bad>fail|f\b)|pass|p\b", re.IGNORECASE)
_MONTE_CARLO = re.compile(r"MCT|(?i:monte)")
_MODE = re.compile(r'test data for (\w+)|"(CCM)-|\b(GCM) (?:En|De)crypt')


@dataclass(frozen=True)
class Case:
    label: str
    line: int | None
    inputs: Inputs
    expected: dict[str, bytes] | None = None
    """The output fields that the record gives; under "", all of them joined."""
    must_fail: bool = False
    exit_code: int | None = None


@dataclass(frozen=True)
class Skipped:
    reason: str


class _CannotRunError(Exception):
    pass


def read_cases(
    path: Path, configuration: Configuration, interface: Interface, given: Inputs
) -> list[Case | Skipped]:
    """One entry a record. `given` fills the fields that the file does not have."""
    matcher = _Matcher(configuration, interface, given)
    file = read_vectors(path, matcher.known_keys)
    return list(matcher.cases(file))


class _Matcher:
    def __init__(self, configuration: Configuration, interface: Interface, given: Inputs) -> None:
        self._rules = configuration.settings.vectors
        self._parameters = configuration.parameters
        self._interface = interface
        self._given = given
        self._has_reference = configuration.settings.reference is not None
        chosen = self._parameters.get("DIRECTION", "").lower()
        self._direction = self._rules.direction or ("decrypt" if chosen == "decrypt" else "encrypt")
        texts = (_PLAINTEXT, _CIPHERTEXT)
        text_in, text_out = texts if self._direction == "encrypt" else texts[::-1]

        own_names = {plain_key(field.name) for field in interface.inputs + interface.outputs}

        def keys(field: Field, usual: tuple[str, ...]) -> list[str]:
            alike = next((names for names in _SIDE_INPUTS if plain_key(field.name) in names), ())
            others = [key for key in (*usual, *alike) if key not in own_names]
            return [*map(plain_key, [*self._rules.names.get(field.name, []), field.name]), *others]

        self._input_keys = {
            field.name: keys(field, (*text_in, *_ANY_INPUT) * (field.name == interface.primary))
            for field in interface.inputs
        }
        self._output_keys = {field.name: keys(field, ()) for field in interface.outputs}
        self._output_keys[""] = [key for key in (*text_out, *_ANY_OUTPUT) if key not in own_names]

    @property
    def known_keys(self) -> set[str]:
        lists = [*self._input_keys.values(), *self._output_keys.values()]
        return {key for keys in lists for key in keys}

    def cases(self, file: VectorFile) -> Iterator[Case | Skipped]:
        for record in file.records:
            try:
                self._check_applies(file, record)
                yield self._case(file, record)
            except _CannotRunError as reason:
                yield Skipped(str(reason))

    def _check_applies(self, file: VectorFile, record: Record) -> None:
        if not file.is_table and _MONTE_CARLO.search(file.comments or file.path.name):
            raise _CannotRunError("Monte Carlo records are chains of runs, not single ones")
        mode = _MODE.search(file.comments)
        stated = mode and mode[mode.lastindex or 0]
        if stated and self._rules.mode and stated.lower() != self._rules.mode.lower():
            raise _CannotRunError(
                f"the file is for {stated}, and the parameters give {self._rules.mode}"
            )
        if record.section in ("encrypt", "decrypt") and record.section != self._direction:
            raise _CannotRunError(
                f"the record is to {record.section}, and the program {self._direction}s"
            )

        for name, chosen in self._parameters.items():
            for key in map(plain_key, [*self._rules.names.get(name, []), name]):
                wanted = record.values.get(key)
                if wanted and wanted.text and wanted.text.lower() != chosen.lower():
                    raise _CannotRunError(f"the record needs {name}={wanted.text}")

        # Running without a key or IV that the record has would be a false failure.
        unused = [] if file.is_table else self._rules.unused
        taken = {
            key for name, keys in self._input_keys.items() if name not in unused for key in keys
        }
        for key in (key for names in _SIDE_INPUTS for key in names if key not in taken):
            if key in record.values and _bytes(file, record, key):
                raise _CannotRunError(f"the record has {key}, which the program does not take")

    def _case(self, file: VectorFile, record: Record) -> Case:
        values = record.values
        verdict = _VERDICT.match(values["result"].text) if "result" in values else None
        exit_code = _exit_code(file, record)
        must_fail = bool(verdict and verdict["bad"]) or bool(exit_code)
        is_forgery = must_fail and any(key in values for key in _CIPHERTEXT[:2])
        if is_forgery and self._direction == "encrypt":
            raise _CannotRunError("the record is a forgery to reject, and the program encrypts")

        def find(keys: list[str]) -> bytes | None:
            key = next((k for k in keys if k in values and not (k == "result" and verdict)), None)
            if key is None:
                return None
            # Where the tag has no field of its own, it follows the ciphertext.
            joins = key in _CIPHERTEXT[:2] and "tag" in values and "tag" not in self.known_keys
            return _bytes(file, record, key) + (_bytes(file, record, "tag") if joins else b"")

        inputs = {
            field.name: self._input(field, find(self._input_keys[field.name]), file.is_table)
            for field in self._interface.inputs
        }
        if must_fail:
            return Case(record.label, record.line, inputs, must_fail=True, exit_code=exit_code)
        found = {name: find(keys) for name, keys in self._output_keys.items()}
        expected = self._expected({n: v for n, v in found.items() if v is not None}, file.is_table)
        return Case(record.label, record.line, inputs, expected)

    def _input(self, field: Field, value: bytes | None, is_table: bool) -> bytes:
        if value is None:
            value = self._given.get(field.name)
        # A table may hold only what varies. A published record is complete, or for another cipher.
        may_lack = field.name in self._rules.unused or (
            is_table and field.name != self._interface.primary
        )
        if value is None and may_lack:
            value = field.example
        if value is None:
            raise _CannotRunError(f"the record has no value for the field {field.name}")
        if not field.accepts(len(value)):
            raise _CannotRunError(f"the field {field.name} takes {field.sizes}, unlike the record")
        return value

    def _expected(self, found: dict[str, bytes], is_table: bool) -> dict[str, bytes] | None:
        outputs = self._interface.outputs
        if "" in found and len(found) > 1:  # then the usual name stands for the first other field
            rest = [field.name for field in outputs if field.name not in found]
            found = {(name or rest[0]): v for name, v in found.items() if name or rest}
        for name, value in found.items():
            fields = [field for field in outputs if name in ("", field.name)]
            smallest = sum(field.min_size for field in fields)
            if is_table and smallest and not value:  # a blank cell
                return self._expected({}, is_table)
            # In the user's own table, an output of the wrong size is a failure like any other.
            if not is_table and not smallest <= len(value) <= sum(f.max_size for f in fields):
                raise _CannotRunError("the expected output has a size that the program cannot give")
        if not found and not (is_table and self._has_reference):
            raise _CannotRunError("the record has no expected output")
        return found or None


def _bytes(file: VectorFile, record: Record, key: str) -> bytes:
    text, line = record.values[key]
    try:
        content = parse_hex(text, "its value")
    except InputError as error:
        fault = error.cause.partition(", ")[2].partition(", ")[2]
        remedy = error.remedy + " In a spreadsheet, format the column as text." * file.is_table
        cause = f"{file.path.name}, line {line}: {key}, {fault}"
        raise InputError(cause, remedy, file=file.path, line=line) from error

    length_key, unit_bits = _LENGTHS.get(key, ("", 0))
    if length_key not in record.values or not record.values[length_key].text.isdecimal():
        return content
    size, spare_bits = divmod(int(record.values[length_key].text) * unit_bits, 8)
    if spare_bits:
        raise _CannotRunError("the message is not a whole number of bytes")
    if size != len(content) and (size or any(content)):
        fault = f"{key} has {len(content)} bytes, and {length_key} says {size}"
        cause = f"{file.path.name}, line {line}: {fault}."
        raise InputError(cause, "Is the file cut short?", file=file.path, line=line)
    return content[:size]


def _exit_code(file: VectorFile, record: Record) -> int | None:
    text, line = record.values.get("exitcode", ("", 0))
    if not re.fullmatch(r"(-?\d+)?", text):
        cause = f"{file.path.name}, line {line}: the exit code {text[:20]!r} is not a whole number."
        raise InputError(cause, file=file.path, line=line)
    return int(text) if text else None
