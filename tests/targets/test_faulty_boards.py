"""Selfcheck and parity can fail, and no host takes another's program for its own."""

import contextlib
import struct
from dataclasses import replace

import pytest

from calling import ibexlab
from ibexlab import CancelledError, InputError, Progress, Session, Target, TargetError, connect
from ibexlab.chip.core import Core
from ibexlab.chip.identity import Identity
from ibexlab.chip.memory_map import Command
from ibexlab.cli import boards
from ibexlab.measure.parity import difference
from ibexlab.measure.result import Window
from ibexlab.measure.selfcheck import selfcheck
from ibexlab.measure.verify import verify
from ibexlab.targets.link import Link
from ibexlab.targets.mailbox import Mailbox
from ibexlab.targets.serial.emulated import EmulatedBoard
from ibexlab.targets.simulator import SimulatorLink
from serial_boards import serving

HUNDRED_CYCLES = """int main(void) {
    Trigger(1);
    __asm__ volatile(".rept 100; addi t0, t0, 1; .endr" ::: "t0");
    Trigger(0);
    PROACT_OUT[0] = 0xa5;
    proact_set_output_length(1);
}"""


class FaultyLink(Link):
    """Passes each request through `to_chip`, and each response through `from_chip`."""

    def __init__(self, to_chip=bytes, from_chip=bytes):
        self._sound = SimulatorLink(Core(), None, Progress())
        self.identity = self._sound.identity
        self._to_chip, self._from_chip = to_chip, from_chip

    def exchange(self, requests, progress):
        responses = self._sound.exchange(list(map(self._to_chip, requests)), progress)
        return list(map(self._from_chip, responses))

    def close(self):
        self._sound.close()


def faulty(**faults):
    return Target("serial:faulty", FaultyLink(**faults))


def discard_uploads(request):
    is_upload = request.startswith(struct.pack("<I", Command.WRITE))
    return request[:12] + bytes(len(request) - 12) if is_upload else request


def count_one_too_many(response):
    return response.replace(struct.pack("<Q", 100), struct.pack("<Q", 101))


def flip_a_byte(response):
    return response.replace(b"\xf0\xf1\xf2", b"\xf0\x71\xf2")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("faults", "failing", "detail"),
    [
        ({"to_chip": discard_uploads}, "link memory timer trap aes parity", "The upload failed"),
        ({"from_chip": flip_a_byte}, "link parity", "250 bytes did not come back"),
        ({"from_chip": count_one_too_many}, "timer parity", "100 addi took 101 cycles, not 100"),
    ],
)
def test_selfcheck_names_what_is_wrong(faults, failing, detail, monkeypatch):
    monkeypatch.setattr(boards, "connect", lambda *_, **__: faulty(**faults))
    status, report, _ = ibexlab("selfcheck", "--json")
    failed = [check for check in report["checks"] if not check["ok"]]
    assert (status, report["ok"]) == (1, False)
    assert [check["name"] for check in failed] == failing.split()
    assert detail in failed[0]["detail"]
    assert report["verdict"].endswith(f"failed: {', '.join(failing.split())}.")


def test_selfcheck_reports_each_check_as_it_ends_and_can_be_stopped(simulator):
    progress, seen = Progress(), []
    with pytest.raises(CancelledError):
        selfcheck(simulator, progress, lambda outcome: (seen.append(outcome), progress.cancel()))
    assert [outcome.name for outcome in seen] == ["identity"]


@pytest.mark.parametrize(
    ("from_chip", "message"),
    [
        (count_one_too_many, "window 1 is 101 on the target, and 100 on the RTL"),
        (lambda r: r.replace(b"\xa5\0\0\0", b"\xa4\0\0\0"), "output differs"),
    ],
)
def test_parity_fails_on_other_cycles_or_output(session_of, from_chip, message):
    with faulty(from_chip=from_chip) as target:
        outcome = verify(session_of(HUNDRED_CYCLES, target=target), random=3, parity=True)
    assert (outcome.ok, outcome.passed, outcome.failed) == (False, 0, 3)
    assert message in outcome.failures[0].message


def test_parity_says_when_the_simulator_is_the_only_judge(session_of):
    with faulty() as target:
        outcome = verify(session_of(HUNDRED_CYCLES, target=target), random=3, parity=True)
    assert outcome.ok
    assert "only against the RTL" in outcome.source
    with pytest.raises(InputError, match="compared with itself"):
        verify(session_of(HUNDRED_CYCLES), random=3, parity=True)


def test_equal_crashes_and_equal_wrong_outputs_do_not_pass(session_of, tmp_path):
    vectors = tmp_path / "vectors.csv"
    vectors.write_text("input,output\n00,a5\n01,a6\n")
    with faulty() as target:
        wrong = verify(session_of(HUNDRED_CYCLES, target=target), vectors=vectors, parity=True)
        crashing = session_of('int main(void) { __asm__("ecall"); }', target=target)
        crashed = verify(crashing, random=2, parity=True)
    assert (wrong.passed, wrong.failed, crashed.passed, crashed.failed) == (1, 1, 0, 2)
    assert "ecall" in crashed.failures[0].message


@pytest.mark.parametrize(
    "change",
    [
        {"status": "trap"},
        {"exit_code": 1},
        {"window_count": 2},
        {"windows": (Window("window 1", 99),)},
        {"cycles": None},
        {"elapsed_cycles": 1},
        {"log": "x"},
        {"fields": {"output": b"\xa5\x00"}},
        {"fields": {"output": b""}},
    ],
    ids=str,
)
def test_every_fact_of_a_run_counts(session_of, change):
    result = session_of(HUNDRED_CYCLES).run(b"")
    assert difference(result, result) is None
    assert difference(replace(result, **change), result)


class MailboxLink(Link):
    def __init__(self, chip):
        self._mailbox = Mailbox(chip)
        self.identity = Identity.accept(self._mailbox.identity())

    def exchange(self, requests, progress):
        return self._mailbox.exchange(requests, lambda: False)

    def close(self):
        pass


@pytest.mark.slow
def test_a_run_is_refused_after_the_other_door_loaded_a_program(make_experiment):
    def giving(number, target):
        source = {"main.c": f"int main(void) {{ return {number}; }}"}
        return Session(make_experiment(source, str(number)), target=target)

    # The chip takes one thread at a time, so its UART is served only while the mailbox rests.
    with contextlib.closing(EmulatedBoard(Core(), Progress())) as board:
        by_mailbox = giving(1, Target("mailbox", MailboxLink(board._chip)))
        assert by_mailbox.run(b"").exit_code == 1
        with serving(board.serve):
            serial = connect(f"serial:{board.port}")
            by_serial = giving(2, serial)
            assert by_serial.run(b"").exit_code == 2

        with pytest.raises(TargetError, match="no longer holds the program"):
            by_mailbox.run(b"")
        assert by_mailbox.run(b"").exit_code == 1

        with serving(board.serve), serial:
            with pytest.raises(TargetError, match="no longer holds the program"):
                by_serial.run(b"")
            assert by_serial.run(b"").exit_code == 2
