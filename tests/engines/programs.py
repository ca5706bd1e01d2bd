"""Seeded random programs, as machine code. They share nothing with the model's decoder.

A program is a list of pieces, and any of them may be left out, which is how a failure is shrunk.
A jump names its target by the number of pieces ahead. Each piece leaves the program able to go on:
the trap handler returns to the instruction after the one that trapped.
"""

import random
import struct
from dataclasses import dataclass, replace
from functools import cached_property

from ibexlab.chip.core import Core
from ibexlab.chip.memory_map import Option, Port, Target

# Registers that the random instructions do not write. x9 is within reach of compressed loads.
DATA, LOOPS, HANDLER, SCRATCH = 9, 29, 30, 31
FREE = [number for number in range(29) if number != DATA]
SHORT = [8, *range(10, 16)]
DATA_WINDOW = 2048  # bytes on either side of where DATA points, all random

OP, OP_IMM, LOAD, STORE, SYSTEM = 0x33, 0x13, 0x03, 0x23, 0x73
MSTATUS, MIE, MTVEC, MSCRATCH, MEPC, MCAUSE = 0x300, 0x304, 0x305, 0x340, 0x341, 0x342
MRET, WFI, DRET, ECALL, EBREAK = 0x30200073, 0x10500073, 0x7B200073, 0x73, 0x100073
CSRS = [
    *(0x300, 0x301, 0x304, 0x306, 0x30A, 0x310, 0x31A, 0x320, 0x323, 0x33F, 0x340, 0x341, 0x342),
    *(0x343, 0x344, 0x7C0, 0x7C1, 0xB00, 0xB02, 0xB03, 0xB80, 0xB82, 0xB9F, 0xF11, 0xF12, 0xF13),
    *(0xF14, 0xF15, 0xC00, 0x7B0, 0x3A0, 0x7A0, 0x747, 0xB01, 0x321, 0xB00, 0xB02, 0x320, 0x300),
]
EDGES = [0, 1, 2, 31, 32, 0x7FFF, 0x8000, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF]


def words(*values):
    return struct.pack(f"<{len(values)}I", *(value & 0xFFFFFFFF for value in values))


def half(value):
    return struct.pack("<H", value)


def i_type(opcode, funct3, rd, rs1, immediate):
    return words(immediate << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode)


def r_type(funct3, funct7, rd, rs1, rs2, opcode=OP):
    return i_type(opcode, funct3, rd, rs1, funct7 << 5 | rs2)


def store(funct3, rs1, rs2, offset):
    return i_type(STORE, funct3, offset & 31, rs1, offset & ~31 | rs2)


def scattered(value, places):
    """`places` names the bit of `value` for each bit of the result, from the highest down."""
    return sum((value >> at & 1) << n for n, at in enumerate(reversed(places)) if at is not None)


def branch(funct3, rs1, rs2, offset):
    places = [12, *range(10, 4, -1), *[None] * 13, 4, 3, 2, 1, 11, *[None] * 7]
    return words(scattered(offset, places) | rs2 << 20 | rs1 << 15 | funct3 << 12 | 0x63)


def jal(rd, offset):
    places = [20, *range(10, 0, -1), 11, *range(19, 11, -1), *[None] * 12]
    return words(scattered(offset, places) | rd << 7 | 0x6F)


def short_jump(link, offset):
    places = [11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5, None, None]
    return half((1 if link else 5) << 13 | scattered(offset, places) | 1)


def short_branch(unequal, rs1, offset):
    places = [8, 4, 3, None, None, None, 7, 6, 2, 1, 5, None, None]
    return half((6 + unequal) << 13 | rs1 - 8 << 7 | scattered(offset, places) | 1)


def constant(rd, value):
    upper = (value + 0x800) & 0xFFFFF000
    return words(upper | rd << 7 | 0x37) + i_type(OP_IMM, 0, rd, rd, value & 0xFFF)


def csr(funct3, rd, number, rs1=0):
    return i_type(SYSTEM, funct3, rd, rs1, number)


def port(which, value=0):
    return store(2, 0, value, Target.PORTS + which)


def here(rd):
    return words(rd << 7 | 0x17)


def resume_at(rd, ahead):
    """Eight bytes that put into `rd` the address `ahead` bytes after them."""
    return here(rd) + i_type(OP_IMM, 0, rd, rd, 8 + ahead)


# Goes on at HANDLER if that is set, else after the instruction, whose length it reads from memory.
# It stays in machine mode after an ecall, so that programs come back from user mode.
TRAP_HANDLER = b"".join(
    [
        csr(2, SCRATCH, 0x343),
        store(2, DATA, SCRATCH, -4),
        csr(2, SCRATCH, MCAUSE),
        store(2, DATA, SCRATCH, -8),
        i_type(OP_IMM, 0, SCRATCH, SCRATCH, -8),
        branch(1, SCRATCH, 0, 16),
        constant(SCRATCH, 0x1800),
        csr(2, 0, MSTATUS, SCRATCH),
        branch(1, HANDLER, 0, 32),
        csr(2, HANDLER, MEPC),
        i_type(LOAD, 4, SCRATCH, HANDLER, 0),
        i_type(OP_IMM, 0, SCRATCH, SCRATCH, 1),
        i_type(OP_IMM, 7, SCRATCH, SCRATCH, 3),
        i_type(OP_IMM, 0, HANDLER, HANDLER, 2),
        branch(1, SCRATCH, 0, 8),
        i_type(OP_IMM, 0, HANDLER, HANDLER, 2),
        csr(1, 0, MEPC, HANDLER),
        i_type(OP_IMM, 0, HANDLER, 0, 0),
        words(MRET),
    ]
)


@dataclass(frozen=True)
class Jump:
    """Forwards, over `skip` pieces. `encode` takes the distance from its own first byte."""

    size: int
    skip: int
    encode: object


@dataclass(frozen=True)
class Program:
    seed: int
    core: Core
    registers: tuple
    pieces: tuple
    last_bytes: bytes
    """At the very end of code memory, which some pieces jump to."""
    options: int

    @property
    def data_offset(self):
        return self.registers[DATA] - Target.DATA - DATA_WINDOW

    @cached_property
    def data(self):
        return random.Random(self.seed).randbytes(2 * DATA_WINDOW)

    @cached_property
    def prologue(self):
        """Sets all that has no reset: the registers, and what the load bus holds."""
        start = TRAP_HANDLER.ljust(Target.ENTRY - Target.CODE, b"\0")
        values = (constant(number, value) for number, value in enumerate(self.registers) if number)
        return start + b"".join(values) + i_type(LOAD, 2, 0, DATA, 0) + port(Port.TRIGGER_ON)

    @property
    def body(self):
        sizes = [piece.size if isinstance(piece, Jump) else len(piece) for piece in self.pieces]
        return b"".join(
            piece.encode(sum(sizes[at : at + 1 + piece.skip])) if isinstance(piece, Jump) else piece
            for at, piece in enumerate(self.pieces)
        )

    @cached_property
    def code(self):
        """It ends by storing every register, so that memory shows them."""
        saves = b"".join(store(2, DATA, number, 4 * number) for number in range(32))
        return self.prologue + self.body + port(Port.TRIGGER_OFF) + saves + port(Port.EXIT, 10)

    def without(self, start, end):
        return replace(self, pieces=self.pieces[:start] + self.pieces[end:])


class Generator:
    def __init__(self, seed, core):
        self.seed, self.core, self.rng = seed, core, random.Random(seed)

    def program(self):
        rng, core = self.rng, self.core
        kinds = {
            self.arithmetic: 24,
            self.compressed: 14,
            self.multiplication: 8,
            self.access: 14,
            self.jump: 16,
            self.loop: 3,
            self.set_register: 5,
            self.csr_access: 4,
            self.system: 2,
            self.any_bits: 3,
            self.far_access: 3,
            self.port_access: 2,
            self.wild_jump: 1,
            self.move_stack: 1,
            self.extension: 14 * bool(core.extension_names),
        }
        # Some kinds are left out of each program, so that the others meet more often.
        weights = [weight * rng.choice([0, 1, 1, 1, 4]) for weight in kinds.values()]
        weights[0] += 1
        makers = rng.choices(list(kinds), weights, k=rng.randint(10, 120))
        registers = [self.value() for _ in range(32)]
        registers[DATA] = Target.DATA + rng.randrange(DATA_WINDOW, core.data_bytes - DATA_WINDOW, 4)
        registers[HANDLER] = 0
        options = rng.choice([0, 0, Option.HIGH_STACK.value, Option.ZERO_RANDOM.value])
        last = rng.choice([half(1), half(0x13), half(0), short_branch(0, 8, 2), half(0x9002)])
        pieces = tuple(make() for make in makers)
        return Program(self.seed, core, tuple(registers), pieces, half(1) + last, options)

    def value(self):
        rng = self.rng
        return rng.choice(
            [rng.choice(EDGES), rng.getrandbits(32), rng.getrandbits(32), rng.getrandbits(9)]
        )

    def rd(self):
        return self.rng.choice(FREE)

    def rs(self):
        return self.rng.randrange(32)

    def set_register(self):
        return constant(self.rd(), self.value())

    def arithmetic(self):
        rng, funct3 = self.rng, self.rng.randrange(8)
        alternative = 0x20 * rng.getrandbits(1)
        form = rng.randrange(8)
        if form < 4:
            return r_type(funct3, alternative * (funct3 in (0, 5)), self.rd(), self.rs(), self.rs())
        if form == 4:
            return words(rng.getrandbits(20) << 12 | self.rd() << 7 | rng.choice([0x37, 0x17]))
        if funct3 in (1, 5):
            return r_type(
                funct3, alternative * (funct3 == 5), self.rd(), self.rs(), self.rs(), OP_IMM
            )
        return i_type(OP_IMM, funct3, self.rd(), self.rs(), rng.getrandbits(12))

    def multiplication(self):
        return r_type(self.rng.randrange(8), 1, self.rd(), self.rs(), self.rs())

    def compressed(self):
        """Any 16 bits, reserved ones too, that neither jump nor write a register which is kept."""
        while True:
            bits = self.rng.getrandbits(16)
            quadrant, funct3, rd = bits & 3, bits >> 13, bits >> 7 & 31
            if quadrant == 0:
                if funct3 in (2, 6) and self.rng.randrange(4):
                    bits = bits & ~0x380 | DATA - 8 << 7
                rd = 8 + (bits >> 2 & 7)
            elif quadrant == 1 and funct3 == 4:
                rd = 8 + (rd & 7)
            jumps = (quadrant == 1 and funct3 in (1, 5, 6, 7)) or bits & 0xE07F == 0x8002
            if quadrant != 3 and not jumps and rd in FREE:
                return half(bits)

    def load_or_store(self, base, offset):
        if self.rng.getrandbits(1):
            return i_type(LOAD, self.rng.choice([0, 1, 2, 2, 4, 5]), self.rd(), base, offset)
        return store(self.rng.randrange(3), base, self.rs(), offset)

    def access(self):
        offset = self.rng.randrange(-DATA_WINDOW, DATA_WINDOW - 4)
        return self.load_or_store(DATA, offset & self.rng.choice([~3, ~3, ~0]))

    def far_access(self):
        """Around the ends of each memory."""
        core = self.core
        ends = [Target.CODE, Target.CODE + core.code_bytes, Target.ENTRY, 0, Target.HIGH_DATA]
        ends += [Target.DATA, Target.DATA + core.data_bytes, Target.RUNTIME, Target.IN]
        base = constant(SCRATCH, self.rng.choice(ends))
        return base + self.load_or_store(SCRATCH, self.rng.randint(-5, 4))

    def port_access(self):
        rng = self.rng
        form = rng.randrange(10)
        if form < 3:
            return i_type(LOAD, 2, self.rd(), 0, Target.PORTS + Port.RANDOM)
        if form < 6:
            between = b"".join(self.arithmetic() for _ in range(rng.randrange(3)))
            return (port(Port.TRIGGER_OFF) + between + port(Port.TRIGGER_ON)) * rng.choice(
                [1, 1, 9]
            )
        if form == 6:
            return port(Port.TRIGGER_ON)
        if form == 7 and rng.randrange(4) == 0:  # an early end, perhaps in half of a split store
            ending = rng.choice([Port.EXIT, Port.TRAP]) + rng.randint(-3, 3)
            return store(rng.randrange(3), 0, self.rs(), Target.PORTS + ending)
        offset = rng.choice([rng.randint(-4, 8), rng.randint(-4, 8), rng.randint(-4, 33)])
        return self.load_or_store(0, Target.PORTS + offset)

    def move_stack(self):
        top = Target.DATA + self.core.data_bytes
        places = [top, top - 64, Target.HIGH_DATA, Target.HIGH_DATA - 16, Target.CODE, Target.DATA]
        return constant(2, self.rng.choice(places)) + self.access() + constant(2, top - 16)

    def jump(self):
        rng, rd, rs1, rs2 = self.rng, self.rd(), self.rs(), self.rs()
        funct3, short, flag = rng.choice([0, 1, 4, 5, 6, 7]), rng.choice(SHORT), rng.getrandbits(1)
        skipped = self.any_word() if flag else words(rng.getrandbits(32))  # data, after a branch
        size, encode = rng.choice(
            [
                (4, lambda distance: branch(funct3, rs1, rs2, distance)),
                (4, lambda distance: branch(funct3, rs1, rs2, distance)),
                (4, lambda distance: branch(0, rs1, rs1, distance)),
                (8, lambda distance: branch(0, rs1, rs1, distance) + skipped),
                (2, lambda distance: short_branch(flag, short, distance)),
                (4, lambda distance: jal(rd, distance)),
                (2, lambda distance: short_jump(flag, distance)),
                (8, lambda distance: here(SCRATCH) + i_type(0x67, 0, rd, SCRATCH, distance + flag)),
                (10, lambda distance: resume_at(SCRATCH, distance - 8) + half(0x8F82 | flag << 12)),
            ]
        )
        return Jump(size, rng.randrange(3), encode)

    def loop(self):
        makers = [self.arithmetic, self.compressed, self.access, self.multiplication]
        body = b"".join(self.rng.choice(makers)() for _ in range(self.rng.randrange(5)))
        body += i_type(OP_IMM, 0, LOOPS, LOOPS, -1)
        start = i_type(OP_IMM, 0, LOOPS, 0, self.rng.randint(1, 6))
        return start + body + branch(1, LOOPS, 0, -len(body))

    def wild_jump(self):
        """To the end of code memory, or outside it. The handler comes back."""
        end = Target.CODE + self.core.code_bytes
        target = self.rng.choice(
            [end - 4, end - 2, end, end + 2, Target.CODE - 2, 0, Target.DATA + 130]
        )
        jump = constant(SCRATCH, target) + i_type(0x67, 0, self.rd(), SCRATCH, 0)
        return resume_at(HANDLER, len(jump)) + jump

    def csr_access(self):
        rng = self.rng
        number = rng.choice(CSRS) if rng.randrange(8) else rng.getrandbits(12)
        if number == MTVEC:
            return csr(2, self.rd(), MTVEC)
        change = csr(rng.randrange(1, 8), self.rd(), number, rng.choice([0, self.rs(), self.rs()]))
        return change + csr(2, self.rd(), number)

    def system(self):
        rng = self.rng
        form = rng.randrange(40)
        if form == 0:
            return words(WFI)
        if form < 10:  # to user mode or not, as mstatus happens to say
            return resume_at(SCRATCH, 8) + csr(1, 0, MEPC, SCRATCH) + words(MRET)
        if form < 14:
            trap = constant(SCRATCH, Target.CODE + rng.getrandbits(8)) + csr(
                1, self.rd(), MTVEC, SCRATCH
            )
            return trap + words(EBREAK)
        if form < 24:  # fence and fence.i, whose other fields are ignored
            return words(rng.getrandbits(32) & ~0x607F | 0x0F)
        return rng.choice([words(ECALL), words(ECALL), words(EBREAK), words(DRET), half(0x9002)])

    def any_word(self):
        """An opcode of Ibex's or an extension's, with anything in the other fields."""
        rng = self.rng
        opcodes = [OP, OP, OP_IMM, LOAD, STORE, SYSTEM, 0x0F, 0x63, 0x67, 0x6F, 0x37, 0x17]
        opcode = rng.choice([*opcodes, 0x0B, 0x2B, 0x5B, 0x7B, rng.getrandbits(5) << 2 | 3])
        funct7 = rng.choice([0, 1, 0x20, rng.getrandbits(7), 1 << rng.randrange(7)])
        return r_type(rng.randrange(8), funct7, self.rd(), self.rs(), self.rs(), opcode)

    def any_bits(self):
        while True:
            (bits,) = struct.unpack("<I", piece := self.any_word())
            opcode, funct3 = bits & 0x7F, bits >> 12 & 7
            jumps = {0x6F: True, 0x67: funct3 == 0, 0x63: funct3 not in (2, 3)}.get(opcode)
            if not jumps and bits >> 20 != MTVEC:
                return piece

    def extension(self):
        rng = self.rng
        own = [
            (e.opcode, e.funct3, e.funct7 | rng.getrandbits(7) & e.operand_bits, None)
            for e in self.core.encodings
        ]
        opcode, funct3, funct7, rs2 = rng.choice([*STANDARD_ENCODINGS, *own, *own])
        rs2 = self.rs() if rs2 is None else rs2
        return r_type(funct3, funct7, self.rd(), self.rs(), rs2, opcode)


# From the scalar cryptography specification: opcode, funct3, funct7, and rs2 where it is fixed.
STANDARD_ENCODINGS = [
    *((OP, funct3, 0x20, None) for funct3 in (4, 6, 7)),  # xnor, orn, andn
    *((OP, funct3, 0x30, None) for funct3 in (1, 5)),  # rol, ror
    *((OP, funct3, 0x04, None) for funct3 in (4, 7)),  # pack, packh
    *((OP, funct3, 0x05, None) for funct3 in (1, 3)),  # clmul, clmulh
    *((OP, funct3, 0x14, None) for funct3 in (2, 4)),  # xperm4, xperm8
    (OP_IMM, 5, 0x30, None),  # rori
    *((OP_IMM, 5, 0x34, rs2) for rs2 in (7, 24)),  # brev8, rev8
    *((OP_IMM, funct3, 0x04, 15) for funct3 in (1, 5)),  # zip, unzip
    *((OP_IMM, 1, 0x08, rs2) for rs2 in (0, 1, 2, 3, 8, 9)),  # sha256*, sm3*
    *((OP, 0, funct7, None) for funct7 in (0x28, 0x29, 0x2A, 0x2B, 0x2E, 0x2F)),  # sha512*
    *(  # aes32*, sm4*
        (OP, 0, byte << 5 | funct5, None)
        for byte in range(4)
        for funct5 in (0x11, 0x13, 0x15, 0x17, 0x18, 0x1A)
    ),
]


def random_program(seed, core):
    return Generator(seed, core).program()
