// The chip as a cell of the Zynq block design.
//
// Vivado takes no SystemVerilog for such a cell, and finds its AXI port, clock and reset by these
// names. There is no reset button: a slave in reset is silent, and that hangs the ARM side.
module ibexlab_pynq_z2 (
  (* X_INTERFACE_INFO = "xilinx.com:signal:clock:1.0 aclk CLK" *)
  (* X_INTERFACE_PARAMETER = "ASSOCIATED_BUSIF s_axi, ASSOCIATED_RESET aresetn" *)
  input  wire        aclk,
  input  wire        aresetn,

  input  wire        s_axi_awvalid,
  output wire        s_axi_awready,
  input  wire [15:0] s_axi_awaddr,
  input  wire        s_axi_wvalid,
  output wire        s_axi_wready,
  input  wire [31:0] s_axi_wdata,
  input  wire [3:0]  s_axi_wstrb,
  output wire        s_axi_bvalid,
  input  wire        s_axi_bready,
  output wire [1:0]  s_axi_bresp,
  input  wire        s_axi_arvalid,
  output wire        s_axi_arready,
  input  wire [15:0] s_axi_araddr,
  output wire        s_axi_rvalid,
  input  wire        s_axi_rready,
  output wire [31:0] s_axi_rdata,
  output wire [1:0]  s_axi_rresp,

  input  wire        uart_rx_i,
  output wire        uart_tx_o,
  output wire        trigger_o,
  (* X_INTERFACE_IGNORE = "true" *)  // a pin, not a clock of the block design
  output wire        clock_o,
  output wire [3:0]  led_o
);

  wire running, busy;

  ibexlab_soc #(.ClockHz(32'd50_000_000)) u_soc (
    .clk_i        (aclk),
    .rst_ni       (aresetn),
    .axi_awvalid_i(s_axi_awvalid),
    .axi_awready_o(s_axi_awready),
    .axi_awaddr_i (s_axi_awaddr),
    .axi_wvalid_i (s_axi_wvalid),
    .axi_wready_o (s_axi_wready),
    .axi_wdata_i  (s_axi_wdata),
    .axi_wstrb_i  (s_axi_wstrb),
    .axi_bvalid_o (s_axi_bvalid),
    .axi_bready_i (s_axi_bready),
    .axi_bresp_o  (s_axi_bresp),
    .axi_arvalid_i(s_axi_arvalid),
    .axi_arready_o(s_axi_arready),
    .axi_araddr_i (s_axi_araddr),
    .axi_rvalid_o (s_axi_rvalid),
    .axi_rready_i (s_axi_rready),
    .axi_rdata_o  (s_axi_rdata),
    .axi_rresp_o  (s_axi_rresp),
    .uart_rx_i    (uart_rx_i),
    .uart_tx_o    (uart_tx_o),
    .trigger_o    (trigger_o),
    .running_o    (running),
    .busy_o       (busy)
  );

  ibexlab_clock_out u_clock_out (.clk_i(aclk), .pin_o(clock_o));

  // Nothing blinks by itself: that would show in a power trace.
  assign led_o = {trigger_o, busy || !(uart_rx_i && uart_tx_o), running, aresetn};

endmodule
