"""What every target must do. No test here knows which one it has."""

import contextlib
import random
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

from fake_pynq import pynq_board  # noqa: F401
from ibexlab import InputError, Progress, Session, TimingPlan, connect
from ibexlab.measure.selfcheck import selfcheck
from ibexlab.measure.timing.engine import time_runs
from ibexlab.measure.verify import verify
from ibexlab.targets.serial import link as serial_link
from serial_boards import emulated_board
from targets.clock_gates import BOARD_GATES, simulator_with_gate

ECHO = """#include <string.h>
int main(void) {
    Trigger(1);
    memcpy(PROACT_OUT, PROACT_IN, proact_input_length());
    Trigger(0);
}"""

# The first byte chooses how the run ends.
ENDINGS = """int main(void) {
    Trigger(1);
    if (PROACT_IN[0] == 1) __asm__ volatile("ecall");
    if (PROACT_IN[0] == 2) *(volatile int *)16 = 0;
    if (PROACT_IN[0] == 3) for (;;);
    PROACT_OUT[0] = 42;
    Trigger(0);
    return PROACT_IN[0];
}"""

EVERY_EFFECT = """#include <stdio.h>
int main(void) {
    static int runs;
    for (int i = 0; i < 18; i++) {
        Trigger(1);
        PROACT_OUT[i] = proact_random() / PROACT_IN[i] + ++runs;
        Trigger(0);
    }
    puts("done");
    proact_set_output_length(18);
}"""

LARGE_FIELDS = {
    "experiment.toml": """format = 1
        [inputs.message]
        size = 9001
        [outputs.reversed]
        size = 9001""",
    "main.c": """int main(void) {
        for (int i = 0; i < 9001; i++) proact_out.reversed[i] = proact_in.message[9000 - i];
    }""",
}

# The chip's own limit, since every clock of every bit is simulated. test_serial.py has real rates.
FASTEST_BAUD = 6_250_000
GATES = [pytest.param(name, marks=pytest.mark.slow) for name in BOARD_GATES]


@pytest.fixture(scope="module", params=["model", "rtl", "serial", "pynq", *GATES])
def target(request):
    if request.param in BOARD_GATES:
        with simulator_with_gate(request.param) as simulator:
            yield simulator
        return
    with contextlib.ExitStack() as stack:
        address = request.param
        if request.param == "serial":
            address = f"serial:{stack.enter_context(emulated_board()).port}"
            stack.enter_context(mock.patch.object(serial_link, "_RATES", [FASTEST_BAUD]))
        elif request.param == "pynq":
            address = request.getfixturevalue("pynq_board").address
        yield stack.enter_context(connect(address))


@pytest.fixture
def sent(target, monkeypatch):
    """The requests that go to the chip."""
    requests, exchange = [], target._link.exchange

    def record(batch, progress):
        requests.extend(batch)
        return exchange(batch, progress)

    monkeypatch.setattr(target._link, "exchange", record)
    return requests


def test_identity(target, simulator):
    found = target.identity
    assert (found.clock_hz, found.code_bytes, found.data_bytes) == (50_000_000, 65536, 65536)
    assert found.design_hash == simulator.identity.design_hash


@pytest.mark.slow
def test_every_value_echoes_at_every_length(target, session_of):
    values = bytes(range(256)) * 5
    inputs = [b"", *(bytes([value]) for value in range(256))]
    inputs += [values[start : start + 65] for start in range(0, 256, 65)]
    inputs += [values[:250], values[250:500], values[:1024]]
    results = session_of(ECHO, target=target).run_batch(inputs)
    assert [result.output for result in results] == inputs


def test_too_long_an_input_is_refused_before_anything_is_sent(target, session_of, sent):
    with pytest.raises(InputError, match="up to 1024 bytes, but got 1025"):
        session_of(ECHO, target=target).run(bytes(1025))
    assert not sent


def test_fields_longer_than_a_packet(target, session_of, sent):
    message = random.Random(1).randbytes(9001)
    assert session_of(LARGE_FIELDS, target=target).run(message).output == message[::-1]
    assert max(map(len, sent)) <= target._link.packet_bytes


def test_a_batch_gives_in_order_what_the_simulator_gives(target, session_of):
    inputs = [bytes(index) + random.Random(index).randbytes(18 - index) for index in range(12)]

    def observed(**where):
        results = session_of(EVERY_EFFECT, seed=7, **where).run_batch(inputs)
        return [(r.inputs, r.output, r.cycles, r.windows, r.log, r.stack_bytes) for r in results]

    found = observed(target=target)
    assert found == observed()
    assert len({row[2] for row in found}) == len(inputs), "so that a mix-up would show"


def test_each_ending_has_its_cause_and_the_next_run_works(target, session_of):
    session = session_of(ENDINGS, target=target, max_cycles=5000)
    results = list(session.run_batch(["01", "00", "02", "00", "03", "00", "04", "00"]))
    endings = [(r.status, r.exit_code, r.error.line) for r in results[::2]]
    assert endings == [
        ("trap", None, 3),
        ("trap", None, 4),
        ("timeout", None, 5),
        ("failed", 4, None),
    ]
    assert {(r.status, r.output) for r in results[1::2]} == {("ok", b"\x2a")}
    assert [r.cycles for r in results[0:6:2]] == [None] * 3


@pytest.mark.slow
def test_stop_ends_an_endless_run_and_the_next_works(target, session_of):
    session = session_of(ENDINGS, target=target, max_cycles=10**15)
    assert session.run("00").status == "ok"
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(session.run, "03")
        with contextlib.suppress(TimeoutError):
            running.result(1)
        session.progress.cancel()
        assert (running.result().status, running.result().cycles) == ("stopped", None)
    session.progress = Progress()
    assert session.run("00").output == b"\x2a"


def test_secure_send_finds_what_it_wrote(target, session_of):
    steps = set()
    progress = Progress(lambda step: steps.add(step.title))
    session = session_of(ECHO, target=target, secure_send=True, progress=progress)
    assert session.run("c0db").output == b"\xc0\xdb"
    assert "Reading back" in steps


@pytest.mark.slow
def test_selfcheck(target):
    outcomes = selfcheck(target, Progress())
    assert [outcome for outcome in outcomes if not outcome.ok] == []
    assert {"link", "memory", "timer", "trap", "aes", "parity"} < {o.name for o in outcomes}


def test_parity(target):
    outcome = verify(Session("aes", target=target), random=5, parity=True)
    assert (outcome.passed, outcome.failed) == (5, 0)


@pytest.mark.parametrize(("version", "line"), [("leaking", 7), ("repaired", None)])
def test_time(target, version, line):
    session = Session("timing-leaks", parameters={"VERSION": version}, target=target)
    timing = time_runs(session, TimingPlan(runs=20, jobs=2))
    assert (len(timing.trials), timing.constant, timing.faults) == (20, line is None, 0)
    assert (timing.divergence and timing.divergence.instruction.line) == line
