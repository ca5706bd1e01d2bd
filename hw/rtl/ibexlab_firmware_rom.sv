// The controller's program, which is part of the bitstream. It holds instructions only.
module ibexlab_firmware_rom import ibexlab_firmware_pkg::*; (
  input  logic        clk_i,
  input  logic        req_i,
  input  logic [31:0] addr_i,
  output logic [31:0] rdata_o
);

  logic [31:0] mem[FirmwareWords];

  initial begin
    for (int i = 0; i < FirmwareWords; i++) mem[i] = Firmware[i];
  end

  always_ff @(posedge clk_i) begin
    if (req_i) rdata_o <= mem[addr_i[2+:$clog2(FirmwareWords)]];
  end

  logic unused_addr;
  assign unused_addr = ^addr_i;

endmodule
