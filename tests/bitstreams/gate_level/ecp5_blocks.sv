// Models of the ECP5 cells for which Yosys has none, in the modes in which it uses them.
// netlist.py joins their numbered pins into buses, and refuses any other mode.

module DP16KD #(
  parameter int           DATA_WIDTH_A = 18,
  parameter int           DATA_WIDTH_B = 18,
  parameter logic [127:0] WRITEMODE_A  = "NORMAL",
  parameter logic [127:0] WRITEMODE_B  = "NORMAL"
) (
  input  logic        CLKA, CEA, WEA, CLKB, CEB, WEB,
  input  logic [13:0] ADA, ADB,
  input  logic [17:0] DIA, DIB,
  output logic [17:0] DOA, DOB
);

  logic [17:0] rows[1024];  // netlist.py sets the initial content

  // A row is two bytes of nine bits, and ports narrower than a byte skip the ninth.
  function automatic int position(int width, logic [13:0] address);
    if (width == 18) return 0;
    return 9 * address[3] + (width == 9 ? 0 : address[2:0] / width * width);
  endfunction

  function automatic logic [17:0] written(int width, logic [13:0] address, logic [17:0] data);
    logic [17:0] mask = width == 18 ? {{9{address[1]}}, {9{address[0]}}} : (1 << width) - 1;
    int          shift = position(width, address);
    return rows[address[13:4]] & ~(mask << shift) | (data & mask) << shift;
  endfunction

  always @(posedge CLKA) begin
    if (CEA && WEA) rows[ADA[13:4]] <= written(DATA_WIDTH_A, ADA, DIA);
    if (CEA && !(WEA && WRITEMODE_A == "NORMAL")) begin
      DOA <= rows[ADA[13:4]] >> position(DATA_WIDTH_A, ADA);
    end
  end

  always @(posedge CLKB) begin
    if (CEB && WEB) rows[ADB[13:4]] <= written(DATA_WIDTH_B, ADB, DIB);
    if (CEB && !(WEB && WRITEMODE_B == "NORMAL")) begin
      DOB <= rows[ADB[13:4]] >> position(DATA_WIDTH_B, ADB);
    end
  end

endmodule

module MULT18X18D (
  input  logic [17:0] A, B,
  input  logic        SIGNEDA, SIGNEDB,
  output logic [35:0] P
);

  assign P = {{18{SIGNEDA && A[17]}}, A} * {{18{SIGNEDB && B[17]}}, B};

endmodule

module ODDRX1F (
  input  logic SCLK, RST, D0, D1,
  output logic Q
);

  assign Q = !RST && (SCLK ? D0 : D1);

endmodule
