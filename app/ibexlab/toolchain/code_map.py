"""A program's instructions: their text, their kind, and where in the source they come from."""

from __future__ import annotations

import bisect
import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ibexlab.base import files, limits
from ibexlab.base.errors import InputError
from ibexlab.base.presentation import Place, place_json
from ibexlab.base.progress import Progress
from ibexlab.base.tools import output_of
from ibexlab.chip.core import Core
from ibexlab.chip.registers import REGISTERS
from ibexlab.experiment.experiment import Configuration
from ibexlab.experiment.sources import ASSEMBLY_SUFFIXES
from ibexlab.toolchain import elf, macro_lines
from ibexlab.toolchain.build import build
from ibexlab.toolchain.compiler import binutil
from ibexlab.toolchain.lines import Location, inlined_frames, innermost_own, locate_all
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
_ENCODED = re.compile(r"\.(?:word|4byte|insn 4,) 0x([0-9a-f]+)")  # it varies with objdump's age
_PIECE = re.compile(r"\.(?:part|cold)\b")  # GCC's names for what it has split off a function
_COMMENT = re.compile(r"/\*.*?\*/|(?://|#)[^\n]*", re.DOTALL)
_LABELS = re.compile(r"(?:\s*[\w.$]+:)+")


class Routine(NamedTuple):
    """A function or an assembler macro. Those of one name count as one."""

    name: str
    is_macro: bool = False


class InlinedFrame(NamedTuple):
    scope: Routine
    place: Place | None
    """The line within it: of the instruction, or of the call that leads to the next frame."""

    def to_json(self) -> dict[str, Any]:
        name, is_macro = self.scope
        return {"name": name, "macro": is_macro, **place_json(*self.place or (None, None))}


class Jump(NamedTuple):
    links: bool
    """Whether it leaves a return address, in whichever register."""
    register: int | None
    """The one that holds its target, if any."""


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
    frames: tuple[InlinedFrame, ...] = field(default=(), compare=False, repr=False)
    """The function whose code it is, then each inlined function or macro that it comes through."""

    @property
    def source_line(self) -> str:
        """The line, with the one in the macro's body beside it."""
        macro = f", macro at {self.macro[0].name}:{self.macro[1]}" if self.macro else ""
        return f"{self.file.name}:{self.line}{macro}" if self.file else "no source"

    @property
    def short_text(self) -> str:
        """Without the disassembler's comment."""
        return self.text.partition(" # ")[0]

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
            **place_json(self.file, self.line),
            "macro": self.macro and place_json(*self.macro),
        }


class CodeMap:
    def __init__(self, program: Program, core: Core, macros: MacroLines | None = None) -> None:
        self._encodings = core.encodings
        self._elf = program.elf
        self.macros = macros or MacroLines()
        self._texts: dict[int, str] = {}
        self._starts: list[tuple[int, str]] = []
        self.sizes: dict[int, int] = {}
        """The bytes of each instruction, in order of address."""
        self.jumps: dict[int, Jump] = {}
        if self._elf is not None:
            self._read(self._elf)

    @classmethod
    def of(
        cls, program: Program, configuration: Configuration, core: Core, progress: Progress
    ) -> CodeMap:
        """With the lines of macro bodies, where the program has assembly."""
        progress.step("Reading the program")
        if any(file.suffix in ASSEMBLY_SUFFIXES for file in program.dependencies):
            with contextlib.suppress(InputError):  # the sources may have been edited since
                marked = build(configuration, progress.quiet(), mark_macros=True)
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
        chains = inlined_frames(self._elf, wanted) if self._elf else [[Location()]] * len(wanted)
        return {
            address: self._describe(address, chain)
            for address, chain in zip(wanted, chains, strict=True)
        }

    def symbol_at(self, address: int) -> tuple[int, str | None]:
        """Where the function that holds `address` starts, and its symbol."""
        index = bisect.bisect_right(self._starts, address, key=lambda start: start[0])
        return self._starts[index - 1] if index else (0, None)

    def is_entry(self, address: int) -> bool:
        """Whether a function starts there, and not only a piece of one."""
        start, name = self.symbol_at(address)
        return start == address and not _PIECE.search(name or "")

    def call_before(self, address: int) -> int | None:
        """The call that returns to `address`, if there is one."""
        for size in 2, 4:
            jump = self.jumps.get(address - size)
            if jump and jump.links and self.sizes[address - size] == size:
                return address - size
        return None

    def _describe(self, address: int, chain: Sequence[Location]) -> Instruction:
        text, place = self._texts.get(address, "?"), innermost_own(chain)
        *inlined, outermost = chain
        frames = [_frame(outermost), *(_frame(f) for f in reversed(inlined) if not f.in_library)]
        if not place.in_c and (label := self.symbol_at(address)[1]):
            frames[0] = frames[0]._replace(scope=Routine(label))
        function = frames[-1].scope.name
        if place.in_library:
            return Instruction(address, text, self._kind(text), function, frames=tuple(frames))
        macros = self.macros.at(address)
        frames += [
            InlinedFrame(Routine(m.name, is_macro=True), Place(m.file, m.line)) for m in macros
        ]
        body = (macros[-1].file, macros[-1].line) if macros else None
        return Instruction(
            address, text, self._kind(text), function, place.file, place.line, body, tuple(frames)
        )

    def _kind(self, text: str) -> str:
        """An extension's instructions are each a kind of their own."""
        mnemonic = text.split()[0]
        custom = any(encoding.name == mnemonic for encoding in self._encodings)
        standard = _STANDARD_CRYPTO.fullmatch(mnemonic) or mnemonic.startswith("v")
        return mnemonic if custom or standard else _kind(text)

    def _named(self, text: str) -> str:
        """With the name of an extension's instruction, which objdump shows as a number."""
        if not (encoded := _ENCODED.fullmatch(text)):
            return text
        word = int(encoded[1], 16)
        for encoding in self._encodings:
            if encoding.matches(word):
                operands = [REGISTERS[word >> shift & 31] for shift in (7, 15, 20)]
                if encoding.operand_bits:
                    operands.append(str(word >> 25 & encoding.operand_bits))
                return f"{encoding.name} {','.join(operands)}"
        return text

    def _read(self, path: Path) -> None:
        listing = output_of([binutil("objdump"), "--disassemble", "--syms", "--demangle", path])
        for digits, encoding, text in _DISASSEMBLED.findall(listing):
            address, word = int(digits, 16), encoding.replace(" ", "")
            self._texts[address] = self._named(" ".join(text.split()))
            self.sizes[address] = len(word) // 2
            if jump := _jump(int(word, 16)):
                self.jumps[address] = jump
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


def _frame(place: Location) -> InlinedFrame:
    file = None if place.in_library else place.file
    return InlinedFrame(Routine(place.function or "?"), Place(file, place.line) if file else None)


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


def _jump(word: int) -> Jump | None:
    """From the bits, since a jump may have been written as a number."""
    links, base = bool(word >> 7 & 31), word >> 15 & 31
    if word & 0x7F in (0x67, 0x6F):  # jalr, jal
        return Jump(links, base if word & 0x7F == 0x67 else None)
    if word & 0x6003 == 0x2001:  # c.jal, c.j
        return Jump(not word & 0x8000, None)
    if word & 0xE07F == 0x8002 and word >> 7 & 31:  # c.jalr, c.jr
        return Jump(bool(word & 0x1000), word >> 7 & 31)
    return None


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
