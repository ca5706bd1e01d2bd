"""Remedies for the ways in which objects fail to link."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Configuration
from ibexlab.toolchain.advice import NAME_REMEDIES, RANDOM_REMEDY, exclusion, relative
from ibexlab.toolchain.clang import in_words_of_gnu_ld
from ibexlab.toolchain.diagnostics import BuildError, Diagnostic, with_an_error
from ibexlab.toolchain.objects import Unit
from ibexlab.toolchain.own_functions import definitions

_UNDEFINED = re.compile(
    r"^(?:\S*ld: )?(?:(?P<file>.+?):(?P<line>\d+):(?=[ (]))?"
    r".*undefined reference to `(?P<name>[^']+)'",
    re.MULTILINE,
)
_DUPLICATE = re.compile(r"multiple definition of `([^']+)'")
_START_UP = ("_start", "_exit")
# What the C library leaves to an operating system, and the functions that lead there.
_SYSTEM_CALL = re.compile(
    r"_?(?:gettimeofday|times|clock_gettime|getentropy|getrandom|getpid|open|close|read|lseek)"
)
_SYSTEM_USE = re.compile(
    rb"\b(time|clock|arc4random\w*|fopen|%s)\s*\(" % _SYSTEM_CALL.pattern.encode()
)
_COMMENT = re.compile(rb"/\*.*?\*/|//[^\n]*", re.DOTALL)


class UndefinedError(BuildError):
    """The program uses symbols that nothing defines."""

    names: frozenset[str] = frozenset()


def link_error(output: str, units: Sequence[Unit], configuration: Configuration) -> BuildError:
    output = in_words_of_gnu_ld(output)
    for unit in units:
        output = output.replace(str(unit.object), str(unit.source))
    missing = {found["name"] for found in _UNDEFINED.finditer(output)}
    if duplicate := _duplicate(output, units, configuration):
        return duplicate
    error = (None if "main" in missing else _needs_a_system(missing, units)) or _undefined(output)
    if missing:
        remedy = _other_linkage(missing, units) or error.remedy
        error = UndefinedError(error.diagnostics, error.output, remedy)
        error.names = frozenset(missing)
    elif "ld terminated with signal" in output:
        remedy = "GNU ld crashes on objects of a recent clang. For those, use --compiler clang."
        error = BuildError([Diagnostic("error", "the linker crashed")], output, remedy)
    return error


def _duplicate(
    output: str, units: Sequence[Unit], configuration: Configuration
) -> BuildError | None:
    if not (duplicates := _DUPLICATE.findall(output)):
        return None
    name = next((name for name in ("main", *_START_UP) if name in duplicates), duplicates[0])
    defined = definitions([unit.object for unit in units], Progress())
    objects = {one.file for one in defined if one.name == name and one.kind.isupper()}
    definers = [unit.source for unit in units if unit.object in objects]
    definers.sort(key=lambda file: (len(file.parts), file.stem != "main"))
    names = relative(definers, configuration.experiment.path)

    if name in _START_UP and definers:
        message = f"it defines {name}, but Ibex Lab provides the start-up code, which calls main"
        with_main = {one.file for one in defined if one.name == "main"}
        remedy = f"To leave out {', '.join(names)}, {exclusion(definers, configuration)}"
        if objects & with_main:
            remedy = f"Remove {name} from {names[0]}."
        elif not with_main:
            remedy = f"Rename {name} to main, and end it with ret and the exit code in a0."
        place = _line_of_use(name, definers[0], 1)
        return BuildError([Diagnostic("error", message, definers[0], place)], "", remedy)
    if len(definers) < 2:
        return None
    message = f"{name} is defined more than once: in {', '.join(names)}"
    remedy = f"Keep one. For {names[0]}, {exclusion(definers[1:], configuration)}"
    return BuildError([Diagnostic("error", message, file) for file in definers], output, remedy)


def _needs_a_system(missing: set[str], units: Sequence[Unit]) -> BuildError | None:
    """The linker names what the C library lacks, which is seldom what the program called."""
    if not (calls := sorted(filter(_SYSTEM_CALL.fullmatch, missing))):
        return None
    found = []
    for file in dict.fromkeys(file for unit in units for file in unit.dependencies):
        code = _COMMENT.sub(lambda comment: b"\n" * comment[0].count(b"\n"), file.read_bytes())
        for use in _SYSTEM_USE.finditer(code):
            found.append((use[1].decode(), file, code.count(b"\n", 0, use.start()) + 1))
    name, where, line = found[0] if found else (calls[0], None, None)
    message = f"{name}() needs a clock, files or entropy of an operating system; the chip has none"
    remedy = f"{RANDOM_REMEDY} To measure time, use Trigger(1) and Trigger(0)."
    return BuildError([Diagnostic("error", message, where, line)], "", remedy)


def _other_linkage(missing: set[str], units: Sequence[Unit]) -> str | None:
    """C++ puts a function's parameters into its symbol, and C and assembly do not."""
    defined = definitions([unit.object for unit in units], Progress())
    public = {one.name for one in defined if one.kind.isupper()}
    for name in sorted(missing):
        plain, in_cxx, _ = name.partition("(")
        if in_cxx and plain in public:
            return f'{plain} is defined in C or assembly. Declare it extern "C" where C++ calls it.'
        if not in_cxx and any(each.startswith(f"_Z{len(name)}{name}") for each in public):
            return f'{name} is defined in C++. Declare it extern "C" there.'
    return None


def _undefined(output: str) -> BuildError:
    diagnostics, remedy = [], ""
    for found in _UNDEFINED.finditer(output):
        name, file = found["name"], Path(found["file"]) if found["file"] else None
        if name == "main":
            diagnostics.append(Diagnostic("error", "the program has no main"))
        else:
            at = _line_of_use(name, file, int(found["line"])) if file else None
            diagnostics.append(Diagnostic("error", f"{name} is used but not defined", file, at))
        remedy = remedy or NAME_REMEDIES.get(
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
