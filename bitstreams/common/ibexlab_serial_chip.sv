// The chip for a board that reaches it over the UART alone, with a reset and status LEDs.
module ibexlab_serial_chip #(
  parameter logic [31:0] ClockHz = 32'd50_000_000  // the true rate: baud rates follow from it
) (
  input  logic       clk_i,
  input  logic       reset_i,  // asynchronous; may stay low for ever

  input  logic       uart_rx_i,
  output logic       uart_tx_o,
  output logic       trigger_o,
  output logic [3:0] led_o
);

  // Starts at zero when the FPGA is configured, so the chip is reset without a button.
  (* ASYNC_REG = "TRUE" *) logic [3:0] release_q = '0;
  logic rst_n, running;

  always_ff @(posedge clk_i or posedge reset_i) begin
    if (reset_i) release_q <= '0;
    else         release_q <= {release_q[2:0], 1'b1};
  end

  assign rst_n = release_q[3];

  ibexlab_soc #(.ClockHz(ClockHz)) u_soc (
    .clk_i,
    .rst_ni       (rst_n),
    .axi_awvalid_i(1'b0),
    .axi_awready_o(),
    .axi_awaddr_i ('0),
    .axi_wvalid_i (1'b0),
    .axi_wready_o (),
    .axi_wdata_i  ('0),
    .axi_wstrb_i  ('0),
    .axi_bvalid_o (),
    .axi_bready_i (1'b0),
    .axi_bresp_o  (),
    .axi_arvalid_i(1'b0),
    .axi_arready_o(),
    .axi_araddr_i ('0),
    .axi_rvalid_o (),
    .axi_rready_i (1'b0),
    .axi_rdata_o  (),
    .axi_rresp_o  (),
    .uart_rx_i,
    .uart_tx_o,
    .trigger_o,
    .running_o    (running),
    .busy_o       ()
  );

  // Nothing blinks by itself: that would show in a power trace.
  assign led_o = {trigger_o, !(uart_rx_i && uart_tx_o), running, rst_n};

endmodule
