`include "ibexlab_assert.svh"

// Counts the cycles between the triggers, and drives the trigger pin.
//
// A trigger is a store, which takes two cycles; the inputs pulse in its first. Neither cycle
// counts, also for a redundant trigger:
//
//   executing   | on | on | a  | b  | off | off |
//   counting_o  |    |    | 1  | 1  |     |     |    the window is 2 cycles
//   pin_o       |    |    | 1  | 1  | 1   |     |    so that an empty window still has an edge
module ibexlab_timer import ibexlab_map_pkg::*; (
  input  logic        clk_i,
  input  logic        clear_i,
  input  logic        running_i,  // while it is low, all stands still

  input  logic        on_i,
  input  logic        off_i,
  input  logic [31:0] pc_i,
  input  logic [7:0]  pin_window_i,  // counted from 1; 0 means all

  output logic        open_o,
  output logic        counting_o,
  output logic        pin_o,
  output logic [63:0] sum_o,
  output logic [31:0] count_o,  // closed windows; saturates
  output logic [31:0] short_pc_o,  // where the first nearly empty window closed, or 0

  input  logic [$clog2(ChipWindows)-1:0] window_i,
  output logic [63:0]                    window_cycles_o
);

  logic [63:0] windows_q[ChipWindows];
  logic [63:0] cycles_q;
  logic        on_q;

  assign counting_o      = running_i && open_o && !on_i && !on_q && !off_i;
  assign window_cycles_o = windows_q[window_i];

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      on_q       <= 1'b0;
      open_o     <= 1'b0;
      pin_o      <= 1'b0;
      cycles_q   <= '0;
      sum_o      <= '0;
      count_o    <= '0;
      short_pc_o <= '0;
    end else if (running_i) begin
      on_q <= on_i;
      if (on_q) begin
        open_o <= 1'b1;
        pin_o  <= pin_window_i == '0 || count_o == 32'(pin_window_i) - 1;
      end
      if (counting_o) begin
        cycles_q <= cycles_q + 1'b1;
        sum_o    <= sum_o + 1'b1;
      end
      if (off_i && open_o) begin
        open_o   <= 1'b0;
        pin_o    <= 1'b0;
        cycles_q <= '0;
        if (!(&count_o)) count_o <= count_o + 1'b1;
        if (cycles_q <= 64'(ChipShortWindow) && short_pc_o == '0) short_pc_o <= pc_i;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (off_i && open_o && count_o < ChipWindows) begin
      windows_q[count_o[$clog2(ChipWindows)-1:0]] <= cycles_q;
    end
  end

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(OneTriggerAtATime_A, !(on_i && off_i), !running_i)
  `IBEXLAB_ASSERT(OpeningStoreIsFree_A, on_i |=> !counting_o, !running_i)
  `IBEXLAB_ASSERT(PinOnlyInWindow_A, pin_o |-> open_o, !running_i)
  `IBEXLAB_ASSERT(SumHoldsWindow_A, sum_o >= cycles_q, !running_i)

endmodule
