// Which instructions are the vector unit's, and what each does. Any other traps as illegal.
module ibexlab_vector_decoder import ibexlab_vector_pkg::*; (
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  vtype_t      vtype_i,
  input  count_t      vl_i,

  input  logic        vtype_exists_i,  // the one that the instruction would set, if it is a vsetvl*
  input  logic        csr_exists_i,    // the one that it would read, if it is a csrr

  output logic        match_o,
  output operation_t  operation_o
);

  localparam logic [6:0] OpVector = 7'b1010111;
  localparam logic [6:0] OpLoad   = 7'b0000111;
  localparam logic [6:0] OpStore  = 7'b0100111;
  localparam logic [6:0] OpSystem = 7'b1110011;

  logic [6:0] opcode;
  logic [5:0] funct6;
  logic [2:0] funct3;
  logic       masked;
  register_t  vd, vs1, vs2;

  assign {funct6, vs2, vs1, funct3, vd, opcode} = {instr_i[31:26], instr_i[24:0]};
  assign masked = !instr_i[25];

  function automatic logic aligned(register_t register, logic paired);
    return !(paired && register[0]);
  endfunction

  ////////////////
  // Arithmetic //
  ////////////////

  // The forms of an instruction: .vv, .vx and .vi.
  localparam logic [2:0] V = 3'b100, X = 3'b010, I = 3'b001;

  logic [2:0] form;
  logic       second_table;  // OPM in the specification; the first is OPI

  assign form         = {funct3 inside {3'd0, 3'd2}, funct3 inside {3'd4, 3'd6}, funct3 == 3'd3};
  assign second_table = funct3[1:0] == 2'd2;

  operation_t arithmetic;
  logic [2:0] forms;
  logic       copies_registers, single_registers;

  always_comb begin
    arithmetic        = '0;
    arithmetic.kind   = KindArithmetic;
    arithmetic.width  = vtype_i.width;
    arithmetic.bytes  = vl_i << vtype_i.width;
    arithmetic.masked = masked;
    arithmetic.source = form == V ? FromVector : FromScalar;
    arithmetic.scalar = form == I ? 32'(signed'(vs1)) : rs1_i;
    arithmetic.alu    = '{op: AluMove, a_signed: funct6[0], b_signed: funct6[0]};
    forms             = V | X | I;
    copies_registers  = 1'b0;
    single_registers  = 1'b0;

    unique casez ({second_table, funct6})
      7'b0_000000: arithmetic.alu.op = AluAdd;
      7'b0_000010: {arithmetic.alu.op, forms} = {AluSubtract, V | X};
      7'b0_000011: {arithmetic.alu.op, forms} = {AluReverseSubtract, X | I};
      7'b0_00010?: {arithmetic.alu.op, forms} = {AluMin, V | X};
      7'b0_00011?: {arithmetic.alu.op, forms} = {AluMax, V | X};
      7'b0_001001: arithmetic.alu.op = AluAnd;
      7'b0_001010: arithmetic.alu.op = AluOr;
      7'b0_001011: arithmetic.alu.op = AluXor;
      7'b0_100101: arithmetic.alu.op = AluShiftLeft;
      7'b0_10100?: arithmetic.alu.op = AluShiftRight;

      7'b1_1001??: begin  // vmulhu, vmul, vmulhsu, vmulh
        arithmetic.alu.op       = funct6[1:0] == 2'b01 ? AluMultiply : AluMultiplyHigh;
        arithmetic.alu.a_signed = funct6[1];
        arithmetic.alu.b_signed = funct6[1:0] == 2'b11;
      end

      7'b0_011???: begin  // vmseq, vmsne, vmslt, vmsle, vmsgt
        arithmetic.kind = KindCompare;
        if (funct6[2:1] == 2'b01) forms = V | X;
        if (funct6[2:1] == 2'b11) forms = X | I;
      end

      7'b0_010111: begin  // vmerge, vmv.v
        arithmetic.masked = 1'b0;
        arithmetic.merges = masked;
        if (!masked && vs2 != '0) forms = '0;
      end

      7'b0_100111: begin  // vmv1r, vmv2r
        arithmetic.alu.op = AluOr;
        arithmetic.scalar = '0;
        arithmetic.bytes  = group_bytes(vs1[0]);
        copies_registers  = 1'b1;
        forms             = !masked && vs1 <= 5'd1 ? I : '0;
      end

      7'b0_001100, 7'b0_00111?: begin  // vrgather, vslideup, vslidedown
        arithmetic.kind        = KindPermute;
        arithmetic.permutation = !funct6[1] ? Gather : funct6[0] ? SlideDown : SlideUp;
        // The scalar counts elements, in all its bits. Whatever lies beyond a group acts alike.
        arithmetic.scalar      = form == I ? 32'(vs1) : 32'({|rs1_i[31:5], rs1_i[4:0]});
        if (funct6[1]) forms = X | I;
      end

      7'b1_00111?: begin  // vslide1up, vslide1down
        arithmetic.kind        = KindPermute;
        arithmetic.permutation = funct6[0] ? SlideDown : SlideUp;
        arithmetic.inserts     = 1'b1;
        forms                  = X;
      end

      7'b1_011???: begin  // vmand and its kin
        arithmetic.kind  = KindMaskLogic;
        arithmetic.bytes = '0;
        single_registers = 1'b1;
        forms            = masked ? '0 : V;
      end

      7'b1_010100: begin  // vid
        arithmetic.source = FromIndex;
        forms             = vs1 == 5'b10001 && vs2 == '0 ? V : '0;
      end

      7'b1_010000: begin
        single_registers = 1'b1;
        if (form == X) begin  // vmv.s.x
          arithmetic.bytes = count_t'(vl_i != '0) << vtype_i.width;
          if (masked || vs2 != '0) forms = '0;
        end else begin  // vmv.x.s, vcpop, vfirst
          arithmetic.kind    = KindToScalar;
          arithmetic.reading = !vs1[4] ? ReadElement : vs1[0] ? FindFirst : CountBits;
          if (vs1[4] ? vs1[3:1] != '0 : vs1 != '0 || masked) forms = '0;
        end
      end

      default: forms = '0;
    endcase
  end

  // The specification reserves what is misaligned, and what would overwrite its own operands.
  logic paired, reads_vs1, writes_elements, operands_fit, arithmetic_legal;

  assign paired          = copies_registers ? vs1[0] : vtype_i.paired && !single_registers;
  assign reads_vs1       = arithmetic.source == FromVector;
  assign writes_elements = arithmetic.kind inside {KindArithmetic, KindPermute};

  always_comb begin
    operands_fit = aligned(vs2, paired) && (!reads_vs1 || aligned(vs1, paired));
    if (writes_elements && (!aligned(vd, paired) || (masked && vd == '0))) operands_fit = 1'b0;
    if (arithmetic.kind == KindPermute && arithmetic.permutation != SlideDown) begin
      if (vd == vs2 || (reads_vs1 && vd == vs1)) operands_fit = 1'b0;
    end
    if (arithmetic.kind == KindCompare && paired) begin
      if (vd == (vs2 | 5'd1) || (reads_vs1 && vd == (vs1 | 5'd1))) operands_fit = 1'b0;
    end
  end

  assign arithmetic_legal = (forms & form) != '0 && operands_fit &&
                            (copies_registers || !vtype_i.ill);

  //////////////////////
  // Loads and stores //
  //////////////////////

  localparam logic [4:0] Elements = 5'b00000, WholeRegisters = 5'b01000, Mask = 5'b01011;

  logic [2:0] fields;  // less one
  logic [4:0] variant;
  logic       storing;
  width_t     encoded_width;  // of the indices if there are any, and otherwise of the data

  assign fields        = instr_i[31:29];
  assign variant       = funct6[1:0] == '0 ? vs2 : Elements;
  assign storing       = opcode == OpStore;
  assign encoded_width = funct3[1:0];

  // The registers that vl elements of the encoded width take: EMUL.
  logic [2:0] quarters_log2;
  logic       takes_less_than_one, takes_two, takes_more;

  assign quarters_log2       = 3'd2 + 3'(encoded_width) + 3'(vtype_i.paired) - 3'(vtype_i.width);
  assign takes_less_than_one = quarters_log2 < 3'd2;
  assign takes_two           = quarters_log2 == 3'd3;
  assign takes_more          = quarters_log2 > 3'd3;

  // A load may overwrite its indices only where it stays behind them.
  logic overlap, overlap_is_safe;

  assign overlap         = vd[4:1] == vs2[4:1] && (vd[0] == vs2[0] || vtype_i.paired || takes_two);
  assign overlap_is_safe = encoded_width == vtype_i.width ||
                           (encoded_width > vtype_i.width ? vd == vs2 :
                                                            !takes_less_than_one && vs2[0]);

  operation_t access;
  logic       access_legal;

  always_comb begin
    access             = '0;
    access.kind        = storing ? KindStore : KindLoad;
    access.addressing  = funct6[0] ? Indexed : funct6[1] ? Strided : UnitStride;
    access.width       = funct6[0] ? vtype_i.width : encoded_width;
    access.index_width = encoded_width;
    access.bytes       = vl_i << access.width;
    access.masked      = masked;

    unique case (variant)
      Elements: begin
        access_legal = fields == '0 && !vtype_i.ill && !takes_more &&
                       (storing || !masked || vd != '0);
        if (access.addressing == Indexed) begin
          access_legal &= aligned(vd, vtype_i.paired) && aligned(vs2, takes_two) &&
                          (storing || !overlap || overlap_is_safe);
        end else begin
          access_legal &= aligned(vd, takes_two);
        end
      end
      WholeRegisters: begin
        access.bytes = group_bytes(fields[0]);
        access_legal = fields <= 3'd1 && aligned(vd, fields[0]) && !masked &&
                       (!storing || encoded_width == Width8);
      end
      Mask: begin
        access.bytes = (vl_i + 6'd7) >> 3;
        access_legal = fields == '0 && !vtype_i.ill && !masked && encoded_width == Width8;
      end
      default: access_legal = 1'b0;
    endcase
    if (instr_i[28] || !(funct3 inside {3'b000, 3'b101, 3'b110})) access_legal = 1'b0;
  end

  /////////////////
  // All of them //
  /////////////////

  always_comb begin
    operation_o = arithmetic;
    match_o     = opcode == OpVector && arithmetic_legal;
    if (opcode inside {OpLoad, OpStore}) begin
      operation_o        = access;
      operation_o.scalar = arithmetic.scalar;  // unused: to keep it saves a multiplexer
      match_o            = access_legal;
    end else if (opcode == OpVector && funct3 == 3'b111) begin
      operation_o.kind = KindConfigure;
      match_o          = vtype_exists_i;
    end else if (opcode == OpSystem) begin  // csrr: a set or a clear of no bits
      operation_o.kind    = KindToScalar;
      operation_o.reading = ReadCsr;
      match_o             = csr_exists_i && funct3[1] && vs1 == '0;
    end
  end

endmodule
