`include "ibexlab_assert.svh"

// The vector unit: a subset of Zve32x with registers of 128 bits, and a datapath of `Width` bits.
//
// It works on one instruction at a time, while the core waits. An instruction steps through its
// destination from position 0, a beat or an access in each cycle. Loads, stores and instructions
// that make a mask then need one more cycle to finish.
module ibexlab_vector import ibexlab_pkg::*, ibexlab_vector_pkg::*; #(
  parameter int unsigned Width = 32  // or 128
) (
  input  logic        clk_i,
  input  logic        rst_ni,

  // The handshake of hw/extensions/patches/2-handshake.patch
  input  logic        valid_i,
  input  logic [31:0] instr_i,
  input  logic [31:0] rs1_i,
  input  logic [31:0] rs2_i,
  output logic        match_o,
  output logic        done_o,
  output logic        we_o,
  output logic [31:0] result_o,
  output logic        load_err_o,
  output logic        store_err_o,

  // The core's data bus, which the core does not use while it waits
  output logic        owns_bus_o,
  output bus_t        bus_o,
  output logic        split_o,    // the request begins a misaligned element
  input  logic        bus_err_i,  // in the cycle after the request, as is the data
  input  logic [31:0] rdata_i
);

  localparam int unsigned Bytes = Width / 8;
  localparam int unsigned Lanes = Width / 32;

  //////////////
  // Decoding //
  //////////////

  operation_t  operation;
  vtype_t      vtype;
  count_t      vl, new_vl;
  logic        vtype_exists, csr_exists, executing;
  logic [31:0] csr;

  ibexlab_vector_decoder u_decoder (
    .instr_i,
    .rs1_i,
    .vtype_i       (vtype),
    .vl_i          (vl),
    .vtype_exists_i(vtype_exists),
    .csr_exists_i  (csr_exists),
    .match_o,
    .operation_o   (operation)
  );

  ibexlab_vector_csrs u_csrs (
    .clk_i,
    .rst_ni,
    .instr_i,
    .rs1_i,
    .rs2_i,
    .vtype_exists_o(vtype_exists),
    .new_vl_o      (new_vl),
    .configure_i   (executing && operation.kind == KindConfigure),
    .csr_exists_o  (csr_exists),
    .csr_o         (csr),
    .vtype_o       (vtype),
    .vl_o          (vl)
  );

  logic writes_rd, accesses, makes_mask, multiplies;

  assign writes_rd  = operation.kind inside {KindConfigure, KindToScalar};
  assign accesses   = operation.kind inside {KindLoad, KindStore};
  assign makes_mask = operation.kind inside {KindCompare, KindMaskLogic};
  assign multiplies = operation.alu.op inside {AluMultiply, AluMultiplyHigh};

  ////////////////
  // Sequencing //
  ////////////////

  position_t position_q;
  count_t    access_bytes, next_beat, next_access;
  logic      ready, fault, finishing_q, multiplying, multiplied_q, stepping, last_beat, last_step;

  assign executing   = valid_i && match_o && ready;
  assign multiplying = executing && multiplies && !multiplied_q;
  assign stepping    = executing && !multiplying && !finishing_q && !fault;
  assign next_beat   = count_t'(position_q) + count_t'(Bytes);
  assign next_access = count_t'(position_q) + access_bytes;
  assign last_beat   = writes_rd || next_beat >= operation.bytes;
  assign last_step   = stepping && (accesses ? next_access >= operation.bytes : last_beat);
  assign done_o      = accesses || makes_mask ? finishing_q || fault :
                                                ready && last_beat && multiplies == multiplied_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      position_q   <= '0;
      finishing_q  <= 1'b0;
      multiplied_q <= 1'b0;
    end else begin
      if (last_step || fault) position_q <= '0;
      else if (stepping)      position_q <= position_t'(accesses ? next_access : next_beat);
      finishing_q  <= last_step && (accesses || makes_mask);
      multiplied_q <= multiplying;
    end
  end

  //////////////
  // Operands //
  //////////////

  register_t vd, vs1, vs2;
  assign {vs2, vs1, vd} = {instr_i[24:15], instr_i[11:7]};

  logic [Bytes-1:0][7:0] a, b, operand, written_data;
  pair_t                 a_pair;
  position_t             a_position;
  bits_t                 v0, v0_bytes, active_bytes, written_bytes;

  assign a_position = accesses ? position_q >> operation.width << operation.index_width :
                                 position_q;

  ibexlab_vector_registers #(.Width(Width)) u_registers (
    .clk_i,
    .rst_ni,
    .ready_o      (ready),
    .a_i          (vs2),
    .a_position_i (a_position),
    .a_o          (a),
    .a_pair_o     (a_pair),
    .b_i          (accesses || finishing_q ? vd : vs1),
    .b_position_i (position_q),
    .b_o          (b),
    .destination_i(vd),
    .bytes_i      (written_bytes),
    .data_i       (written_data),
    .mask_o       (v0)
  );

  assign active_bytes = first_bits(operation.bytes) & (operation.masked ? v0_bytes : '1);

  always_comb begin
    unique case (operation.source)
      FromVector: operand = b;
      FromScalar: operand = {Lanes{splat(operation.scalar, operation.width)}};
      default: begin
        for (int i = 0; i < Bytes; i++) begin
          operand[i] = (2'(i) & within_element(operation.width)) != '0 ? '0 :
                       {3'b0, position_q | position_t'(i)} >> operation.width;
        end
      end
    endcase
  end

  ///////////////
  // Execution //
  ///////////////

  logic [Bytes-1:0][7:0] computed, permuted;
  logic [Bytes-1:0]      equal, less, keeps;

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lanes
    ibexlab_vector_lane u_lane (
      .clk_i,
      .alu_i     (operation.alu),
      .width_i   (operation.width),
      .a_i       (a[4*lane+:4]),
      .b_i       (operand[4*lane+:4]),
      .multiply_i(multiplying),
      .result_o  (computed[4*lane+:4]),
      .equal_o   (equal[4*lane+:4]),
      .less_o    (less[4*lane+:4])
    );
  end

  ibexlab_vector_permute #(.Bytes(Bytes)) u_permute (
    .operation_i(operation),
    .paired_i   (vtype.paired),
    .position_i (position_q),
    .source_i   (a_pair),
    .odd_i      (vs2[0]),
    .operand_i  (operand),
    .result_o   (permuted),
    .keeps_o    (keeps)
  );

  bits_t       new_mask;
  logic [31:0] set_bits, first_set_bit;

  ibexlab_vector_masks #(.Bytes(Bytes)) u_masks (
    .clk_i,
    .operation_i(operation),
    .function_i (instr_i[28:26]),
    .vl_i       (vl),
    .v0_i       (v0),
    .a_i        (a[3:0]),
    .b_i        (b[3:0]),
    .v0_bytes_o (v0_bytes),
    .beat_i     (stepping && makes_mask),
    .position_i (position_q),
    .equal_i    (equal),
    .less_i     (less),
    .new_mask_o (new_mask),
    .count_o    (set_bits),
    .first_o    (first_set_bit)
  );

  function automatic logic [31:0] word_at(logic [Width-1:0] beat, position_t position);
    return 32'(beat >> {position & position_t'(Bytes - 4), 3'b0});
  endfunction

  bits_t       loaded_bytes;
  logic [31:0] loaded_word, last_address;

  ibexlab_vector_memory u_memory (
    .clk_i,
    .rst_ni,
    .operation_i   (operation),
    .base_i        (rs1_i),
    .stride_i      (rs2_i),
    .step_i        (stepping && accesses),
    .position_i    (position_q),
    .active_bytes_i(active_bytes),
    .index_i       (word_at(a, a_position) >> {a_position[1:0], 3'b0}),
    .word_i        (word_at(b, position_q)),
    .step_bytes_o  (access_bytes),
    .loaded_bytes_o(loaded_bytes),
    .loaded_word_o (loaded_word),
    .fault_o       (fault),
    .last_address_o(last_address),
    .bus_o,
    .split_o,
    .bus_err_i,
    .rdata_i
  );

  assign owns_bus_o  = valid_i && accesses;
  assign load_err_o  = fault && operation.kind == KindLoad;
  assign store_err_o = fault && operation.kind == KindStore;

  /////////////
  // Results //
  /////////////

  position_t beat_start;
  assign beat_start = position_q & ~position_t'(Bytes - 1);

  always_comb begin
    written_data  = computed;
    written_bytes = '0;
    unique case (operation.kind)
      KindArithmetic: begin
        for (int i = 0; i < Bytes; i++) begin
          if (operation.merges && !v0_bytes[beat_start | position_t'(i)]) written_data[i] = a[i];
        end
        if (stepping) written_bytes = active_bytes & bits_t'({Bytes{1'b1}}) << beat_start;
      end
      KindPermute: begin
        written_data = permuted;
        if (stepping) written_bytes = active_bytes & bits_t'(Bytes'(~keeps)) << beat_start;
      end
      KindCompare, KindMaskLogic: begin
        written_data[3:0]  = new_mask;
        written_bytes[3:0] = {4{finishing_q}};
      end
      KindLoad: begin
        written_data  = {Lanes{loaded_word}};
        written_bytes = loaded_bytes;
      end
      default: ;
    endcase
  end

  assign we_o = executing && writes_rd;

  always_comb begin
    unique case (operation.reading)
      ReadCsr:     result_o = csr;
      ReadElement: result_o = extend(a[3:0], operation.width, 1'b1);
      CountBits:   result_o = set_bits;
      default:     result_o = first_set_bit;
    endcase
    if (operation.kind == KindConfigure) result_o = 32'(new_vl);
    else if (accesses)                   result_o = last_address;
  end

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(InstructionStaysUntilDone_A,
                  executing && !done_o |=> executing && $stable({instr_i, rs1_i, rs2_i}), !rst_ni)
  `IBEXLAB_ASSERT(IdleWhenDone_A,
                  executing && done_o |=> {position_q, finishing_q, multiplied_q} == '0, !rst_ni)
  `IBEXLAB_ASSERT(NoTraceOfOthers_A, !executing |-> written_bytes == '0 && !bus_o.req, !rst_ni)

endmodule
