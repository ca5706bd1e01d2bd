"""Mistakes in a user's co-processor are reported at their line, before anything is built."""

from pathlib import Path

import pytest

import ibexlab
from ibexlab.base.errors import InputError
from ibexlab.base.progress import Progress
from ibexlab.chip.core import Core
from ibexlab.chip.extensions import CustomExtension
from ibexlab.gateware.area import areas, gate_equivalents
from ibexlab.gateware.bitstream.boards import BOARDS
from ibexlab.gateware.design import design_for

SOURCE = """// A unit.
module ibexlab_unit_mine (
  input logic clk_i, rst_ni, req_i, we_i, input logic [3:0] be_i, input logic [8:0] addr_i,
  input logic [31:0] wdata_i, output logic [31:0] rdata_o
);
  logic [31:0] a, b;
  BODY
  assign rdata_o = a;
endmodule
"""
HEADER_LINE, BODY_LINE = 2, 7
CLOCKED = "always @(posedge clk_i)"


def unit(body="assign a = wdata_i;", old="", new="", name="mine"):
    source = SOURCE.replace("BODY", body).replace(old, new)
    return CustomExtension(name, source, Path("mine.sv"), is_coprocessor=True)


def refusal(faulty):
    with pytest.raises(InputError) as caught:
        design_for(Core(custom=(faulty,)), Progress())
    assert caught.value.file == faulty.file
    assert caught.value.cause.startswith(f"mine.sv:{caught.value.line}: ")
    return caught.value


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("assign a = = 1;", "syntax error"),
        ("assign a = nowhere;", "nowhere"),
        ("missing u_missing (.a);", "missing"),
        (f"{CLOCKED} if (req_i) $finish;", "would end"),
        (f"{CLOCKED} if (req_i) $stop;", "would end"),
        (f'{CLOCKED} if (req_i) $fatal(1, "no");', "would end"),
        (f'{CLOCKED} $display("%d", wdata_i);', "not hardware"),
        (f"{CLOCKED} a <= $urandom;", "not hardware"),
        ('logic [7:0] m [4]; initial $readmemh("m.hex", m); assign a = 32\'(m[0]);', "localparam"),
        (f'import "DPI-C" function int f(); {CLOCKED} a <= f();', "C function"),
        (f"{CLOCKED} while (req_i) a = a + 1;", "loop"),
        ("always_comb for (logic [3:0] i = 0; i <= 15; i++) a[5'(i)] = req_i;", "loop"),
        ("initial forever a = a + 1;", "loop"),
        (f"struct {{ int x; }} s; {CLOCKED} s.x <= wdata_i; assign a = s.x;", "packed"),
        (f"{CLOCKED} #5 a <= wdata_i;", "delay"),
        (f"{CLOCKED} a <= #1 wdata_i;", "delay"),
    ],
)
def test_a_mistake_is_reported_at_its_line(body, words):
    error = refusal(unit(body))
    assert error.line == BODY_LINE
    assert words in str(error)


@pytest.mark.parametrize("waiver", ["", "/* verilator lint_off UNOPTFLAT */"])
@pytest.mark.parametrize("body", ["assign a = b + wdata_i; assign b = ~a;", "assign a = ~a;"])
def test_a_combinational_loop_is_refused(body, waiver):
    error = refusal(unit(body, "// A unit.", waiver))
    assert "Break the loop" in error.remedy


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("unit_mine", "unit_other", "no module ibexlab_unit_mine"),
        ("req_i,", "request_i,", "req"),
        ("req_i,", "req_i, more_i,", "more_i"),
        ("[8:0]", "[7:0]", "addr_i"),
        ("output logic", "input logic", "rdata_o"),
    ],
)
def test_a_module_that_does_not_fit_the_port_is_refused(old, new, words):
    error = refusal(unit(old=old, new=new))
    assert words in error.cause
    assert error.line == HEADER_LINE or old == "output logic"


def test_what_is_only_for_other_simulators_may_stay():
    body = f"assign a = wdata_i;\n`ifndef SYNTHESIS\n{CLOCKED} $finish;\n`endif"
    assert design_for(Core(custom=(unit(body),)), Progress()).probes


def test_a_core_has_one_unit_of_a_users():
    with pytest.raises(InputError, match="not mine and other"):
        Core.parse("ibex+mine+other", [unit(), unit(name="other")])


def test_an_edit_changes_the_identity():
    before, after = (Core(custom=(unit(f"assign a = {value};"),)) for value in (1, 2))
    assert before.identity_word != after.identity_word
    assert design_for(before, Progress()).hash != design_for(after, Progress()).hash


def test_a_unit_has_no_instructions(tmp_path):
    manifest = ibexlab.create_experiment(tmp_path / "mine", "coprocessor").manifest_path
    more = 'instructions.x = { funct3 = 0, funct7 = 0 }\nkind = "'
    manifest.write_text(manifest.read_text().replace('kind = "', more))
    with pytest.raises(InputError, match="a co-processor has none"):
        ibexlab.build(manifest.parent)


@pytest.mark.parametrize("board", BOARDS.values(), ids=BOARDS)
def test_a_board_gets_the_unit_once_and_no_probe(board):
    design = design_for(Core.parse("ibex+zbkb+asconcore+mine", [unit()]), Progress())
    texts = [file.read_text() for file in board.sources(design).modules]
    for module, count in ("unit_mine", 1), ("unit_asconcore", 1), ("coprocessor_probe", 0):
        assert sum(f"module ibexlab_{module} " in text for text in texts) == count


@pytest.mark.slow
def test_the_area_counts_memories_and_latches():
    body = f"""logic [7:0] m [16];
        {CLOCKED} if (req_i && we_i) m[addr_i[5:2]] <= wdata_i[7:0];
        always_latch if (be_i[0]) b = wdata_i;
        assign a = b ^ 32'(m[addr_i[5:2]]);"""
    plain, with_it = areas([Core(custom=(unit(body),))], Progress())
    assert with_it.gate_equivalents - plain.gate_equivalents > 16 * 8 * 6 + 32 * 3
    assert with_it.flip_flops - plain.flip_flops > 32 + 64  # the latches, and the port


@pytest.mark.slow
def test_what_only_yosys_refuses_is_reported_at_its_line():
    faulty = unit("always_ff @(posedge clk_i or posedge req_i or posedge we_i) a <= wdata_i;")
    with pytest.raises(InputError, match=f"mine.sv:{BODY_LINE}: "):
        gate_equivalents(Core(custom=(faulty,)), Progress())
