// Masks, which have a bit for each element: using them, making them, and counting in them.
module ibexlab_vector_masks import ibexlab_vector_pkg::*; #(
  parameter int unsigned Bytes = 4
) (
  input  logic             clk_i,

  input  operation_t       operation_i,
  input  logic [2:0]       function_i,  // which comparison or logic: the end of funct6
  input  count_t           vl_i,
  input  bits_t            v0_i,
  input  bits_t            a_i,
  input  bits_t            b_i,

  output bits_t            v0_bytes_o,  // each element's bit, for all its bytes

  // A new mask is collected beat by beat, and written in a cycle of its own. So it may replace an
  // operand, or v0.
  input  logic             beat_i,
  input  position_t        position_i,
  input  logic [Bytes-1:0] equal_i,
  input  logic [Bytes-1:0] less_i,
  output bits_t            new_mask_o,  // if b_i is the old one

  output logic [31:0]      count_o,     // of the bits that are set in a_i
  output logic [31:0]      first_o      // of those, or -1
);

  bits_t            active, combined, collected_q;
  logic [Bytes-1:0] holds;

  assign active     = first_bits(vl_i) & (operation_i.masked ? v0_i : '1);
  assign new_mask_o = (collected_q & active) | (b_i & ~active);

  always_comb begin
    unique casez (function_i)
      3'b000:  holds = equal_i;
      3'b001:  holds = ~equal_i;
      3'b01?:  holds = less_i;
      3'b10?:  holds = less_i | equal_i;
      default: holds = ~(less_i | equal_i);
    endcase

    // vmandn, vmand, vmor, vmxor; vmorn, vmnand, vmnor, vmxnor
    unique case (function_i[1:0])
      2'b00:   combined = function_i[2] ? ~a_i & b_i : a_i & ~b_i;
      2'b01:   combined = a_i & b_i;
      2'b10:   combined = a_i | b_i;
      default: combined = a_i ^ b_i;
    endcase
    if (function_i[2]) combined = ~combined;
  end

  for (genvar i = 0; i < GroupBytes; i++) begin : gen_bits
    position_t start;  // of element i

    assign start         = position_t'(i) << operation_i.width;
    assign v0_bytes_o[i] = v0_i[position_t'(i) >> operation_i.width];

    always_ff @(posedge clk_i) begin
      if (beat_i && operation_i.kind == KindMaskLogic) begin
        collected_q[i] <= combined[i];
      end else if (beat_i && (start & ~position_t'(Bytes - 1)) == position_i) begin
        collected_q[i] <= holds[start[$clog2(Bytes)-1:0]];
      end
    end
  end

  bits_t counted;
  assign counted = a_i & active;
  assign count_o = 32'(count_t'($countones(counted)));

  always_comb begin
    first_o = '1;
    for (int i = GroupBytes - 1; i >= 0; i--) begin
      if (counted[i]) first_o = 32'(i);
    end
  end

endmodule
