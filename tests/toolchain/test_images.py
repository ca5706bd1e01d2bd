"""ELF files and VMEM images, as results of a build and as experiments."""

import sys

import pytest

from ibexlab import InputError, Progress, Session
from ibexlab.toolchain.vmem import Segment, write_vmem

FILES = {
    "main.c": """uint8_t step = 3;
    int main(void) {
        Trigger(1); proact_out.sum[0] = proact_in.a[0] + step; Trigger(0);
        if (proact_in.a[0] == 9) __asm__ volatile("ecall");
    }""",
    "experiment.toml": 'windows = ["a */ b"]\n[inputs.a]\nsize = 1\n[outputs.sum]\nsize = 1',
}


@pytest.fixture
def built(session_of, tmp_path):
    session = session_of(FILES)
    session.program.export(tmp_path / "sortie é")
    return session, tmp_path / "sortie é"


def test_five_bytes_become_two_little_endian_words(tmp_path):
    write_vmem(tmp_path / "x.vmem", Segment(0, bytes([1, 2, 3, 4, 5])), "c", Progress())
    assert (tmp_path / "x.vmem").read_text().split()[3:] == ["@00000000", "04030201", "00000005"]


def test_an_elf_or_its_images_run_as_the_sources_do(built, simulator):
    session, folder = built
    expected = session.run("04")
    assert expected.fields == {"sum": b"\x07"}
    assert "<main>:" in (folder / "program.lst").read_text()
    elf = (folder / "program.elf").rename(folder.parent / "moved.elf")
    for where in elf, folder, folder / "code.vmem":
        result = Session(where, target=simulator).run("04")
        assert (result.fields, result.windows) == (expected.fields, expected.windows)
        assert result.provenance.image_hash == expected.provenance.image_hash
    assert Session(elf, target=simulator).run("09").error.line == 4
    assert "at 0x0010" in Session(folder, target=simulator).run("09").error.cause


def test_edited_images_win_over_the_elf_beside_them(built, simulator):
    data = built[1] / "data.vmem"
    data.write_text(data.read_text().replace("00000003", "00000005"), "utf-16", newline="\r\n")
    assert Session(built[1], target=simulator).run("04").output == b"\x09"


def test_images_written_by_hand_run(session_of):
    trigger_on, nop, trigger_off, leave = "80002023", "00000013", "80002223", "80002623"
    code = f"@20 {trigger_on} {nop} {nop} {trigger_off} {leave}"
    result = session_of({"code.vmem": code, "data.vmem": "@3e00 0 @3e00 04030201"}).run(bytes(4))
    assert (result.status, result.cycles, result.output.hex()) == ("ok", 2, "01020304")


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"code.vmem": "@20 13"}, "data.vmem"),
        ({"code.vmem": "@40020 13", "data.vmem": ""}, "no instruction at @20"),
        ({"code.vmem": "@20 13", "data.vmem": "@4000 1"}, "4 bytes too large .* data memory"),
        ({"code.vmem": "/* ibexlab {1} */ @20 13", "data.vmem": ""}, "damaged"),
    ],
)
def test_unusable_images_are_refused(session_of, files, message):
    with pytest.raises(InputError, match=message):
        session_of(files).run()


def test_an_elf_for_another_machine_is_refused():
    with pytest.raises(InputError, match="not for 32-bit RISC-V"):
        Session(sys.executable).build()


def test_an_elf_that_is_cut_short_is_an_input_error(built):
    path = built[1] / "program.elf"
    whole = path.read_bytes()
    for size in 0, 3, 40, 200, len(whole) // 2, len(whole) - 50:
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match=r"program\.elf"):
            Session(path).build()
