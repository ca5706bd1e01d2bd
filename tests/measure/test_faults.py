"""Runs that go wrong say why and where, and leave the chip fit for the next."""

import threading

import pytest

from ibexlab import CancelledError, Progress, Session, TargetError, connect
from ibexlab.chip.memory_map import Command
from ibexlab.targets import simulator as simulator_module

FAULTY = """#include <string.h>
#define APART __attribute__((noipa)) void
APART call(void) { __asm__ volatile("ecall"); }
APART illegal(void) { __asm__ volatile(".word 0xffffffff"); }
APART null(void) { PROACT_OUT[0] = **(volatile char **)(PROACT_IN + 4); }
APART wild(void) { *(volatile int *)0x20000000 = 1; }
APART patch(void) { *(volatile int *)patch = 1; }
APART recurse(void) { volatile char frame[64]; frame[0] = 1; recurse(); frame[1] = 1; }
APART huge(void) { volatile char frame[70000]; frame[0] = 1; (void)frame[0]; }
APART jump(void) { ((void (*)(void))0x4000)(); PROACT_OUT[0] = 1; }
APART library(void) { memset((void *)0x30000000, 0, 9 + PROACT_IN[0]); PROACT_OUT[0] = 1; }
APART stop(void) { __builtin_trap(); }
APART spin(void) { for (;;); }
APART doze(void) { __asm__ volatile("wfi; nop; nop"); }
APART crypto(void) { __asm__ volatile(".word 0x22b50533"); }
APART rotate(void) { __asm__ volatile(".word 0x60b55533"); }
APART atomic(void) { __asm__ volatile(".word 0x00b6252f"); }
APART counter(void) { __asm__ volatile("rdtime t0" ::: "t0"); }
APART fine(void) { PROACT_OUT[0] = 42; }
void (*const all[])(void) = {fine, call, illegal, null, wild, patch, recurse, huge, jump, library,
                             stop, spin, doze, crypto, rotate, atomic, counter};
int main(void) { Trigger(1); all[PROACT_IN[0]](); Trigger(0); return 0; }
"""
FAULTS = [
    ("call", "trap", "ecall"),
    ("illegal", "trap", "Illegal instruction 0xffffffff"),
    ("null", "trap", "null pointer"),
    ("wild", "trap", "Store access fault at address 0x20000000"),
    ("patch", "trap", "read-only"),
    ("recurse", "trap", "Stack overflow"),
    ("huge", "trap", "Stack overflow"),
    ("jump", "trap", "a jump to 0x00004000"),
    ("library", "trap", "in memset, called from library"),
    ("stop", "trap", "ebreak"),
    ("spin", "timeout", "--max-cycles"),
    ("doze", "timeout", "limit of 50,000"),
    ("crypto", "trap", "aes32esi of the extension Zkne"),
    ("rotate", "trap", "ror of the extension Zbb"),
    ("atomic", "trap", "extension A"),
    ("counter", "trap", "CSR 0xc01"),
]


def test_each_fault_gives_cause_function_and_line_and_the_next_run_works(session_of):
    session = session_of(FAULTY, max_cycles=50_000)
    healthy = session.run("00")
    for number, (function, status, cause) in enumerate(FAULTS, 1):
        result = session.run(bytes([number]))
        error = result.error
        assert (result.status, result.cycles, result.exit_code) == (status, None, None), function
        assert cause in error.message
        assert (error.function, error.file.name, error.line) == (function, "main.c", number + 2)
        after = session.run("00")
        assert (after.output, after.cycles) == (b"\x2a", healthy.cycles)


def test_a_misaligned_load_shows_two_timings_and_is_named(session_of):
    source = """uint8_t buffer[8];
    int main(void) {
        volatile uint32_t *word = (uint32_t *)(buffer + (PROACT_IN[0] & 1));
        Trigger(1); __asm__ volatile("nop; nop; nop; nop");
        (void)*word;
        Trigger(0);
    }"""
    even, odd = session_of(source).run_batch(["00", "01"])
    assert (odd.cycles - even.cycles, even.warnings) == (1, ())
    assert [(w.line, "misaligned" in w.cause) for w in odd.warnings] == [(5, True)]


def test_the_manifest_sets_the_cycle_limit_and_the_caller_overrides_it(session_of):
    files = {
        "main.c": "int main(void) { for (volatile int i = 0; i < 1000; i++) {} }",
        "experiment.toml": "max_cycles = 2000",
    }
    assert session_of(files).run().status == "timeout"
    assert session_of(files, max_cycles=100_000).run().status == "ok"
    assert session_of(files, max_cycles=1).run().status == "timeout"
    assert session_of({**files, "experiment.toml": ""}).options.max_cycles == 100_000_000


def test_stopping_an_endless_loop_says_where_it_was(session_of):
    def stop_soon(step):
        if step.title == "Running":
            threading.Timer(0.2, progress.cancel).start()

    progress = Progress(stop_soon)
    result = session_of(FAULTY, progress=progress, max_cycles=1 << 50).run("0b")
    assert (result.status, result.cycles, result.error.function) == ("stopped", None, "spin")
    assert session_of(FAULTY).run("00").output == b"\x2a"


@pytest.mark.parametrize("title", ["Compiling", "Linking", "Uploading", "Reading back"])
def test_every_step_can_be_stopped_and_done_again(session_of, title):
    source = f'int main(void) {{ return sizeof "{title}"; }}'
    progress = Progress(lambda step: step.title == title and progress.cancel())
    with pytest.raises(CancelledError):
        session_of(source, progress=progress, secure_send=True).run()
    assert session_of(source).run().exit_code == len(title) + 1


@pytest.mark.parametrize("secure", [False, True])
def test_a_link_that_discards_writes_fails_the_upload(make_experiment, monkeypatch, secure):
    exchange = simulator_module.SimulatorLink.exchange

    def discarding(link, requests, progress):
        if all(request[0] in (Command.WRITE, Command.CLEAR) for request in requests):
            return [bytes(4) for _ in requests]
        return exchange(link, requests, progress)

    folder = make_experiment({"main.c": "int main(void) { return 3; }"})
    with connect("rtl") as target:
        session = Session(folder, target=target, secure_send=secure)
        with monkeypatch.context() as patch:
            patch.setattr(simulator_module.SimulatorLink, "exchange", discarding)
            with pytest.raises(TargetError, match="instead of" if secure else "checksum"):
                session.run()
        assert session.run().exit_code == 3
