// zkn: the AES instructions of RISC-V's scalar cryptography, Zkne and Zknd.
//
// Each does what one T-table look-up does: it takes the byte in one row of a column through the
// S-box and its share of MixColumns, and adds that to a sum. A round is 16 of them.

#ifndef AES_CIPHER_H
#define AES_CIPHER_H

#include "../extended/rounds.h"

// The sum, plus the shares of row 0 of r0, row 1 of r1, and so on. A macro, because the mnemonic
// is text. The "&" tells the compiler that the sum changes before all the columns have been read.
// clang-format off
#define ADD_COLUMN(mnemonic, sum, r0, r1, r2, r3)    \
    __asm__(mnemonic " %0, %0, %1, 0\n"              \
            mnemonic " %0, %0, %2, 1\n"              \
            mnemonic " %0, %0, %3, 2\n"              \
            mnemonic " %0, %0, %4, 3"                \
            : "+&r"(sum)                             \
            : "r"(r0), "r"(r1), "r"(r2), "r"(r3))
// clang-format on

AES_INLINE uint32_t add_sub_word(uint32_t sum, uint32_t word) {
    ADD_COLUMN("aes32esi", sum, word, word, word, word);
    return sum;
}

AES_INLINE uint32_t add_rotated_sub_word(uint32_t sum, uint32_t word) {
    return add_sub_word(sum, word >> 8 | word << 24);
}

// ShiftRows is only the choice of operands.
AES_INLINE aes_state encrypt_round(aes_state state, aes_state key, int last) {
    const uint32_t *c = state.column;
    AES_UNROLL
    for (int i = 0; i < 4; i++) {
        uint32_t r0 = c[i], r1 = c[(i + 1) % 4], r2 = c[(i + 2) % 4], r3 = c[(i + 3) % 4];
        if (last)
            ADD_COLUMN("aes32esi", key.column[i], r0, r1, r2, r3);
        else
            ADD_COLUMN("aes32esmi", key.column[i], r0, r1, r2, r3);
    }
    return key;
}

// The equivalent inverse cipher: the key is added after InvMixColumns.
AES_INLINE aes_state decrypt_round(aes_state state, aes_state key, int last) {
    const uint32_t *c = state.column;
    AES_UNROLL
    for (int i = 0; i < 4; i++) {
        uint32_t r0 = c[i], r1 = c[(i + 3) % 4], r2 = c[(i + 2) % 4], r3 = c[(i + 1) % 4];
        if (last)
            ADD_COLUMN("aes32dsi", key.column[i], r0, r1, r2, r3);
        else
            ADD_COLUMN("aes32dsmi", key.column[i], r0, r1, r2, r3);
    }
    return key;
}

// InvMixColumns. aes32dsmi has the inverse S-box built in, which the S-box cancels.
AES_INLINE uint32_t decryption_word(uint32_t word) {
    uint32_t substituted = add_sub_word(0, word), sum = 0;
    ADD_COLUMN("aes32dsmi", sum, substituted, substituted, substituted, substituted);
    return sum;
}

#endif
