// Zbkc: carry-less multiplication, clmul and clmulh.
module ibexlab_ext_zbkc import ibexlab_ext_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic [31:0] result_o
);

  logic [63:0] product;

  assign match_o = {instr_i[31:25], instr_i[14], instr_i[12], instr_i[6:0]} ==
                   {7'b0000101, 1'b0, 1'b1, OpReg};

  always_comb begin
    product = '0;
    if (match_o) begin
      for (int i = 0; i < 32; i++) product ^= rs2_i[i] ? 64'(rs1_i) << i : '0;
    end
  end

  assign result_o = instr_i[13] ? product[63:32] : product[31:0];

endmodule
