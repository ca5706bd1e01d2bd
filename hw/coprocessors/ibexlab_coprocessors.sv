`include "ibexlab_assert.svh"

// The co-processor port, and the units on it. See docs/coprocessors.md.
//
// A unit gets each access from flip-flops, in the cycle in which the core waits for the answer.
// So it cannot stall the core, and no path leads from the core's adder into it.
module ibexlab_coprocessors import ibexlab_pkg::*, ibexlab_map_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  bus_t        bus_i,
  output logic        claimed_o,  // the address is that of a unit which this chip has
  output logic [31:0] rdata_o     // holds from one load to the next, as a memory's output does
);

  localparam int unsigned AddrBits = $clog2(ChipCoprocessorBytes);

  logic                in_ascon, in_own, ascon_req_q, own_req_q, we_q, loading;
  logic [3:0]          be_q;
  logic [AddrBits-1:0] addr_q;
  logic [31:0]         wdata_q, ascon_rdata, own_rdata, rdata_q;

  assign claimed_o = in_ascon || in_own;
  assign loading   = (ascon_req_q || own_req_q) && !we_q;
  assign rdata_o   = !loading ? rdata_q : ascon_req_q ? ascon_rdata : own_rdata;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {ascon_req_q, own_req_q, we_q, be_q, addr_q, wdata_q, rdata_q} <= '0;
    end else begin
      ascon_req_q <= bus_i.req && in_ascon;
      own_req_q   <= bus_i.req && in_own;
      rdata_q     <= rdata_o;
      if (bus_i.req && claimed_o) begin
        we_q   <= bus_i.we;
        be_q   <= bus_i.be;
        addr_q <= {bus_i.addr[AddrBits-1:2], 2'b00};
        if (bus_i.we) wdata_q <= bus_i.wdata;
      end
    end
  end

`ifdef IBEXLAB_ASCON_UNIT
  assign in_ascon = bus_i.addr[31:AddrBits] == TargetAscon[31:AddrBits];

  ibexlab_unit_asconcore u_ascon (
    .clk_i,
    .rst_ni,
    .req_i  (ascon_req_q),
    .we_i   (we_q),
    .be_i   (be_q),
    .addr_i (addr_q),
    .wdata_i(wdata_q),
    .rdata_o(ascon_rdata)
  );
`else
  assign {in_ascon, ascon_rdata} = '0;
`endif

`ifdef IBEXLAB_OWN_UNIT
  assign in_own = bus_i.addr[31:AddrBits] == TargetCoprocessor[31:AddrBits];

  `IBEXLAB_OWN_UNIT u_own (
    .clk_i,
    .rst_ni,
    .req_i  (own_req_q),
    .we_i   (we_q),
    .be_i   (be_q),
    .addr_i (addr_q),
    .wdata_i(wdata_q),
    .rdata_o(own_rdata)
  );
`else
  assign {in_own, own_rdata} = '0;
`endif

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(OneUnitAtATime_A, !(ascon_req_q && own_req_q), !rst_ni)
  `IBEXLAB_ASSERT(AnswerHolds_A, !loading |-> $stable(rdata_o), !rst_ni)

endmodule
