// Zbkx: crossbar permutations. Each element of rs2 picks one of rs1, or zero if there is none.
module ibexlab_ext_zbkx import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  always_comb begin
    match_o  = 1'b1;
    result_o = '0;
    unique casez ({instr_i[31:25], instr_i[14:12], instr_i[6:0]})
      {7'b0010100, 3'b010, OpReg}: begin  // xperm4
        for (int i = 0; i < 32; i += 4) begin
          if (!rs2_i[i+3]) result_o[i+:4] = rs1_i[4*rs2_i[i+:3]+:4];
        end
      end
      {7'b0010100, 3'b100, OpReg}: begin  // xperm8
        for (int i = 0; i < 32; i += 8) begin
          if (rs2_i[i+2+:6] == '0) result_o[i+:8] = rs1_i[8*rs2_i[i+:2]+:8];
        end
      end
      default: match_o = 1'b0;
    endcase
  end

endmodule
