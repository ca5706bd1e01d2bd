// Zksh: the two permutations of SM3.
module ibexlab_ext_zksh import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  always_comb begin
    match_o  = 1'b1;
    result_o = '0;
    unique casez ({instr_i[31:20], instr_i[14:12], instr_i[6:0]})
      {12'h108, 3'b001, OpImm}: result_o = rs1_i ^ rol32(rs1_i, 9) ^ rol32(rs1_i, 17);   // sm3p0
      {12'h109, 3'b001, OpImm}: result_o = rs1_i ^ rol32(rs1_i, 15) ^ rol32(rs1_i, 23);  // sm3p1
      default: match_o = 1'b0;
    endcase
  end

endmodule
