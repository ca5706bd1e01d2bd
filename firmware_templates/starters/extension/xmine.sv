// An extension with one instruction, xorrot: the XOR of two registers, rotated left by 7 bits.
//
// The module is combinational, and the instruction takes one cycle. The opcodes custom-2 and
// custom-3 are yours; a match in any other is ignored.
module ibexlab_ext_xmine (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,  // whether instr_i is one of this module's
  output logic [31:0] result_o  // what goes to rd
);

  localparam logic [6:0] Custom2 = 7'b1011011;

  logic [31:0] sum;
  assign sum = rs1_i ^ rs2_i;

  // funct7, funct3 and opcode
  assign match_o  = {instr_i[31:25], instr_i[14:12], instr_i[6:0]} == {7'd0, 3'd0, Custom2};
  assign result_o = {sum[24:0], sum[31:25]};

endmodule
