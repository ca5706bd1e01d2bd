`include "ibexlab_assert.svh"

// AXI4-Lite slave that turns each transfer into one access of a single cycle.
//
// A Zynq hangs for good on a slave that stays silent, and may crash on an error response. So this
// one waits for nothing but the master, takes address and data in either order, and always
// answers OKAY.
module ibexlab_axi_port import ibexlab_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        awvalid_i,
  output logic        awready_o,
  input  logic [15:0] awaddr_i,

  input  logic        wvalid_i,
  output logic        wready_o,
  input  logic [31:0] wdata_i,
  input  logic [3:0]  wstrb_i,

  output logic        bvalid_o,
  input  logic        bready_i,
  output logic [1:0]  bresp_o,

  input  logic        arvalid_i,
  output logic        arready_o,
  input  logic [15:0] araddr_i,

  output logic        rvalid_o,
  input  logic        rready_i,
  output logic [31:0] rdata_o,
  output logic [1:0]  rresp_o,

  output bus_t        write_o,
  output logic        read_o,
  output logic [15:0] read_addr_o,
  input  logic [31:0] read_data_i  // from the cycle after read_o until the next read
);

  localparam logic [1:0] Okay = 2'b00;

  logic        live_q;  // nothing is accepted in reset, where it would never be answered
  logic        have_addr_q, have_data_q, write;
  logic [15:0] addr_q;
  logic [31:0] data_q;
  logic [3:0]  strobe_q;

  assign awready_o = live_q && !have_addr_q;
  assign wready_o  = live_q && !have_data_q;
  assign bresp_o   = Okay;
  assign write     = have_addr_q && have_data_q && !bvalid_o;
  assign write_o   = '{req: write, we: 1'b1, be: strobe_q, addr: 32'(addr_q), wdata: data_q};

  assign arready_o = live_q && !read_o && !rvalid_o;
  assign rdata_o   = read_data_i;
  assign rresp_o   = Okay;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      live_q      <= 1'b0;
      have_addr_q <= 1'b0;
      have_data_q <= 1'b0;
      bvalid_o    <= 1'b0;
      read_o      <= 1'b0;
      rvalid_o    <= 1'b0;
    end else begin
      live_q      <= 1'b1;
      have_addr_q <= have_addr_q ? !write : awvalid_i && live_q;
      have_data_q <= have_data_q ? !write : wvalid_i && live_q;
      bvalid_o    <= bvalid_o ? !bready_i : write;
      read_o      <= arvalid_i && arready_o;
      rvalid_o    <= rvalid_o ? !rready_i : read_o;
    end
  end

  always_ff @(posedge clk_i) begin
    if (awvalid_i && awready_o) addr_q <= awaddr_i;
    if (wvalid_i && wready_o) begin
      data_q   <= wdata_i;
      strobe_q <= wstrb_i;
    end
    if (arvalid_i && arready_o) read_addr_o <= araddr_i;
  end

  ////////////////
  // Assertions //
  ////////////////

  // The master
  `IBEXLAB_ASSERT(WriteAddressHolds_A, awvalid_i && !awready_o |=> awvalid_i && $stable(awaddr_i))
  `IBEXLAB_ASSERT(WriteDataHolds_A, wvalid_i && !wready_o |=> wvalid_i && $stable(wdata_i))
  `IBEXLAB_ASSERT(ReadAddressHolds_A, arvalid_i && !arready_o |=> arvalid_i && $stable(araddr_i))

  // This slave, and the source of its read data
  `IBEXLAB_ASSERT(WriteIsAnswered_A, write |=> bvalid_o && bresp_o == Okay)
  `IBEXLAB_ASSERT(ReadIsAnswered_A, read_o |=> rvalid_o && rresp_o == Okay)
  `IBEXLAB_ASSERT(WriteAnswerHolds_A, bvalid_o && !bready_i |=> bvalid_o)
  `IBEXLAB_ASSERT(ReadAnswerHolds_A, rvalid_o && !rready_i |=> rvalid_o && $stable(rdata_o))

endmodule
