// The rounds of AES as look-ups in T-tables, shared by opt0, opt1, opt2 and xaddr.
//
// Decryption is the "equivalent inverse cipher" of FIPS 197, which has the same shape as
// encryption. In return, the inner round keys must have passed through InvMixColumns.

#ifndef AES_TABLE_ROUNDS_H
#define AES_TABLE_ROUNDS_H

#include "../tables/tables.h"
#include "state.h"

// Each implementation defines these in its own way. The first three take the byte in `row`.
AES_INLINE uint32_t look_up(const aes_table table, uint32_t column, int row);
AES_INLINE uint32_t sub_byte(uint32_t column, int row);
AES_INLINE uint32_t inverse_sub_byte(uint32_t column, int row);
// The rounds from `first` to the last.
AES_INLINE aes_state encrypt_from_round(const aes_schedule *schedule, aes_state state, int first);

AES_INLINE aes_state table_round(aes_state state, aes_state key, const aes_table table,
                                 aes_shift shift) {
    aes_state next = key;
    AES_UNROLL
    for (int i = 0; i < 4; i++) {
        next.column[i] ^= look_up(table, shifted_column(&state, i, 0, shift), 0) ^
                          look_up(table, shifted_column(&state, i, 1, shift), 1) ^
                          look_up(table, shifted_column(&state, i, 2, shift), 2) ^
                          look_up(table, shifted_column(&state, i, 3, shift), 3);
    }
    return next;
}

AES_INLINE aes_state encrypt_round(aes_state state, aes_state key) {
    return table_round(state, key, aes_encrypt_table, SHIFT_LEFT);
}

AES_INLINE aes_state decrypt_round(aes_state state, aes_state key) {
    return table_round(state, key, aes_decrypt_table, SHIFT_RIGHT);
}

// The last round has no MixColumns, so it needs the bare S-box.
AES_INLINE aes_state encrypt_last_round(aes_state state, aes_state key) {
    aes_state next = key;
    AES_UNROLL
    for (int i = 0; i < 4; i++) {
        next.column[i] ^= sub_byte(shifted_column(&state, i, 0, SHIFT_LEFT), 0) ^
                          sub_byte(shifted_column(&state, i, 1, SHIFT_LEFT), 1) << 8 ^
                          sub_byte(shifted_column(&state, i, 2, SHIFT_LEFT), 2) << 16 ^
                          sub_byte(shifted_column(&state, i, 3, SHIFT_LEFT), 3) << 24;
    }
    return next;
}

AES_INLINE aes_state decrypt_last_round(aes_state state, aes_state key) {
    aes_state next = key;
    AES_UNROLL
    for (int i = 0; i < 4; i++) {
        next.column[i] ^= inverse_sub_byte(shifted_column(&state, i, 0, SHIFT_RIGHT), 0) ^
                          inverse_sub_byte(shifted_column(&state, i, 1, SHIFT_RIGHT), 1) << 8 ^
                          inverse_sub_byte(shifted_column(&state, i, 2, SHIFT_RIGHT), 2) << 16 ^
                          inverse_sub_byte(shifted_column(&state, i, 3, SHIFT_RIGHT), 3) << 24;
    }
    return next;
}

AES_INLINE aes_state encrypt(const aes_schedule *schedule, aes_state state) {
    return encrypt_from_round(schedule, xor_states(state, round_key(schedule, 0)), 1);
}

// The decryption table has the inverse S-box built in, which the S-box cancels.
AES_INLINE uint32_t inverse_mix_column(uint32_t column) {
    return aes_decrypt_table[0][sub_byte(column, 0)] ^ aes_decrypt_table[1][sub_byte(column, 1)] ^
           aes_decrypt_table[2][sub_byte(column, 2)] ^ aes_decrypt_table[3][sub_byte(column, 3)];
}

#endif
