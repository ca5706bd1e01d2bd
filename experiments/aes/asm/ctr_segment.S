// A CTR segment with FACE. modes/ctr/segment_face.c explains the fixed and the varying parts.

#include "../modes/ctr/segment.h"
#include "rounds.inc"

#define COUNTER s0
#define LAST_COLUMN s1 // column 3 of the current counter

// The fixed parts. With FACE1, nothing reads columns 0 to 2 of round 0, so round 1 takes their
// registers.
#define FIXED_0_0 s2
#define FIXED_0_1 s3
#define FIXED_0_2 s4
#define FIXED_0_3 s5
#define FIXED_1_0 s6
#define FIXED_1_1 s2
#define FIXED_1_2 s3
#define FIXED_1_3 s4
#define FIXED_2 s7, s8, s9, s10

#define SAVED_REGISTERS s0, s1, s2, s3, s4, s5, s6, s7, s8, s9, s10
#define FRAME_BYTES 48

// Where a round finds its input: a cached column is read from the cache, without a copy.
#if FACE0
#define AFTER_0 FIXED_0_0, FIXED_0_1, FIXED_0_2, A3
#else
#define AFTER_0 STATE_A
#endif
#if FACE1
#define AFTER_1 B0, FIXED_1_1, FIXED_1_2, FIXED_1_3
#else
#define AFTER_1 STATE_B
#endif

.macro transfer_saved_registers instruction
    .set .Loffset, 0
    .irp register, SAVED_REGISTERS
        \instruction \register, .Loffset(sp)
        .set .Loffset, .Loffset + 4
    .endr
.endm

.macro round_0_fixed_columns c0, c1, c2, unused
    lw \c0, 0(COUNTER)
    lw \c1, 4(COUNTER)
    lw \c2, 8(COUNTER)
    xor_word \c0, 0, SCHEDULE
    xor_word \c1, 4, SCHEDULE
    xor_word \c2, 8, SCHEDULE
.endm

.macro round_0_last_column
    lw A3, 12(SCHEDULE)
    xor A3, A3, LAST_COLUMN
.endm

// n0 to n3 = c0 to c3 ^ the four look-ups of round 2 that depend on column 0.
.macro xor_varying_in_round_2 c0, c1, c2, c3, n0, n1, n2, n3
    look_up \n0, \c0, B0, 0
    look_up \n1, \c1, B0, 3
    look_up \n2, \c2, B0, 2
    look_up \n3, \c3, B0, 1
.endm

// Runs the first counter through the cached rounds, and takes the varying parts out again.
.macro fill_caches
#if FACE0
    lw FIXED_0_3, 12(SCHEDULE)
#endif
#if FACE1
    round_0_fixed_columns STATE_A
    round_0_last_column
    encrypt_round 1, STATE_A, AFTER_1
    look_up FIXED_1_0, B0, A3, 3
#elif FACE2
    round_0_fixed_columns AFTER_0
    round_0_last_column
    encrypt_round 1, AFTER_0, AFTER_1
#elif FACE0
    round_0_fixed_columns AFTER_0
#endif
#if FACE2
    encrypt_round 2, AFTER_1, FIXED_2
    xor_varying_in_round_2 FIXED_2, FIXED_2
#endif
.endm

// Each round computes only the columns that the next one reads.
.macro first_rounds
#if FACE0
    xor A3, FIXED_0_3, LAST_COLUMN
#elif FACE1
    round_0_last_column
#else
    round_0_fixed_columns STATE_A
    round_0_last_column
#endif

#if FACE1
    look_up B0, FIXED_1_0, A3, 3
#elif FACE2
    mixed_column B0, 1, 0, AFTER_0
#else
    encrypt_round 1, AFTER_0, STATE_B
#endif

#if FACE2
    xor_varying_in_round_2 FIXED_2, STATE_A
#else
    encrypt_round 2, AFTER_1, STATE_A
#endif
.endm

function aes_ctr_segment
    addi sp, sp, -FRAME_BYTES
    transfer_saved_registers sw
    mv COUNTER, IV
    lw LAST_COLUMN, 12(COUNTER)
    add END, IN, LENGTH
    use_tables aes_encrypt_table, aes_sbox
    fill_caches
    .balign 4 // a jump to a misaligned instruction costs a cycle
.Lblock:
    first_rounds
    encrypt_from_round 3
    xor_state 0, IN, STATE_A
    store_state OUT, STATE_A
    li TEMP, COUNTER_STEP
    add LAST_COLUMN, LAST_COLUMN, TEMP
    next_block .Lblock, .Ldone
.Ldone:
    transfer_saved_registers lw
    addi sp, sp, FRAME_BYTES
    ret
end_function aes_ctr_segment
