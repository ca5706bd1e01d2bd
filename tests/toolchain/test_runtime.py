"""The C library and the run-time, as cipher code uses them."""

import struct

import pytest


@pytest.mark.parametrize("flags", ["-O0", "-O3", "-Os", "-flto"])
def test_strings_wide_division_csrs_and_struct_copies(session_of, flags):
    source = """
    #include <string.h>
    struct pair { uint64_t a, b; char text[100]; };
    int main(void) {
        struct pair given = {.text = "abc"};
        memcpy(&given, PROACT_IN, 16);
        volatile struct pair copy = given;
        uint32_t before, after;
        __asm__ volatile("csrr %0, mcycle; nop; csrr %1, mcycle" : "=r"(before), "=r"(after));
        memmove(given.text + 1, given.text, 4);
        uint64_t out[] = {copy.a / copy.b, copy.a % copy.b, after - before,
                          strlen(given.text), !strcmp(given.text, "aabc"), copy.b * 0.5};
        memcpy(PROACT_OUT, out, sizeof out);
        proact_set_output_length(sizeof out);
        return 0;
    }"""
    a, b = 0xFEDC_BA98_7654_3210, 0x1_2345_6788
    output = session_of(source, flags=flags).run(struct.pack("<QQ", a, b)).output
    assert struct.unpack("<6Q", output) == (*divmod(a, b), 2, 4, 1, b // 2)


def test_memcpy_and_memset_at_every_alignment(session_of):
    source = """
    #include <string.h>
    int main(void) {
        const uint8_t to = PROACT_IN[0], from = PROACT_IN[1], length = PROACT_IN[2];
        return memcpy(PROACT_OUT + to, PROACT_IN + 4 + from, length) != PROACT_OUT + to ||
               memset(PROACT_OUT + 80 + to, 0x1a5, length) != PROACT_OUT + 80 + to;
    }"""
    lengths = [*range(9), 31, 32, 33, 35, 36, 63, 64, 71]
    cases = [(to, start, n) for to in range(4) for start in range(4) for n in lengths]
    pattern = bytes(range(1, 157))
    results = session_of(source, flags="-fno-builtin").run_batch(
        bytes([*case, 0]) + pattern for case in cases
    )
    for (to, start, n), result in zip(cases, results, strict=True):
        halves = (bytes(to) + part for part in (pattern[start : start + n], b"\xa5" * n))
        assert result.output == b"".join(half.ljust(80, b"\0") for half in halves), (to, start, n)
        assert result.status == "ok"


def test_memcpy_and_memset_go_by_words(session_of):
    source = """
    #include <string.h>
    int main(void) {
        Trigger(1); memset(PROACT_OUT, 1, proact_input_length()); Trigger(0);
        Trigger(1); memcpy(PROACT_OUT, PROACT_IN, proact_input_length()); Trigger(0);
    }"""
    fill, copy = session_of(source).run(bytes(1024)).windows
    assert 256 * 2 < fill.cycles < 750
    assert 256 * 4 < copy.cycles < 1300


def test_a_program_may_bring_its_own_memcpy(session_of):
    files = {
        "main.c": "#include <string.h>\n"
        "int main(void) { memcpy(PROACT_OUT, PROACT_IN, proact_input_length()); }",
        "own.c": "void *memcpy(void *d, const void *s, size_t n) { *(char *)d = 9; return d; }",
    }
    assert session_of(files).run("01").output == b"\x09"


def test_malloc_serves_until_the_heap_is_full_and_says_so(session_of):
    source = """
    #include <errno.h>
    #include <stdlib.h>
    #include <string.h>
    int main(void) {
        const size_t size = 1000 * PROACT_IN[0];
        volatile char *a = malloc(size), *b = calloc(size, 1);
        if (!a || !b) return errno == ENOMEM ? 7 : 8;
        memset((char *)a, 1, size);
        const int wrong = b[0] || b[size - 1] || (uintptr_t)a % 8;
        free((char *)a);
        return wrong;
    }"""
    fits, too_much = session_of(source).run_batch(["03", "0a"])
    assert (fits.exit_code, too_much.exit_code) == (0, 7)
    assert "heap of 8192 bytes ran out" in too_much.warnings[0].cause
    larger = session_of({"main.c": source, "experiment.toml": "heap = 32768"})
    assert larger.run("0a").exit_code == 0


@pytest.mark.parametrize("storage", ["", "_Thread_local"])
def test_errno_shares_its_place_with_no_variable(session_of, storage):
    source = f"""
    #include <errno.h>
    volatile {storage} int initialised = 3;
    volatile int zeroed;
    int main(void) {{
        extern char __init_array_start[]; /* where initialised data begins */
        const int at_start = errno;
        *(volatile int *)&errno = -1;
        return at_start || zeroed || initialised != 3 || (char *)&errno >= __init_array_start;
    }}"""
    assert session_of(source).run().exit_code == 0


def test_every_way_to_end_gives_its_status(session_of):
    source = """#include <assert.h>
    #include <stdlib.h>
    int main(void) {
        const int how = PROACT_IN[0];
        PROACT_OUT[0] = 0xaa;
        if (how == 1) exit(0);
        if (how == 2) exit(256);
        if (how == 3) abort();
        assert(how != 4);
        return how == 5 ? -1 : 0;
    }"""
    results = list(session_of(source).run_batch(bytes([how]) for how in range(6)))
    assert [result.exit_code for result in results] == [0, 0, 256, 134, 134, -1]
    assert [result.status for result in results] == ["ok"] * 2 + ["failed"] * 4
    assert {result.output for result in results} == {b"\xaa"}
    aborted, asserted = results[3].error, results[4].error
    assert ("abort()" in aborted.cause, aborted.line) == (True, 8)
    assert ("how != 4" in asserted.cause, asserted.line) == (True, 9)
    assert results[4].log == "main.c:9: assertion failed: how != 4\n"


def test_constructors_and_exit_handlers_run(session_of):
    source = """
    #include <stdlib.h>
    __attribute__((constructor)) static void before(void) { PROACT_OUT[0] = 1; }
    __attribute__((destructor)) static void last(void) { PROACT_OUT[3] = PROACT_OUT[2] + 1; }
    static void after(void) { PROACT_OUT[2] = PROACT_OUT[1] + 1; }
    int main(void) { PROACT_OUT[1] = PROACT_OUT[0] + 1; return atexit(after); }"""
    assert session_of(source).run(bytes(4)).output == bytes([1, 2, 3, 4])


def test_printf_fills_the_log_and_marks_where_it_is_cut(session_of):
    source = r"""
    #include <stdio.h>
    int main(void) {
        if (!PROACT_IN[0]) {
            printf("%d %02x %s %llu %.2f é\n", -5, 10, "text", 1ull << 40, 2.5);
            fputs("error", stderr);
        }
        for (int i = 0; i < 8 * PROACT_IN[0]; i++) putchar('x');
        return 0;
    }"""
    formats, cut, full, short = session_of(source).run_batch(["00", "81", "80", "01"])
    assert formats.log == "-5 0a text 1099511627776 2.50 é\nerror"
    assert cut.log == "x" * 1024 + (
        "\n[log cut: 8 more bytes did not fit; log_bytes in experiment.toml gives more]\n"
    )
    assert (full.log, short.log, cut.output) == ("x" * 1024, "x" * 8, b"\0")


def test_52_kb_of_stack_and_what_the_heap_takes_of_it(session_of):
    source = """
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) {
        volatile uint8_t big[52 * 1024];
        big[0] = big[sizeof big - 1] = 4;
        printf("%d %d", big[0] + big[sizeof big - 1], ALLOCATE && malloc(PROACT_IN[0]));
        return 0;
    }"""
    result = session_of(source, flags="-DALLOCATE=0").run()
    assert (result.status, result.log) == ("ok", "8 0")
    assert 52 * 1024 < result.stack_bytes < 53 * 1024
    assert "heap = 8192" in session_of(source, flags="-DALLOCATE=1").run("10").error.remedy
    smaller_heap = session_of({"experiment.toml": "heap = 4096"}, flags="-DALLOCATE=1")
    assert smaller_heap.run("10").log == "8 1"


def test_position_independent_code_runs(session_of):
    source = """.option pic; .globl main, value
    main: TRIGGER_ON; la a0, value; lbu a0, 0(a0); TRIGGER_OFF
        li a1, PROACT_OUT; sb a0, 0(a1); li a0, 0; ret
    .data; value: .byte 7
    """
    result = session_of({"main.S": source}).run(b"\0")
    assert (result.output, result.cycles) == (b"\7", 5)  # auipc, and two loads


def test_thread_local_data_of_both_kinds_links_without_a_warning(session_of):
    source = """_Thread_local int five = 5, zero __attribute__((aligned(64)));
    int main(void) { zero += 2; PROACT_OUT[0] = five + zero; }"""
    result = session_of(source).run(b"\0")
    assert (result.output, result.warnings) == (b"\7", ())


def test_the_manifest_makes_the_log_larger(session_of):
    source = """#include <stdio.h>
        int main(void) {
            for (int i = 0; i < PROACT_IN[0] * 100; i++) putchar('a' + i % 26);
            PROACT_OUT[0] = 1;
            return 0;
        }"""
    session = session_of({"main.c": source, "experiment.toml": "log_bytes = 5000"})
    letters = "".join(chr(ord("a") + i % 26) for i in range(5000))
    short, full, cut = session.run_batch([bytes([1]), bytes([50]), bytes([51])])
    assert (short.log, full.log, full.status, full.output) == (letters[:100], letters, "ok", b"\1")
    assert cut.log.startswith(letters + "\n[log cut: 100 more bytes")
