"""A PYNQ-Z2 for tests: real sshd, our unchanged agent, real pynq, and the Verilated chip.

Pretended are sudo, XRT, the FPGA manager's files, and the registers and bus behind /dev/mem.
Import the fixture `pynq_board` into a conftest.py or a test module.
"""

import pytest

from fake_pynq.board import Board, write_bitstream

__all__ = ["Board", "pynq_board", "write_bitstream"]

_shared = pytest.StashKey[Board]()


@pytest.fixture(scope="session")
def pynq_board(request, tmp_path_factory):
    """A board that holds our design, and that other processes can reach without questions."""
    # Each module that imports this fixture gets its own copy, but the environment names one board.
    stash = request.config.stash
    if _shared in stash:
        yield stash[_shared]
        return
    with pytest.MonkeyPatch.context() as patch, Board(tmp_path_factory.mktemp("pynq")) as board:
        patch.setenv("IBEXLAB_SSH_CONFIG", str(board.ssh_config))
        patch.delenv("SSH_AUTH_SOCK", raising=False)
        board.load()
        stash[_shared] = board
        yield board
