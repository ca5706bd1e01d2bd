// A CTR segment: only the counter's last byte changes. See modes/ctr/segment.h.

#include "rounds.inc"

#define BLOCK v16
#define COUNTER v17
#define STEP v18

function aes_ctr_segment
    add END, IN, LENGTH
    prepare_to_encrypt
    vle8.v COUNTER, (IV)
    vmv.v.i STEP, 0
    li TEMP, 1
    vslide1down.vx STEP, STEP, TEMP
.Lblock:
    vle8.v BLOCK, (IN)
    vmv.v.v STATE, COUNTER
    encrypt
    vxor.vv STATE, STATE, BLOCK
    vse8.v STATE, (OUT)
    vadd.vv COUNTER, COUNTER, STEP
    next_block .Lblock
    ret
end_function aes_ctr_segment
