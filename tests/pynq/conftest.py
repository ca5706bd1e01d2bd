import pytest

from fake_pynq import pynq_board  # noqa: F401
from fake_pynq.zynq import OURS


@pytest.fixture
def board(pynq_board):  # noqa: F811
    """The shared board, which is put back in order afterwards."""
    zynq = pynq_board.zynq
    zynq.running.clear()
    yield pynq_board
    hangs, zynq.hangs = zynq.hangs, []
    pynq_board.server.hang_up()
    pynq_board.server.plugged_in = True
    pynq_board.reset_logins()
    zynq.set_pll(20)
    zynq.set_divisors(20, 1)
    if zynq.design != OURS or zynq.stuck:
        pynq_board.load()
    assert not hangs, "a real board would have hung"
