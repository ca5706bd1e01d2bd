`include "ibexlab_assert.svh"

// Xascon (Moura, section 4.2): half of Ascon's linear layer on the 64-bit word {rs2, rs1}.
//
//   31 | 30   | 29:25      | 24:20 | 19:15 | 14:12 | 11:7 | 6:0
//   0  | high | word, 0..4 | rs2   | rs1   | 111   | rd   | 0101011
module ibexlab_ext_xascon import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  logic [63:0] word, diffused;

  function automatic logic [63:0] sigma(logic [63:0] value, int first, int second);
    return value ^ 64'({value, value} >> first) ^ 64'({value, value} >> second);
  endfunction

  assign match_o = {instr_i[31], instr_i[14:12], instr_i[6:0]} == {1'b0, 3'b111, OpCustom1} &&
                   instr_i[29:25] < 5'd5;
  assign word    = {rs2_i, rs1_i};

  always_comb begin
    unique case (instr_i[27:25])
      3'd0:    diffused = sigma(word, 19, 28);
      3'd1:    diffused = sigma(word, 61, 39);
      3'd2:    diffused = sigma(word, 1, 6);
      3'd3:    diffused = sigma(word, 10, 17);
      default: diffused = sigma(word, 7, 41);
    endcase
  end

  assign result_o = instr_i[30] ? diffused[63:32] : diffused[31:0];

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT_COMB(OneOfFiveWords_A, match_o, instr_i[29:28] == '0 && instr_i[27:25] <= 3'd4)

endmodule
