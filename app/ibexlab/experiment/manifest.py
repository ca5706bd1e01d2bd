"""The schema of experiment.toml, and messages for mistakes in it. See docs/experiments.md."""

from __future__ import annotations

import re
import tomllib
import typing
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    Field,
    NonNegativeInt,
    PlainValidator,
    PositiveInt,
    StringConstraints,
    ValidationError,
)
from pydantic_core import ErrorDetails

from ibexlab.base import files, limits
from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.experiment import pasted
from ibexlab.experiment.named_sweep import COMPILER_AXIS, SWEEP_AXES, Sweep
from ibexlab.experiment.schema import STRICT_TABLE, Condition, Name, Strings, Value, Values
from ibexlab.experiment.vectors.settings import Vectors

FILE_NAME = "experiment.toml"
FORMAT = 1
_BYTE_RANGE = re.compile(r" *[0-9]{0,18} *: *[0-9]{0,18} *")


class _Table(BaseModel):
    model_config = STRICT_TABLE


class Parameter(_Table):
    values: Values
    default: Value | None = None
    description: str = ""
    defines: dict[str, Strings] | None = None
    only_when: Condition = {}
    picks: dict[str, Values] = {}
    """For a value such as "fastest": it stands for the first of these that the core can run."""


def _checked_secret(value: object) -> bool | str:
    if isinstance(value, bool) or (isinstance(value, str) and _BYTE_RANGE.fullmatch(value)):
        return value
    raise ValueError('should be true, false or a range of bytes such as "0:768"')


class InputField(_Table):
    size: NonNegativeInt | None = None
    min_size: NonNegativeInt | None = None
    max_size: NonNegativeInt | None = None
    multiple_of: PositiveInt | None = None
    primary: bool | None = None
    secret: Annotated[bool | str, PlainValidator(_checked_secret)] | None = None
    example: str | None = None
    description: str | None = None


class OutputField(_Table):
    size: NonNegativeInt | None = None
    max_size: NonNegativeInt | None = None
    length_of: str | None = None
    description: str | None = None


class Settings(_Table):
    """What may depend on parameters: stands at the top of a manifest, and in each [[case]]."""

    sources: Strings = []
    exclude: Strings = []
    include_dirs: Strings = []
    defines: Strings = []
    flags: Strings = []
    compiler: str | None = None
    extensions: Strings = []
    inputs: dict[Name, InputField] = {}
    outputs: dict[Name, OutputField] = {}
    windows: Strings | None = None
    main_window: str | None = None
    block_bytes: PositiveInt | None = None
    vectors: Vectors = Field(default_factory=Vectors)
    heap: Annotated[int, Field(ge=0, le=limits.HEAP.most)] | None = None
    log_bytes: Annotated[int, Field(ge=limits.LOG.least, le=limits.LOG.most)] | None = None
    max_cycles: PositiveInt | None = None
    reference: str | None = None
    generator: str | None = None
    accepted: dict[str, Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]] = {}
    """By function, why the findings of `taint` in it do no harm."""

    @property
    def secrets(self) -> list[str]:
        """As --secret takes them."""
        marked = ((name, field.secret) for name, field in self.inputs.items() if field.secret)
        return [name if part is True else f"{name}[{part}]" for name, part in marked]


class ManifestCase(Settings):
    when: Condition


class Forbid(_Table):
    when: Condition
    reason: str


class OwnInstruction(_Table):
    opcode: Literal[0x5B, 0x7B] = 0x5B
    funct3: Annotated[int, Field(ge=0, le=7)]
    funct7: Annotated[int, Field(ge=0, le=127)]


class OwnExtension(_Table):
    module: str
    kind: Literal["instructions", "coprocessor"] = "instructions"
    instructions: dict[str, OwnInstruction] = {}


class AttackTable(_Table):
    """The options of `analyze cpa` that have these names."""

    attack: str
    parts: Annotated[int, Field(ge=limits.KEY_PARTS.least, le=limits.KEY_PARTS.most)]
    guesses: Annotated[int, Field(ge=limits.GUESSES.least, le=limits.GUESSES.most)] = 256
    leakage: str | None = None
    truth: str | None = None
    description: str = ""


class Manifest(Settings):
    format: Literal[1] = 1
    description: str = ""
    parameters: dict[Name, Parameter] = {}
    case: list[ManifestCase] = []
    forbid: list[Forbid] = []
    sweeps: dict[str, Sweep] = {}
    attacks: dict[str, AttackTable] = {}
    own_extensions: dict[Name, OwnExtension] = {}

    @property
    def named_compilers(self) -> set[str]:
        """Those of its top, its cases and its sweeps."""
        swept = (name for sweep in self.sweeps.values() for name in sweep.compilers)
        return {*swept, *(layer.compiler for layer in (self, *self.case) if layer.compiler)}


def read_manifest(path: Path) -> Manifest:
    content = read_toml(path, example='sources = ["main.c"]')
    if isinstance(content.get("format"), int) and content["format"] > FORMAT:
        raise mistake(path, ["format"], f"this release reads format {FORMAT}", "Update Ibex Lab.")
    try:
        manifest = Manifest.model_validate(content)
    except ValidationError as error:
        raise _explain(path, error.errors()) from error
    limits.PARAMETERS.check(len(manifest.parameters), path)
    _check_names(path, manifest)
    return manifest


def read_toml(path: Path, example: str) -> dict[str, Any]:
    """`example` is a line with a list of texts, for whoever has got the syntax wrong."""
    text = files.read_text(path, limits.MANIFEST.most)
    try:
        content = tomllib.loads(text)
    except RecursionError:
        cause = f"{path.name} nests lists or tables too deeply."
        raise InputError(cause, "No key needs more than three levels.", file=path) from None
    except ValueError as error:
        found = re.search(r"at line (\d+)", str(error))
        line = int(found[1]) if found else None
        usual = f"Text needs straight quotes and lists need brackets, as in {example}."
        remedy = pasted.lookalike_remedy(text, line) or usual
        cause = f"{path.name} is not valid TOML: {error}."
        raise InputError(cause, remedy, file=path, line=line) from error
    if damaged := [key for key, value in content.items() if "\ufffd" in repr((key, value))]:
        raise mistake(path, damaged[:1], "holds a byte that is not UTF-8", "Save it as UTF-8.")
    return content


def mistake(
    path: Path, key: typing.Sequence[str | int], fault: str, remedy: str = ""
) -> InputError:
    """An error about one key of a manifest, with its line where that can be found."""
    name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in key)
    return InputError(
        f"{path.name}: {name.lstrip('.')}: {fault}.", remedy, file=path, line=line_of(path, key)
    )


def line_of(path: Path, key: typing.Sequence[str | int]) -> int | None:
    """Follow the key's parts through the text, since tomllib keeps no positions."""
    if not path.is_file():
        return None
    text = re.sub(r"#.*", "", files.read_text(path, limits.MANIFEST.most))
    position = None
    for index, part in enumerate(key):
        if isinstance(part, int):
            found = list(re.finditer(rf"\[\[{re.escape(str(key[index - 1]))}\]\]", text))[part:]
        else:
            pattern = re.compile(rf"(?<![\w-]){re.escape(part)}\"?\s*[=.\]]")
            found = list(pattern.finditer(text, position or 0))
        if found:
            position = found[0].start()
    return None if position is None else text.count("\n", 0, position) + 1


def _explain(path: Path, errors: list[ErrorDetails]) -> InputError:
    # A misspelt key also shows as a missing one; the misspelling says more.
    error = next((e for e in errors if e["type"] == "extra_forbidden"), errors[0])
    key = [part for part in error["loc"] if part != "[key]"]
    if error["type"] == "extra_forbidden":
        remedy = suggest(str(key[-1]), _keys_at(key[:-1]))
        if key[-1] in Manifest.model_fields:
            remedy = f"Move it above the first [table], or TOML makes it part of one. {remedy}"
        return mistake(path, key, "no such key", remedy)
    if error["type"] == "missing":
        return mistake(path, key, "this key is required", f"Add {key[-1]} = ... there.")
    if error["type"] == "string_pattern_mismatch":
        return mistake(path, key, "not a C identifier", "Use letters, digits and underscores.")
    wanted = (
        error["msg"].removeprefix("Input ").replace("a valid ", "a ").replace("a int", "an int")
    )
    wanted = re.sub(r"dictionary.*", "table", wanted)
    return mistake(path, key, f"{wanted}, but is {error['input']!r:.80}")


def _keys_at(key: typing.Sequence[str | int]) -> list[str]:
    """The keys that the schema allows in the table at `key`."""
    kind: Any = Manifest
    for part in key:
        if isinstance(kind, type) and issubclass(kind, BaseModel):
            kind = kind.model_fields[str(part)].annotation
        else:
            kind = typing.get_args(kind)[-1]
    return sorted(kind.model_fields)


def _check_names(path: Path, manifest: Manifest) -> None:
    def check_value(key: list[str | int], name: str, value: str) -> None:
        if name not in manifest.parameters:
            raise mistake(path, key, "no such parameter", suggest(name, manifest.parameters))
        allowed = manifest.parameters[name].values
        if value not in allowed:
            raise mistake(path, key, f"{name} has no value {value}", suggest(value, allowed))

    def check_condition(key: list[str | int], condition: Condition) -> None:
        for name, values in condition.items():
            for value in values:
                check_value([*key, name], name, value)

    for name, parameter in manifest.parameters.items():
        if name in SWEEP_AXES:
            fault = "sweeps have an axis of this name"
            raise mistake(path, ["parameters", name], fault, f"Call it {name.upper()}.")
        if len(set(parameter.values)) < len(parameter.values):
            raise mistake(path, ["parameters", name, "values"], "a value is there twice")
        if parameter.default is not None:
            check_value(["parameters", name, "default"], name, parameter.default)
        for value in parameter.defines or {}:
            check_value(["parameters", name, "defines", value], name, value)
        for value, candidates in parameter.picks.items():
            check_condition(["parameters", name, "picks"], {name: [value, *candidates]})
        check_condition(["parameters", name, "only_when"], parameter.only_when)
    for index, case in enumerate(manifest.case):
        check_condition(["case", index, "when"], case.when)
    for index, rule in enumerate(manifest.forbid):
        check_condition(["forbid", index, "when"], rule.when)
    for name, sweep in manifest.sweeps.items():
        check_condition(["sweeps", name, "set"], sweep.set)
        for cell in sweep.cells:
            check_condition(["sweeps", name, "cells"], {key: [cell[key]] for key in cell})
        for key in sweep.baseline.keys() - {*SWEEP_AXES, COMPILER_AXIS}:
            check_value(["sweeps", name, "baseline", key], key, sweep.baseline[key])

    layers: list[Settings] = [manifest, *manifest.case]
    fields = [name for layer in layers for name in (*layer.inputs, *layer.outputs)]
    allowed = list(dict.fromkeys([*fields, "input", "output", *manifest.parameters]))
    for name in (name for layer in layers for name in layer.vectors.names):
        if name not in allowed:
            fault = "no such field or parameter"
            raise mistake(path, ["vectors", "names", name], fault, suggest(name, allowed))
