`include "ibexlab_assert.svh"

// Starts and ends a run, and notes how it ended.
//
// Between runs the target is in reset with its clock stopped. A start gives it some clocks in
// reset, in which the random source mixes its seed, and releases it once the controller sleeps.
module ibexlab_sequencer import ibexlab_map_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        start_i,
  input  logic        halt_i,
  input  logic [63:0] limit_i,
  input  logic        controller_awake_i,

  input  logic        exit_i,
  input  logic        trap_i,
  input  logic [31:0] value_i,
  input  logic [31:0] pc_i,

  output logic        active_o,    // from start to end: the target's clock runs
  output logic        starting_o,  // the first part of that
  output logic        running_o,   // the rest: the target is out of reset

  output logic [1:0]  ending_o,
  output logic [31:0] value_o,
  output logic [31:0] pc_o,
  output logic [63:0] elapsed_o
);

  localparam logic [3:0] StartCycles = 4'd12;

  logic [3:0] countdown_q;
  logic       at_limit, ends;

  assign starting_o = countdown_q != '0;
  assign at_limit   = running_o && elapsed_o == limit_i;
  assign ends       = active_o && (exit_i || trap_i || at_limit || halt_i);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      active_o    <= 1'b0;
      running_o   <= 1'b0;
      countdown_q <= '0;
    end else if (ends) begin
      active_o    <= 1'b0;
      running_o   <= 1'b0;
      countdown_q <= '0;
    end else if (start_i) begin
      active_o    <= 1'b1;
      countdown_q <= StartCycles;
    end else if (starting_o) begin
      countdown_q <= countdown_q - 1'b1;
    end else if (active_o && !controller_awake_i) begin
      running_o <= 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      elapsed_o <= '0;
    end else if (ends) begin
      value_o  <= value_i;
      pc_o     <= pc_i;
      ending_o <= exit_i   ? EndingExit[1:0]  :
                  trap_i   ? EndingTrap[1:0]  :
                  at_limit ? EndingLimit[1:0] : EndingHalted[1:0];
    end else if (running_o) begin
      elapsed_o <= elapsed_o + 1'b1;
    end
  end

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(StartOnlyBetweenRuns_A, start_i |-> !active_o)
  `IBEXLAB_ASSERT(PhasesAreActive_A, starting_o || running_o |-> active_o)
  `IBEXLAB_ASSERT(StartsInReset_A, starting_o |-> !running_o)
  `IBEXLAB_ASSERT(ReleasedOnceControllerSleeps_A, $rose(running_o) |-> !$past(controller_awake_i))
  `IBEXLAB_ASSERT(WithinLimit_A, running_o |-> elapsed_o <= limit_i)

endmodule
