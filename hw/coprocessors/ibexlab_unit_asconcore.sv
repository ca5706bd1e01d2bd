`include "ibexlab_assert.svh"

// Ascon-128 v1.2 and Ascon-AEAD128 at one round a cycle, unmasked. See docs/coprocessors.md.
//
// Data arrives as a stream of words and bytes, so the core need not know any length. Apart from
// the rounds, all that Ascon does to its state is to add something to it: that is `addend`.
module ibexlab_unit_asconcore import ibexlab_map_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        req_i,
  input  logic        we_i,
  input  logic [3:0]  be_i,
  input  logic [8:0]  addr_i,
  input  logic [31:0] wdata_i,
  output logic [31:0] rdata_o
);

  localparam logic [3:0] Rounds = 4'd12;

  // What is added in the cycle after a permutation
  typedef enum logic [1:0] {Nothing, Key, Separator} sequel_e;

  // The state in halves of Ascon's five words: 0 is the low half of x0.
  logic [9:0][31:0] state_q, after_round, addend;
  logic [3:0][31:0] key_q;
  logic [31:0]      output_q;
  logic             aead128_q, decrypt_q, has_ad_q;
  logic [3:0]       round_q;         // the next one, or Rounds when there is none
  logic [1:0]       word_q, byte_q;  // where in the block the stream goes on
  sequel_e          sequel_q;

  ibexlab_ascon_round u_round (.number_i(round_q), .state_i(state_q), .state_o(after_round));

  //////////////
  // Commands //
  //////////////

  logic permuting, busy, write;
  assign permuting = round_q != Rounds;
  assign busy      = permuting || sequel_q != Nothing;
  assign write     = req_i && we_i && !busy;

  logic set_mode, set_key, set_nonce, start, take_ad, end_ad, take_text, end_text;
  assign set_mode  = write && addr_i == AsconMode[8:0];
  assign set_key   = write && addr_i[8:4] == AsconKey[8:4];
  assign set_nonce = write && addr_i[8:4] == AsconNonce[8:4];
  assign start     = write && addr_i == AsconStart[8:0];
  assign take_ad   = write && addr_i == AsconAd[8:0];
  assign end_ad    = write && addr_i == AsconEndAd[8:0];
  assign take_text = write && addr_i == AsconText[8:0];
  assign end_text  = write && addr_i == AsconEndText[8:0];

  logic take, pad, block_ends;
  assign take       = take_ad || take_text;
  assign pad        = end_text || (end_ad && has_ad_q);
  assign block_ends = take && be_i[3] && word_q == {aead128_q, 1'b1};

  //////////////
  // Datapath //
  //////////////

  // Version 1.2 is big-endian: both the bytes of a half and the halves of a word change places.
  function automatic logic [31:0] ordered(logic [31:0] word, logic little_endian);
    return little_endian ? word : {word[7:0], word[15:8], word[23:16], word[31:24]};
  endfunction

  logic [1:0] stream_half, addressed_half;
  assign stream_half    = word_q ^ {1'b0, !aead128_q};
  assign addressed_half = addr_i[3:2] ^ {1'b0, !aead128_q};

  logic [31:0] lanes, crypted, absorbed;
  assign lanes    = {{8{be_i[3]}}, {8{be_i[2]}}, {8{be_i[1]}}, {8{be_i[0]}}};
  assign crypted  = lanes & (wdata_i ^ ordered(state_q[4'(stream_half)], aead128_q));
  assign absorbed = ordered(pad                    ? (aead128_q ? 32'h01 : 32'h80) << 8 * byte_q :
                            take_text && decrypt_q ? crypted : lanes & wdata_i, aead128_q);

  always_comb begin
    addend = '0;
    for (int i = 0; i < 4; i++) begin
      if ((take || pad) && stream_half == 2'(i)) addend[i] ^= absorbed;
      if (set_nonce && addressed_half == 2'(i)) addend[6+i] ^= absorbed;
    end
    if (start) addend[1:0] ^= aead128_q ? 64'h0000_1000_808c_0001 : 64'h8040_0c06_0000_0000;
    if (start || (end_text && !aead128_q)) addend[5:2] ^= key_q;
    if (end_text && aead128_q) addend[7:4] ^= key_q;
    if (sequel_q == Key) addend[9:6] ^= key_q;
    if (sequel_q == Separator) addend[9:8] ^= {aead128_q, 62'b0, !aead128_q};
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q  <= '0;
      key_q    <= '0;
      output_q <= '0;
    end else begin
      state_q <= set_mode ? '0 : permuting ? after_round : state_q ^ addend;
      for (int i = 0; i < 4; i++) begin
        if (set_key && addressed_half == 2'(i)) key_q[i] <= absorbed;
      end
      if (take_text) output_q <= crypted;
    end
  end

  always_comb begin
    rdata_o = '0;
    if (addr_i == AsconBusy[8:0]) rdata_o = 32'(busy);
    if (addr_i == AsconText[8:0]) rdata_o = output_q;
    if (addr_i[8:4] == AsconTag[8:4]) begin
      rdata_o = ordered(state_q[6+32'(addressed_half)], aead128_q);
    end
  end

  /////////////
  // Control //
  /////////////

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {aead128_q, decrypt_q, has_ad_q, word_q, byte_q} <= '0;
      round_q  <= Rounds;
      sequel_q <= Nothing;
    end else begin
      if (set_mode) begin
        aead128_q <= |(wdata_i & AsconModeAead128);
        decrypt_q <= |(wdata_i & AsconModeDecrypt);
      end
      if (start || take_ad) has_ad_q <= take_ad;

      if (start || block_ends || end_ad) {word_q, byte_q} <= '0;
      else if (take && be_i[3]) {word_q, byte_q} <= {word_q + 2'd1, 2'd0};
      else if (take) byte_q <= be_i[2] ? 2'd3 : be_i[1] ? 2'd2 : 2'd1;

      if (permuting) round_q <= round_q + 4'd1;
      else if (start || end_text) round_q <= '0;
      else if (block_ends || pad) round_q <= Rounds - (aead128_q ? 4'd8 : 4'd6);

      if (!permuting) sequel_q <= start || end_text ? Key : end_ad ? Separator : Nothing;
    end
  end

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(RoundExists_A, round_q <= Rounds, !rst_ni)
  `IBEXLAB_ASSERT(SequelTakesOneCycle_A, busy && !permuting |=> !busy, !rst_ni)
  `IBEXLAB_ASSERT(DeafWhileBusy_A, busy |=> $stable({key_q, aead128_q, word_q, byte_q}), !rst_ni)

endmodule
