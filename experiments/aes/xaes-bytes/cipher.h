// xaes-bytes: the byte-wise instructions of Tillich and Grossschaedl, sbox and mixcol.
//
// Each gives one byte of a column, so a round is 32 of them. The rows and the direction are part of
// the instruction, and must be constants even without optimisation: hence the macros.

#ifndef AES_CIPHER_H
#define AES_CIPHER_H

#include <proact_extensions.h>

#include "../extended/rounds.h"

enum { FORWARD, INVERSE };

// The S-box of row `first` of r0, the next row of r1, and so on, as rows 0 to 3 of a column.
#define SUB_COLUMN(r0, r1, r2, r3, first, direction)                                               \
    __extension__({                                                                                \
        uint32_t rows = xaes_sbox(0, r0, 0, first, direction);                                     \
        rows = xaes_sbox(rows, r1, 1, ((first) + 1) % 4, direction);                               \
        rows = xaes_sbox(rows, r2, 2, ((first) + 2) % 4, direction);                               \
        xaes_sbox(rows, r3, 3, ((first) + 3) % 4, direction);                                      \
    })

#define MIX_COLUMN(column, direction)                                                              \
    __extension__({                                                                                \
        uint32_t rows = xaes_mixcol(0, column, 0, direction);                                      \
        rows = xaes_mixcol(rows, column, 1, direction);                                            \
        rows = xaes_mixcol(rows, column, 2, direction);                                            \
        xaes_mixcol(rows, column, 3, direction);                                                   \
    })

AES_INLINE uint32_t add_sub_word(uint32_t sum, uint32_t word) {
    return sum ^ SUB_COLUMN(word, word, word, word, 0, FORWARD);
}

AES_INLINE uint32_t add_rotated_sub_word(uint32_t sum, uint32_t word) {
    return sum ^ SUB_COLUMN(word, word, word, word, 1, FORWARD);
}

// ShiftRows is only the choice of operands.
AES_INLINE aes_state encrypt_round(aes_state state, aes_state key, int last) {
    const uint32_t *c = state.column;
    aes_state next;
    AES_UNROLL
    for (int i = 0; i < 4; i++) {
        uint32_t r0 = c[i], r1 = c[(i + 1) % 4], r2 = c[(i + 2) % 4], r3 = c[(i + 3) % 4];
        uint32_t column = SUB_COLUMN(r0, r1, r2, r3, 0, FORWARD);
        next.column[i] = (last ? column : MIX_COLUMN(column, FORWARD)) ^ key.column[i];
    }
    return next;
}

// The plain inverse cipher: the key is added before InvMixColumns.
AES_INLINE aes_state decrypt_round(aes_state state, aes_state key, int last) {
    const uint32_t *c = state.column;
    aes_state next;
    AES_UNROLL
    for (int i = 0; i < 4; i++) {
        uint32_t r0 = c[i], r1 = c[(i + 3) % 4], r2 = c[(i + 2) % 4], r3 = c[(i + 1) % 4];
        uint32_t column = SUB_COLUMN(r0, r1, r2, r3, 0, INVERSE) ^ key.column[i];
        next.column[i] = last ? column : MIX_COLUMN(column, INVERSE);
    }
    return next;
}

// So decryption uses the round keys as they are.
AES_INLINE uint32_t decryption_word(uint32_t word) {
    return word;
}

#endif
