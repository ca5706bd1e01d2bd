// What a 7-series horizontal clock buffer does. With CE_TYPE "SYNC" it takes its enable while the
// clock is low, so that no pulse is cut short; with "ASYNC" the enable acts at once.
module BUFHCE #(parameter CE_TYPE = "SYNC") (
  input  logic I,
  input  logic CE,
  output logic O
);

  logic enabled = 1'b0;

  always_latch begin
    if (CE_TYPE != "SYNC" || !I) enabled = CE;
  end

  assign O = I && enabled;

endmodule
