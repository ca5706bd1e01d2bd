// Zknh: the functions of SHA-256 and SHA-512. For the latter, rs1 holds the half that is wanted
// and rs2 the other.
module ibexlab_ext_zknh import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  logic [31:0] a;
  logic [63:0] both;
  assign a    = rs1_i;
  assign both = {rs2_i, rs1_i};

  // The low half of a rotation to the right.
  function automatic logic [31:0] low(logic [63:0] value, int bits);
    return 32'({value, value} >> bits);
  endfunction

  always_comb begin
    match_o  = 1'b1;
    result_o = '0;
    unique casez ({instr_i[31:20], instr_i[14:12], instr_i[6:0]})
      {12'h100, 3'b001, OpImm}: result_o = ror32(a, 2) ^ ror32(a, 13) ^ ror32(a, 22);  // sum0
      {12'h101, 3'b001, OpImm}: result_o = ror32(a, 6) ^ ror32(a, 11) ^ ror32(a, 25);  // sum1
      {12'h102, 3'b001, OpImm}: result_o = ror32(a, 7) ^ ror32(a, 18) ^ (a >> 3);      // sig0
      {12'h103, 3'b001, OpImm}: result_o = ror32(a, 17) ^ ror32(a, 19) ^ (a >> 10);    // sig1

      {12'b0101000_?????, 3'b000, OpReg}:
        result_o = low(both, 28) ^ low(both, 34) ^ low(both, 39);  // sum0r
      {12'b0101001_?????, 3'b000, OpReg}:
        result_o = low(both, 14) ^ low(both, 18) ^ low(both, 41);  // sum1r
      {12'b0101010_?????, 3'b000, OpReg}:
        result_o = low(both, 1) ^ low(both, 8) ^ low(both, 7);      // sig0l
      {12'b0101110_?????, 3'b000, OpReg}:
        result_o = low(both, 1) ^ low(both, 8) ^ (a >> 7);    // sig0h
      {12'b0101011_?????, 3'b000, OpReg}:
        result_o = low(both, 19) ^ low(both, 61) ^ low(both, 6);    // sig1l
      {12'b0101111_?????, 3'b000, OpReg}:
        result_o = low(both, 19) ^ low(both, 61) ^ (a >> 6);  // sig1h
      default: match_o = 1'b0;
    endcase
  end

endmodule
