// One round of Ascon's permutation.
module ibexlab_ascon_round (
  input  logic [3:0]       number_i,  // 0 to 11: a shorter permutation begins later
  input  logic [4:0][63:0] state_i,
  output logic [4:0][63:0] state_o
);

  function automatic logic [63:0] diffuse(logic [63:0] word, int first, int second);
    return word ^ 64'({word, word} >> first) ^ 64'({word, word} >> second);
  endfunction

  logic [4:0][63:0] x, y;

  always_comb begin
    x = state_i;
    x[2][7:0] ^= {~number_i, number_i};

    // The S-box, on all 64 columns at once
    x[0] ^= x[4];
    x[4] ^= x[3];
    x[2] ^= x[1];
    for (int i = 0; i < 5; i++) y[i] = x[i] ^ (~x[(i+1)%5] & x[(i+2)%5]);
    y[1] ^= y[0];
    y[0] ^= y[4];
    y[3] ^= y[2];
    y[2] = ~y[2];

    state_o[0] = diffuse(y[0], 19, 28);
    state_o[1] = diffuse(y[1], 61, 39);
    state_o[2] = diffuse(y[2], 1, 6);
    state_o[3] = diffuse(y[3], 10, 17);
    state_o[4] = diffuse(y[4], 7, 41);
  end

endmodule
