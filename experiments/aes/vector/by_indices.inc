// The paper's v1: the state is stored, and loaded again by a table of indices. MixColumns multiplies.

#include "published.inc"

#define SHIFTED v7

.macro prepare_form step
    .pushsection .rodata.aes_indices_\step, "a"
    .balign 4
1:  .irp byte, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        .byte (\step * \byte) % AES_BLOCK_BYTES
    .endr
    .popsection
    lla TEMP, 1b
    vle8.v SHIFTED, (TEMP)
.endm

.macro shift_rows step
    vse8.v OTHER, (OUT)
    vluxei8.v STATE, (OUT), SHIFTED
.endm

.macro times_two bytes
    vsrl.vi SPARE, \bytes, 7
    vmul.vx SPARE, SPARE, POLYNOMIAL
    vadd.vv \bytes, \bytes, \bytes
    vxor.vv \bytes, \bytes, SPARE
.endm
