`include "ibexlab_assert.svh"

// The chip: the same RTL in the simulator and on every board.
//
//   AXI4-Lite -- mailbox --+-- controller (Ibex) -- target (Ibex) -- trigger pin
//   UART ------------------+
module ibexlab_soc import ibexlab_pkg::*, ibexlab_map_pkg::*, ibexlab_config_pkg::*; #(
  parameter logic [31:0] ClockHz   = ChipNominalHz,
  parameter logic [31:0] CodeBytes = ConfigCodeBytes,  // both sizes are powers of two
  parameter logic [31:0] DataBytes = ConfigDataBytes,
  parameter bit          Simulated = 1'b0
) (
  input  logic        clk_i,
  input  logic        rst_ni,

  // Host port
  input  logic        axi_awvalid_i,
  output logic        axi_awready_o,
  input  logic [15:0] axi_awaddr_i,
  input  logic        axi_wvalid_i,
  output logic        axi_wready_o,
  input  logic [31:0] axi_wdata_i,
  input  logic [3:0]  axi_wstrb_i,
  output logic        axi_bvalid_o,
  input  logic        axi_bready_i,
  output logic [1:0]  axi_bresp_o,
  input  logic        axi_arvalid_i,
  output logic        axi_arready_o,
  input  logic [15:0] axi_araddr_i,
  output logic        axi_rvalid_o,
  input  logic        axi_rready_i,
  output logic [31:0] axi_rdata_o,
  output logic [1:0]  axi_rresp_o,

  // Pins
  input  logic        uart_rx_i,
  output logic        uart_tx_o,
  output logic        trigger_o,
  output logic        running_o,  // the target is executing
  output logic        busy_o      // the mailbox holds a request that is not answered yet
);

  function automatic identity_t identity();
    identity = '0;
    identity[IdentityWordMagic / 4]      = ChipMagic;
    identity[IdentityWordProtocol / 4]   = ChipProtocol;
    identity[IdentityWordExtensions / 4] = ConfigExtensions;
    identity[IdentityWordClockHz / 4]    = ClockHz;
    identity[IdentityWordCodeBytes / 4]  = CodeBytes;
    identity[IdentityWordDataBytes / 4]  = DataBytes;
    identity[IdentityWordHash / 4]       = ConfigHash[31:0];
    identity[IdentityWordHash / 4 + 1]   = ConfigHash[63:32];
    identity[IdentityWordSimulated / 4]  = 32'(Simulated);
  endfunction

  localparam identity_t Identity = identity();
  localparam logic [31:0] UartDivisor = (ClockHz + WireInitialBaud / 2) / WireInitialBaud;

  bus_t         host_write, controller_bus;
  run_request_t run;
  logic         host_read, stop, respond, target_idle, controller_awake;
  logic [15:0]  host_read_addr, request_length, response_length;
  logic [31:0]  host_rdata, request_rdata, code_rdata, data_rdata, image_rdata, record_rdata;

  ibexlab_axi_port u_axi (
    .clk_i,
    .rst_ni,
    .awvalid_i  (axi_awvalid_i),
    .awready_o  (axi_awready_o),
    .awaddr_i   (axi_awaddr_i),
    .wvalid_i   (axi_wvalid_i),
    .wready_o   (axi_wready_o),
    .wdata_i    (axi_wdata_i),
    .wstrb_i    (axi_wstrb_i),
    .bvalid_o   (axi_bvalid_o),
    .bready_i   (axi_bready_i),
    .bresp_o    (axi_bresp_o),
    .arvalid_i  (axi_arvalid_i),
    .arready_o  (axi_arready_o),
    .araddr_i   (axi_araddr_i),
    .rvalid_o   (axi_rvalid_o),
    .rready_i   (axi_rready_i),
    .rdata_o    (axi_rdata_o),
    .rresp_o    (axi_rresp_o),
    .write_o    (host_write),
    .read_o     (host_read),
    .read_addr_o(host_read_addr),
    .read_data_i(host_rdata)
  );

  ibexlab_mailbox #(.Identity(Identity)) u_mailbox (
    .clk_i,
    .rst_ni,
    .write_i          (host_write),
    .read_i           (host_read),
    .read_addr_i      (host_read_addr),
    .read_data_o      (host_rdata),
    .controller_i     (controller_bus),
    .request_rdata_o  (request_rdata),
    .busy_o,
    .stop_o           (stop),
    .request_length_o (request_length),
    .respond_i        (respond),
    .response_length_i(response_length)
  );

  ibexlab_controller #(
    .Identity   (Identity),
    .UartDivisor(UartDivisor[15:0])
  ) u_controller (
    .clk_i,
    .rst_ni,
    .uart_rx_i,
    .uart_tx_o,
    .bus_o            (controller_bus),
    .code_rdata_i     (code_rdata),
    .data_rdata_i     (data_rdata),
    .image_rdata_i    (image_rdata),
    .record_rdata_i   (record_rdata),
    .request_rdata_i  (request_rdata),
    .request_i        (busy_o),
    .stop_i           (stop),
    .request_length_i (request_length),
    .respond_o        (respond),
    .response_length_o(response_length),
    .target_idle_i    (target_idle),
    .run_o            (run),
    .awake_o          (controller_awake)
  );

  ibexlab_target #(
    .CodeBytes(CodeBytes),
    .DataBytes(DataBytes)
  ) u_target (
    .clk_i,
    .rst_ni,
    .run_i             (run),
    .controller_awake_i(controller_awake),
    .idle_o            (target_idle),
    .running_o,
    .trigger_o,
    .controller_i      (controller_bus),
    .code_rdata_o      (code_rdata),
    .data_rdata_o      (data_rdata),
    .image_rdata_o     (image_rdata),
    .record_rdata_o    (record_rdata)
  );

  ////////////////
  // Assertions //
  ////////////////

`ifdef IBEXLAB_ASSERTIONS
  // Before the first reset, every flip-flop holds noise.
  logic was_reset_q = 1'b0;
  logic checking;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) was_reset_q <= 1'b1;
  end

  assign checking = was_reset_q && rst_ni;
`endif

  `IBEXLAB_ASSERT(TriggerOnlyInRun_A, trigger_o |-> running_o)

endmodule
