"""Remedies for the ways in which a folder of someone else's code usually fails to build."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ibexlab.chip.extensions import BUILT_IN
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.sources import walk
from ibexlab.toolchain import elf, encodings
from ibexlab.toolchain.diagnostics import BuildError, Diagnostic, parse, with_an_error

_MISSING_HEADER = re.compile(r"(.+): No such file or directory")
_UNDEFINED = re.compile(
    r"^(?:\S*ld: )?(?:(?P<file>.+?):(?P<line>\d+):(?=[ (]))?"
    r".*undefined reference to `(?P<name>[^']+)'",
    re.MULTILINE,
)
_EXTENSION_NEEDED = re.compile(rf"extension.*?\b({'|'.join(BUILT_IN)})\b")
_ACCESS_BY_NAME = re.compile(
    r"illegal operands `(?P<access>[ls][bhw]u?) (?P<register>\w+),(?P<address>(?i:proact_)[\w+]+)"
)
_CSR_NEEDED = re.compile(r"extension `(zicsr|zifencei)' required")
_FOREIGN = re.compile("unrecognized opcode|illegal operands|unknown pseudo-op")
_DUPLICATE = re.compile(r"multiple definition of `([^']+)'")
_BUFFER_REMEDY = (
    "This experiment declares its own fields: use proact_in.NAME and proact_out.NAME, or add "
    "[inputs.input] or [outputs.output] to experiment.toml."
)
_UNDEFINED_REMEDIES = {
    "main": "Add int main(void) in C, or a label main with '.globl main' in assembly.",
    "PROACT_IN": _BUFFER_REMEDY,
    "PROACT_OUT": _BUFFER_REMEDY,
    "proact_output_length": "Set the length of a named output with proact_out.NAME_length = n.",
}


def compile_error(output: str, source: Path, configuration: Configuration) -> BuildError:
    folder = configuration.experiment.path
    diagnostics = with_an_error(parse(output, folder), output, source)
    first = next(found for found in diagnostics if found.severity == "error")
    remedy = ""
    if header := _MISSING_HEADER.fullmatch(first.message):
        remedy = _header_remedy(header[1], source, configuration)
    elif needed := _EXTENSION_NEEDED.search(first.message):
        name = needed[1]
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
        remedy = _UNDEFINED_REMEDIES[name[1]]
    elif re.match("'proact_(in|out)' undeclared", first.message):
        remedy = "Declare named fields under [inputs] and [outputs] in experiment.toml."
    remedy = remedy or encodings.remedy_for(first)
    if not remedy and _is_for_another_processor(diagnostics):
        remedy = _foreign_remedy(source, configuration)
    return BuildError(diagnostics, output, remedy)


def _access_remedy(access: str, register: str, address: str) -> str:
    """The assembler expands `lw rd, symbol` only for a label, and a field's name is a constant."""
    base = register if access.startswith("l") else "t1" if register == "t0" else "t0"
    return (
        f"Put the address in a register first: la {base}, {address}; {access} {register}, 0({base})"
    )


def _is_for_another_processor(diagnostics: Sequence[Diagnostic]) -> bool:
    """A single such error is more likely a slip of the pen."""
    return len({found.message for found in diagnostics if _FOREIGN.match(found.message)}) > 1


def _foreign_remedy(source: Path, configuration: Configuration) -> str:
    folder, settings = configuration.experiment.path, configuration.settings
    line = _manifest_line("exclude", settings.exclude, [source], folder)
    return f"If {source.name} is meant for another processor, {line}"


def link_error(
    output: str, sources: Mapping[Path, Path], configuration: Configuration
) -> BuildError:
    """`sources` maps each object file to the source that it was made from."""
    for built, source in sources.items():
        output = output.replace(str(built), str(source))
    folder = configuration.experiment.path

    if duplicates := _DUPLICATE.findall(output):
        name = "main" if "main" in duplicates else duplicates[0]
        definers = [source for built, source in sources.items() if elf.defines(built, name)]
        if len(definers) > 1:
            definers.sort(key=lambda file: (len(file.parts), file.stem != "main"))
            message = (
                f"{name} is defined more than once: in {', '.join(_relative(definers, folder))}"
            )
            line = _manifest_line("exclude", configuration.settings.exclude, definers[1:], folder)
            remedy = f"Keep one. For {_relative(definers, folder)[0]}, {line}"
            return BuildError([Diagnostic("error", message, f) for f in definers], output, remedy)

    diagnostics, remedy = [], ""
    for found in _UNDEFINED.finditer(output):
        name, file = found["name"], Path(found["file"]) if found["file"] else None
        if name == "main":
            diagnostics.append(Diagnostic("error", "the program has no main"))
        else:
            at = _line_of_use(name, file, int(found["line"])) if file else None
            diagnostics.append(Diagnostic("error", f"{name} is used but not defined", file, at))
        remedy = remedy or _UNDEFINED_REMEDIES.get(
            name, "Define it, or add the file that does to sources in experiment.toml."
        )
    return BuildError(with_an_error(list(dict.fromkeys(diagnostics)), output, None), output, remedy)


def _line_of_use(name: str, file: Path, reported: int) -> int:
    """The linker's line is often that of the function's start; the name stands further down."""
    try:
        lines = file.read_bytes().splitlines()
    except OSError:
        return reported
    use = re.compile(rb"\b%s\b" % re.escape(os.fsencode(name)))
    return next((n for n in range(reported, len(lines) + 1) if use.search(lines[n - 1])), reported)


def _header_remedy(header: str, source: Path, configuration: Configuration) -> str:
    folder, settings = configuration.experiment.path, configuration.settings
    # A source from an upstream tree usually finds its headers beside it or one level up.
    roots = [folder] if source.is_relative_to(folder) else [folder, source.parent.parent]
    depth = len(Path(header).parts)
    for root in roots:
        for file in walk(root):
            if file.parts[-depth:] == Path(header).parts:
                home = [file.parents[depth - 1]]
                line = _manifest_line("include_dirs", settings.include_dirs, home, folder)
                return f"There is one at {_relative([file], folder)[0]}. To use it, {line}"
    return (
        'If it is elsewhere, name its folder in experiment.toml: include_dirs = ["FOLDER"]. '
        + _foreign_remedy(source, configuration)
    )


def _relative(files: Iterable[Path], folder: Path) -> list[str]:
    return [os.path.relpath(file, folder) for file in files]


def _manifest_line(key: str, present: Sequence[str], more: Iterable[Path], folder: Path) -> str:
    values = json.dumps([*present, *_relative(more, folder)], ensure_ascii=False)
    return f"put this line at the top of experiment.toml:\n{key} = {values}"
