`include "ibexlab_assert.svh"

// The 32 vector registers, as 16 pairs, so that any group is one word of a distributed RAM.
//
// Such a RAM has no reset. It is cleared in the first 16 cycles of a run, which are over long
// before start-up code is.
module ibexlab_vector_registers import ibexlab_vector_pkg::*; #(
  parameter int unsigned Width = 32
) (
  input  logic             clk_i,
  input  logic             rst_ni,
  output logic             ready_o,

  // Reading the beat that holds a position
  input  register_t        a_i,
  input  position_t        a_position_i,
  output logic [Width-1:0] a_o,
  output pair_t            a_pair_o,

  input  register_t        b_i,
  input  position_t        b_position_i,
  output logic [Width-1:0] b_o,

  // Writing some bytes of a group, all within one beat
  input  register_t        destination_i,
  input  bits_t            bytes_i,
  input  logic [Width-1:0] data_i,

  output bits_t            mask_o  // a copy of as much of v0 as any instruction can use
);

  localparam int unsigned Pairs = 16;
  localparam int unsigned Beats = 8 * GroupBytes / Width;

  pair_t      pairs[Pairs];
  logic [4:0] cleared_q;

  function automatic logic [Width-1:0] beat_of(pair_t pair, logic odd, position_t position);
    logic [Beats-1:0][Width-1:0] beats;
    position_t                   in_pair;
    beats   = pair;
    in_pair = position | {odd, 4'b0};
    return beats[in_pair[4-:$clog2(Beats)]];
  endfunction

  assign a_pair_o = pairs[a_i[4:1]];
  assign a_o      = beat_of(a_pair_o, a_i[0], a_position_i);
  assign b_o      = beat_of(pairs[b_i[4:1]], b_i[0], b_position_i);

  logic [3:0] written_pair;
  bits_t      written_bytes;
  pair_t      written_data;

  assign ready_o       = cleared_q[4];
  assign written_pair  = ready_o ? destination_i[4:1] : cleared_q[3:0];
  assign written_bytes = !ready_o ? '1 : destination_i[0] ? bytes_i << RegisterBytes : bytes_i;
  assign written_data  = {Beats{ready_o ? data_i : Width'(0)}};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) cleared_q <= '0;
    else if (!ready_o) cleared_q <= cleared_q + 1'b1;
  end

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < GroupBytes; i++) begin
      if (written_bytes[i]) pairs[written_pair][i] <= written_data[i];
    end
    for (int i = 0; i < $bits(mask_o) / 8; i++) begin
      if (written_bytes[i] && written_pair == '0) mask_o[8*i+:8] <= written_data[i];
    end
  end

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(MaskIsV0_A, ready_o && {a_i, a_position_i} == '0 |-> mask_o == a_o[31:0],
                  !rst_ni)
  `IBEXLAB_ASSERT(GroupsOfTwoAreEven_A, destination_i[0] |-> bytes_i[31:16] == '0, !rst_ni)

endmodule
