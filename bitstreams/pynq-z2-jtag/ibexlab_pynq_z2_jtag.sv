// The chip on a PYNQ-Z2 without its ARM side: loaded over JTAG, used over the UART on PMODB.
module ibexlab_pynq_z2_jtag (
  input  logic       clk_125_i,  // from the Ethernet PHY, and steady only with a cable plugged in
  input  logic       reset_i,
  input  logic       uart_rx_i,
  output logic       uart_tx_o,
  output logic       trigger_o,
  output logic       clock_o,
  output logic [3:0] led_o
);

  localparam int InputHz  = 125_000_000;
  localparam int Multiply = 8;  // the oscillator must run at 800 to 1600 MHz
  localparam int Divide   = 20;

  logic clk_feedback, clk_unbuffered, clk, locked;

  PLLE2_ADV #(
`ifndef __slang__  // Yosys's front end cannot pass a real number to a cell
    .CLKIN1_PERIOD (8.0),
`endif
    .DIVCLK_DIVIDE (1),
    .CLKFBOUT_MULT (Multiply),
    .CLKOUT0_DIVIDE(Divide),
    .COMPENSATION  ("INTERNAL")
  ) u_pll (
    .CLKIN1  (clk_125_i),
    .CLKIN2  (1'b0),
    .CLKINSEL(1'b1),
    .CLKFBIN (clk_feedback),
    .CLKFBOUT(clk_feedback),
    .CLKOUT0 (clk_unbuffered),
    .CLKOUT1 (),
    .CLKOUT2 (),
    .CLKOUT3 (),
    .CLKOUT4 (),
    .CLKOUT5 (),
    .LOCKED  (locked),
    .RST     (reset_i),
    .PWRDWN  (1'b0),
    .DCLK    (1'b0),
    .DEN     (1'b0),
    .DWE     (1'b0),
    .DADDR   (7'd0),
    .DI      (16'd0),
    .DO      (),
    .DRDY    ()
  );

  BUFG u_buffer (.I(clk_unbuffered), .O(clk));

  ibexlab_serial_chip #(.ClockHz(InputHz * Multiply / Divide)) u_chip (
    .clk_i  (clk),
    .reset_i(!locked),
    .uart_rx_i,
    .uart_tx_o,
    .trigger_o,
    .led_o
  );

  ibexlab_clock_out u_clock_out (.clk_i(clk), .pin_o(clock_o));

endmodule
