// No gate: a sleeping core keeps its clock, and the chip behaves the same.
//
// nextpnr takes the output of an ECP5 clock gate for an unrelated clock, and would not hold the
// paths between the cores and their memories to any limit. With one clock it checks them all.
module ibexlab_clock_gate (
  input  logic clk_i,
  input  logic en_i,
  output logic clk_o
);

  assign clk_o = clk_i;

  logic unused_en;
  assign unused_en = en_i;

endmodule
