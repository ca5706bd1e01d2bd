// CRC-32 as zlib computes it, a word or a byte in one cycle. The caller inverts start and result.
module ibexlab_crc (
  input  logic        clk_i,
  input  logic        set_i,
  input  logic        feed_i,
  input  logic        whole_word_i,  // otherwise the low byte alone
  input  logic [31:0] data_i,
  output logic [31:0] state_o
);

  localparam logic [31:0] Polynomial = 32'hedb88320;

  function automatic logic [31:0] shift(logic [31:0] state, int bits);
    shift = state;
    for (int i = 0; i < bits; i++) shift = (shift >> 1) ^ (shift[0] ? Polynomial : '0);
  endfunction

  always_ff @(posedge clk_i) begin
    if (set_i) begin
      state_o <= data_i;
    end else if (feed_i) begin
      if (whole_word_i) state_o <= shift(state_o ^ data_i, 32);
      else              state_o <= shift(state_o ^ 32'(data_i[7:0]), 8);
    end
  end

endmodule
