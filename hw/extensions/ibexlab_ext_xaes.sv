`include "ibexlab_assert.svh"

// Xaes (Tillich and Grossschaedl, section 4), for a column whose row 0 is the low byte.
//
// All are R-type in custom-0, with funct7 = {00, inverse, to[1:0], from[1:0]}. Fields that an
// instruction does not use must be zero.
//
//   funct3
//   0  sbox       rs2, with byte `to` replaced by the S-box of byte `from` of rs1
//   1  mixcol     rs2, with byte `to` replaced by that byte of MixColumns of rs1
//   2  sbox4      the S-box of each byte of rs1, rotated right by `from` bytes
//   3  mixcol4    MixColumns of rs1
//   4  sbox4s     the S-box of bytes 0 and 2 of rs1 and bytes 1 and 3 of rs2; inverse: isbox4s
//   5  sbox4r     the same, rotated right by one byte; it has no inverse
//   6  mixcol4s   MixColumns of bytes 0 and 1 of rs1 and bytes 2 and 3 of rs2; inverse: imixcol4s
module ibexlab_ext_xaes import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  typedef enum logic [2:0] {Sbox, Mixcol, Sbox4, Mixcol4, Sbox4s, Sbox4r, Mixcol4s} operation_e;

  logic [2:0] operation;
  logic       inverse, valid;
  logic [1:0] to, from;

  assign operation           = instr_i[14:12];
  assign {inverse, to, from} = instr_i[29:25];
  assign match_o             = instr_i[6:0] == OpCustom0 && instr_i[31:30] == '0 && valid;

  always_comb begin
    unique case (operation)
      Sbox:                      valid = 1'b1;
      Mixcol:                    valid = from == '0;
      Sbox4:                     valid = to == '0;
      Mixcol4, Sbox4s, Mixcol4s: valid = {to, from} == '0;
      Sbox4r:                    valid = {inverse, to, from} == '0;
      default:                   valid = 1'b0;
    endcase
  end

  function automatic logic [31:0] substitute(logic [31:0] column, logic backwards);
    for (int i = 0; i < 32; i += 8) begin
      substitute[i+:8] = backwards ? AesInverseSbox[column[i+:8]] : AesSbox[column[i+:8]];
    end
  endfunction

  function automatic logic [31:0] mix(logic [31:0] column, logic backwards);
    mix = '0;
    for (int i = 0; i < 32; i += 8) begin
      mix ^= rol32(backwards ? unmix_byte(column[i+:8]) : mix_byte(column[i+:8]), 5'(i));
    end
  endfunction

  // Four S-boxes and one MixColumns serve all the instructions.
  logic [31:0] column;
  logic [1:0]  rotation;

  always_comb begin
    column   = rs1_i;
    rotation = operation == Sbox4r ? 2'd1 : from - to;
    result_o = '0;
    if (match_o) begin
      if (operation inside {Mixcol, Mixcol4, Mixcol4s}) begin
        if (operation == Mixcol4s) column[31:16] = rs2_i[31:16];
        column = mix(column, inverse);
      end else begin
        if (operation inside {Sbox4s, Sbox4r}) begin
          column = {rs2_i[31:24], rs1_i[23:16], rs2_i[15:8], rs1_i[7:0]};
        end
        column = ror32(substitute(column, inverse), {rotation, 3'b000});
      end

      result_o = column;
      if (operation inside {Sbox, Mixcol}) begin
        result_o          = rs2_i;
        result_o[8*to+:8] = column[8*to+:8];
      end
    end
  end

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT_COMB(OnlyOneByteIsReplaced_A, match_o && operation inside {Sbox, Mixcol},
                       ((result_o ^ rs2_i) & ~(32'hff << 8 * to)) == '0)
  `IBEXLAB_ASSERT_COMB(InverseUndoesSbox_A, match_o && operation == Sbox4,
                       substitute(rol32(result_o, {from, 3'b000}), !inverse) == rs1_i)
  `IBEXLAB_ASSERT_COMB(InverseUndoesMixColumns_A, match_o && operation == Mixcol4,
                       mix(result_o, !inverse) == rs1_i)

endmodule
