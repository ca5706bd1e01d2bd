// What several extensions share.
//
// An extension is a module ibexlab_ext_NAME with these ports, all combinational:
//
//   instr_i       the instruction in the decode stage
//   rs1_i, rs2_i  the registers that its bits 19:15 and 24:20 name
//   match_o       whether the instruction is the extension's
//   result_o      if so, what goes to the register that its bits 11:7 name, in one cycle
package ibexlab_ext_pkg;

  localparam logic [6:0] OpReg     = 7'b0110011;
  localparam logic [6:0] OpImm     = 7'b0010011;
  localparam logic [6:0] OpCustom0 = 7'b0001011;
  localparam logic [6:0] OpCustom1 = 7'b0101011;

  // FIPS 197, tables 4 and 6; GB/T 32907.
  localparam logic [0:255][7:0] AesSbox = {
    128'h637c777bf26b6fc53001672bfed7ab76, 128'hca82c97dfa5947f0add4a2af9ca472c0,
    128'hb7fd9326363ff7cc34a5e5f171d83115, 128'h04c723c31896059a071280e2eb27b275,
    128'h09832c1a1b6e5aa0523bd6b329e32f84, 128'h53d100ed20fcb15b6acbbe394a4c58cf,
    128'hd0efaafb434d338545f9027f503c9fa8, 128'h51a3408f929d38f5bcb6da2110fff3d2,
    128'hcd0c13ec5f974417c4a77e3d645d1973, 128'h60814fdc222a908846eeb814de5e0bdb,
    128'he0323a0a4906245cc2d3ac629195e479, 128'he7c8376d8dd54ea96c56f4ea657aae08,
    128'hba78252e1ca6b4c6e8dd741f4bbd8b8a, 128'h703eb5664803f60e613557b986c11d9e,
    128'he1f8981169d98e949b1e87e9ce5528df, 128'h8ca1890dbfe6426841992d0fb054bb16
  };

  localparam logic [0:255][7:0] AesInverseSbox = {
    128'h52096ad53036a538bf40a39e81f3d7fb, 128'h7ce339829b2fff87348e4344c4dee9cb,
    128'h547b9432a6c2233dee4c950b42fac34e, 128'h082ea16628d924b2765ba2496d8bd125,
    128'h72f8f66486689816d4a45ccc5d65b692, 128'h6c704850fdedb9da5e154657a78d9d84,
    128'h90d8ab008cbcd30af7e45805b8b34506, 128'hd02c1e8fca3f0f02c1afbd0301138a6b,
    128'h3a9111414f67dcea97f2cfcef0b4e673, 128'h96ac7422e7ad3585e2f937e81c75df6e,
    128'h47f11a711d29c5896fb7620eaa18be1b, 128'hfc563e4bc6d279209adbc0fe78cd5af4,
    128'h1fdda8338807c731b11210592780ec5f, 128'h60517fa919b54a0d2de57a9f93c99cef,
    128'ha0e03b4dae2af5b0c8ebbb3c83539961, 128'h172b047eba77d626e169146355210c7d
  };

  localparam logic [0:255][7:0] Sm4Sbox = {
    128'hd690e9fecce13db716b614c228fb2c05, 128'h2b679a762abe04c3aa44132649860699,
    128'h9c4250f491ef987a33540b43edcfac62, 128'he4b31ca9c908e89580df94fa758f3fa6,
    128'h4707a7fcf37317ba83593c19e6854fa8, 128'h686b81b27164da8bf8eb0f4b70569d35,
    128'h1e240e5e6358d1a225227c3b01217887, 128'hd40046579fd327524c3602e7a0c4c89e,
    128'heabf8ad240c738b5a3f7f2cef96115a1, 128'he0ae5da49b341a55ad933230f58cb1e3,
    128'h1df6e22e8266ca60c02923ab0d534e6f, 128'hd5db3745defd8e2f03ff6a726d6c5b51,
    128'h8d1baf92bbddbc7f11d95c411f105ad8, 128'h0ac13188a5cd7bbd2d74d012b8e5b4b0,
    128'h8969974a0c96777e65b9f109c56ec684, 128'h18f07dec3adc4d2079ee5f3ed7cb3948
  };

  function automatic logic [31:0] ror32(logic [31:0] word, logic [4:0] bits);
    return 32'({word, word} >> bits);
  endfunction

  function automatic logic [31:0] rol32(logic [31:0] word, logic [4:0] bits);
    return ror32(word, -bits);
  endfunction

  // Times x in AES's field.
  function automatic logic [7:0] xtime(logic [7:0] value);
    return {value[6:0], 1'b0} ^ (value[7] ? 8'h1b : 8'h00);
  endfunction

  // MixColumns and its inverse of a column that has `value` in row 0, the low byte, and zeros.
  function automatic logic [31:0] mix_byte(logic [7:0] value);
    return {xtime(value) ^ value, value, value, xtime(value)};
  endfunction

  function automatic logic [31:0] unmix_byte(logic [7:0] value);
    logic [7:0] x2, x4, x8;
    x2 = xtime(value);
    x4 = xtime(x2);
    x8 = xtime(x4);
    return {x8 ^ x2 ^ value, x8 ^ x4 ^ value, x8 ^ value, x8 ^ x4 ^ x2};
  endfunction

endpackage
