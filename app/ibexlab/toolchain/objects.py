"""Compiling one source file, through the cache.

The key is the preprocessor's output, which is made anew every time. So no change to a header, an
include path or a macro can go unnoticed, whatever the files' dates say. Where that is not all that
goes into the object, it is made anew too.
"""

from __future__ import annotations

import codecs
import itertools
import os
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from ibexlab.base import cache, files, paths
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.experiment.sources import (
    ASSEMBLY_SUFFIXES,
    CXX_SUFFIXES,
    PRECOMPILED_SUFFIXES,
    read_source,
)
from ibexlab.toolchain import cxx, macro_lines
from ibexlab.toolchain.assembler_inputs import assembler_inputs
from ibexlab.toolchain.bounded import run_compiler, source_date
from ibexlab.toolchain.compiler import Compiler
from ibexlab.toolchain.declarations import bind_buffers
from ibexlab.toolchain.precompiled import read_precompiled

_VERSION = "3"  # raise it when the same text is translated in another way
_OBJECT = "object.o"
_MESSAGES = "messages.txt"
_ATTEMPTS = 5
_READS_OTHER_FILES = re.compile(rb"\.(?:include|incbin)\b", re.IGNORECASE)
_FOR_GNU_AS = re.compile(r"-(?:march=|mabi=|m(?:no-)?relax$|Wa,|I.|g\d?$)")
# The assembler's own macros take no parentheses. The pattern is for files without a preprocessor.
_MARKS_WITH_PARENTHESES = tuple(
    f"-D{mark}(first,second)={mark} first, second" for mark in ("PROACT_NOTE", "PROACT_PUBLIC")
)
_MARK_AS_A_CALL = re.compile(rb'\b(PROACT_(?:NOTE|PUBLIC))\(((?:"[^"]*"|[^"#;/]|/(?!\*))*)\)')
_CLASH_WITH_STANDARD_TYPE = re.compile(
    r"(?:stdint[\w-]*|stddef|_types)\.h:\d+:\d+: note: previous (?:declaration|definition)"
)


class CompileError(Exception):
    def __init__(self, source: Path, output: str) -> None:
        self.source = source
        self.output = output


class _EditedMeanwhileError(Exception):
    pass


class _IncompleteKeyError(Exception):
    """The object depends on more than its key. Carries it out of the entry that it was made in."""

    def __init__(self, folder: Path, read: list[Path]) -> None:
        self.made = {name: (folder / name).read_bytes() for name in (_OBJECT, _MESSAGES)}
        self.read = read


@dataclass(frozen=True)
class Unit:
    source: Path
    object: Path
    messages: str
    dependencies: tuple[Path, ...]


@dataclass(frozen=True)
class UnitCompiler:
    compiler: Compiler
    flags: Sequence[str]
    folder: Path
    """Where relative paths in flags and directives start."""
    prelude_hash: str
    """Of what the assembler reads before each assembly file."""
    progress: Progress
    mark_macros: bool = False
    """See toolchain.macro_lines."""
    reuse: bool = True
    """False where a flag may bring in files of which no tool tells us."""

    def with_flags(self, *more: str) -> UnitCompiler:
        return replace(self, flags=[*self.flags, *more])

    @property
    def optimises_at_link(self) -> bool:
        choices = [flag for flag in self.flags if re.fullmatch("-f(no-)?lto(=.*)?", flag)]
        return bool(choices) and choices[-1] != "-fno-lto"

    def compile(self, source: Path) -> Unit:
        if source.suffix in PRECOMPILED_SUFFIXES:
            abis = [flag.removeprefix("-mabi=") for flag in self.flags if flag.startswith("-mabi=")]
            # A copy, whose path follows from its content like that of any other object.
            content = {source.name: read_precompiled(source, abis[-1])}
            copy = cache.folder_of("objects", content, self.progress) / source.name
            return Unit(source, copy, "", (source,))
        try:
            return self._compile_settled(source)
        except CompileError as error:
            if not _CLASH_WITH_STANDARD_TYPE.search(error.output):
                raise
            # The file has a uint32_t or the like of its own, so it does without proact.h's.
            try:
                return self.with_flags("-DPROACT_OWN_TYPES")._compile_settled(source)
            except CompileError as again:
                raise error if _CLASH_WITH_STANDARD_TYPE.search(again.output) else again from None

    def _compile_settled(self, source: Path) -> Unit:
        for _ in range(_ATTEMPTS):
            try:
                return self._compile(source)
            except _EditedMeanwhileError:
                continue
        cause = f"{source.name}, or a file that it includes, changes each time that it is read."
        raise InputError(cause, "Stop what is writing to it, and build again.", file=source)

    def _compile(self, source: Path) -> Unit:
        text, early_messages, names = self.preprocess(source)
        read = list(dict.fromkeys([source, *self.compiler.users_files(names, self.folder)]))
        reuse, search = self.reuse, self.assembler_path(source)
        if source.suffix in ASSEMBLY_SUFFIXES:
            assembler_inputs(text, search)  # refuses what the assembler would misread
            if self.mark_macros:
                text = macro_lines.mark_macros(text, search)
        elif self.compiler.llvm and _READS_OTHER_FILES.search(text):
            # clang's own assembler does not tell what it reads.
            named = map(str, assembler_inputs(text, search))
            reuse, read = False, [*read, *self.compiler.users_files(named, self.folder)]
        # The text already shows what the defines did, so cells of a sweep can share objects.
        flags = [flag for flag in self.flags if not flag.startswith("-D")]
        key: list[str | bytes] = [_VERSION, self.compiler.fingerprint, self.prelude_hash, text]
        key += [*flags, early_messages, str(reuse), source.suffix]

        def translate_into(folder: Path) -> None:
            more = [file for file in self._translate(source, text, folder) if file not in read]
            if more or not reuse:
                raise _IncompleteKeyError(folder, more)

        try:
            folder = cache.entry("objects", key, translate_into, self.progress)
        except _IncompleteKeyError as outcome:
            folder = cache.folder_of("objects", outcome.made, self.progress)
            read += outcome.read
        messages = early_messages + (folder / _MESSAGES).read_text(encoding="utf-8")
        return Unit(source, folder / _OBJECT, messages, tuple(read))

    def preprocess(self, source: Path) -> tuple[bytes, str, list[str]]:
        """The text, the preprocessor's messages, and the names of all the files that it read."""
        content = read_source(source)
        if source.suffix == ".s":
            name = os.fsencode(source).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
            lines = content.removeprefix(codecs.BOM_UTF8).splitlines()
            lines = [_MARK_AS_A_CALL.sub(rb"\1 \2", line) for line in lines]
            return b"\n".join([b'# 1 "%s"' % name, *lines, b""]), "", []
        with files.scratch_folder() as scratch:
            rule = scratch / "inputs.d"
            listing: list[str | Path] = ["-MD", "-MT", "object", "-MF", rule]
            text, messages = self._run(source, *listing, *self.preprocessing(source))
            return text, messages, _prerequisites(rule)

    def preprocessing(self, source: Path) -> list[str | Path]:
        """What follows `command_for` to preprocess `source`."""
        # Without -dumpbase, a source called @x.c would make GCC read flags from x.c.
        return [*([] if self.compiler.llvm else ["-dumpbase", "source"]), "-E", source]

    def _translate(self, source: Path, text: bytes, into: Path) -> list[Path]:
        """Make the object of `text`, and return the user's files that the assembler read."""
        rule = into / "inputs.d"
        listing = _for_assembler(f"-I{source.parent}", "--MD", rule)
        translate = self._assemble if source.suffix in ASSEMBLY_SUFFIXES else self._translate_c
        (into / _MESSAGES).write_text(translate(source, text, listing, into), encoding="utf-8")
        # The assembler also lists the bare name that the compiler gives it for messages.
        names = [name for name in _prerequisites(rule) if name != source.name]
        return self.compiler.users_files(names, self.folder)

    def _translate_c(
        self, source: Path, text: bytes, listing: Sequence[str | Path], into: Path
    ) -> str:
        """C or C++. Gives the compiler's messages."""
        reads_files, more = _READS_OTHER_FILES.search(text), listing
        if self.compiler.llvm:
            more = [f"-Wa,-I{source.parent}"] if reads_files else []
        if self.optimises_at_link:
            # The assembler would run within the link, where we cannot see what it reads.
            more = [*more, "-fno-lto"] if reads_files else []
        tag = cache.digest([os.path.relpath(source, self.folder)])[:8]
        binding = bind_buffers(text, tag) if source.suffix == ".c" else None
        stand_in = into / "source.i"
        # Given the choice, compile the file itself: its messages then know macros and columns.
        chosen = stand_in if binding and binding.declares else source
        calls = [[*more, "-c", chosen, "-o", into / _OBJECT]]
        if binding:
            stand_in.write_bytes(binding.text)
        if binding and chosen == source:
            dumps = [] if self.compiler.llvm else ["-dumpdir", f"{into}/"]
            calls.append(["-fsyntax-only", "-w", *dumps, stand_in])
        with ThreadPoolExecutor() as pool:
            (_, messages), *_ = pool.map(lambda call: self._run(source, *call), calls)
        if chosen == source and self.preprocess(source)[0] != text:
            raise _EditedMeanwhileError
        stand_in.unlink(missing_ok=True)
        return messages

    def assembler_path(self, source: Path) -> list[Path]:
        """The folders in which .include and .incbin look, in order."""
        pairs = itertools.pairwise([*self.flags, ""])
        named = (flag[2:] or value for flag, value in pairs if flag.startswith("-I"))
        return [self.folder, *(self.folder / name for name in named), source.parent]

    def _assemble(
        self, source: Path, text: bytes, listing: Sequence[str | Path], into: Path
    ) -> str:
        """Gives the assembler's messages."""
        (stand_in := into / "source.s").write_bytes(text)
        more = [*listing, *_for_assembler(paths.RUNTIME / "proact.inc")]
        _, messages = self._with_gnu_as()._run(source, *more, "-c", stand_in, "-o", into / _OBJECT)
        stand_in.unlink()
        return messages

    def _with_gnu_as(self) -> UnitCompiler:
        """So that assembly means the same whichever compiler is chosen."""
        if not self.compiler.llvm:
            return self
        flags: list[str] = []
        for before, flag in itertools.pairwise(["", *self.flags]):
            if before in ("-Xassembler", "-I"):
                flags += [before, flag]
            elif _FOR_GNU_AS.match(flag):
                flags.append(flag)
        return replace(self, compiler=self.compiler.gcc, flags=flags)

    def command_for(self, source: Path) -> list[str | Path]:
        """The compiler and its flags, without what it is to do with `source`."""
        header = (
            ("-include", paths.RUNTIME / "proact.h")
            if source.suffix not in ASSEMBLY_SUFFIXES
            else _MARKS_WITH_PARENTHESES
        )
        # Unlike __DATE__ and __TIME__, this one does not follow SOURCE_DATE_EPOCH by itself.
        stamp = f'-D__TIMESTAMP__="{time.asctime(time.gmtime(source_date()))}"'
        is_cxx = source.suffix in CXX_SUFFIXES
        flags = cxx.flags_for(self.flags, is_cxx=is_cxx, progress=self.progress)
        return [self.compiler.path, *header, "-Wno-builtin-macro-redefined", stamp, *flags]

    def _run(self, source: Path, *arguments: str | Path) -> tuple[bytes, str]:
        command = [*self.command_for(source), *arguments]
        finished = run_compiler(command, source, self.folder, self.progress)
        # The advice knows a missing header by GCC's words for it.
        messages = re.sub(
            r"error: '(.+)' file not found",
            r"error: \1: No such file or directory",
            finished.messages,
        )
        if finished.status:
            raise CompileError(source, messages)
        return finished.stdout, messages


def _for_assembler(*words: str | Path) -> list[str | Path]:
    return [part for word in words for part in ("-Xassembler", word)]


def _prerequisites(rule: Path) -> list[str]:
    """The files in a rule for Make, if a tool has written one."""
    text = os.fsdecode(rule.read_bytes()) if rule.exists() else ""
    words = re.findall(r"(?:\\[ \t]|[^ \t\n])+", text.replace("\\\n", " "))
    return [re.sub(r"\\([ \t#:])", r"\1", word).replace("$$", "$") for word in words[1:]]
