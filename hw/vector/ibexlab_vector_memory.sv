`include "ibexlab_assert.svh"

// Loads and stores, with a request in every cycle: the answer to one arrives during the next.
//
// A request covers a word if the elements follow each other from the start of one, and otherwise
// an element. A misaligned element goes byte by byte. One that is masked off takes its cycle too,
// so that a mask does not show in the time.
module ibexlab_vector_memory import ibexlab_pkg::*, ibexlab_vector_pkg::*; (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  operation_t  operation_i,
  input  logic [31:0] base_i,
  input  logic [31:0] stride_i,

  // One step through the group
  input  logic        step_i,
  input  position_t   position_i,
  input  bits_t       active_bytes_i,
  input  logic [31:0] index_i,  // at the bottom
  input  logic [31:0] word_i,   // of a store's register: the one that holds the position
  output count_t      step_bytes_o,

  // What the last step brought
  output bits_t       loaded_bytes_o,
  output logic [31:0] loaded_word_o,
  output logic        fault_o,
  output logic [31:0] last_address_o,

  output bus_t        bus_o,
  output logic        split_o,
  input  logic        bus_err_i,
  input  logic [31:0] rdata_i
);

  /////////////
  // Address //
  /////////////

  logic        by_words, continues, misaligned;
  logic [31:0] strides, strides_q, offset, address;

  assign by_words  = operation_i.addressing == UnitStride && base_i[1:0] == '0;
  assign continues = (position_i[1:0] & within_element(operation_i.width)) != '0;
  assign strides   = position_i == '0 ? '0 : strides_q;

  always_comb begin
    unique case (operation_i.addressing)
      Strided: offset = strides;
      Indexed: offset = extend(index_i, operation_i.index_width, 1'b0);
      default: offset = 32'(position_i);
    endcase
  end

  assign address    = (continues ? last_address_o : base_i) + (continues ? 32'd1 : offset);
  assign misaligned = !continues && (address[1:0] & within_element(operation_i.width)) != '0;

  always_ff @(posedge clk_i) begin
    if (step_i) last_address_o <= address;
    if (step_i && !continues) strides_q <= strides + stride_i;
  end

  /////////////
  // Request //
  /////////////

  width_t     size;
  logic [3:0] lanes;     // the bytes that are moved, of the register's word
  logic [1:0] rotation;  // from there to their places in memory's word

  assign size         = by_words ? Width32 : continues || misaligned ? Width8 : operation_i.width;
  assign step_bytes_o = count_t'(1) << size;
  assign lanes        = {{2{size == Width32}}, size != Width8, 1'b1} << position_i[1:0] &
                        active_bytes_i[{position_i[4:2], 2'b0}+:4];
  assign rotation     = address[1:0] - position_i[1:0];

  logic storing;
  assign storing = operation_i.kind == KindStore;
  assign split_o = bus_o.req && misaligned;

  assign bus_o = '{
    req:   step_i && lanes != '0,
    we:    storing,
    be:    4'({lanes, lanes} << rotation >> 4),
    addr:  {address[31:2], 2'b0},
    wdata: storing ? 32'({word_i, word_i} << {rotation, 3'b0} >> 32) : '0
  };

  ////////////
  // Answer //
  ////////////

  logic       pending_q;
  logic [3:0] lanes_q;
  logic [2:0] word_q;
  logic [1:0] rotation_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) pending_q <= 1'b0;
    else         pending_q <= bus_o.req;
  end

  always_ff @(posedge clk_i) begin
    if (bus_o.req) {lanes_q, word_q, rotation_q} <= {lanes, position_i[4:2], rotation};
  end

  assign fault_o        = pending_q && bus_err_i;
  assign loaded_bytes_o = pending_q && !bus_err_i && !storing ? bits_t'(lanes_q) << {word_q, 2'b0} :
                                                                '0;
  assign loaded_word_o  = 32'({rdata_i, rdata_i} >> {rotation_q, 3'b0});

  ////////////////
  // Assertions //
  ////////////////

  `IBEXLAB_ASSERT(NothingAfterFault_A, fault_o |-> !step_i, !rst_ni)
  `IBEXLAB_ASSERT(StepsStayInWord_A, step_i |-> 6'(address[1:0]) + step_bytes_o <= 6'd4, !rst_ni)

endmodule
