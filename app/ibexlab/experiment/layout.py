"""From the fields that a manifest declares to their sizes and addresses.

The fields `input` and `output` lie in PROACT_IN and PROACT_OUT. All others lie below the
run-time's words, at addresses that are known before anything is compiled: first the length words,
then the fixed-size fields, then the variable ones, so that a short input is one range to write.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from ibexlab.base import limits
from ibexlab.base.arguments import suggest
from ibexlab.base.errors import InputError
from ibexlab.chip.memory_map import Chip, Target
from ibexlab.chip.protocol import padded
from ibexlab.experiment.hexdata import Data
from ibexlab.experiment.interface import (
    PLAIN_INPUT,
    PLAIN_OUTPUT,
    Field,
    Interface,
    Log,
    read_value,
    size_in_words,
)
from ibexlab.experiment.manifest import InputField, OutputField, Settings, mistake

_ALIGNMENT = 16
_C_KEYWORDS = re.compile(
    "asm|auto|bool|break|case|char|const|continue|default|do|double|else|enum|extern|false|float|"
    "for|goto|if|inline|int|long|register|restrict|return|short|signed|sizeof|static|struct|"
    "switch|true|typedef|typeof|union|unsigned|void|volatile|while"
)


def lay_out(settings: Settings, manifest: Path) -> Interface:
    limits.FIELDS.check(len(settings.inputs) + len(settings.outputs), manifest)
    inputs = [_input(name, spec, manifest) for name, spec in settings.inputs.items()]
    inputs = inputs or [PLAIN_INPUT]
    primary = _primary(inputs, settings.inputs, manifest)
    outputs = [
        _output(name, spec, inputs, primary, manifest) for name, spec in settings.outputs.items()
    ]
    outputs = outputs or [replace(PLAIN_OUTPUT, length_of=primary)]
    _check_field_names("inputs", inputs, settings, manifest)
    _check_field_names("outputs", outputs, settings, manifest)
    _check_names_in_use(settings, inputs + outputs, manifest)

    outputs, end = _place(outputs, PLAIN_OUTPUT, int(Target.RUNTIME))
    inputs, end = _place(inputs, PLAIN_INPUT, end)
    if end < Target.DATA:
        fault = f"the fields are {Target.DATA - end} bytes too large for data memory"
        raise mistake(manifest, ["inputs"], fault, "Lower a size or max_size.")
    windows = tuple(settings.windows or ())
    return Interface(tuple(inputs), tuple(outputs), primary, windows, _log(settings, end, manifest))


def _log(settings: Settings, end: int, manifest: Path) -> Log:
    """One that is larger than the chip's buffer lies below the fields, which start at `end`."""
    if settings.log_bytes is None or settings.log_bytes == Chip.BUFFER_BYTES:
        return Log()
    address = (end - settings.log_bytes) // _ALIGNMENT * _ALIGNMENT
    if address < Target.DATA:
        fault = f"the fields leave only {end - Target.DATA} bytes of data memory"
        raise mistake(manifest, ["log_bytes"], fault, "Lower it.")
    return Log(address, settings.log_bytes)


def _check_field_names(kind: str, fields: list[Field], settings: Settings, manifest: Path) -> None:
    """Each becomes a member of a struct and part of a symbol."""
    taken = {f"{field.name}_length": "the length of another field" for field in fields}
    taken |= {define.partition("=")[0]: "a parameter or a define" for define in settings.defines}
    taken["pointer"] = "the run-time"
    for field in fields:
        owner = "a keyword of C" if _C_KEYWORDS.fullmatch(field.name) else taken.get(field.name)
        if owner:
            fault = f"the name is taken by {owner}"
            raise mistake(manifest, [kind, field.name], fault, "Rename it.")


def _check_names_in_use(settings: Settings, fields: list[Field], manifest: Path) -> None:
    windows = settings.windows or []
    if len(set(windows)) < len(windows):
        raise mistake(manifest, ["windows"], "a name is there twice", "Give each its own.")
    if settings.main_window is not None and settings.main_window not in windows:
        fault = f"windows has no {settings.main_window}"
        raise mistake(manifest, ["main_window"], fault, suggest(settings.main_window, windows))
    names = [field.name for field in fields]
    for name in settings.vectors.unused:
        if name not in names:
            raise mistake(manifest, ["vectors", "unused"], f"no field {name}", suggest(name, names))


def _place(fields: list[Field], plain: Field, end: int) -> tuple[list[Field], int]:
    """Give the fields addresses below `end`; return them and the new end."""
    own = [field for field in fields if field.name != plain.name]
    variable = [field for field in own if field.min_size != field.max_size]
    fixed = [field for field in own if field.min_size == field.max_size]
    size = 4 * len(variable) + sum(padded(field.max_size) for field in own)
    start = (end - size) // _ALIGNMENT * _ALIGNMENT

    lengths = {field.name: start + 4 * index for index, field in enumerate(variable)}
    placed = {}
    address = start + 4 * len(variable)
    for field in fixed + variable:
        placed[field.name] = replace(field, address=address, length_address=lengths.get(field.name))
        address += padded(field.max_size)

    def in_buffer(field: Field) -> Field:
        length = plain.length_address if field.min_size != field.max_size else None
        return replace(field, address=plain.address, length_address=length)

    return [placed.get(field.name) or in_buffer(field) for field in fields], start


def _limits(
    key: list[str], spec: InputField | OutputField, plain: Field, manifest: Path
) -> tuple[int, int]:
    """The smallest and largest size."""
    in_buffer = key[-1] == plain.name
    if spec.size is not None and spec.max_size is not None:
        remedy = "Keep size for a fixed length, or max_size for a variable one."
        raise mistake(manifest, key, "has both size and max_size", remedy)
    largest = spec.max_size if spec.size is None else spec.size
    if largest is None and not in_buffer:
        remedy = "Add size = BYTES for a fixed length, or max_size = BYTES for a variable one."
        raise mistake(manifest, key, "has no size", remedy)
    if largest is None:
        largest = plain.max_size
    if in_buffer and largest > Chip.BUFFER_BYTES:
        fault = f"this name stands for a buffer of {Chip.BUFFER_BYTES:d} bytes, not {largest}"
        raise mistake(manifest, key, fault, "Give a larger field another name.")
    return spec.size or 0, largest


def _input(name: str, spec: InputField, manifest: Path) -> Field:
    key = ["inputs", name]
    smallest, largest = _limits(key, spec, PLAIN_INPUT, manifest)
    step = spec.multiple_of or 1
    smallest = -(-max(smallest, spec.min_size or 0) // step) * step
    if smallest > largest:
        remedy = "Check size, min_size, max_size and multiple_of."
        raise mistake(manifest, key, "no length fits its limits", remedy)
    field = Field(
        name, smallest, largest // step * step, 0, None, step, description=spec.description or ""
    )
    if spec.example is None:
        return field
    data: Data = manifest.parent / spec.example[1:] if spec.example[:1] == "@" else spec.example
    try:
        example = read_value(data, "its text")
    except InputError as error:
        raise mistake(manifest, [*key, "example"], error.cause.rstrip("."), error.remedy) from error
    if not field.accepts(len(example)):
        fault = f"has {size_in_words(example)} bytes, but the field takes {field.sizes}"
        raise mistake(manifest, [*key, "example"], fault)
    return replace(field, example_hex=example.hex())


def _output(
    name: str, spec: OutputField, inputs: list[Field], primary: str, manifest: Path
) -> Field:
    key = ["outputs", name]
    smallest, largest = _limits(key, spec, PLAIN_OUTPUT, manifest)
    names = [field.name for field in inputs]
    if spec.length_of is not None and spec.length_of not in names:
        fault = f"there is no input called {spec.length_of}"
        raise mistake(manifest, [*key, "length_of"], fault, suggest(spec.length_of, names))
    length_of = spec.length_of
    if length_of is None and name == PLAIN_OUTPUT.name:
        length_of = primary
    return Field(
        name,
        smallest,
        largest,
        address=0,
        length_of=length_of if spec.size is None else None,
        description=spec.description or "",
    )


def _primary(inputs: list[Field], specs: Mapping[str, InputField], manifest: Path) -> str:
    marked = [name for name, spec in specs.items() if spec.primary]
    if len(marked) == 1:
        return marked[0]
    names = [field.name for field in inputs]
    if not marked and (len(names) == 1 or PLAIN_INPUT.name in names):
        return PLAIN_INPUT.name if PLAIN_INPUT.name in names else names[0]
    raise mistake(
        manifest,
        ["inputs"],
        f"{len(marked)} inputs are primary",
        f"Make exactly one of {', '.join(names)} the primary input, which --input sets. In the "
        "file, that is primary = true.",
    )
