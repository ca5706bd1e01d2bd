// Clock gate for 7-series FPGAs.
//
// A global clock enters every clock region through a horizontal buffer. This is such a buffer with
// its enable in use, so the gated clock is no later than the free one. A BUFGCE behind the global
// buffer would add a second trip through the clock tree, and hold violations with it. The price is
// that all logic on one gate must fit in one clock region.
module ibexlab_clock_gate (
  input  logic clk_i,
  input  logic en_i,
  output logic clk_o
);

  BUFHCE #(.CE_TYPE("SYNC")) u_buffer (.I(clk_i), .CE(en_i), .O(clk_o));

endmodule
