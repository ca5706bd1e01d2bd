"""Runs on the board, and what can come between."""

import contextlib
import fcntl
import gc
import getpass
import os
import random
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from fake_pynq.zynq import OTHER, SILENT
from ibexlab.base.errors import TargetError
from ibexlab.base.progress import Progress
from ibexlab.chip import protocol
from ibexlab.chip.identity import WrongDesignError
from ibexlab.chip.memory_map import Controller
from ibexlab.targets import connect
from ibexlab.targets.pynq import remote
from ibexlab.targets.pynq.agent.wire import AgentWire

FOREVER = "int main(void) { for (;;); }"


@pytest.fixture
def target(board):
    with connect(board.address) as connected:
        yield connected


@pytest.fixture
def endless_run(board, session_of):
    """Gives the future result of a run that the chip has begun."""

    @contextlib.contextmanager
    def start(target):
        session = session_of(FOREVER, target=target, max_cycles=10**15)
        session.upload()
        board.zynq.running.clear()
        with ThreadPoolExecutor(1) as thread:
            result = thread.submit(session.run, b"")
            try:
                assert board.zynq.running.wait(60)
                yield result, session.progress
            finally:
                session.progress.cancel()

    return start


def answers(target):
    clear, checksum = protocol.clear(Controller.DATA, 8), protocol.checksum(Controller.DATA, 8)
    return target.send([clear, checksum], Progress()).word() == zlib.crc32(bytes(8))


def wait_until_free(board):
    with (board.root / "run/ibexlab/claim").open() as claim:
        for _ in range(300):
            with contextlib.suppress(BlockingIOError):
                return fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            threading.Event().wait(0.1)
    pytest.fail("the agent still holds the board")


@pytest.mark.slow
def test_a_batch_of_several_packets_is_one_round_trip(target, monkeypatch):
    sent, send = [], AgentWire.send
    monkeypatch.setattr(AgentWire, "send", lambda *call: (sent.append(call[2]), send(*call)))
    content = random.Random(1).randbytes(20_000)
    batch = protocol.write(Controller.DATA, content) + protocol.read(Controller.DATA, len(content))
    assert target.send(batch, Progress()).take(len(content)) == content
    (requests,) = sent
    assert len(requests) > 3


@pytest.mark.slow
def test_a_long_run_is_no_dead_board_and_can_be_stopped(board, endless_run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(remote, "ABANDONED_SECONDS", remote.SILENCE_SECONDS)
        target = connect(board.address)
    with target, endless_run(target) as (result, progress):
        with pytest.raises(TimeoutError):
            result.result(remote.SILENCE_SECONDS + 1)
        progress.cancel()
        assert result.result().status == "stopped"
        assert answers(target)


@pytest.mark.slow
def test_stop_gives_up_on_a_chip_that_ignores_it(board, target):
    board.zynq.stuck = True
    progress = Progress()
    progress.cancel()
    with pytest.raises(TargetError, match="does not react to Stop"):
        target.send([protocol.RESTORE], progress)


def test_an_interrupted_call_does_not_lend_its_answer_to_the_next(target, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(AgentWire, "receive", interrupt)
        target.send(protocol.read(Controller.CODE, 4), Progress())
    assert answers(target)


@pytest.mark.slow
def test_a_second_user_is_told_who_has_the_board(board, target):
    with pytest.raises(TargetError, match=rf"in use by {getpass.getuser()}@.*{os.getpid()}.*0 min"):
        board.load()
    assert answers(target)


@pytest.mark.slow
def test_a_link_that_is_dropped_unclosed_frees_the_board(board):
    connect(board.address)
    gc.collect()
    wait_until_free(board)


def test_a_closed_connection_stops_the_chip_and_frees_the_board(board, target, endless_run):
    with endless_run(target) as (result, _):
        board.server.hang_up()
        with pytest.raises(TargetError, match=r"connection to 127\.0\.0\.1 has ended"):
            result.result()
    wait_until_free(board)
    assert not board.zynq.busy
    with pytest.raises(TargetError, match="no longer connected"):
        answers(target)


@pytest.mark.slow
def test_both_ends_notice_a_pulled_cable(board, endless_run, monkeypatch):
    monkeypatch.setattr(remote, "ABANDONED_SECONDS", remote.SILENCE_SECONDS)
    with connect(board.address) as target, endless_run(target) as (result, _):
        board.server.plugged_in = False
        with pytest.raises(TargetError, match="has stopped answering"):
            result.result()
    wait_until_free(board)
    assert not board.zynq.busy


@pytest.mark.slow
def test_each_batch_checks_clock_and_design_before_it_writes(board, target):
    writes = board.zynq.writes
    board.zynq.set_divisors(5, 2)
    with pytest.raises(TargetError, match="clock to 100 MHz"):
        answers(target)
    board.zynq.configure(OTHER)
    with pytest.raises(WrongDesignError, match="another design than when"):
        answers(target)
    board.zynq.load_from_notebook(SILENT)
    with pytest.raises(WrongDesignError, match="has been loaded since"):
        answers(target)
    assert board.zynq.writes == writes


@pytest.mark.slow
def test_a_load_during_a_run_gives_no_result(board, target, endless_run):
    with endless_run(target) as (result, _):
        board.zynq.load_from_notebook(OTHER)
        with pytest.raises(WrongDesignError):
            result.result()
