"""Every extension instruction on the RTL, against QEMU or a model written from its paper."""

import functools
import random
import struct
import subprocess

import pytest
from Crypto.Cipher import AES

import ibexlab
from ibexlab.base.tools import RISCV_GCC
from ibexlab.measure.profile import profile
from ibexlab.measure.selfcheck import selfcheck

EVERYTHING = "ibex+zkn+zks+xascon+xaes+xaddr"
TWO_REGISTERS = """ror rol andn orn xnor pack packh clmul clmulh xperm4 xperm8 sha512sum0r
    sha512sum1r sha512sig0l sha512sig0h sha512sig1l sha512sig1h"""
ONE_REGISTER = "brev8 rev8 zip unzip sha256sum0 sha256sum1 sha256sig0 sha256sig1 sm3p0 sm3p1"
BYTE_SELECT = "aes32esi aes32esmi aes32dsi aes32dsmi sm4ed sm4ks"
STANDARD = [
    *(f"{name} a0, a1, a2" for name in TWO_REGISTERS.split()),
    *(f"{name} a0, a1" for name in ONE_REGISTER.split()),
    *(f"{name} a0, a1, a2, {byte}" for name in BYTE_SELECT.split() for byte in range(4)),
    *(f"rori a0, a1, {bits}" for bits in range(32)),
]


@pytest.fixture(scope="module")
def extended():
    with ibexlab.connect("rtl", core=EVERYTHING) as target:
        yield target


def operands(count):
    """Every byte value in every place, indices that are in range for xperm, and random words."""
    rng = random.Random(7)
    pairs = [(byte * 0x01010101, byte * 0x01010101) for byte in range(256)]
    pairs += [(rng.getrandbits(32), rng.getrandbits(32) & 0x07030703) for _ in range(50)]
    return pairs + [(rng.getrandbits(32), rng.getrandbits(32)) for _ in range(count)]


def body(instructions):
    """From the two words at a3, one word for each instruction at a4. a0 starts as the second."""
    steps = (f"mv a0, a2; {text}; sw a0, {4 * i}(a4)" for i, text in enumerate(instructions))
    return "\n".join(["lw a1, 0(a3); lw a2, 4(a3)", *steps])


def on_chip(session_of, target, instructions, pairs):
    source = f"""#include "proact_extensions.h"
        .globl main
        main: li a3, PROACT_IN; li a4, PROACT_OUT
        TRIGGER_ON
        {body(instructions)}
        TRIGGER_OFF
        li a0, 0; ret"""
    manifest = f"outputs.output.size = {4 * len(instructions)}"
    files = {"main.S": source, "experiment.toml": manifest}
    session = session_of(files, core=EVERYTHING, target=target)
    results = list(session.run_batch(struct.pack("<2I", *pair) for pair in pairs))
    # Two loads; then a move, the instruction and a store each.
    assert {result.cycles for result in results} == {4 + (1 + 1 + 2) * len(instructions)}
    return [struct.unpack(f"<{len(instructions)}I", result.output) for result in results]


@pytest.mark.slow
def test_the_standard_instructions_agree_with_qemu(session_of, extended, tmp_path):
    pairs, size = operands(300), 4 * len(STANDARD)
    (tmp_path / "oracle.S").write_text(f""".option norelax
        .globl _start
        _start: addi sp, sp, -1024
        1: li a0, 0; mv a1, sp; li a2, 8; li a7, 63; ecall
        beqz a0, 2f
        mv a3, sp; mv a4, sp
        {body(STANDARD)}
        li a0, 1; mv a1, sp; li a2, {size}; li a7, 64; ecall
        j 1b
        2: li a7, 93; ecall
        """)
    flags = ["-march=rv32imc_zbkb_zbkc_zbkx_zkne_zknd_zknh_zksed_zksh", "-mabi=ilp32", "-nostdlib"]
    subprocess.run([RISCV_GCC.find(), *flags, "oracle.S", "-o", "oracle"], cwd=tmp_path, check=True)
    (tmp_path / "pairs").write_bytes(b"".join(struct.pack("<2I", *pair) for pair in pairs))
    with (tmp_path / "pairs").open("rb") as stream:
        qemu = ["qemu-riscv32", "-cpu", "rv32,zkn=true,zks=true", tmp_path / "oracle"]
        expected = subprocess.run(qemu, stdin=stream, capture_output=True, check=True).stdout

    rows = struct.iter_unpack(f"<{len(STANDARD)}I", expected)
    for ours, theirs in zip(on_chip(session_of, extended, STANDARD, pairs), rows, strict=True):
        assert dict(zip(STANDARD, ours, strict=True)) == dict(zip(STANDARD, theirs, strict=True))


def sigma(low, high, index):
    word = high << 32 | low
    first, second = [(19, 28), (61, 39), (1, 6), (10, 17), (7, 41)][index]
    twice = word << 64 | word
    return (word ^ twice >> first ^ twice >> second) % 2**64


def test_xascon(session_of, extended):
    halves = [(half, index) for half in ("lo", "hi") for index in range(5)]
    instructions = [f"ascon.sigma.{half} a0, a1, a2, {index}" for half, index in halves]
    pairs = operands(50)
    for pair, row in zip(pairs, on_chip(session_of, extended, instructions, pairs), strict=True):
        assert row == tuple(
            sigma(*pair, i) >> 32 * (half == "hi") & 0xFFFFFFFF for half, i in halves
        )


def test_xaddr(session_of, extended):
    forms = [(byte, scale) for byte in range(4) for scale in (1, 2, 4)]
    instructions = [f"xaddr a0, a1, a2, {byte}, {scale}" for byte, scale in forms]
    pairs = operands(50)
    rows = on_chip(session_of, extended, instructions, pairs)
    for (base, word), row in zip(pairs, rows, strict=True):
        indices = word.to_bytes(4, "little")
        assert row == tuple((base + scale * indices[byte]) % 2**32 for byte, scale in forms)


def test_xaddr_in_c_scales_by_the_tables_type(session_of, extended):
    source = """#include "proact_extensions.h"
    static const uint16_t halves[256] = {[7] = 300};
    static const uint32_t words[256] = {[9] = 70000};
    int main(void) {
        PROACT_IN[200] = 5;
        return *xaddr(halves, 0x07c80900, 3) + *xaddr(words, 0x07c80900, 1) +
               *xaddr(PROACT_IN, 0x07c80900, 2);
    }"""
    assert session_of(source, core=EVERYTHING, target=extended).run().exit_code == 70305


@functools.cache
def times(a, b):
    product = 0
    for bit in range(8):
        product ^= a * (b >> bit & 1)
        a = a << 1 ^ 0x11B * (a >> 7)
    return product


def sbox_of(byte):
    inverse = next((other for other in range(256) if times(byte, other) == 1), 0)
    twice = inverse << 8 | inverse
    return (inverse ^ twice >> 4 ^ twice >> 5 ^ twice >> 6 ^ twice >> 7) & 0xFF ^ 0x63


def mixed(column, inverse):
    factors = (14, 11, 13, 9) if inverse else (2, 3, 1, 1)
    rows = [[times(column[(row + i) % 4], factors[i]) for i in range(4)] for row in range(4)]
    return [a ^ b ^ c ^ d for a, b, c, d in rows]


def test_xaes(session_of, extended):
    forward = [sbox_of(byte) for byte in range(256)]
    boxes = forward, [forward.index(byte) for byte in range(256)]

    def sub(column, inverse, rotation=0):
        return [boxes[inverse][column[(row + rotation) % 4]] for row in range(4)]

    def put(column, row, byte):
        return [*column[:row], byte, *column[row + 1 :]]

    def model(a, b):
        woven, halves = [a[0], b[1], a[2], b[3]], a[:2] + b[2:]
        yield "sbox4r a0, a1, a2", sub(woven, 0, 1)
        for inverse, prefix in enumerate(["", "i"]):
            yield f"{prefix}sbox4s a0, a1, a2", sub(woven, inverse)
            yield f"{prefix}mixcol4s a0, a1, a2", mixed(halves, inverse)
            yield f"mixcol4 a0, a1, {inverse}", mixed(a, inverse)
            for to in range(4):
                yield f"sbox4 a0, a1, {to}, {inverse}", sub(a, inverse, to)
                yield f"mixcol a0, a1, {to}, {inverse}", put(b, to, mixed(a, inverse)[to])
                for source in range(4):
                    yield (
                        f"sbox a0, a1, {to}, {source}, {inverse}",
                        put(b, to, boxes[inverse][a[source]]),
                    )

    assert mixed([0xDB, 0x13, 0x53, 0x45], 0) == [0x8E, 0x4D, 0xA1, 0xBC]  # FIPS 197's example
    instructions, pairs = [text for text, _ in model(bytes(4), bytes(4))], operands(50)
    for pair, row in zip(pairs, on_chip(session_of, extended, instructions, pairs), strict=True):
        expected = model(*(word.to_bytes(4, "little") for word in pair))
        assert {
            text: list(word.to_bytes(4, "little"))
            for text, word in zip(instructions, row, strict=True)
        } == dict(expected)


@pytest.mark.slow
def test_base_instructions_cost_the_same_as_on_the_plain_core(extended):
    assert all(outcome.ok for outcome in selfcheck(extended, ibexlab.Progress()))
    result = ibexlab.run("aes", core=EVERYTHING, target=extended)
    assert result.windows == ibexlab.run("aes").windows
    assert result.output == AES.new(result.inputs["key"], AES.MODE_ECB).encrypt(
        result.inputs["data"]
    )


def test_the_usual_c_builds_and_instructions_have_their_names_in_a_profile(session_of, extended):
    source = """#include <string.h>
    #include "proact_extensions.h"
    int main(void) {
        struct { uint64_t a, b; uint32_t more[20]; } one, two;
        memcpy(&one, PROACT_IN, sizeof one);
        PROACT_PIN(one.more[0]);
        two = one;
        uint32_t word;
        __asm__ volatile("csrr %0, mcycle" : "=r"(word));
        Trigger(1);
        PROACT_PIN(word);
        __asm__("aes32esi %0, %0, %0, 0" : "+r"(word));
        word = ascon_sigma_hi(xaes_sbox4s(word, word), word, 3);
        PROACT_PIN(word);
        Trigger(0);
        return two.a / two.b;
    }"""
    found = profile(
        session_of(source, core=EVERYTHING, target=extended), struct.pack("<2Q", 2**40, 2**35)
    )
    assert found.result.exit_code == 32
    assert {"aes32esi", "sbox4s", "ascon.sigma.hi"} <= set(found.kinds)


def test_encodings_beside_the_extensions_stay_illegal(session_of, extended):
    words = 0x0A00702B, 0x0000302B, 0x0800002B, 0x0000700B, 0x4000000B, 0x0000005B
    lines = (f"addi t1, t1, -1; bgez t1, 1f; .4byte {word}; ret; 1:" for word in words)
    source = "\n".join([".globl main; main: li t1, PROACT_IN; lbu t1, 0(t1)", *lines])
    session = session_of({"main.S": source}, core=EVERYTHING, target=extended)
    for index in range(len(words)):  # the input chooses one of them
        result = session.run(bytes([index]))
        assert (result.status, result.error.line) == ("trap", 2 + index)
