"""Loads through each pynq's own `download`, on a board that other people use too."""

import json
from pathlib import Path

import pytest

from fake_pynq import write_bitstream
from fake_pynq.environment import PYNQ_VERSIONS
from fake_pynq.zynq import FCLK0_THROTTLE, FPGA_RESETS, LEVEL_SHIFTERS, OTHER, OURS, REJECTED
from ibexlab import Session
from ibexlab.base.errors import TargetError
from ibexlab.chip.identity import WrongDesignError
from ibexlab.targets import connect
from ibexlab.targets.pynq import load_bitstream


@pytest.fixture(params=PYNQ_VERSIONS)
def image(request, board):
    """A board that has just started, with that pynq."""
    board.install(request.param)
    yield board
    board.install(PYNQ_VERSIONS[-1])


def load_from_notebook(board, folder):
    file = write_bitstream(folder, OTHER)
    return board.notebook(f"import pynq; pynq.Bitstream({str(file)!r}).download()")


def recorded_file(board):
    (state,) = (board.root / "pynq-state").glob("global_pl_state*")
    return Path(json.loads(state.read_text())["bitfile_name"])


@pytest.mark.slow
def test_we_and_others_can_load_after_us(image, simulator, tmp_path):
    assert image.notebook("import pynq; print(pynq.__version__)").stdout.strip() == image.version
    image.load()
    assert image.load() == simulator.identity
    kept = recorded_file(image)
    assert kept.parent == image.root / "run/ibexlab"
    for suffix in (".bit", ".hwh"):
        sent = image.bitstream.with_suffix(suffix)
        assert kept.with_suffix(suffix).read_bytes() == sent.read_bytes()
    with Session("aes", target=image.address) as session:
        assert session.run().match

    finished = load_from_notebook(image, tmp_path)
    assert (finished.returncode, image.zynq.design) == (0, OTHER), finished.stderr
    with pytest.raises(WrongDesignError, match="Another design has been loaded"):
        connect(image.address)


@pytest.mark.slow
@pytest.mark.parametrize("image", ["3.0.1"], indirect=True)
def test_connecting_mends_a_board_whose_last_bitstream_is_gone(image, tmp_path):
    image.load()
    recorded_file(image).unlink()
    connect(image.address).close()
    connect(image.address).close()  # the mending is not taken for someone else's load
    assert load_from_notebook(image, tmp_path / "first").returncode == 0

    recorded_file(image).unlink()
    assert "FileNotFoundError" in load_from_notebook(image, tmp_path / "second").stderr, "unmended"


@pytest.mark.slow
@pytest.mark.parametrize("damage", ["file gone", "record cut short"])
def test_loading_mends_it_too_and_connecting_still_refuses_the_design(image, damage, tmp_path):
    assert load_from_notebook(image, tmp_path).returncode == 0
    if damage == "file gone":
        recorded_file(image).unlink()
    else:
        next((image.root / "pynq-state").iterdir()).write_text('{"bitfile_n')
    with pytest.raises(WrongDesignError):
        connect(image.address)
    image.load()
    assert image.zynq.design == OURS


@pytest.mark.slow
def test_an_error_of_the_fpga_manager_is_told_and_the_next_load_works(image, tmp_path):
    with pytest.raises(TargetError, match=r"timed out.*says 'write complete error'"):
        load_bitstream(image.address, write_bitstream(tmp_path, REJECTED))
    image.load()
    assert image.zynq.design == OURS


@pytest.mark.slow
def test_nothing_is_loaded_if_the_clock_ignores_its_setting(image):
    image.zynq.locked = True
    with pytest.raises(TargetError, match="runs at 100 MHz after being set to 50 MHz"):
        image.load()
    assert image.zynq.design is None


@pytest.mark.parametrize(
    ("register", "value", "complaint"),
    [
        (FCLK0_THROTTLE, 1, "FCLK0 is stopped"),
        (FPGA_RESETS, 0xF, "held in reset"),
        (LEVEL_SHIFTERS, 0xA, "level shifters"),
    ],
)
def test_an_fpga_that_cannot_answer_is_not_asked(board, monkeypatch, register, value, complaint):
    with monkeypatch.context() as patch:
        patch.setitem(board.zynq.registers, register, value)
        with pytest.raises(TargetError, match=complaint):
            connect(board.address)


def test_the_pretend_board_cannot_write_outside_its_folder(board, tmp_path):
    finished = board.notebook(f"open({str(tmp_path / 'outside')!r}, 'w')")
    assert "not on the pretend board" in finished.stderr
    assert not (tmp_path / "outside").exists()
