// Outlines of the 7-series cells that our sources name, for the lint and for Yosys's front end,
// which sees no parameters in Yosys's own library. Synthesis then checks them against that library.

(* blackbox *)
module BUFG (input I, output O);
endmodule

(* blackbox *)
module BUFHCE #(parameter CE_TYPE = "SYNC") (input I, CE, output O);
endmodule

(* blackbox *)
module ODDR #(parameter DDR_CLK_EDGE = "OPPOSITE_EDGE") (input C, CE, D1, D2, R, S, output Q);
endmodule

(* blackbox *)
module PLLE2_ADV #(
`ifndef __slang__
  parameter real CLKIN1_PERIOD  = 0.0,
`endif
  parameter int  DIVCLK_DIVIDE  = 1,
  parameter int  CLKFBOUT_MULT  = 5,
  parameter int  CLKOUT0_DIVIDE = 1,
  parameter      COMPENSATION   = "ZHOLD"
) (
  input         CLKIN1, CLKIN2, CLKINSEL, CLKFBIN, RST, PWRDWN, DCLK, DEN, DWE,
  input  [6:0]  DADDR,
  input  [15:0] DI,
  output        CLKFBOUT, CLKOUT0, CLKOUT1, CLKOUT2, CLKOUT3, CLKOUT4, CLKOUT5, LOCKED, DRDY,
  output [15:0] DO
);
endmodule
