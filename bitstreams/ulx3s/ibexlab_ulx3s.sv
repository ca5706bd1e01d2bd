// The chip on a ULX3S, at the 25 MHz of its oscillator, behind its USB serial port.
module ibexlab_ulx3s (
  input  logic       clk_i,
  input  logic       reset_i,
  input  logic       uart_rx_i,
  output logic       uart_tx_o,
  output logic       trigger_o,
  output logic       clock_o,
  output logic [3:0] led_o,
  output logic       wifi_gpio0_o
);

  // Left to float, this lets the board's ESP32 load a design of its own over ours within seconds.
  assign wifi_gpio0_o = 1'b1;

  ibexlab_serial_chip #(.ClockHz(32'd25_000_000)) u_chip (
    .clk_i,
    .reset_i,
    .uart_rx_i,
    .uart_tx_o,
    .trigger_o,
    .led_o
  );

  // A DDR register copies the clock to a pin without taking it off the clock network.
  ODDRX1F u_clock_out (.SCLK(clk_i), .RST(1'b0), .D0(1'b1), .D1(1'b0), .Q(clock_o));

endmodule
