`include "ibexlab_assert.svh"

// UART with 8 data bits, no parity and one stop bit, and a receive FIFO.
//
// The firmware may raise the rate. A zero byte at the initial rate holds the line low for longer
// than any byte at twice that rate or more, and brings the initial rate back. So a host can always
// start over, whatever the last one left behind.
module ibexlab_uart #(
  parameter logic [15:0] InitialDivisor = 16'd434  // clocks a bit; at least 8
) (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        rx_i,
  output logic        tx_o,

  input  logic        set_divisor_i,
  input  logic [15:0] divisor_i,

  input  logic        send_i,  // only while !sending_o
  input  logic [7:0]  send_data_i,
  output logic        sending_o,

  output logic        received_o,
  output logic [7:0]  received_data_o,
  input  logic        take_i
);

  localparam logic [3:0]  FrameBits   = 4'd10;
  localparam logic [19:0] ResetClocks = 20'(InitialDivisor) * 20'd7;

  //////////
  // Rate //
  //////////

  logic [2:0]  rx_q;  // two to synchronise, and one to see an edge
  logic [19:0] low_clocks_q;
  logic [15:0] divisor_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      rx_q         <= '1;
      low_clocks_q <= '0;
      divisor_q    <= InitialDivisor;
    end else begin
      rx_q <= {rx_q[1:0], rx_i};
      if (rx_q[1])                          low_clocks_q <= '0;
      else if (low_clocks_q != ResetClocks) low_clocks_q <= low_clocks_q + 1'b1;
      else                                  divisor_q    <= InitialDivisor;
      if (set_divisor_i) divisor_q <= divisor_i;
    end
  end

  /////////////////
  // Transmitter //
  /////////////////

  logic [8:0]  tx_shift_q;
  logic [3:0]  tx_bits_q;
  logic [15:0] tx_clocks_q;

  assign tx_o      = tx_shift_q[0];
  assign sending_o = tx_bits_q != '0;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      tx_shift_q  <= '1;
      tx_bits_q   <= '0;
      tx_clocks_q <= '0;
    end else if (sending_o) begin
      tx_clocks_q <= tx_clocks_q - 1'b1;
      if (tx_clocks_q == 16'd1) begin
        tx_shift_q  <= {1'b1, tx_shift_q[8:1]};
        tx_bits_q   <= tx_bits_q - 1'b1;
        tx_clocks_q <= divisor_q;
      end
    end else if (send_i) begin
      tx_shift_q  <= {send_data_i, 1'b0};
      tx_bits_q   <= FrameBits;
      tx_clocks_q <= divisor_q;
    end
  end

  //////////////
  // Receiver //
  //////////////

  // A byte that finds the FIFO full, or lacks its stop bit, is dropped: frames carry a CRC.
  logic [7:0]  fifo_q[16];
  logic [3:0]  head_q, tail_q;
  logic [7:0]  rx_shift_q;
  logic [3:0]  rx_bits_q;
  logic [15:0] rx_clocks_q;
  logic        push;

  assign push = rx_bits_q == 4'd1 && rx_clocks_q == 16'd1 && rx_q[1] && tail_q + 1'b1 != head_q;
  assign received_o      = head_q != tail_q;
  assign received_data_o = fifo_q[head_q];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      head_q      <= '0;
      tail_q      <= '0;
      rx_shift_q  <= '0;
      rx_bits_q   <= '0;
      rx_clocks_q <= '0;
    end else begin
      if (rx_bits_q != '0) begin
        rx_clocks_q <= rx_clocks_q - 1'b1;
        if (rx_clocks_q == 16'd1) begin  // the middle of a bit
          rx_shift_q  <= {rx_q[1], rx_shift_q[7:1]};
          rx_clocks_q <= divisor_q;
          // A start bit that is over by its middle was a glitch.
          rx_bits_q   <= rx_bits_q == FrameBits && rx_q[1] ? '0 : rx_bits_q - 1'b1;
        end
      end else if (rx_q[2] && !rx_q[1]) begin
        rx_bits_q   <= FrameBits;
        rx_clocks_q <= divisor_q >> 1;
      end
      if (push) tail_q <= tail_q + 1'b1;
      if (take_i && received_o) head_q <= head_q + 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (push) fifo_q[tail_q] <= rx_shift_q;
  end

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(SendOnlyWhenFree_A, send_i |-> !sending_o)
  `IBEXLAB_ASSERT(EnoughClocksABit_A, divisor_q >= 16'd8)
  `IBEXLAB_ASSERT(LineIdlesHigh_A, !sending_o |-> tx_o)

endmodule
