`include "ibexlab_assert.svh"

// Block RAM with a read-write port and a read-only port.
//
// Addresses are in bytes and wrap around. Read data holds until the port's next read. Reading a
// word while the other port writes it gives any value: promising the old one would make Yosys
// double the memory on an ECP5.
module ibexlab_ram import ibexlab_pkg::*; #(
  parameter int unsigned Bytes = 1024
) (
  input  logic        clk_i,

  input  bus_t        bus_i,
  output logic [31:0] rdata_o,

  input  logic        read_req_i,
  input  logic [31:0] read_addr_i,
  output logic [31:0] read_data_o
);

  localparam int unsigned AddrBits = $clog2(Bytes);

  (* no_rw_check *) logic [31:0] mem[Bytes / 4];

  always_ff @(posedge clk_i) begin
    if (bus_i.req) begin
      if (bus_i.we) begin
        for (int lane = 0; lane < 4; lane++) begin
          if (bus_i.be[lane]) begin
            mem[bus_i.addr[AddrBits-1:2]][8*lane+:8] <= bus_i.wdata[8*lane+:8];
          end
        end
      end else begin
        rdata_o <= mem[bus_i.addr[AddrBits-1:2]];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (read_req_i) read_data_o <= mem[read_addr_i[AddrBits-1:2]];
  end

  logic unused_addr;
  assign unused_addr = ^{bus_i.addr, read_addr_i};

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(PowerOfTwo_A, Bytes == 2 ** AddrBits)
  `IBEXLAB_ASSERT(NoReadOfWordBeingWritten_A,
                  read_req_i && bus_i.req && bus_i.we |->
                  read_addr_i[AddrBits-1:2] != bus_i.addr[AddrBits-1:2])

endmodule
