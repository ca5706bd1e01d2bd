"""A program's fields as C, assembly and the linker see them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ibexlab.base import cache
from ibexlab.base.progress import Progress
from ibexlab.experiment.interface import INPUT, OUTPUT, Field, Interface

_NOTICE = "/* Generated from the fields in experiment.toml. */"


def fields_folder(interface: Interface, progress: Progress) -> Path:
    """A folder with proact_fields.h, .inc and .ld."""
    symbols = dict(field_symbols(interface))
    texts = {
        "proact_fields.h": [_NOTICE, "#pragma once", *header_lines(interface)],
        "proact_fields.inc": [
            _NOTICE,
            *(f".set {name}, {address:#x}" for name, address in symbols.items()),
        ],
        "proact_fields.ld": [
            _NOTICE,
            *(f"{name} = {address:#x};" for name, address in symbols.items()),
        ],
    }
    return cache.folder_of(
        "fields", {name: "\n".join([*lines, ""]) for name, lines in texts.items()}, progress
    )


def _groups(interface: Interface) -> Iterator[tuple[str, list[Field]]]:
    """The two structs, and the fields of each."""
    for name, fields, buffer in [
        ("proact_in", interface.inputs, INPUT),
        ("proact_out", interface.outputs, OUTPUT),
    ]:
        if own := [field for field in fields if field.name != buffer]:
            yield name, own


def _members(fields: Sequence[Field]) -> list[tuple[int, str, str]]:
    """Address, name and declaration of each member of a struct, in order of address."""
    members = []
    for field in fields:
        array = f"uint8_t {field.name}[{field.max_size}] __attribute__((aligned(4)));"
        members.append((field.address, field.name, array))
        if field.length_address is not None:
            name = f"{field.name}_length"
            members.append((field.length_address, name, f"uint32_t {name};"))
    return sorted(members)


def header_lines(interface: Interface) -> Iterator[str]:
    for name, fields in _groups(interface):
        yield f"extern struct {name}puts {{"
        yield from (f"    {declaration}" for _, _, declaration in _members(fields))
        yield f"}} {name};"
        # A flag such as -fpack-struct would move the members away from the fields.
        (start, *_), (address, last, _) = _members(fields)[0], _members(fields)[-1]
        yield (
            f"__extension__ _Static_assert(__builtin_offsetof(struct {name}puts, {last}) == "
            f'{address - start}, "the flags change the layout of {name}");'
        )

    yield "extern uint32_t proact_input_length_word;"
    for field in interface.inputs:
        if field.length_address is None:
            length = f"{field.max_size}u"
        elif field.name == INPUT:
            length = "proact_input_length_word"
        else:
            length = f"proact_in.{field.name}_length"
        yield f"#define PROACT_IN_LENGTH_{field.name} {length}"
    yield "#define PROACT_IN_LENGTH(field) PROACT_IN_LENGTH_##field"
    yield f"#define PROACT_PRIMARY_LENGTH PROACT_IN_LENGTH_{interface.primary}"


def field_symbols(interface: Interface) -> Iterator[tuple[str, int]]:
    """A buffer that is no field gets no symbol, so that using it is an error and not zeros."""
    for name, fields in _groups(interface):
        members = _members(fields)
        yield name, members[0][0]
        yield from ((f"{name}_{member}", address) for address, member, _ in members)
    for field in interface.inputs:
        if field.name == INPUT:
            yield "PROACT_IN", field.address
            if field.length_address is not None:
                yield "proact_input_length_word", field.length_address
    for field in interface.outputs:
        if field.name == OUTPUT:
            yield "PROACT_OUT", field.address
            if field.length_address is not None:
                yield "proact_output_length", field.length_address
