"""Signs that a program which builds may not be what its author thinks. See Program.warnings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ibexlab.base.progress import Progress
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.sources import ASSEMBLY_SUFFIXES, idle_excludes, passed_over
from ibexlab.toolchain.diagnostics import Diagnostic
from ibexlab.toolchain.elf import Elf
from ibexlab.toolchain.libraries import BaseIsa
from ibexlab.toolchain.lines import locate_all
from ibexlab.toolchain.link import TrialLink
from ibexlab.toolchain.listing import disassemble

_FILES_NAMED = 10
_GENERATORS = re.compile(r"rand|rand_r|random|[dejlmn]rand48")
_SEEDERS = ("srand", "srandom", "srand48", "seed48", "rand_r")
_DIRECTIVE = re.compile(rb"^[ \t]*#(?:if|ifn?def|define|include)\b", re.MULTILINE)
_LINKER_WARNING = re.compile(r"^(?:\S*(?:ld|lto-wrapper|lto1): |.*\): )warning: (.+)", re.MULTILINE)
_REDEFINED = re.compile(
    r"""^(.*)warning: ["'](\w+)["'] (?:macro )?redefined.*\n(?: .*\n)*(.*)""", re.MULTILINE
)
_COMMAND_LINE = re.compile("<command[- ]line>")  # as GCC and clang spell it


def _warning(message: str, file: Path | None = None, line: int | None = None) -> Diagnostic:
    return Diagnostic("warning", message, file, line)


def about_sources(configuration: Configuration, read: Iterable[Path]) -> Iterator[Diagnostic]:
    """`read` are the files that went into the program."""
    experiment, settings = configuration.experiment, configuration.settings
    real = set(map(os.path.realpath, read))
    left = passed_over(settings, experiment.manifest_path, images=experiment.prebuilt)
    unread = [(file, why) for file, why in left if os.path.realpath(file) not in real]
    for file, why in unread[:_FILES_NAMED]:
        name = os.path.relpath(file, experiment.path)
        yield _warning(f"{name} was passed over, and is not in the program. {why}")
    if rest := len(unread[_FILES_NAMED:]):
        yield _warning(f"{rest:,} more files were passed over.")
    for pattern in idle_excludes(experiment.manifest, settings, experiment.path):
        message = f'exclude has "{pattern}", which matches nothing and so leaves nothing out.'
        yield _warning(message, experiment.manifest_path)


def about_plain_assembly(sources: Iterable[Path], flags: Sequence[str]) -> Iterator[Diagnostic]:
    """In a .s file a directive of the preprocessor is a comment, and a define is not defined."""
    names = [define[1] for flag in flags if (define := re.match(r"-D(\w+)", flag))]
    tested = re.compile(rb"\.ifn?(?:ot)?def\s+(?:%s)\b" % "|".join(names or ["(?!)"]).encode())
    for source in (source for source in sources if source.suffix == ".s"):
        text = source.read_bytes()
        if found := _DIRECTIVE.search(text) or tested.search(text):
            message = (
                f"a .s file is not preprocessed, so {found[0].strip().decode()} knows no defines "
                f"and may do nothing. Call the file {source.stem}.S, and use #ifdef."
            )
            yield _warning(message, source, text.count(b"\n", 0, found.start()) + 1)


def about_defines(messages: str) -> Iterator[Diagnostic]:
    """A report names the parameters and flags, which is untrue if something overrode them."""
    for place, name, note in _REDEFINED.findall(messages):
        if _COMMAND_LINE.match(note):
            where = "a later flag" if _COMMAND_LINE.match(place) else Path(place.rstrip(": ")).name
            yield _warning(
                f"The value that a parameter, a define or a flag gives {name} is replaced by "
                f"that of {where}."
            )


def about_link(trial: TrialLink, isa: BaseIsa) -> Iterator[Diagnostic]:
    for message in _LINKER_WARNING.findall(trial.messages):
        if not message.startswith("using serial compilation"):  # as we have asked it to
            yield _warning(f"The linker warns: {message}")

    # The linker searches no library for what a weak definition has supplied.
    made_from = {unit.object: unit.source for unit in trial.linker.units}
    for file, name, kind in trial.definitions:
        source = made_from.get(file)
        hidden = kind.islower() and source is not None and source.suffix in ASSEMBLY_SUFFIXES
        in_library = source is None or source.suffix == ".a"
        if name in trial.elf.weak_symbols and (hidden or (in_library and kind in "TDRB")):
            remedy = f"Add .globl {name}." if hidden else "Link it with -Wl,--whole-archive."
            yield _warning(f"its {name} is not used: a weak one is. {remedy}", source or file)

    for letter in "mc":
        if letter not in isa.letters and letter in trial.elf.extensions:
            yield _warning(
                f"The flags leave out the extension {letter.upper()}, but a library or an "
                "assembly file asks for it, so the program may still use it."
            )


def about_random_numbers(linked: Elf, path: Path, progress: Progress) -> list[Diagnostic]:
    """Each run starts from the same memory, so the C library's generators repeat themselves."""
    names = list(filter(_GENERATORS.fullmatch, linked.symbols))
    places = locate_all(path, [linked.symbols[name] for name in names])
    theirs = [
        n for n, at in zip(names, places, strict=True) if not at.file or "libc" in at.file.parts
    ]
    if not theirs:
        return []
    pattern = rf"^ *([0-9a-f]+):\t.*<({'|'.join(theirs)})>$"
    calls = re.findall(pattern, disassemble(path, progress), re.MULTILINE)
    callers = zip(locate_all(path, [int(address, 16) for address, _ in calls]), calls, strict=True)
    at, name = next(((at, c[1]) for at, c in callers if not at.in_library), (None, min(theirs)))
    seeded = ", unless its seed differs" * any(seeder in linked.symbols for seeder in _SEEDERS)
    warning = _warning(
        f"{name}() of the C library gives the same values in every run{seeded}, so masks made "
        "with it hide nothing. Use proact_random(), which follows each run's seed."
    )
    return [replace(warning, file=at.file, line=at.line) if at else warning]
