"""Compiling one source file, through the cache.

The key is the preprocessor's output, which is made anew every time. So no change to a header, an
include path or a macro can go unnoticed, whatever the files' dates say.
"""

from __future__ import annotations

import codecs
import os
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ibexlab import cache, paths
from ibexlab.progress import Progress
from ibexlab.toolchain import encodings, macro_lines
from ibexlab.toolchain.bounded import run_compiler
from ibexlab.toolchain.compiler import Compiler
from ibexlab.toolchain.declarations import bind_buffers

_VERSION = "2"  # raise it when the same text is translated in another way
_OBJECT = "object.o"
_MESSAGES = "messages.txt"
_OWN_FILE = re.compile(rb'^# \d+ "([^<].*[^/])"(?: [12])?$', re.MULTILINE)  # 3 marks system headers
_READS_OTHER_FILES = re.compile(rb"\.(?:include|incbin)\b", re.IGNORECASE)


class CompileError(Exception):
    def __init__(self, source: Path, output: str) -> None:
        self.source = source
        self.output = output


class _EditedMeanwhileError(Exception):
    pass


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

    def compile(self, source: Path) -> Unit:
        while True:
            try:
                return self._compile(source)
            except _EditedMeanwhileError:
                continue

    def _compile(self, source: Path) -> Unit:
        text = self._preprocess(source)
        named = [os.fsdecode(re.sub(rb"\\(.)", rb"\1", name)) for name in _OWN_FILE.findall(text)]
        include_dirs = [self.folder / flag[2:] for flag in self.flags if flag.startswith("-I")]
        search = [self.folder, *include_dirs, source.parent]
        if source.suffix != ".c":
            encodings.check_assembler_includes(text, search)
            if self.mark_macros:
                text = macro_lines.mark_macros(text, search)
        # The text already shows what the defines did, so cells of a sweep can share objects.
        flags = [flag for flag in self.flags if not flag.startswith("-D")]
        key: list[str | bytes] = [_VERSION, self.compiler.fingerprint, self.prelude_hash, text]
        key += flags

        if _READS_OTHER_FILES.search(text):
            # Only the assembler knows what else it reads, so it has to run first.
            with tempfile.TemporaryDirectory(prefix="ibexlab-") as scratch:
                named += self._assemble_listing_inputs(source, text, Path(scratch))
                made = {name: Path(scratch, name).read_bytes() for name in (_OBJECT, _MESSAGES)}
            folder = cache.folder_of("objects", made, self.progress)
        else:
            folder = cache.entry(
                "objects", key, lambda into: self._translate(source, text, into), self.progress
            )

        found = [Path(os.path.normpath(self.folder / name)) for name in dict.fromkeys(named)]
        ours = (paths.RUNTIME, paths.cache_dir())
        dependencies = [f for f in found if f.is_file() and not any(map(f.is_relative_to, ours))]
        messages = (folder / _MESSAGES).read_text(encoding="utf-8")
        return Unit(source, folder / _OBJECT, messages, tuple(dependencies))

    def _preprocess(self, source: Path) -> bytes:
        content = encodings.read_source(source)
        if source.suffix != ".s":
            return self._gcc(source, "-E", source)[0]
        name = os.fsencode(source).replace(b"\\", b"\\\\").replace(b'"', b'\\"')
        lines = content.removeprefix(codecs.BOM_UTF8).splitlines()
        return b"\n".join([b'# 1 "%s"' % name, *lines, b""])

    def _translate(self, source: Path, text: bytes, into: Path, *more: str | Path) -> None:
        """Make the object of `text`, which is `source` preprocessed."""
        binding = None
        if source.suffix == ".c":
            binding = bind_buffers(text, cache.digest([os.path.relpath(source, self.folder)])[:8])
            stand_in = into / "source.i"
            # Given the choice, compile the file itself: its messages then know macros and columns.
            chosen = stand_in if binding and binding.declares else source
        else:
            chosen = stand_in = into / "source.s"
            more = (*more, "-Xassembler", paths.RUNTIME / "proact.inc")
        stand_in.write_bytes(binding.text if binding else text)
        more = (*more, "-Xassembler", f"-I{source.parent}")
        messages = self._gcc(source, *more, "-c", chosen, "-o", into / _OBJECT)[1]
        if chosen == source and binding:
            self._gcc(source, "-fsyntax-only", "-w", stand_in)
        if chosen == source and self._preprocess(source) != text:
            raise _EditedMeanwhileError
        stand_in.unlink(missing_ok=True)
        (into / _MESSAGES).write_text(messages, encoding="utf-8")

    def _assemble_listing_inputs(self, source: Path, text: bytes, into: Path) -> list[str]:
        rule = into / "inputs.d"
        self._translate(source, text, into, "-Xassembler", "--MD", "-Xassembler", rule)
        words = re.findall(r"(?:\\[^\n]|[^\s\\])+", os.fsdecode(rule.read_bytes()))
        return [re.sub(r"\\(.)", r"\1", word).replace("$$", "$") for word in words[1:]]

    def _gcc(self, source: Path, *arguments: str | Path) -> tuple[bytes, str]:
        header = ("-include", paths.RUNTIME / "proact.h") if source.suffix == ".c" else ()
        command = [self.compiler.path, *header, *self.flags, *arguments]
        finished = run_compiler(command, source, self.folder, self.progress)
        if finished.status:
            raise CompileError(source, finished.messages)
        return finished.stdout, finished.messages
