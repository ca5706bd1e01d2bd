// The arithmetic on 32 bits: one element, two or four.
//
// An element may begin at each byte. One that begins at byte 0 may have 32 bits, one at byte 2 may
// have 16, and the others have 8.
module ibexlab_vector_lane import ibexlab_vector_pkg::*; (
  input  logic        clk_i,

  input  alu_t        alu_i,
  input  width_t      width_i,
  input  logic [31:0] a_i,
  input  logic [31:0] b_i,
  input  logic        multiply_i,

  output logic [31:0] result_o,
  output logic [3:0]  equal_o,  // for the element that begins at each byte
  output logic [3:0]  less_o
);

  for (genvar i = 0; i < 4; i++) begin : gen_elements
    localparam int unsigned Bits = i == 0 ? 32 : i == 2 ? 16 : 8;

    logic [Bits-1:0] result;

    ibexlab_vector_element #(.Bits(Bits)) u_element (
      .clk_i,
      .alu_i,
      .width_i,
      .a_i     (a_i[8*i+:Bits]),
      .b_i     (b_i[8*i+:Bits]),
      .multiply_i,
      .result_o(result),
      .equal_o (equal_o[i]),
      .less_o  (less_o[i])
    );
  end

  always_comb begin
    result_o = gen_elements[0].result;
    if (width_i != Width32) result_o[31:16] = gen_elements[2].result;
    if (width_i == Width8) begin
      result_o[15:8]  = gen_elements[1].result;
      result_o[31:24] = gen_elements[3].result;
    end
  end

endmodule
