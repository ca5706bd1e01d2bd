// The block cipher Speck64/128 as a co-processor, at one round a cycle.
//
//   0x00 to 0x0c  store: the key, which an encryption uses up
//   0x10, 0x14    store: the plaintext; load: the ciphertext
//   0x18          store: start; load: 1 while busy
//
// Each load or store of the program arrives as one cycle with req_i high. A unit cannot make the
// core wait, so the program asks until the work is done. Every register here is seen by the
// simulated probe, as its signal "coprocessor".
module ibexlab_unit_speck (
  input  logic        clk_i,
  input  logic        rst_ni,   // low before each run
  input  logic        req_i,
  input  logic        we_i,     // a store, and not a load
  input  logic [3:0]  be_i,     // which bytes; this unit takes only whole words
  input  logic [8:0]  addr_i,   // the word's offset in bytes
  input  logic [31:0] wdata_i,
  output logic [31:0] rdata_o   // the answer to a load, in that same cycle
);

  localparam logic [4:0] LastRound = 5'd26;
  localparam logic [8:0] Key = 9'h00, Y = 9'h10, X = 9'h14, Control = 9'h18;

  logic [3:0][31:0] key_q;  // word 0 is the round key
  logic [31:0]      x_q, y_q, x_d, y_d, key_x, key_y;
  logic [4:0]       round_q;
  logic             busy_q;

  // The key schedule is the same round, with the round's number as its key.
  speck_round u_data (.x_i(x_q), .y_i(y_q), .key_i(key_q[0]), .x_o(x_d), .y_o(y_d));
  speck_round u_key (
    .x_i(key_q[1]), .y_i(key_q[0]), .key_i(32'(round_q)), .x_o(key_x), .y_o(key_y)
  );

  // Reset every register: any other starts as noise, and then keeps what the last run left.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {key_q, x_q, y_q, round_q, busy_q} <= '0;
    end else if (busy_q) begin
      {x_q, y_q} <= {x_d, y_d};
      key_q      <= {key_x, key_q[3], key_q[2], key_y};
      round_q    <= round_q + 5'd1;
      busy_q     <= round_q != LastRound;
    end else if (req_i && we_i && be_i == 4'b1111) begin
      if (addr_i[8:4] == Key[8:4]) key_q[addr_i[3:2]] <= wdata_i;
      if (addr_i == Y) y_q <= wdata_i;
      if (addr_i == X) x_q <= wdata_i;
      if (addr_i == Control) {round_q, busy_q} <= {5'd0, 1'b1};
    end
  end

  always_comb begin
    case (addr_i)
      Y:       rdata_o = y_q;
      X:       rdata_o = x_q;
      Control: rdata_o = 32'(busy_q);
      default: rdata_o = '0;
    endcase
  end

endmodule

module speck_round (
  input  logic [31:0] x_i,
  input  logic [31:0] y_i,
  input  logic [31:0] key_i,
  output logic [31:0] x_o,
  output logic [31:0] y_o
);

  assign x_o = ({x_i[7:0], x_i[31:8]} + y_i) ^ key_i;
  assign y_o = {y_i[28:0], y_i[31:29]} ^ x_o;

endmodule
