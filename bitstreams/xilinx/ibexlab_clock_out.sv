// A DDR register copies the clock to a pin without taking it off the clock network.
module ibexlab_clock_out (
  input  logic clk_i,
  output logic pin_o
);

  ODDR #(.DDR_CLK_EDGE("SAME_EDGE")) u_register (
    .C (clk_i),
    .CE(1'b1),
    .D1(1'b1),
    .D2(1'b0),
    .R (1'b0),
    .S (1'b0),
    .Q (pin_o)
  );

endmodule
