// Glitch-free clock gate. A board replaces this file with one that uses its FPGA's clock buffer.
//
// The chip works the same if the gate is a plain wire: a gated core is also asleep or in reset.
module ibexlab_clock_gate (
  input  logic clk_i,
  input  logic en_i,
  output logic clk_o
);

  logic en_q;

  always_latch begin
    if (!clk_i) en_q = en_i;
  end

  assign clk_o = clk_i & en_q;

endmodule
