// The T-table rounds in a loop, as opt0 and opt1 run them.

#ifndef AES_LOOPED_CIPHER_H
#define AES_LOOPED_CIPHER_H

#include "table_rounds.h"

AES_INLINE uint32_t inverse_sub_byte(uint32_t column, int row) {
    return aes_inverse_sbox[byte_in_row(column, row)];
}

AES_INLINE aes_state encrypt_from_round(const aes_schedule *schedule, aes_state state, int first) {
    for (int round = first; round < AES_ROUNDS; round++)
        state = encrypt_round(state, round_key(schedule, round));
    return encrypt_last_round(state, round_key(schedule, AES_ROUNDS));
}

AES_INLINE aes_state decrypt(const aes_schedule *schedule, aes_state state) {
    state = xor_states(state, round_key(schedule, AES_ROUNDS));
    for (int round = AES_ROUNDS - 1; round > 0; round--)
        state = decrypt_round(state, round_key(schedule, round));
    return decrypt_last_round(state, round_key(schedule, 0));
}

#endif
