"""A run does only the work that it needs, and gets the same program for it."""

import logging
import random
import subprocess
import sys

import pytest
from elftools.elf.elffile import ELFFile

from ibexlab import Session, create_experiment
from ibexlab.base.installation import CHECKOUT
from ibexlab.base.tools import HOST_CXX, RISCV_GCC, SREC_CAT
from ibexlab.toolchain.elf_tables import ElfTables
from ibexlab.toolchain.link import Linker

NOT_FOR_A_RUN = {
    *("numpy", "scipy", "matplotlib", "zarr", "dask", "PySide6", "serial", "elftools"),
    *("ibexlab.api", "ibexlab.traces", "ibexlab.measure.sweep", "ibexlab.measure.verify"),
    *("ibexlab.toolchain.code_map", "ibexlab.targets.simulator", "ibexlab.gateware.area"),
}


def random_data(generator):
    """A program with variables of all kinds, of sizes and alignments that leave gaps."""
    lines, uses = [], []
    for number in range(generator.randrange(6)):
        storage = generator.choice(["", "", "const", "__thread"])
        size, alignment = generator.randrange(1, 300), 1 << generator.randrange(10)
        value = generator.choice(["", "= {1}"])
        lines.append(f"_Alignas({alignment}) {storage} char v{number}[{size}] {value};")
        uses.append(f"v{number}[PROACT_IN[0]]")
    if generator.random() < 0.3:
        lines.append("__attribute__((constructor)) void first(void) { Trigger(0); }")
    return "\n".join([*lines, f"int main(void) {{ return {' + '.join(uses) or 0}; }}"])


def test_a_run_after_an_edit_links_once_and_loads_no_more_than_it_needs(tmp_path):
    folder = create_experiment(tmp_path / "edited").path
    Session(folder).run()
    source = folder / "main.c"
    without_marks = source.read_text().replace("PROACT_NOTE", "// ")  # which need a second link
    source.write_text(without_marks.replace("processed", f"{random.random()}"))
    command = [sys.executable, "-X", "importtime", CHECKOUT / "main.py", "run", folder, "--verbose"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("| ")[2].strip() for line in log.splitlines()}
    assert "ibexlab.toolchain.link" in imported and not imported & NOT_FOR_A_RUN
    assert log.count("-nostartfiles") == 1
    assert "objdump" not in log


def test_a_run_needs_neither_verilator_nor_make(tmp_path, monkeypatch):
    (tools := tmp_path / "bin").mkdir()
    for tool in *RISCV_GCC.find().parent.glob("riscv*"), SREC_CAT.find(), HOST_CXX.find():
        (tools / tool.name).symlink_to(tool)
    monkeypatch.setenv("PATH", str(tools))
    assert Session("aes").run().match


@pytest.mark.parametrize("seed", range(12))
def test_one_link_gives_the_image_that_two_give(make_experiment, monkeypatch, seed):
    folder = make_experiment({"main.c": random_data(random.Random(seed))})
    # A flag for the linker keeps the second build from finding the first in the cache.
    session = Session(folder, flags="-L.")
    estimated = session.build()
    monkeypatch.setattr(Linker, "trial", Linker._inspected)
    measured = session.build()
    assert (estimated.image_hash, estimated.stack_top) == (measured.image_hash, measured.stack_top)


def test_the_listing_is_made_when_asked_for_and_shows_no_later_source(make_experiment, caplog):
    text = f"int main(void) {{ return 7; }} /* {random.random()} */\n"
    folder = make_experiment({"main.c": text})
    with caplog.at_level(logging.DEBUG, "ibexlab"):
        early, late = Session(folder).build(), Session(folder).build()
    assert "-nostartfiles" in caplog.text and "objdump" not in caplog.text
    assert list(early.files) == ["program.elf", "program.lst", "code.vmem", "data.vmem"]
    (folder / "main.c").write_text("int main(void) { return 8; }\n")
    assert text in early.files["program.lst"].read_text()
    listing = late.files["program.lst"].read_text()
    assert "have changed" in listing and "<main>:" in listing and "return 8" not in listing


def test_elf_tables_are_those_of_pyelftools(make_experiment):
    source = '#include <stdio.h>\nint v = 1, z; int main(void) { return printf("%d", v + z); }'
    path = Session(make_experiment({"main.c": source}), flags="-Wl,--emit-relocs").build().elf
    ours = ElfTables(path.read_bytes())
    with path.open("rb") as stream:
        theirs = ELFFile(stream)
        assert ours.entry == theirs["e_entry"]
        for section, expected in zip(ours.sections, theirs.iter_sections(), strict=True):
            keys = ["flags", "addr", "offset", "size", "link", "info", "addralign", "entsize"]
            assert section[2:] == tuple(expected[f"sh_{key}"] for key in keys)
            assert section.name == expected.name
            if expected["sh_type"] == "SHT_RELA":
                assert ours.relocations(section) == [
                    (r["r_offset"], r["r_info_sym"], r["r_info_type"])
                    for r in expected.iter_relocations()
                ]
        symbols = list(theirs.get_section_by_name(".symtab").iter_symbols())
    assert any(section.name == ".rela.text" for section in ours.sections)
    assert [(*s[:3], s.binding == 2, s.type == 2) for s in ours.symbols(local=True)] == [
        (
            *(s.name, s["st_value"], s["st_size"]),
            *(s["st_info"]["bind"] == "STB_WEAK", s["st_info"]["type"] == "STT_FUNC"),
        )
        for s in symbols
    ]
    public = [s.name for s in symbols if s["st_info"]["bind"] != "STB_LOCAL"]
    assert [s.name for s in ours.symbols(local=False)] == public
