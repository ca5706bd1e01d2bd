// What the parts of the vector unit share. docs/vector.md lists the instructions and their cycles.
//
// An operand is a *group* of one register or two, so it has at most 32 bytes. A *position* counts
// the bytes of a group, and a *beat* is the part of it that the datapath handles at once.
package ibexlab_vector_pkg;

  localparam int unsigned RegisterBytes = 16;
  localparam int unsigned GroupBytes    = 2 * RegisterBytes;

  typedef logic [4:0]                 register_t;
  typedef logic [4:0]                 position_t;
  typedef logic [5:0]                 count_t;  // of bytes or elements: 0 to 32
  typedef logic [GroupBytes-1:0]      bits_t;   // a bit for each byte, or for each element
  typedef logic [GroupBytes-1:0][7:0] pair_t;   // an even register and the next

  // An element has 2 ** width bytes.
  typedef logic [1:0] width_t;
  localparam width_t Width8 = 2'd0, Width16 = 2'd1, Width32 = 2'd2;

  typedef struct packed {
    logic       ill;       // nothing has set it yet
    logic [1:0] policies;  // kept for reading back: tails and masked elements stay undisturbed
    width_t     width;
    logic       paired;    // LMUL is 2
  } vtype_t;

  typedef enum logic [2:0] {
    KindConfigure, KindToScalar, KindArithmetic, KindPermute,
    KindCompare, KindMaskLogic, KindLoad, KindStore
  } kind_e;

  typedef enum logic [3:0] {
    AluAdd, AluSubtract, AluReverseSubtract, AluMin, AluMax, AluAnd, AluOr, AluXor,
    AluShiftLeft, AluShiftRight, AluMultiply, AluMultiplyHigh, AluMove
  } alu_op_e;

  typedef struct packed {
    alu_op_e op;
    logic    a_signed;
    logic    b_signed;
  } alu_t;

  typedef enum logic [1:0] { FromVector, FromScalar, FromIndex } source_e;
  typedef enum logic [1:0] { Gather, SlideUp, SlideDown } permutation_e;
  typedef enum logic [1:0] { UnitStride, Strided, Indexed } addressing_e;
  typedef enum logic [1:0] { ReadCsr, ReadElement, CountBits, FindFirst } reading_e;

  // A decoded instruction.
  typedef struct packed {
    kind_e        kind;
    width_t       width;
    count_t       bytes;    // of the body: those that are not in the tail
    logic         masked;   // v0 chooses the elements that are written
    logic         merges;   // v0 chooses between the operands
    source_e      source;   // of the second operand
    logic [31:0]  scalar;   // rs1, or the immediate
    alu_t         alu;
    permutation_e permutation;
    logic         inserts;  // a slide by one, which puts the scalar in the gap
    addressing_e  addressing;
    width_t       index_width;
    reading_e     reading;
  } operation_t;

  // The bits of a position that lie within an element.
  function automatic logic [1:0] within_element(width_t width);
    return {width[1], width != Width8};
  endfunction

  function automatic count_t group_bytes(logic paired);
    return count_t'(paired ? GroupBytes : RegisterBytes);
  endfunction

  function automatic bits_t first_bits(count_t count);
    return ~('1 << count);
  endfunction

  // A scalar in each element of a word.
  function automatic logic [31:0] splat(logic [31:0] scalar, width_t width);
    return width == Width8 ? {4{scalar[7:0]}} : width == Width16 ? {2{scalar[15:0]}} : scalar;
  endfunction

  // The element at the bottom of a word.
  function automatic logic [31:0] extend(logic [31:0] word, width_t width, logic with_sign);
    return width == Width8  ? {{24{with_sign && word[7]}}, word[7:0]}   :
           width == Width16 ? {{16{with_sign && word[15]}}, word[15:0]} : word;
  endfunction

endpackage
