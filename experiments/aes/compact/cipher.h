// compact: the steps of FIPS 197 one by one, with no table but the S-box.

#ifndef AES_CIPHER_H
#define AES_CIPHER_H

#include "../common/state.h"
#include "../tables/tables.h"

AES_INLINE uint32_t sub_byte(uint32_t column, int row) {
    return aes_sbox[byte_in_row(column, row)];
}

// SubBytes and ShiftRows in one pass.
AES_INLINE aes_state substitute_and_shift(aes_state state, const uint8_t *sbox, aes_shift shift) {
    aes_state next = {{0}};
    for (int i = 0; i < 4; i++) {
        for (int row = 0; row < 4; row++) {
            uint32_t byte = sbox[byte_in_row(shifted_column(&state, i, row, shift), row)];
            next.column[i] |= byte << (8 * row);
        }
    }
    return next;
}

// Multiplies four bytes at once by 2 in GF(2^8), without a branch on their top bits.
AES_INLINE uint32_t times_two(uint32_t bytes) {
    uint32_t overflows = (bytes >> 7) & 0x01010101;
    return ((bytes & 0x7f7f7f7f) << 1) ^ (overflows * 0x1b);
}

// Row r of the result is row r + `rows` of `column`.
AES_INLINE uint32_t rotate_rows(uint32_t column, int rows) {
    return column >> (8 * rows) | column << (32 - 8 * rows);
}

// Each byte a[r] becomes 2 a[r] + 3 a[r+1] + a[r+2] + a[r+3].
AES_INLINE uint32_t mix_column(uint32_t column) {
    uint32_t below = rotate_rows(column, 1);
    uint32_t pairs = column ^ below;
    return times_two(pairs) ^ below ^ rotate_rows(pairs, 2);
}

// The inverse matrix is the forward one times the sparse matrix with first row (5, 0, 4, 0).
AES_INLINE uint32_t inverse_mix_column(uint32_t column) {
    return mix_column(column ^ times_two(times_two(column ^ rotate_rows(column, 2))));
}

AES_INLINE aes_state encrypt(const aes_schedule *schedule, aes_state state) {
    state = xor_states(state, round_key(schedule, 0));
    for (int round = 1; round <= AES_ROUNDS; round++) {
        state = substitute_and_shift(state, aes_sbox, SHIFT_LEFT);
        if (round < AES_ROUNDS) {
            for (int i = 0; i < 4; i++)
                state.column[i] = mix_column(state.column[i]);
        }
        state = xor_states(state, round_key(schedule, round));
    }
    return state;
}

AES_INLINE aes_state decrypt(const aes_schedule *schedule, aes_state state) {
    state = xor_states(state, round_key(schedule, AES_ROUNDS));
    for (int round = AES_ROUNDS - 1; round >= 0; round--) {
        state = substitute_and_shift(state, aes_inverse_sbox, SHIFT_RIGHT);
        state = xor_states(state, round_key(schedule, round));
        if (round > 0) {
            for (int i = 0; i < 4; i++)
                state.column[i] = inverse_mix_column(state.column[i]);
        }
    }
    return state;
}

#endif
