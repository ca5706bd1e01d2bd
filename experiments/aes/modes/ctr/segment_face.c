// A CTR segment with FACE, the "fast AES CTR mode encryption" of Park and Lee, for T-tables.
//
// Within a segment only the counter's last byte changes, and it takes two rounds to spread:
//
//     after round 0     after round 1     after round 2
//        . . . .           x . . .           x x x x
//        . . . .           x . . .           x x x x
//        . . . .           x . . .           x x x x
//        . . . x           x . . .           x x x x
//
// So each of these rounds is the XOR of a fixed part and a varying part: the last column in round
// 0, one of the 16 look-ups in round 1, and four in round 2. FACE0, FACE1 and FACE2 each compute
// the fixed part of their round once a segment.
//
// When comparing switches, mind that a cached value is a loop invariant: GCC may move some look-ups
// of the next round out of the loop too. IMPL=asm caches exactly what the switches say.

#include "cipher.h"
#include "segment.h"

AES_INLINE aes_state varying_in_round_0(uint32_t last_column) {
    return (aes_state){{0, 0, 0, last_column}};
}

AES_INLINE aes_state varying_in_round_1(aes_state state) {
    return (aes_state){{look_up(aes_encrypt_table, state.column[3], 3), 0, 0, 0}};
}

AES_INLINE aes_state varying_in_round_2(aes_state state) {
    uint32_t column = state.column[0];
    return (aes_state){
        {look_up(aes_encrypt_table, column, 0), look_up(aes_encrypt_table, column, 3),
         look_up(aes_encrypt_table, column, 2), look_up(aes_encrypt_table, column, 1)}};
}

AES_INLINE aes_state round_0(const aes_schedule *schedule, const uint8_t *counter,
                             uint32_t last_column) {
    aes_state state = load_state(counter);
    state.column[3] = last_column;
    return xor_states(state, round_key(schedule, 0));
}

void aes_ctr_segment(const aes_schedule *schedule, const uint8_t *in, uint8_t *out, size_t length,
                     const uint8_t *counter) {
    uint32_t last_column = load_word(counter + 12);

    // Run the first counter through three rounds, and take the varying parts out again. The
    // compiler drops whatever the switches leave unused.
    aes_state after_0 = round_0(schedule, counter, last_column);
    aes_state after_1 = encrypt_round(after_0, round_key(schedule, 1));
    aes_state after_2 = encrypt_round(after_1, round_key(schedule, 2));
    aes_state fixed_0 = xor_states(after_0, varying_in_round_0(last_column));
    aes_state fixed_1 = xor_states(after_1, varying_in_round_1(after_0));
    aes_state fixed_2 = xor_states(after_2, varying_in_round_2(after_1));

    for (const uint8_t *end = in + length; in != end; in += AES_BLOCK_BYTES) {
        aes_state state = FACE0 ? xor_states(fixed_0, varying_in_round_0(last_column))
                                : round_0(schedule, counter, last_column);
        state = FACE1 ? xor_states(fixed_1, varying_in_round_1(state))
                      : encrypt_round(state, round_key(schedule, 1));
        state = FACE2 ? xor_states(fixed_2, varying_in_round_2(state))
                      : encrypt_round(state, round_key(schedule, 2));
        state = encrypt_from_round(schedule, state, 3);
        store_state(out, xor_states(state, load_state(in)));
        last_column += COUNTER_STEP;
        out += AES_BLOCK_BYTES;
    }
}
