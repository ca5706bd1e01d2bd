"""Remedies for the ways in which a folder of someone else's code usually fails to build."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ibexlab.chip.extensions import ANY_VECTOR, BUILT_IN
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.sources import CXX_SUFFIXES, walk
from ibexlab.toolchain import cxx, encodings, mnemonics
from ibexlab.toolchain.diagnostics import BuildError, parse, with_an_error

_MISSING_HEADER = re.compile(r"(.+): No such file or directory")
_EXTENSION_NEEDED = re.compile(
    rf"(?:extension|requires the following).*?\b({'|'.join(BUILT_IN)}|zve32x)\b", re.IGNORECASE
)
_ACCESS_BY_NAME = re.compile(
    r"illegal operands `(?P<access>[ls][bhw]u?) (?P<register>\w+),(?P<address>(?i:proact_)[\w+]+)"
)
_CSR_NEEDED = re.compile(r"extension `(zicsr|zifencei)' required")
_RANDOM_HEADER = re.compile(r"(?:sys|linux)/random\.h|sys/syscall\.h")
RANDOM_REMEDY = (
    "For masks and seeds use proact_random() or proact_random_bytes(buffer, n), which follow "
    "each run's seed."
)
_BUFFER_REMEDY = (
    "This experiment declares its own fields: use proact_in.NAME and proact_out.NAME, or add "
    "[inputs.input] or [outputs.output] to experiment.toml."
)
NAME_REMEDIES = {
    "main": "Add int main(void) in C, or a label main with '.globl main' in assembly.",
    "PROACT_IN": _BUFFER_REMEDY,
    "PROACT_OUT": _BUFFER_REMEDY,
    "proact_output_length": "Set the length of a named output with proact_out.NAME_length = n.",
    "randombytes": f"Define it. {RANDOM_REMEDY}",
    "__global_pointer$": "There is none. Ibex Lab provides the start-up code: exclude yours.",
}


Survey = Callable[[], dict[Path, bool]]
"""Compiles every source, and says of each whether it fails."""


def compile_error(
    output: str, source: Path, configuration: Configuration, survey: Survey | None = None
) -> BuildError:
    folder = configuration.experiment.path
    diagnostics = with_an_error(parse(output, folder), output, source)
    first = next(found for found in diagnostics if found.severity == "error")
    remedy = cxx.remedy_for(first.message) if source.suffix in CXX_SUFFIXES else ""
    if remedy:
        return BuildError(diagnostics, output, remedy)
    if header := _MISSING_HEADER.fullmatch(first.message):
        remedy = _header_remedy(header[1], source, configuration, survey)
    elif "following: 'Zbb'" in first.message and "zbkb" in configuration.core.features:
        remedy = "For ror with a constant, clang wants rori. ror%i2 suits both compilers."
    elif needed := _EXTENSION_NEEDED.search(first.message):
        name = ANY_VECTOR if needed[1].lower() == "zve32x" else needed[1].lower()
        remedy = f'Put extensions = ["{name}"] in experiment.toml, or use --core ibex+{name}.'
    elif needed := _CSR_NEEDED.search(first.message):
        remedy = f"Your flags set -march: leave it out, or add _{needed[1]} to it."
    elif by_name := _ACCESS_BY_NAME.match(first.message):
        remedy = _access_remedy(**by_name.groupdict())
    elif re.search(r"\bvoid\s+Trigger\s*\(", output):
        remedy = "Trigger needs no declaration: remove yours."
    elif "before '__extension__'" in first.message:  # see toolchain.declarations
        remedy = "If this declares PROACT_IN or PROACT_OUT, write it plainly or leave it out."
    elif first.message.startswith("illegal operands") and (
        name := re.search(r"li \w+,(PROACT_IN|PROACT_OUT)'", first.message)
    ):
        remedy = NAME_REMEDIES[name[1]]
    elif re.match("'proact_(in|out)' undeclared", first.message):
        remedy = "Declare named fields under [inputs] and [outputs] in experiment.toml."
    remedy = remedy or encodings.remedy_for(first)
    if not remedy and mnemonics.is_for_another_processor(diagnostics):
        remedy = _foreign_remedy(source, configuration, survey)
    remedy = remedy or mnemonics.remedy_for_unknown(diagnostics)
    return BuildError(diagnostics, output, remedy)


def _access_remedy(access: str, register: str, address: str) -> str:
    """The assembler expands `lw rd, symbol` only for a label, and a field's name is a constant."""
    base = register if access.startswith("l") else "t1" if register == "t0" else "t0"
    return (
        f"Put the address in a register first: la {base}, {address}; {access} {register}, 0({base})"
    )


def _foreign_remedy(source: Path, configuration: Configuration, survey: Survey | None) -> str:
    """Names all that is like `source`, so that one edit of the manifest is enough."""
    root, fails = configuration.experiment.path, survey() if survey else {source: True}

    def mostly_fails(folder: Path) -> bool:
        outcomes = [failed for file, failed in fails.items() if file.is_relative_to(folder)]
        return sum(outcomes) > max(1, len(outcomes) / 2)

    folders = [f for f in source.parents if not root.is_relative_to(f) and mostly_fails(f)]
    if folders:
        # The widest folder that holds no further sources that build.
        building = [{f for f in fails if not fails[f] and f.is_relative_to(d)} for d in folders]
        folder = folders[building.count(building[0]) - 1]
        what, paths = f"the folder {relative([folder], root)[0]} is", [folder]
    else:
        paths = [
            f for f in fails if fails[f] and (f.parent, f.suffix) == (source.parent, source.suffix)
        ] or [source]
        what = f"{source.name} is"
        if len(paths) > 1:
            what = f"these {len(paths)} files of the folder {source.parent.name} are"
    return f"If {what} meant for another processor, {exclusion(paths, configuration)}"


def exclusion(paths: Iterable[Path], configuration: Configuration) -> str:
    folder, settings = configuration.experiment.path, configuration.settings
    return _manifest_line("exclude", settings.exclude, paths, folder)


def _header_remedy(
    header: str, source: Path, configuration: Configuration, survey: Survey | None
) -> str:
    folder, settings = configuration.experiment.path, configuration.settings
    # A source from an upstream tree usually finds its headers beside it or one level up.
    roots = [folder] if source.is_relative_to(folder) else [folder, source.parent.parent]
    depth = len(Path(header).parts)
    for root in roots:
        for file in walk(root):
            if file.parts[-depth:] == Path(header).parts:
                home = [file.parents[depth - 1]]
                line = _manifest_line("include_dirs", settings.include_dirs, home, folder)
                return f"There is one at {relative([file], folder)[0]}. To use it, {line}"
    if _RANDOM_HEADER.fullmatch(header):
        return f"The chip has no operating system to ask for entropy. {RANDOM_REMEDY}"
    return (
        'If it is elsewhere, name its folder in experiment.toml: include_dirs = ["FOLDER"]. '
        + _foreign_remedy(source, configuration, survey)
    )


def relative(files: Iterable[Path], folder: Path) -> list[str]:
    return [os.path.relpath(file, folder) for file in files]


def _manifest_line(key: str, present: Sequence[str], more: Iterable[Path], folder: Path) -> str:
    values = json.dumps([*present, *relative(more, folder)], ensure_ascii=False)
    return f"put this line at the top of experiment.toml:\n{key} = {values}"
