// The paper's v2: ShiftRows by slides, and MixColumns by shifts.
//
// With a copy of the state behind it, a slide down is a rotation. After one by `step` times r
// bytes, the low byte of each column is what belongs in its row r.

#include "published.inc"

#define TWICE OTHER // a group of two: OTHER, and its copy in the next register
#define COPY BELOW
#define ROW_1 v8
#define ROW_2 v10
#define ROW_3 v12
#define LOW_BYTE t5

.macro prepare_form step
    li LOW_BYTE, 0xff
.endm

.macro add_row from, row
    .if \row != 3
        vand.vx \from, \from, LOW_BYTE
    .endif
    vsll.vi \from, \from, 8 * \row
    vor.vv STATE, STATE, \from
.endm

.macro shift_rows step
    vmv.v.v COPY, OTHER
    vsetivli zero, 16, e8, m2, ta, mu
    vslidedown.vi ROW_1, TWICE, \step
    vslidedown.vi ROW_2, TWICE, (2 * \step) % AES_BLOCK_BYTES
    vslidedown.vi ROW_3, TWICE, (3 * \step) % AES_BLOCK_BYTES
    as_columns
    vand.vx STATE, OTHER, LOW_BYTE
    add_row ROW_1, 1
    add_row ROW_2, 2
    add_row ROW_3, 3
    as_bytes
.endm

.macro times_two bytes
    vsra.vi SPARE, \bytes, 7
    vand.vx SPARE, SPARE, POLYNOMIAL
    vsll.vi \bytes, \bytes, 1
    vxor.vv \bytes, \bytes, SPARE
.endm
