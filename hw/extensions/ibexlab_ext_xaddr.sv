// xaddr: the address of a table's entry, after the address instruction of Nishandji's thesis.
//
// rs1 is the table, and a byte of rs2 the index. funct7 chooses the byte, and the entries have
// 2 ** funct3 bytes.
module ibexlab_ext_xaddr import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  logic [7:0] index;
  assign index = rs2_i[8*instr_i[26:25]+:8];

  assign match_o  = instr_i[6:0] == OpCustom1 && instr_i[14:12] <= 3'd2 && instr_i[31:27] == '0;
  assign result_o = rs1_i + 32'(10'(10'(index) << instr_i[13:12]));

endmodule
