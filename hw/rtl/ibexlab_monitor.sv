`include "ibexlab_assert.svh"

// Watches the target from outside: misaligned accesses, and how deep the stack gets.
module ibexlab_monitor import ibexlab_pkg::*, ibexlab_map_pkg::*; #(
  parameter int unsigned DataBytes = 65536
) (
  input  logic        clk_i,
  input  logic        clear_i,
  input  logic        running_i,  // while it is low, all stands still

  input  logic [31:0] pc_i,
  input  logic        data_req_i,  // of Ibex itself
  input  logic        vector_split_i,
  input  logic        rf_we_i,
  input  logic [4:0]  rf_waddr_i,
  input  logic [31:0] rf_wdata_i,

  output logic [31:0] misaligned_o,     // saturates
  output logic [31:0] misaligned_pc_o,  // of the first
  output logic [31:0] lowest_sp_o
);

  localparam int unsigned DataBits = $clog2(DataBytes);

  logic        data_req_q;
  logic        sp_written_q;
  logic [31:0] sp_q;

  // Assembly may borrow sp for other values: only those inside data memory count.
  logic sp_on_stack;
  assign sp_on_stack = sp_written_q && sp_q[31:DataBits] == TargetData[31:DataBits];

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      data_req_q      <= 1'b0;
      sp_written_q    <= 1'b0;
      misaligned_o    <= '0;
      misaligned_pc_o <= '0;
      lowest_sp_o     <= '1;
    end else if (running_i) begin
      // An access takes two cycles, so requests follow each other directly only when Ibex splits
      // one that crosses a word boundary.
      data_req_q <= data_req_i;
      if ((data_req_i && data_req_q) || vector_split_i) begin
        if (misaligned_o == '0) misaligned_pc_o <= pc_i;
        if (!(&misaligned_o)) misaligned_o <= misaligned_o + 1'b1;
      end

      sp_written_q <= rf_we_i && rf_waddr_i == StackPointer;
      sp_q         <= rf_wdata_i;
      if (sp_on_stack && sp_q < lowest_sp_o) lowest_sp_o <= sp_q;
    end
  end

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(BackToBackOnlyIfSplit_A, data_req_i && data_req_q |-> $stable(pc_i), !running_i)
  `IBEXLAB_ASSERT(SplitInTwo_A, data_req_i && data_req_q |=> !data_req_i, !running_i)

endmodule
