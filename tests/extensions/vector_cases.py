"""Random vector instructions, and a program that runs them alike on the chip and under QEMU.

The instructions are written as text from the specification's syntax, and share nothing with the
unit's decoder.
"""

import random
import struct
import subprocess
from typing import NamedTuple

from ibexlab.base.tools import RISCV_GCC

REGISTER_BYTES = 32 * 16
MEMORY_BYTES = 320
STATE_BYTES = REGISTER_BYTES + MEMORY_BYTES
SCALARS = struct.Struct("<4I")  # a0, vl, vtype, and whether the instruction trapped
QEMU = ["qemu-riscv32", "-cpu", "rv32,Zve32f=true,vlen=128,elen=32,vext_spec=v1.0"]

BINARY = {
    "vxi": "vadd vand vor vxor vsll vsrl vsra vrgather vmseq vmsne vmsleu vmsle",
    "vx": "vsub vminu vmin vmaxu vmax vmul vmulh vmulhu vmulhsu vmsltu vmslt",
    "xi": "vrsub vmsgtu vmsgt vslideup vslidedown",
    "x": "vslide1up vslide1down",
}
UNSIGNED_IMMEDIATE = ("vsll", "vsrl", "vsra", "vrgather", "vslide")
SECOND = {"v": "{vs1}", "x": "a1", "i": "{simm}"}

TEMPLATES = [
    *(
        f"{name}.v{form} {{vd}}, {{vs2}}, "
        + ("{uimm}" if form == "i" and name.startswith(UNSIGNED_IMMEDIATE) else SECOND[form])
        + "{mask}"
        for forms, names in BINARY.items()
        for name in names.split()
        for form in forms
    ),
    *(f"vmerge.v{form}m {{vd}}, {{vs2}}, {second}, v0" for form, second in SECOND.items()),
    *(f"vmv.v.{form} {{vd}}, {second}" for form, second in SECOND.items()),
    *(
        f"vm{logic}.mm {{vd}}, {{vs2}}, {{vs1}}"
        for logic in ("and", "nand", "andn", "xor", "or", "nor", "orn", "xnor")
    ),
    *("vmv.x.s a0, {vs2}", "vmv.s.x {vd}, a1", "vid.v {vd}{mask}"),
    *("vcpop.m a0, {vs2}{mask}", "vfirst.m a0, {vs2}{mask}"),
    *("vmv1r.v {vd}, {vs2}", "vmv2r.v {vd}, {vs2}"),
    *(
        template.replace("BITS", bits).replace("WAY", way)
        for template in (
            "vWAYeBITS.v {vd}, (a3){mask}",
            "vWAYseBITS.v {vd}, (a3), a2{mask}",
            "vWAYuxeiBITS.v {vd}, (a3), {vs2}{mask}",
            "vWAYoxeiBITS.v {vd}, (a3), {vs2}{mask}",
        )
        for way in "ls"
        for bits in ("8", "16", "32")
    ),
    *(f"vl{count}re{bits}.v {{vd}}, (a3)" for count in (1, 2) for bits in (8, 16, 32)),
    *(f"{name}.v {{vd}}, (a3)" for name in ("vs1r", "vs2r", "vlm", "vsm")),
    *("vsetvli a0, {length}, {vtype}", "vsetivli a0, {uimm}, {vtype}", "vsetvl a0, a1, a4"),
    *(f"csrr a0, {name}" for name in ("vl", "vtype", "vlenb", "vstart")),
]


class Case(NamedTuple):
    text: str
    element_bytes: int
    registers: int
    """LMUL."""
    length: int
    scalars: tuple[int, int, int, int]
    """a1, a2, the offset of a3 in memory, and a4."""
    state: bytes
    """All vector registers, and then the memory."""

    @property
    def name(self):
        return self.text.split()[0]

    @property
    def too_large(self):
        """Whether an operand would take more than two registers, which QEMU has and we have not."""
        digits = "".join(filter(str.isdigit, self.name))
        accesses = "(a3)" in self.text and "r" not in self.name and digits
        return bool(accesses) and int(digits) // 8 * self.registers > 2 * self.element_bytes

    def __str__(self):
        setting = f"e{8 * self.element_bytes}, m{self.registers}, length {self.length}"
        return f"{self.text} with {setting}, scalars {[hex(value) for value in self.scalars]}"


def edgy_bytes(rng, count):
    """Often equal, small or at the limits of a signed number, so that comparisons go both ways."""
    kind = rng.randrange(3)
    pool = range(256) if kind else (0, 0, 1, 0x7F, 0x80, 0xFF, 0xFF)
    return bytes(rng.choices(pool, k=count))


def with_indices(state, register, size, limit, rng):
    indices = b"".join(rng.randrange(limit).to_bytes(size, "little") for _ in range(32 // size))
    start = 16 * register
    end = min(start + 32, REGISTER_BYTES)
    return state[:start] + indices[: end - start] + state[end:]


def random_case(template, rng):
    element_bytes, registers = rng.choice([1, 2, 4]), rng.choice([1, 2])
    most = 16 * registers // element_bytes
    # From few registers, so that they overlap; some choices are reserved, and must trap.
    lowest = rng.choice([0, 0, 4, 14, 24])
    vd, vs1, vs2 = (lowest + rng.choice([0, 2, 4, 6, 0, 2, 4, 6, 1, 3]) for _ in range(3))
    if rng.random() < 0.5 and registers == 1:
        vd, vs1, vs2 = (rng.randrange(32) for _ in range(3))
    text = template.format(
        vd=f"v{vd}",
        vs1=f"v{vs1}",
        vs2=f"v{vs2}",
        mask=rng.choice(["", ", v0.t"]),
        simm=rng.randrange(-16, 16),
        uimm=rng.randrange(rng.choice([4, 32])),
        length=rng.choice(["a1", "zero"]),
        vtype=", ".join(
            map(rng.choice, (["e8", "e16", "e32"], ["m1", "m2"], ["ta", "tu"], ["ma", "mu"]))
        ),
    )
    state = edgy_bytes(rng, STATE_BYTES)
    if "xei" in text:
        size = int(text.partition("xei")[2].partition(".")[0]) // 8
        state = with_indices(state, vs2, size, 160, rng)
    elif "vrgather.vv" in text and rng.random() < 0.8:
        state = with_indices(state, vs1, element_bytes, most + 2, rng)
    scalar = rng.choice(
        [
            rng.randrange(most + 2),
            rng.randrange(most) + (1 << rng.randrange(5, 32)),
            int.from_bytes(edgy_bytes(rng, 4), "little"),
        ]
    )
    vtype = rng.randrange(4) << 6 | rng.randrange(3) << 3 | rng.randrange(2)
    scalars = scalar, rng.randrange(-4, 6) % 2**32, 128 + rng.choice([0, 0, 1, 2, 3, 4]), vtype
    length = rng.choice([most, most, rng.randrange(most + 1), rng.randrange(most + 1)])
    return Case(text, element_bytes, registers, length, scalars, state)


def cases_for(seed, each):
    rng = random.Random(seed)
    return [random_case(template, rng) for template in TEMPLATES for _ in range(each)]


def routines(cases):
    """`run_case` takes the number in s1 and the state at s2, and leaves the new state there."""
    moves = "\n".join(
        f"addi t0, s2, {16 * number}; MOVE v{number}, (t0)" for number in range(0, 32, 2)
    )
    each = (
        f"""case_{number}:
        li t0, {case.length}
        vsetvli zero, t0, e{8 * case.element_bytes}, m{case.registers}, tu, mu
        li a1, {case.scalars[0]}; li a2, {case.scalars[1]}; li a4, {case.scalars[3]}
        addi a3, s2, {REGISTER_BYTES + case.scalars[2]}
        {case.text}
        j finish"""
        for number, case in enumerate(cases)
    )
    table = "\n".join(f".word case_{number}" for number in range(len(cases)))
    return f"""
        run_case:
        {moves.replace("MOVE", "vl2re8.v")}
        li a0, 0; li s3, 0
        la t0, table; slli t1, s1, 2; add t0, t0, t1; lw t0, 0(t0)
        jr t0
        {chr(10).join(each)}
        finish:
        {moves.replace("MOVE", "vs2r.v")}
        csrr t0, vl; csrr t1, vtype
        sw a0, {STATE_BYTES}(s2); sw t0, {STATE_BYTES + 4}(s2); sw t1, {STATE_BYTES + 8}(s2)
        sw s3, {STATE_BYTES + 12}(s2)
        ret
        .balign 4
        table:
        {table}
        """


def inputs_of(cases):
    return [case.state + struct.pack("<I", number) for number, case in enumerate(cases)]


def chip_files(cases):
    """A trap sets s3, and goes on after the instruction."""
    source = f""".globl main
        main:
        la t0, trapped; csrw mtvec, t0
        li t0, PROACT_IN; li s2, PROACT_OUT
        lw s1, {STATE_BYTES}(t0)
        .irp part, {", ".join(map(str, range(0, STATE_BYTES, 32)))}
        addi t1, t0, \\part; vl2re8.v v0, (t1); addi t1, s2, \\part; vs2r.v v0, (t1)
        .endr
        mv s4, ra; call run_case
        sw zero, %lo(PROACT_TARGET_PORTS + PROACT_PORT_EXIT)(zero)
        .balign 256
        trapped: csrr s3, mcause; csrr t0, mepc; addi t0, t0, 4; csrw mepc, t0; mret
        {routines(cases)}"""
    return {
        "main.S": source,
        "experiment.toml": f"outputs.output.size = {STATE_BYTES + SCALARS.size}",
    }


def under_qemu(cases, folder):
    """What each case leaves. The handler of SIGILL does what the chip's trap handler does."""
    cases = [case._replace(text="nop") if case.too_large else case for case in cases]
    size = STATE_BYTES + SCALARS.size
    (folder / "oracle.S").write_text(f""".option norelax
        .globl _start
        _start:
        li a0, 4; la a1, action; li a2, 0; li a3, 8; li a7, 134; ecall
        la s2, state
        1: li a0, 0; mv a1, s2; li a2, {STATE_BYTES + 4}; li a7, 63; ecall
        beqz a0, 2f
        lw s1, {STATE_BYTES}(s2); call run_case
        li a0, 1; mv a1, s2; li a2, {size}; li a7, 64; ecall
        j 1b
        2: li a7, 93; ecall
        trapped: lw t0, 160(a2); addi t0, t0, 4; sw t0, 160(a2)  # the PC, in ucontext_t
        li t0, 2; sw t0, 160 + 4 * 19(a2); ret
        {routines(cases)}
        .data
        action: .word trapped, 4, 0, 0, 0  # SA_SIGINFO
        .balign 16
        state: .skip {size}
        """)
    flags = ["-march=rv32imc_zicsr_zve32x", "-mabi=ilp32", "-nostdlib"]
    subprocess.run([RISCV_GCC.find(), *flags, "oracle.S", "-o", "oracle"], cwd=folder, check=True)
    (folder / "cases").write_bytes(b"".join(inputs_of(cases)))
    with (folder / "cases").open("rb") as stream:
        ran = subprocess.run(
            [*QEMU, folder / "oracle"], stdin=stream, capture_output=True, check=True
        )
    return [ran.stdout[start : start + size] for start in range(0, len(ran.stdout), size)]
