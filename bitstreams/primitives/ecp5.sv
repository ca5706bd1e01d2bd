// Outlines of the ECP5 cells that our sources name, for the lint and for Yosys's front end.

(* blackbox *)
module ODDRX1F (input SCLK, RST, D0, D1, output Q);
endmodule
