// The random source: Chris Doty-Humphrey's sfc32 generator.
//
// It is for masks in experiments that must be repeatable, and is not fit for keys. It is
// non-linear on purpose: the words of an LFSR are related by XOR, as the shares of a mask are.
module ibexlab_random (
  input  logic        clk_i,
  input  logic        load_i,
  input  logic [63:0] seed_i,
  input  logic        step_i,
  output logic [31:0] word_o
);

  logic [31:0] a_q, b_q, c_q, counter_q;

  assign word_o = a_q + b_q + counter_q;

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      a_q       <= '0;
      b_q       <= seed_i[31:0];
      c_q       <= seed_i[63:32];
      counter_q <= 32'd1;
    end else if (step_i) begin
      a_q       <= b_q ^ (b_q >> 9);
      b_q       <= c_q + (c_q << 3);
      c_q       <= {c_q[10:0], c_q[31:11]} + word_o;
      counter_q <= counter_q + 1'b1;
    end
  end

endmodule
