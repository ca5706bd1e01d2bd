"""What a program sees: memory, buffers, a clean start, and the random source."""

import hashlib
import itertools
import struct

import pytest

from ibexlab import InputError, Session

ECHO = """#include <string.h>
int main(void) { memcpy(PROACT_OUT, PROACT_IN, proact_input_length()); return 0; }"""


def words(content):
    return [word for (word,) in struct.iter_unpack("<I", content)]


def sfc32(seed):
    """Doty-Humphrey's generator, with his seeding from 64 bits."""
    mask = 0xFFFF_FFFF
    a, b, c = 0, seed & mask, seed >> 32
    for counter in itertools.count(1):
        word = (a + b + counter) & mask
        a, b, c = b ^ b >> 9, 9 * c & mask, ((c << 21 | c >> 11) + word) & mask
        if counter > 12:
            yield word


def test_everything_lies_where_the_contract_says(session_of):
    source = """
    char lone = 7, odd[3] = {1, 2, 3}, other[5], last[1];
    const char table[3] = {4, 5, 6};
    __attribute__((section(".text.table"))) const uint32_t in_code[] = {0x11223344, 0x55667788};
    int main(void) {
        uint32_t *out = (uint32_t *)0x0800F800, sp;
        char local[5];
        __asm__ volatile("mv %0, sp" : "=r"(sp));
        const void *places[] = {PROACT_IN, PROACT_OUT, main, in_code, odd, other, table, local};
        for (int i = 0; i < 8; i++) out[i] = (uintptr_t)places[i];
        out[8] = sp;
        out[9] = *(volatile char *)&lone;
        out[10] = in_code[*(uint8_t *)0x0800F400];
        out[11] = sizeof PROACT_IN + sizeof PROACT_OUT;
        proact_set_output_length(48);
        return 0;
    }"""
    for level in "-O3", "-Os":
        given, taken, main, in_code, *arrays, sp, lone, constant, sizes = words(
            session_of(source, flags=level).run("01").output
        )
        assert (given, taken, sizes) == (0x0800_F400, 0x0800_F800, 2048)
        assert main >> 16 == in_code >> 16 == 0x0010
        assert [(address >> 16, address % 4) for address in arrays] == [(0x0800, 0)] * 4
        assert (sp % 16, lone, constant) == (0, 7, 0x55667788)


@pytest.mark.parametrize("secure_send", [False, True])
def test_every_size_and_byte_value_echoes(session_of, secure_send):
    pattern = bytes(range(256)) * 5
    inputs = [pattern[size % 7 :][:size] for size in (1024, 0, 1, 2, 3, 65, 250, 1023)]
    inputs += [bytes([value]) for value in range(256)]
    results = session_of(ECHO, secure_send=secure_send).run_batch(inputs)
    assert [result.output for result in results] == inputs


def test_one_byte_too_many_is_refused_before_a_target_is_needed(session_of):
    with pytest.raises(InputError, match=r"1024 bytes, but got 1025\.\n.*--chunk"):
        session_of(ECHO, target="nowhere").run(bytes(1025))


def test_an_output_length_beyond_the_buffer_fails_the_run(session_of):
    result = session_of("int main(void) { proact_set_output_length(1025); return 0; }").run()
    assert result.status == "failed"
    assert "1025" in result.error.cause


def test_each_run_starts_clean(session_of):
    source = """
    #include <string.h>
    static int n;
    int initialised = 41;
    uint8_t zeroed[9000];
    int main(void) {
        unsigned left_over = 0;
        for (int i = 0; i < 1024; i++) left_over |= PROACT_OUT[i] | (i ? PROACT_IN[i] : 0);
        for (unsigned i = 0; i < sizeof zeroed; i += 50) left_over |= zeroed[i];
        memset(zeroed, 0xff, sizeof zeroed);
        memset(PROACT_OUT, 0xff, 1024);
        PROACT_OUT[0] = ++n;
        PROACT_OUT[1] = ++initialised;
        PROACT_OUT[2] = left_over;
        proact_set_output_length(3);
        if (PROACT_IN[0] == 1) __builtin_trap();
        while (PROACT_IN[0] == 2) {}
        return 0;
    }"""
    inputs = ["00", "00", "ff" * 1024, "00", "01", "00", "02", "00"]
    results = list(session_of(source, max_cycles=50_000).run_batch(inputs))
    assert [result.status for result in results[4::2]] == ["trap", "timeout"]
    clean = [results[index] for index in (0, 1, 3, 5, 7)]
    assert {result.output for result in clean} == {bytes([1, 42, 0])}
    assert len({result.elapsed_cycles for result in clean}) == 1


def test_registers_start_as_zero(session_of):
    registers = range(5, 32)
    lines = [".globl main", "main:", *(f"or gp, gp, x{n}" for n in registers)]
    lines += ["csrr t0, mscratch", "or gp, gp, t0", "csrw mscratch, sp"]
    lines += [*(f"li x{n}, -1" for n in registers), "mv a0, gp", "li gp, -1", "ret"]
    results = session_of({"main.s": "\n".join(lines)}).run_batch([b"", b""])
    assert [result.exit_code for result in results] == [0, 0]


def test_two_programs_can_take_turns_on_one_chip(make_experiment, simulator):
    source = "uint8_t v[64] = {%d}; int main(void) { return v[PROACT_IN[0]]++; }"
    folders = [make_experiment({"main.c": source % n}, name=str(n)) for n in (0, 9)]
    batches = [Session(folder, target=simulator).run_batch([b""] * 3) for folder in folders]
    assert [(a.exit_code, b.exit_code) for a, b in zip(*batches, strict=True)] == [(0, 9)] * 3


def test_named_fields_are_used_in_place_and_joined_in_order(session_of):
    manifest = """
    [inputs.key]
    size = 3
    example = "010203"
    [inputs.message]
    max_size = 9000
    primary = true
    [outputs.cipher]
    max_size = 9000
    length_of = "message"
    [outputs.tag]
    size = 1
    """
    source = """
    int main(void) {
        for (size_t i = 0; i < proact_input_length(); i++) {
            proact_out.cipher[i] = proact_in.message[i] ^ proact_in.key[i % 3];
            proact_out.tag[0] += proact_in.message[i];
        }
        return 0;
    }"""
    session = session_of({"main.c": source, "experiment.toml": manifest})
    for message in hashlib.shake_128().digest(8999), b"\x05", b"":
        cipher = bytes(byte ^ (index % 3 + 1) for index, byte in enumerate(message))
        result = session.run(message)
        assert result.fields == {"cipher": cipher, "tag": bytes([sum(message) % 256])}
        assert result.output == cipher + result.fields["tag"]
    assert session.run("00", fields={"key": "ff0000"}).output == b"\xff\x00"


RANDOM = """
int main(void) {
    uint32_t *out = (uint32_t *)PROACT_OUT;
    for (int i = 0; i < 8; i++) {
        for (volatile int wait = 0; wait < PROACT_IN[0]; wait++) {}
        out[i] = proact_random();
    }
    Trigger(1); proact_random(); proact_random(); proact_random(); Trigger(0);
    proact_random_bytes(PROACT_OUT + 32, 7);
    proact_set_output_length(40);
    return 0;
}"""


def test_random_words_are_sfc32_and_advance_only_when_read(session_of):
    for result in session_of(RANDOM, seed=5).run_batch(["00", "01", "63"]):
        stream = struct.pack("<13I", *itertools.islice(sfc32(result.run_seed), 13))
        assert result.output == stream[:32] + stream[44:51] + b"\0"
        assert result.cycles == 3 * 2


def test_each_run_has_its_own_seed_and_a_batch_can_be_repeated(session_of):
    def outputs(seed):
        return [result.output for result in session_of(RANDOM, seed=seed).run_batch([b""] * 20)]

    first = outputs(0)
    assert outputs(0) == first
    assert len({*first, *outputs(1)}) == 40
