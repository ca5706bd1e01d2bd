// Zbkb: bit manipulation for cryptography.
module ibexlab_ext_zbkb import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  // Where a bit goes when the even ones gather in the low half and the odd ones in the high.
  function automatic logic [4:0] half(int position);
    return {position[0], position[4:1]};
  endfunction

  // One rotator serves all three rotations.
  logic [4:0] distance;
  assign distance = !instr_i[5] ? instr_i[24:20] : instr_i[14] ? rs2_i[4:0] : -rs2_i[4:0];

  always_comb begin
    match_o  = 1'b1;
    result_o = '0;
    unique casez ({instr_i[31:20], instr_i[14:12], instr_i[6:0]})
      {12'b0110000_?????, 3'b?01, OpReg},                                           // rol, ror
      {12'b0110000_?????, 3'b101, OpImm}: result_o = ror32(rs1_i, distance);        // rori
      {12'b0100000_?????, 3'b111, OpReg}: result_o = rs1_i & ~rs2_i;                // andn
      {12'b0100000_?????, 3'b110, OpReg}: result_o = rs1_i | ~rs2_i;                // orn
      {12'b0100000_?????, 3'b100, OpReg}: result_o = rs1_i ^ ~rs2_i;                // xnor
      {12'b0000100_?????, 3'b100, OpReg}: result_o = {rs2_i[15:0], rs1_i[15:0]};    // pack
      {12'b0000100_?????, 3'b111, OpReg}: result_o = 32'({rs2_i[7:0], rs1_i[7:0]}); // packh
      {12'h687, 3'b101, OpImm}: for (int i = 0; i < 32; i++) result_o[i] = rs1_i[i ^ 7];   // brev8
      {12'h698, 3'b101, OpImm}: for (int i = 0; i < 32; i++) result_o[i] = rs1_i[i ^ 24];  // rev8
      {12'h08f, 3'b001, OpImm}: for (int i = 0; i < 32; i++) result_o[i] = rs1_i[half(i)]; // zip
      {12'h08f, 3'b101, OpImm}: for (int i = 0; i < 32; i++) result_o[half(i)] = rs1_i[i]; // unzip
      default: match_o = 1'b0;
    endcase
  end

endmodule
