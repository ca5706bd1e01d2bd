"""Which way a bitstream takes to its board, with stand-ins for all of them."""

import pytest

from bitstreams.samples import record_in_manifest, xilinx_bitstream
from calling import ibexlab
from ibexlab.targets import pynq

ECP5_BITSTREAM = b"\xff\x00Part: LFE5U-85F-6CABGA381\x00\xff\xff\xff\xbd\xb3"
JTAG_BITSTREAM = xilinx_bitstream("ibexlab_pynq_z2_jtag")
ARM_BITSTREAM = xilinx_bitstream("ibexlab_system_wrapper")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mon dossier").mkdir()
    return tmp_path / "mon dossier" / "ibexlab.bit"


@pytest.fixture
def loader(programs):
    """Installs an openFPGALoader that writes its arguments to the file returned."""
    program = programs / "openFPGALoader"
    program.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.txt"\n')
    program.chmod(0o755)
    return programs / "openFPGALoader.txt"


@pytest.mark.parametrize(
    ("content", "board", "name"),
    [(ECP5_BITSTREAM, "ulx3s", "ulx3s"), (JTAG_BITSTREAM, "pynq-z2-jtag", "pynq_z2")],
)
def test_the_file_says_which_board_to_load(content, board, name, file, loader):
    file.write_bytes(content)
    status, report, _ = ibexlab("load", file.parent, "--json")
    assert (status, report["board"]) == (0, board)
    assert loader.read_text().splitlines() == ["-b", name, str(file)]


def test_the_loaders_complaint_is_passed_on(file, loader):
    file.write_bytes(ECP5_BITSTREAM)
    loader.with_suffix("").write_text("#!/bin/sh\necho 'unable to open ftdi device' >&2; exit 1\n")
    status, _, err = ibexlab("load", file)
    assert status == 3
    assert "unable to open ftdi device" in err


@pytest.mark.parametrize(
    ("said", "status", "message"),
    [
        ("ir: 1 isc_done 1 isc_ena 0 init 1 done 1", 0, ""),
        ("ir: 1 isc_done 1 isc_ena 0 init 0 done 0", 3, "DONE signal stayed low"),
        ("Done", 0, "does not say whether the FPGA has started"),
    ],
)
def test_a_xilinx_load_goes_by_the_done_signal(said, status, message, file, loader):
    file.write_bytes(JTAG_BITSTREAM)
    loader.with_suffix("").write_text(f"#!/bin/sh\necho '{said}'\n")
    found, _, err = ibexlab("load", file)
    assert found == status
    assert message in err if message else "FPGA" not in err


@pytest.mark.parametrize("content", [ECP5_BITSTREAM, JTAG_BITSTREAM], ids=["ecp5", "xilinx"])
def test_a_file_that_differs_from_its_manifest_is_refused(content, file, loader):
    file.write_bytes(content)
    record_in_manifest(file)
    file.write_bytes(content[:-1] + b"?")
    status, _, err = ibexlab("load", file)
    assert (status, loader.exists()) == (2, False)
    assert "has changed since it was built" in " ".join(err.split())
    file.write_bytes(content)
    assert ibexlab("load", file)[0] == 0


def test_vivado_loads_the_fpga_and_not_the_debug_port(file, vivado):
    file.write_bytes(JTAG_BITSTREAM)
    assert ibexlab("load", file)[0] == 0
    assert vivado.arguments_of("program_hw_devices") == [["xc7z020_1"]]

    vivado.answer(devices="xc7a35t_0")
    status, _, err = ibexlab("load", file)
    assert status == 3
    assert "no XC7Z020" in err
    assert len(vivado.arguments_of("program_hw_devices")) == 1


def test_a_missing_loader_is_named(file, vivado):
    file.write_bytes(ECP5_BITSTREAM)
    status, _, err = ibexlab("load", file)
    assert status == 3
    assert "apt-get install openfpgaloader" in err


def test_a_pynq_is_loaded_through_its_arm_side(file, loader, monkeypatch):
    loads = []
    monkeypatch.setattr(pynq, "load_bitstream", lambda *arguments: loads.append(arguments[:2]))
    file.write_bytes(ARM_BITSTREAM)
    assert ibexlab("load", file.parent, "--target", "pynq:127.0.0.1")[0] == 0
    assert loads == [("pynq:127.0.0.1", file)]
    assert not loader.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARM_BITSTREAM, "--target pynq:HOST"),
        (xilinx_bitstream("base_wrapper"), "'base_wrapper', which is not Ibex Lab's"),
        (JTAG_BITSTREAM[:-1], "damaged"),
        (JTAG_BITSTREAM[:20], "damaged"),
        (ECP5_BITSTREAM.replace(b"85F", b"12F"), "not a bitstream for a board"),
        (b"", "not a bitstream for a board"),
    ],
    ids=["arm", "foreign", "cut data", "cut header", "other part", "empty"],
)
def test_the_wrong_file_never_reaches_a_board(content, message, file, loader):
    file.write_bytes(content)
    status, _, err = ibexlab("load", file)
    assert status == 2
    assert message in err
    assert not loader.exists()


def test_an_exported_folder_must_be_built_first(tmp_path):
    ibexlab("bitstream", "pynq-z2-jtag", "--out", tmp_path)
    status, _, err = ibexlab("load", tmp_path)
    assert status == 2
    assert "vivado -mode batch -source build.tcl" in err


@pytest.mark.parametrize("target", ["sim", "pynq:", "usb"])
def test_only_a_board_can_be_loaded(target, file, loader):
    file.write_bytes(JTAG_BITSTREAM)
    assert ibexlab("load", file, "--target", target)[0] == 2
    assert not loader.exists()
