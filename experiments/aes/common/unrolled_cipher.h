// The cipher with all rounds unrolled, as opt2 and xaddr have it.

#ifndef AES_UNROLLED_CIPHER_H
#define AES_UNROLLED_CIPHER_H

#include "table_rounds.h"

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
