// The fastest form. Here a gather costs no more than an XOR, so it does every shuffle of bytes.

#define SHIFTED v7
#define ROTATED_1 v8
#define ROTATED_2 v9

// The indices are computed, so that the S-box stays the only table.
.macro prepare_form step
    vid.v SPARE
    li TEMP, \step
    vmul.vx SHIFTED, SPARE, TEMP
    vand.vi SHIFTED, SHIFTED, 15
    vxor.vi ROTATED_2, SPARE, 2
    li TEMP, 0xfd010101 // the next row, but for the last, which goes back by three
    as_columns
    vadd.vx ROTATED_1, SPARE, TEMP
    as_bytes
.endm

.macro shift_rows step
    vrgather.vv STATE, OTHER, SHIFTED
.endm

.macro rotate_rows to, from, rows
    .if \rows == 1
        vrgather.vv \to, \from, ROTATED_1
    .else
        vrgather.vv \to, \from, ROTATED_2
    .endif
.endm

// The mask is secret, which does no harm: an instruction's time does not depend on it.
.macro times_two bytes
    vmslt.vx v0, \bytes, zero
    vadd.vv \bytes, \bytes, \bytes
    vxor.vx \bytes, \bytes, POLYNOMIAL, v0.t
.endm

.macro for_rounds count, round
    .rept \count
        \round
    .endr
.endm
