// opt2: opt1 with all rounds unrolled, and with an S-box of its own.

#ifndef AES_CIPHER_H
#define AES_CIPHER_H

#include "../common/byte_offsets.h"

// An index into bytes needs no scaling, which saves an instruction in rows 0 and 3.
AES_INLINE uint32_t sub_byte(uint32_t column, int row) {
    return aes_sbox[byte_in_row(column, row)];
}

AES_INLINE aes_state encrypt_from_round(const aes_schedule *schedule, aes_state state, int first) {
    AES_UNROLL
    for (int round = first; round < AES_ROUNDS; round++)
        state = encrypt_round(state, round_key(schedule, round));
    return encrypt_last_round(state, round_key(schedule, AES_ROUNDS));
}

AES_INLINE aes_state decrypt(const aes_schedule *schedule, aes_state state) {
    state = xor_states(state, round_key(schedule, AES_ROUNDS));
    AES_UNROLL
    for (int round = AES_ROUNDS - 1; round > 0; round--)
        state = decrypt_round(state, round_key(schedule, round));
    return decrypt_last_round(state, round_key(schedule, 0));
}

#endif
