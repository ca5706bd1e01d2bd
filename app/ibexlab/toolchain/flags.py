"""Compiler flags, sorted into kinds by what they can do.

A flag is of a harmless kind only if it is spelt as this module knows it. All others are UNKNOWN,
whether they are dangerous, abbreviated or merely rare.
"""

from __future__ import annotations

import enum
import os
import re
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.manifest import mistake

_MOST_RESPONSE_FILES = 100


class FlagKind(enum.Enum):
    MEANING = "says what the C means, on any processor"
    TRANSLATION = "chooses instructions or messages"
    ASSEMBLER = "is for the assembler"
    LINKER = "is for the linker"
    UNKNOWN = "may start a program, load a plug-in, or read or write any file"


_VALUE = r"[^-@].*"  # neither an option nor a response file, for whichever tool gets it
_TAKING_A_WORD = (
    *("-D", "-U", "-I", "-include", "-imacros", "-isystem", "-iquote", "-idirafter"),
    *("-L", "-l", "-T", "-u", "-z", "--param"),
)
_PASSING_ON = {"-Wl": "-Xlinker", "-Wa": "-Xassembler", "-Wp": "-Xpreprocessor"}
_PATTERNS = {
    FlagKind.MEANING: rf"""
        -(?:[DUI]|include|imacros|isystem|iquote|idirafter){_VALUE} | -std=[\w+]+(?::\d+)?
        | -ansi | -trigraphs | -f(?:no-)?(?:
            (?:un)?signed-(?:char|bitfields) | short-(?:enums|wchar) | pack-struct(?:=\d+)?
            | wrapv(?:-pointer)? | trapv | strict-overflow | delete-null-pointer-checks | common
            | gnu89-inline | (?:ms|plan9)-extensions | lax-vector-conversions | asm | cond-mismatch
            | dollars-in-identifiers | freestanding | hosted | builtin(?:-\w+)? | permissive
            | single-precision-constant | fast-math | finite-math-only | unsafe-math-optimizations
            | (?:associative|reciprocal|rounding)-math | signed-zeros | math-errno
            | (?:(?:wide-)?exec-charset|input-charset|sso-struct|trivial-auto-var-init)=[\w-]+
        )""",
    FlagKind.TRANSLATION: r"""
        -O\w* | -W[\w=+-]* | -w | -pedantic(?:-errors)? | -pipe
        | -g(?!en-|cc-)[\w=-]* | -m(?!llvm|mlir|odule)[\w.=+-]+  # clang's, which lead to files
        | --param=?[\w-]+=[\w-]+ | -static | -no-pie | -Wl,--(?:gc-sections|(?:no-)?relax)
        | -fno-[\w-]+ | -f(?:
            (?:function|data)-sections | lto(?:=\w+|-partition=\w+)? | fat-lto-objects
            | whole-program | use-linker-plugin | pic | PIC | pie | PIE | visibility=\w+
            | (?:fixed|call-used|call-saved)-\w+ | inline-limit[=-]\d+ | merge-(?:all-)?constants
            | keep-(?:inline-functions|static-\w+) | zero-(?:initialized-in-bss|call-used-regs=\S+)
            | stack-(?:usage|protector[\w-]*) | verbose-asm | ident | (?:max-errors|tabstop)=\d+
            | message-length=\d+ | diagnostics-(?:color(?:=\w+)?|show-[\w-]+) | tls-model=[\w-]+
            | (?:file|debug|macro)-prefix-map=.+ | random-seed=\w+ | analyzer | tree-vectorize
            | opt-info[\w-]*
        )""",
    FlagKind.LINKER: rf"-[LlTuz]{_VALUE} | -no(?:stdlib|startfiles|defaultlibs) | {_VALUE}",
}
# What may be passed on, word by word, to the tool behind each of these.
_PASSED_ON = {
    "-Xpreprocessor": (FlagKind.MEANING, rf"-[DUI]{_VALUE}"),
    "-Xassembler": (
        FlagKind.ASSEMBLER,
        rf"""-m[\w.=+-]+ | -I{_VALUE} | --?defsym={_VALUE} | -g[\w-]* | -W | -L
        | --(?:(?:no-)?warn|fatal-warnings|noexecstack|gdwarf-\d|keep-locals) | {_VALUE}""",
    ),
    "-Xlinker": (
        FlagKind.LINKER,
        rf"""-[LlTuz](?:{_VALUE})? | -O\d | -[()] | --(?:
            (?:no-)?(?:gc-sections|relax|whole-archive|undefined|warn-[\w-]+|fatal-warnings)
            | (?:start|end)-group | print-(?:memory-usage|gc-sections) | allow-multiple-definition
            | wrap | defsym | require-defined | script | library(?:-path)? | sort-(?:common|section)
            | build-id
        )(?:={_VALUE})? | {_VALUE}""",
    ),
}


@dataclass(frozen=True)
class CompilerFlag:
    words: tuple[str, ...]
    """The option, and its value if that stands apart."""
    kind: FlagKind

    def __str__(self) -> str:
        return shlex.join(self.words)


@dataclass(frozen=True)
class Flags:
    items: tuple[CompilerFlag, ...]
    response_files: tuple[Path, ...]

    @property
    def words(self) -> list[str]:
        return [word for flag in self.items for word in flag.words]

    def of(self, *kinds: FlagKind) -> list[CompilerFlag]:
        return [flag for flag in self.items if flag.kind in kinds]


def read_flags(words: Sequence[str], folder: Path, optimisations: Collection[str] = ()) -> Flags:
    """Sort `words` into flags. `optimisations` are the -f options that the compiler lists as such.

    Response files are read here, because no tool reports having read one. So the tools get
    exactly the words that were sorted, and that stand in the cache's keys.
    """
    read: list[Path] = []
    remaining = _expanded(words, folder, read)
    items = []
    for word in remaining:
        takes_a_word = word in _TAKING_A_WORD or word in _PASSED_ON
        if takes_a_word and (value := next(remaining, None)) is None:
            raise InputError(f"The flag {word} lacks its value.", "Write the value after it.")
        group = (word, value or "") if takes_a_word else (word,)
        items.append(CompilerFlag(group, _kind(group, optimisations)))
    return Flags(tuple(items), tuple(read))


def define_flags(configuration: Configuration) -> list[str]:
    """The manifest's defines and those of the parameters."""
    for define in configuration.settings.defines:
        if not re.match(r"\s*[\w$]", define):  # the compiler would take @FILE for more flags
            fault = f'"{define}" does not start with the name of a macro'
            raise mistake(configuration.experiment.manifest_path, ["defines"], fault)
    return [f"-D{define}" for define in configuration.settings.defines]


def _expanded(words: Sequence[str], folder: Path, read: list[Path]) -> Iterator[str]:
    for word in words:
        prefix, *parts = word.split(",")
        if "\0" in word:
            raise InputError(f"The flag {word!r} holds a null character.", "Remove it.")
        if word.startswith("@"):
            yield from _expanded(_response_file(folder / word[1:], read), folder, read)
        elif prefix in _PASSING_ON and any(part.startswith("@") for part in parts):
            for part in _expanded(parts, folder, read):
                yield from (_PASSING_ON[prefix], part)
        else:
            yield word


def _response_file(path: Path, read: list[Path]) -> list[str]:
    read.append(Path(os.path.normpath(path)))
    if len(read) > _MOST_RESPONSE_FILES:
        cause = f"The flags name more than {_MOST_RESPONSE_FILES} response files."
        raise InputError(cause, f"See whether {path.name} names itself.", file=path)
    try:
        return shlex.split(files.read_text(path, limits.MANIFEST.most))
    except ValueError as error:
        cause = f"Cannot read the flags in {path.name}: {str(error).lower()}."
        raise InputError(cause, file=path) from error


def _kind(words: tuple[str, ...], optimisations: Collection[str]) -> FlagKind:
    def fits(pattern: str, text: str) -> bool:
        return re.fullmatch(pattern, text, re.VERBOSE | re.DOTALL) is not None

    if words[0] in _PASSED_ON:
        tool, passed = words[0], list(words[1:])
    else:
        for kind, pattern in _PATTERNS.items():
            if fits(pattern, "".join(words)):
                return kind
        if (named := re.fullmatch(r"(-f[\w-]+=?)[\w:,-]*", words[0])) and named[1] in optimisations:
            return FlagKind.TRANSLATION
        prefix, *passed = re.sub(r"(?<=,-I),|(?<=-defsym),", "=", words[0]).split(",")
        if prefix not in _PASSING_ON:
            return FlagKind.UNKNOWN
        tool = _PASSING_ON[prefix]
    kind, pattern = _PASSED_ON[tool]
    return kind if all(fits(pattern, word) for word in passed) else FlagKind.UNKNOWN
