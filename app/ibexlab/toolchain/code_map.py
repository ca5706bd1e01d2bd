"""A program's instructions: their text, their kind, and where in the source they come from."""

from __future__ import annotations

import bisect
import contextlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Place
from ibexlab.base.progress import Progress
from ibexlab.base.tools import output_of
from ibexlab.chip.core import Core
from ibexlab.chip.registers import REGISTERS
from ibexlab.experiment.experiment import Configuration
from ibexlab.toolchain import elf, macro_lines
from ibexlab.toolchain.build import build
from ibexlab.toolchain.compiler import binutil
from ibexlab.toolchain.lines import Location, locate_all
from ibexlab.toolchain.macro_lines import MacroLines
from ibexlab.toolchain.program import Program

_LOAD_OF_FUNCT3 = {0: "lb", 1: "lh", 2: "lw", 4: "lbu", 5: "lhu"}
_STORE_OF_FUNCT3 = {0: "sb", 1: "sh", 2: "sw"}
LOADS = tuple(_LOAD_OF_FUNCT3.values())
STORES = tuple(_STORE_OF_FUNCT3.values())

_KINDS = {
    "branch": re.compile(r"b(?:eq|ne|lt|ge|gt|le)[uz]?"),
    "jump": re.compile(r"j|jal|jr|jalr|ret"),
    "mul": re.compile(r"mul\w*"),
    "div": re.compile(r"(?:div|rem)u?"),
    "system": re.compile(r"csr\w*|rd(?:cycle|instret)h?|fence[.\w]*|ecall|ebreak|wfi|mret"),
}
_STANDARD_CRYPTO = re.compile(
    r"ro[rl]|rori|andn|orn|xnor|packh?|zext\.h|b?rev8|(?:un)?zip|"
    r"clmulh?|xperm[48]|(?:aes32|sha\d+|sm[34])\w+"
)
_DISASSEMBLED = re.compile(r"^ *([0-9a-f]+):\t([0-9a-f ]+?) *\t(.+)$", re.MULTILINE)
_CALL = re.compile(r"^jalr? .*?\b([0-9a-f]{6,8}) <")
_SYMBOL = re.compile(r"^([0-9a-f]{8}) (.).....(.) \.text\t([0-9a-f]{8}) +(.+)$", re.MULTILINE)
_ENCODED = re.compile(r"\.(?:word|4byte) 0x([0-9a-f]+)")
_COMMENT = re.compile(r"/\*.*?\*/|(?://|#)[^\n]*", re.DOTALL)
_LABELS = re.compile(r"(?:\s*[\w.$]+:)+")


@dataclass(frozen=True)
class Instruction:
    address: int
    text: str
    kind: str
    """The mnemonic of a load or store; else int, branch, jump, mul, div or system."""
    function: str
    """The innermost, where code is inlined."""
    file: Path | None = None
    line: int | None = None
    macro: tuple[Path, int] | None = None
    """The line in the body of an assembler macro; `line` is then that of the call."""

    @property
    def source_line(self) -> str:
        """The line, with the one in the macro's body beside it."""
        macro = f", macro at {self.macro[0].name}:{self.macro[1]}" if self.macro else ""
        return f"{self.file.name}:{self.line}{macro}" if self.file else "no source"

    @property
    def source(self) -> Place | None:
        return Place(self.file, self.line) if self.file else None

    @property
    def place(self) -> str:
        return f"{self.function} ({self.source_line})"

    def to_json(self) -> dict[str, Any]:
        return {
            "address": self.address,
            "instruction": self.text,
            "function": self.function,
            "file": str(self.file) if self.file else None,
            "line": self.line,
            "macro": self.macro and {"file": str(self.macro[0]), "line": self.macro[1]},
        }


class CodeMap:
    def __init__(self, program: Program, core: Core, macros: MacroLines | None = None) -> None:
        self._encodings = core.encodings
        self._elf = program.elf
        self._macros = macros or MacroLines()
        self._texts: dict[int, str] = {}
        self._starts: list[tuple[int, str]] = []
        if self._elf is not None:
            self._read(self._elf)

    @classmethod
    def of(
        cls, program: Program, configuration: Configuration, core: Core, progress: Progress
    ) -> CodeMap:
        """With the lines of macro bodies, where the program has assembly."""
        progress.step("Reading the program")
        if any(file.suffix in (".S", ".s") for file in program.dependencies):
            with contextlib.suppress(InputError):  # the sources may have been edited since
                marked = build(configuration, core, progress.quiet(), mark_macros=True)
                if marked.elf and marked.image_hash == program.image_hash:
                    marks = elf.section_content(marked.elf, macro_lines.SECTION)
                    return cls(program, core, MacroLines(marks, program.dependencies))
        return cls(program, core)

    @property
    def texts(self) -> Mapping[int, str]:
        """Of all instructions, by address."""
        return self._texts

    def instructions(self, addresses: Iterable[int]) -> dict[int, Instruction]:
        wanted = sorted(set(addresses))
        places = locate_all(self._elf, wanted) if self._elf else [Location()] * len(wanted)
        return {
            address: self._describe(address, place)
            for address, place in zip(wanted, places, strict=True)
        }

    def _describe(self, address: int, place: Location) -> Instruction:
        text = self._texts.get(address, "?")
        function = place.function
        if not place.in_c:
            index = bisect.bisect_right(self._starts, address, key=lambda start: start[0])
            function = self._starts[index - 1][1] if index else function
        found = Instruction(address, text, self._kind(text), function or "?")
        if place.in_library:
            return found
        return replace(found, file=place.file, line=place.line, macro=self._macros.at(address))

    def _kind(self, text: str) -> str:
        """An extension's instructions are each a kind of their own."""
        mnemonic = text.split()[0]
        custom = any(encoding.name == mnemonic for encoding in self._encodings)
        standard = _STANDARD_CRYPTO.fullmatch(mnemonic) or mnemonic.startswith("v")
        return mnemonic if custom or standard else _kind(text)

    def _named(self, text: str) -> str:
        """With the name of an extension's instruction, which objdump shows as a number."""
        encoded = _ENCODED.fullmatch(text)
        word = int(encoded[1], 16) if encoded else 0
        for encoding in self._encodings:
            if encoding.matches(word):
                operands = [REGISTERS[word >> shift & 31] for shift in (7, 15, 20)]
                if encoding.operand_bits:
                    operands.append(str(word >> 25 & encoding.operand_bits))
                return f"{encoding.name} {','.join(operands)}"
        return text

    def _read(self, path: Path) -> None:
        listing = output_of([binutil("objdump"), "--disassemble", "--syms", "--demangle", path])
        for address, _, text in _DISASSEMBLED.findall(listing):
            self._texts[int(address, 16)] = self._named(" ".join(text.split()))
        called = {int(call[1], 16) for text in self._texts.values() if (call := _CALL.match(text))}

        # In assembly any label may start a function: those count that are public, typed or called.
        names: dict[int, str] = {}
        for address, binding, kind, _, name in _SYMBOL.findall(listing):
            start = int(address, 16)
            if name[0] not in ".$" and (binding != "l" or kind == "F" or start in called):
                names.setdefault(start, name)
        unnamed = sorted(called - set(names))
        names |= zip(unnamed, map(_label_before, locate_all(path, unnamed)), strict=True)
        self._starts = sorted(names.items())


def _label_before(place: Location) -> str:
    """A label such as .Lround or 1 leaves no symbol, so its name is taken from the source."""
    if place.in_library or place.file is None:
        return place.function or "?"
    source = files.read_text(place.file, limits.SOURCE_FILE.most)
    bare = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), source)
    for distance, line in enumerate(reversed(bare.split("\n")[: place.line])):
        labels = found[0] if (found := _LABELS.match(line)) else ""
        statement = line.removeprefix(labels).strip()
        if distance and statement and not statement.startswith("."):
            break  # the instruction before, whose labels are not this one's
        if names := [name for name in labels.replace(":", " ").split() if not name.isdecimal()]:
            return names[0]
    return f"{place.file.name}:{place.line}"


def _kind(text: str) -> str:
    if encoded := _ENCODED.fullmatch(text):
        return _kind_of_word(int(encoded[1], 16))
    mnemonic = text.split()[0]
    if mnemonic in LOADS + STORES:
        return mnemonic
    return next((kind for kind, pattern in _KINDS.items() if pattern.fullmatch(mnemonic)), "int")


def _kind_of_word(word: int) -> str:
    """For an instruction that was written as a number, which objdump takes for data."""
    opcode, funct3, funct7 = word & 0x7F, word >> 12 & 7, word >> 25
    if opcode == 0x33 and funct7 == 1:
        return "mul" if funct3 < 4 else "div"
    by_opcode = {
        0x03: _LOAD_OF_FUNCT3.get(funct3),
        0x23: _STORE_OF_FUNCT3.get(funct3),
        0x63: "branch",
        0x67: "jump",
        0x6F: "jump",
        0x0F: "system",
        0x73: "system",
    }
    return by_opcode.get(opcode) or "int"
