// Zksed: SM4, sm4ed and sm4ks. Each adds one byte of rs2's share of a round to rs1.
module ibexlab_ext_zksed import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  logic [4:0]  byte_shift;
  logic [31:0] x, spread;

  assign match_o = {instr_i[29:27], instr_i[25], instr_i[14:12], instr_i[6:0]} ==
                   {3'b110, 1'b0, 3'b000, OpReg};

  assign byte_shift = {instr_i[31:30], 3'b000};
  assign x          = 32'(Sm4Sbox[rs2_i[byte_shift+:8]]);

  // The linear layers of key schedule and cipher, for words whose bytes are in memory order.
  assign spread = instr_i[26] ?
      x ^ ((x & 32'h07) << 29) ^ ((x & 32'hfe) << 7) ^ ((x & 32'h01) << 23) ^ ((x & 32'hf8) << 13) :
      x ^ (x << 8) ^ (x << 2) ^ (x << 18) ^ ((x & 32'h3f) << 26) ^ ((x & 32'hc0) << 10);
  assign result_o = rs1_i ^ rol32(spread, byte_shift);

endmodule
