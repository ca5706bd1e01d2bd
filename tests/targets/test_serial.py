"""The serial link, through pyserial and the RTL's UART."""

import contextlib
import errno
import getpass
import logging
import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from ibexlab import InputError, Progress, Session, TargetError, connect
from ibexlab.chip import protocol
from ibexlab.chip.frames import Decoder
from ibexlab.chip.identity import WrongDesignError
from ibexlab.chip.memory_map import Controller, Frame, Target
from ibexlab.targets.serial import link, ports
from serial_boards import Cable, Noise, emulated_board

INVERT = """int main(void) {
    Trigger(1);
    for (size_t i = 0; i < proact_input_length(); i++) PROACT_OUT[i] = ~PROACT_IN[i];
    Trigger(0);
}"""


def inverted(content):
    return bytes(byte ^ 0xFF for byte in content)


@pytest.fixture
def board():
    with emulated_board() as board:
        yield board


@pytest.fixture
def cable(board):
    cable = Cable(board.port)
    yield cable
    cable.unplug()


@pytest.fixture
def open_session(session_of):
    with contextlib.ExitStack() as sessions:
        yield lambda port, source=INVERT, **options: sessions.enter_context(
            session_of(source, target=f"serial:{port}", **options)
        )


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(link, "SILENCE_SECONDS", 1.5)


def test_the_debug_log_has_each_frame(board, open_session, caplog):
    caplog.set_level(logging.DEBUG, "ibexlab")
    open_session(board.port).run(b"\x00")
    for frame in "sent frame HELLO", "got frame IDENTITY", "sent frame GO", "got frame DATA":
        assert frame in caplog.text


@pytest.mark.slow
def test_real_rates_and_the_way_back_to_the_initial_one(open_session, monkeypatch):
    """Each bit takes 434 clocks at first. The second host finds the chip at 2 Mbaud."""
    monkeypatch.setattr(link, "SILENCE_SECONDS", 30.0)  # a busy host simulates those slowly
    with emulated_board(real_rate=True) as board:
        for suffix, baud in ("", "2,000,000"), ("@500000", "460,800"), ("@115200", "115,200"):
            notes = []
            progress = Progress(on_note=notes.append)
            session = open_session(board.port + suffix, progress=progress)
            assert session.run(b"\x00\xc0\xdb\xff").output == b"\xff\x3f\x24\x00"
            assert f"Connected to {board.port} at {baud} baud." in notes
            session.close()


@pytest.mark.slow
def test_a_rate_that_does_not_get_through_is_given_up(open_session, monkeypatch):
    set_baud = link.Line.set_baud  # an adapter that says yes to 2 Mbaud, and runs at 1.5
    monkeypatch.setattr(
        link.Line, "set_baud", lambda line, baud: set_baud(line, min(baud, 1_500_000))
    )
    notes = []
    with emulated_board(real_rate=True) as board:
        session = open_session(board.port, progress=Progress(on_note=notes.append))
        assert session.run("0f").output == b"\xf0"
    assert f"Connected to {board.port} at 1,000,000 baud." in notes


@pytest.mark.slow
def test_many_runs_over_a_noisy_line(cable, open_session, session_of):
    rng, runs = random.Random(1), 1000
    inputs = [rng.randbytes(rng.randrange(24)) for _ in range(runs)]
    cable.to_chip, cable.from_chip = Noise(2, 0.0002), Noise(3, 0.0002)

    results = list(open_session(cable.port).run_batch(inputs))

    assert min(cable.to_chip.faults, cable.from_chip.faults) > runs / 20
    assert [result.output for result in results] == [inverted(sent) for sent in inputs]
    clean = session_of(INVERT).run_batch(inputs)
    assert [result.cycles for result in results] == [result.cycles for result in clean]


@pytest.mark.slow
def test_a_line_too_noisy_for_long_frames_still_works(cable, open_session):
    session = open_session(cable.port)
    session.upload()
    cable.to_chip, cable.from_chip = Noise(4, 0.001), Noise(5, 0.001)
    content = random.Random(6).randbytes(1024)
    assert session.run(content).output == inverted(content)


@pytest.mark.slow
def test_junk_at_start_up_and_a_late_reply(cable, open_session):
    junk = [random.Random(7).randbytes(300)]
    cable.to_chip = lambda piece: (junk.pop() if junk else b"") + piece
    session = open_session(cable.port)
    session.upload()

    replies = []
    cable.from_chip = lambda piece: replies.append(piece) or piece
    assert session.run("01").output == b"\xfe"
    late = [b"".join(replies)]
    cable.from_chip = lambda piece: (late.pop() if late else b"") + piece
    assert session.run("02").output == b"\xfd"
    assert not late


@pytest.mark.parametrize("lost", [1, 2])
def test_a_frame_without_its_end_does_not_spoil_every_later_one(cable, lost):
    """The next frame ends it, and arrives while the chip is busy asking for it again."""
    cuts = [lost]
    cable.to_chip = lambda piece: piece[: -cuts.pop()] if cuts else piece
    with connect(f"serial:{cable.port}") as target:
        assert target.identity.simulated
    assert not cuts


def test_a_repeated_request_does_not_run_twice(cable, open_session):
    """Without the restore between runs, a counter shows how often the program has run."""
    session = open_session(cable.port, "int main(void) { PROACT_OUT[0]++; }")
    session.upload()
    session.target.send([protocol.RESTORE], Progress())
    cable.to_chip = lambda piece: piece * 3
    read_counter = protocol.read(Controller.DATA + Target.OUT - Target.DATA, 4)
    counts = []
    for _ in range(5):
        answers = session.target.send([protocol.run(0, 10_000, 0), *read_counter], Progress())
        answers.record()
        counts.append(answers.word())
    assert counts == [1, 2, 3, 4, 5]


@pytest.mark.slow
def test_a_silent_board_is_reported_and_can_come_back(cable, open_session, impatient):
    session = open_session(cable.port)
    session.run("01")
    cable.from_chip = lambda piece: b""
    with pytest.raises(TargetError, match="stopped answering"):
        session.run("02")
    cable.from_chip = lambda piece: piece
    assert session.run("03").output == b"\xfc"


@pytest.mark.slow
def test_a_long_run_does_not_look_silent(board, open_session, impatient, monkeypatch):
    monkeypatch.setattr(link, "_POLL_SECONDS", 0.2)
    source = """int main(void) {
        Trigger(1);
        __asm__ volatile("li t0, 2000000; .balign 4; 1: addi t0, t0, -1; bnez t0, 1b" ::: "t0");
        Trigger(0);
    }"""
    result = open_session(board.port, source).run()
    assert 8_000_000 <= result.cycles <= 8_000_004
    assert "The controller woke up inside a window" in result.warnings[0].message


def test_an_unplugged_board_and_connecting_again(board, cable, open_session):
    session = open_session(cable.port)
    session.run("01")
    cable.unplug()
    with pytest.raises(TargetError, match="is lost"):
        session.run("02")
    assert open_session(board.port).run("03").output == b"\xfc"


def test_a_board_that_was_reset_is_noticed(cable, open_session):
    session = open_session(cable.port)
    session.run("01")
    with emulated_board() as fresh:
        cable.plug_into(fresh.port)
        with pytest.raises(TargetError, match="has been reset"):
            session.run("02")
        cable.unplug()


@pytest.mark.slow
def test_a_new_host_ends_the_run_that_the_last_one_left(cable, board, open_session):
    endless = open_session(cable.port, "int main(void) { for (;;); }")
    endless.upload()
    cable.to_chip = lambda piece: os.kill(os.getpid(), signal.SIGINT) or piece
    with pytest.raises(KeyboardInterrupt):
        endless.run()
    cable.unplug()
    assert open_session(board.port).run("03").output == b"\xfc"


@pytest.mark.slow
def test_another_design_gets_nothing_but_greetings(cable, impatient):
    sent = []
    cable.to_chip = lambda piece: sent.append(piece) or b""
    with pytest.raises(WrongDesignError, match="No Ibex Lab chip answers"):
        connect(f"serial:{cable.port}")
    assert {message.kind for message in Decoder().feed(b"".join(sent))} == {Frame.HELLO}


def test_a_second_user_is_told_who_has_the_port(board):
    holder = f"{getpass.getuser()} \\(process {os.getpid()}"
    with connect(f"serial:{board.port}"), pytest.raises(TargetError, match=holder):
        connect(f"serial:{board.port}")


def test_ports_that_cannot_be_opened(tmp_path):
    with pytest.raises(TargetError, match="There is no port"):
        connect(f"serial:{tmp_path}/ttyUSB9")
    with pytest.raises(TargetError, match="Cannot use /dev/null as a serial port"):
        connect("serial:/dev/null")
    with pytest.raises(InputError, match="115200 or more"):
        connect("serial:/dev/null@9600")
    # The tests may run as root, whom no port refuses.
    denied = ports.explain("/dev/ttyUSB0", errno.EACCES, OSError())
    assert "usermod -aG dialout" in denied.remedy


@pytest.mark.slow
def test_simulate_prints_its_port_first_and_serves():
    main = Path(__file__).parents[2] / "main.py"
    command = [sys.executable, main, "simulate", "--serial"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            with Session("aes", target=f"serial:{process.stdout.readline().strip()}") as session:
                result = session.run()
        finally:
            process.terminate()
    assert result.match
    assert result.provenance.simulated
    assert process.returncode == 0
