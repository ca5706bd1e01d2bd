// Slides and gathers: each byte of a beat picks one from anywhere in the source's group.
module ibexlab_vector_permute import ibexlab_vector_pkg::*; #(
  parameter int unsigned Bytes = 4
) (
  input  operation_t            operation_i,
  input  logic                  paired_i,
  input  position_t             position_i,

  input  pair_t                 source_i,
  input  logic                  odd_i,      // the source is the pair's second register
  input  logic [Bytes-1:0][7:0] operand_i,  // the indices, or the scalar in each element

  output logic [Bytes-1:0][7:0] result_o,
  output logic [Bytes-1:0]      keeps_o     // below the start of a slide up
);

  width_t     width;
  logic       up;
  logic [8:0] distance, slid_position;  // in bytes; a slide up can make the position negative

  assign width         = operation_i.width;
  assign up            = operation_i.permutation == SlideUp;
  assign distance      = (operation_i.inserts ? 9'd1 : 9'(operation_i.scalar[5:0])) << width;
  assign slid_position = up ? 9'(position_i) - distance : 9'(position_i) + distance;

  for (genvar i = 0; i < Bytes; i++) begin : gen_bytes
    logic [31:0] index;
    logic [8:0]  from;
    logic        outside, gap;

    always_comb begin
      unique case (width)
        Width8:  index = 32'(operand_i[i]);
        Width16: index = 32'(operand_i[i/2*2+:2]);
        default: index = operand_i[i/4*4+:4];
      endcase

      if (operation_i.permutation == Gather) begin
        from = 9'({|index[31:5], index[4:0]}) << width | {7'b0, 2'(i) & within_element(width)};
      end else begin
        from = slid_position + 9'(i);
      end
    end

    assign outside = from[8:5] != '0 || (from[4] && !paired_i);
    assign gap     = up ? outside : from >= 9'(operation_i.bytes);

    assign keeps_o[i]  = up && outside && !operation_i.inserts;
    assign result_o[i] = operation_i.inserts && gap ? operand_i[i] :
                         outside                    ? '0           :
                                                      source_i[{from[4] || odd_i, from[3:0]}];
  end

endmodule
