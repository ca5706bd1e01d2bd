// Zknd: AES decryption, aes32dsi and aes32dsmi. Each adds one byte of rs2's share of a round to rs1.
module ibexlab_ext_zknd import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  logic [4:0] row_shift;
  logic [7:0] substituted;

  assign match_o = {instr_i[29:27], instr_i[25], instr_i[14:12], instr_i[6:0]} ==
                   {3'b101, 1'b1, 3'b000, OpReg};

  assign row_shift   = {instr_i[31:30], 3'b000};
  assign substituted = AesInverseSbox[rs2_i[row_shift+:8]];
  assign result_o    = rs1_i ^ rol32(instr_i[26] ? unmix_byte(substituted) : 32'(substituted),
                                     row_shift);

endmodule
