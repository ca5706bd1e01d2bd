"""What could be meant by the word that is being typed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ibexlab.base import paths
from ibexlab.experiment.interface import INPUT, OUTPUT, Field
from ibexlab.experiment.parameters import macro_name, parameter_macros
from ibexlab.gui.editor import languages
from ibexlab.gui.editor.definitions import ARGUMENT, LABELLING_MACRO, MEMBER, definitions
from ibexlab.gui.editor.languages import Language, language_of
from ibexlab.gui.editor.project import Project
from ibexlab.gui.editor.syntax import MAX_CHARACTERS
from ibexlab.gui.model.state import State
from ibexlab.toolchain.fields import field_symbols

_IN_BOTH = {
    "PROACT_NOTE": '("name", value) names a value',
    "PROACT_PUBLIC": "(pointer, bytes) releases a secret",
}
IN_C = {
    "Trigger": "(1) opens a window, (0) closes it",
    "proact_input_length": "() gives the primary input's bytes",
    "proact_set_output_length": "(bytes) sets those of PROACT_OUT",
    "proact_random": "() gives a word from the run's seed",
    "proact_random_bytes": "(buffer, length) fills a buffer",
    "PROACT_IN_LENGTH": "(field) gives its bytes",
    "PROACT_PIN": "(variable) keeps it in its window",
    "PROACT_INSN": "(opcode, funct3, funct7, rs1, rs2)",
    **_IN_BOTH,
}
IN_ASSEMBLY = {
    "TRIGGER_ON": "opens a timed window",
    "TRIGGER_OFF": "closes it",
    "PROACT_RANDOM": "loads a register with a random word",
    **_IN_BOTH,
}
"""The run-time's names that are meant for programs. Its headers have many more."""

_EXTENSIONS = (paths.RUNTIME / "proact_extensions.h").resolve()
_STRUCT = re.compile(r"\bproact_(in|out)\s*\.\s*$")
_LENGTH = re.compile(r"\bPROACT_IN_LENGTH\s*\(\s*$")
_DICT = re.compile(r"""\b(inputs|parameters)\[["']$""")
_OUR_START = re.compile(r"proact_|PROACT_|TRIGGER_")


class Suggestion(NamedTuple):
    name: str
    detail: str


def unasked(state: State, language: Language, before: str, word: str) -> list[Suggestion]:
    """Those that are offered while typing. `before` is the line up to the word's start."""
    if (exact := _fields(state, language, before)) is not None:
        return exact
    return list(_of_the_run_time(state, language)) if _OUR_START.match(word) else []


def asked(project: Project, file: Path, line: int, before: str) -> list[Suggestion]:
    """Of those with one name, the first counts."""
    language, state = language_of(file), project.state
    if (exact := _fields(state, language, before)) is not None:
        return exact
    is_member = languages.expects_member(language, before)
    found = [] if is_member else [*_of_the_run_time(state, language), *_macros(state, language)]
    wanted = {*(project.extent.own if project.extent else ()), _EXTENSIONS}
    headers = (project.seen_from(file) & wanted) - {file.resolve()}
    for each in [file, *sorted(headers)]:
        text = project.text(each) or ""
        for known in definitions(text, language_of(each)) if len(text) <= MAX_CHARACTERS else ():
            holds = not known.scope or (each == file and known.scope[0] <= line <= known.scope[1])
            is_name = known.kind not in (ARGUMENT, LABELLING_MACRO)
            if holds and is_name and (known.kind == MEMBER) == is_member:
                found.append(Suggestion(known.name, f"{known.kind}, {each.name}"))
    words = re.findall(r"\b[A-Za-z_]\w{2,}", (project.text(file) or "")[:MAX_CHARACTERS])
    return found + [Suggestion(word, "") for word in ([] if is_member else dict.fromkeys(words))]


def matching(suggestions: Sequence[Suggestion], word: str) -> list[Suggestion]:
    """Those that start with it, in any letter case, but first those that have its own."""
    once = {each.name: each for each in reversed(suggestions)}
    names = dict.fromkeys(each.name for each in suggestions if each.detail or each.name != word)
    fitting = (once[name] for name in names if name.lower().startswith(word.lower()))
    return sorted(fitting, key=lambda each: not each.name.startswith(word))


def _fields(state: State, language: Language, before: str) -> list[Suggestion] | None:
    """None, unless only a field or a parameter can stand here."""
    if not (configuration := state.configuration):
        return None
    inputs, outputs = configuration.interface.inputs, configuration.interface.outputs
    if language in languages.C_FAMILY and (struct := _STRUCT.search(before)):
        return list(_members(inputs, INPUT) if struct[1] == "in" else _members(outputs, OUTPUT))
    key = _DICT.search(before) if language is languages.PYTHON else None
    if key and key[1] == "parameters":
        return [
            Suggestion(name, f"now {value}") for name, value in configuration.parameters.items()
        ]
    if key or (language in languages.C_FAMILY and _LENGTH.search(before)):
        return [Suggestion(field.name, field.sizes) for field in inputs]
    return None


def _members(fields: Sequence[Field], buffer: str) -> Iterator[Suggestion]:
    for field in fields:
        if field.name != buffer:
            yield Suggestion(field.name, field.sizes)
            if field.length_address is not None:
                yield Suggestion(f"{field.name}_length", f"the bytes in {field.name}")


def _of_the_run_time(state: State, language: Language) -> Iterator[Suggestion]:
    in_c = language in languages.C_FAMILY
    if language not in languages.PROGRAMS:
        return
    for symbol, _ in field_symbols(state.configuration.interface) if state.configuration else ():
        if symbol in ("proact_in", "proact_out"):
            yield Suggestion(symbol, f"the {symbol.removeprefix('proact_')}put fields")
        elif symbol in ("PROACT_IN", "PROACT_OUT"):
            yield Suggestion(symbol, f"the {symbol.removeprefix('PROACT_').lower()}put's bytes")
        elif not in_c:
            yield Suggestion(symbol, "an address")
    yield from map(Suggestion._make, (IN_C if in_c else IN_ASSEMBLY).items())
    for feature in state.core.features:
        yield Suggestion(f"PROACT_HAS_{feature.upper()}", "defined for this core")


def _macros(state: State, language: Language) -> Iterator[Suggestion]:
    """Those that the manifest defines, with this choice of parameters or another."""
    configuration = state.configuration
    if not configuration or language not in (*languages.C_FAMILY, languages.ASSEMBLY):
        return
    for macro, name, value in parameter_macros(configuration.experiment.manifest):
        yield Suggestion(macro, "parameter" if macro == name else f"if {name} is {value}")
    for define in configuration.settings.defines:
        yield Suggestion(macro_name(define), "defined by the manifest")
