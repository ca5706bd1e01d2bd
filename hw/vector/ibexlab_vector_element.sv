// The arithmetic on one element of at most `Bits` bits, which lies at the bottom of the operands.
module ibexlab_vector_element import ibexlab_vector_pkg::*; #(
  parameter int unsigned Bits = 32
) (
  input  logic            clk_i,

  input  alu_t            alu_i,
  input  width_t          width_i,
  input  logic [Bits-1:0] a_i,
  input  logic [Bits-1:0] b_i,
  input  logic            multiply_i,  // the product is the result in the next cycle

  output logic [Bits-1:0] result_o,
  output logic            equal_o,
  output logic            less_o
);

  localparam int unsigned AmountBits = $clog2(Bits);

  // With one bit more, signed and unsigned values are alike.
  function automatic logic [Bits:0] widen(logic [Bits-1:0] value, width_t width, logic with_sign);
    logic [Bits-1:0] extended;
    extended = Bits'(extend(32'(value), width, with_sign));
    return {with_sign && extended[Bits-1], extended};
  endfunction

  function automatic logic [Bits-1:0] mirror(logic [Bits-1:0] value);
    for (int i = 0; i < Bits; i++) mirror[i] = value[Bits-1-i];
  endfunction

  width_t               width;
  logic signed [Bits:0] a, b;

  // No logic is spent on elements that are too wide to come here.
  assign width = Bits == 8 ? Width8 : Bits == 16 ? {1'b0, width_i[0]} : width_i;
  assign a     = widen(a_i, width, alu_i.a_signed);
  assign b     = widen(b_i, width, alu_i.b_signed);

  // One adder gives a + b, a - b, and b - a as the complement of a - b - 1.
  logic          subtracts, reverses;
  logic [Bits:0] sum;

  assign subtracts = alu_i.op != AluAdd;
  assign reverses  = alu_i.op == AluReverseSubtract;
  assign sum       = a + (subtracts ? ~b : b) + (Bits + 1)'(subtracts && !reverses);
  assign less_o    = sum[Bits];
  assign equal_o   = a == b;

  // One shifter: a shift to the left is one to the right in a mirror.
  logic                  left;
  logic [AmountBits-1:0] amount;
  logic [Bits-1:0]       shifted;

  assign left    = alu_i.op == AluShiftLeft;
  assign amount  = AmountBits'(b_i[4:0] & {within_element(width), 3'b111});
  assign shifted = Bits'(signed'(left ? {1'b0, mirror(a_i)} : a) >>> amount);

  // The register keeps the multiplier off the longest path.
  logic signed [2*Bits-1:0] product_q;
  logic [Bits-1:0]          upper_half;

  always_ff @(posedge clk_i) begin
    if (multiply_i) product_q <= (2 * Bits)'(a) * (2 * Bits)'(b);
  end

  assign upper_half = Bits'(width == Width8  ? product_q >> 8  :
                            width == Width16 ? product_q >> 16 : product_q >> 32);

  always_comb begin
    unique case (alu_i.op)
      AluAdd, AluSubtract: result_o = sum[Bits-1:0];
      AluReverseSubtract:  result_o = ~sum[Bits-1:0];
      AluMin, AluMax:      result_o = less_o == (alu_i.op == AluMin) ? a_i : b_i;
      AluAnd:              result_o = a_i & b_i;
      AluOr:               result_o = a_i | b_i;
      AluXor:              result_o = a_i ^ b_i;
      AluShiftLeft:        result_o = mirror(shifted);
      AluShiftRight:       result_o = shifted;
      AluMultiply:         result_o = product_q[Bits-1:0];
      AluMultiplyHigh:     result_o = upper_half;
      default:             result_o = b_i;
    endcase
  end

endmodule
