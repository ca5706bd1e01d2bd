// xaes: the word-wise instructions of Tillich and Grossschaedl, with implicit ShiftRows.
//
// ShiftRows moves rows 0 to 3 by 0, 1, 2 and 3 columns. That is a move of the odd rows by one,
// then of rows 2 and 3 by two. sbox4s makes the first move, by taking the odd rows from its second
// operand, and mixcol4s the other, by taking rows 2 and 3 from there. A round is eight of them.

#ifndef AES_CIPHER_H
#define AES_CIPHER_H

#include <proact_extensions.h>

#include "../extended/rounds.h"

AES_INLINE uint32_t add_sub_word(uint32_t sum, uint32_t word) {
    return sum ^ xaes_sbox4s(word, word);
}

AES_INLINE uint32_t add_rotated_sub_word(uint32_t sum, uint32_t word) {
    return sum ^ xaes_sbox4r(word, word);
}

// The second move without MixColumns: columns two apart exchange their rows 2 and 3.
AES_INLINE aes_state exchange_rows_2_and_3(aes_state state) {
    AES_UNROLL
    for (int i = 0; i < 2; i++) {
        uint32_t difference = (state.column[i] ^ state.column[i + 2]) & 0xffff0000;
        state.column[i] ^= difference;
        state.column[i + 2] ^= difference;
    }
    return state;
}

AES_INLINE aes_state encrypt_round(aes_state state, aes_state key, int last) {
    aes_state half;
    AES_UNROLL
    for (int i = 0; i < 4; i++)
        half.column[i] = xaes_sbox4s(state.column[i], state.column[(i + 1) % 4]);
    if (last)
        return xor_states(exchange_rows_2_and_3(half), key);
    AES_UNROLL
    for (int i = 0; i < 4; i++)
        key.column[i] ^= xaes_mixcol4s(half.column[i], half.column[(i + 2) % 4]);
    return key;
}

// The equivalent inverse cipher: the key is added after InvMixColumns.
AES_INLINE aes_state decrypt_round(aes_state state, aes_state key, int last) {
    aes_state half;
    AES_UNROLL
    for (int i = 0; i < 4; i++)
        half.column[i] = xaes_isbox4s(state.column[i], state.column[(i + 3) % 4]);
    if (last)
        return xor_states(exchange_rows_2_and_3(half), key);
    AES_UNROLL
    for (int i = 0; i < 4; i++)
        key.column[i] ^= xaes_imixcol4s(half.column[i], half.column[(i + 2) % 4]);
    return key;
}

AES_INLINE uint32_t decryption_word(uint32_t word) {
    return xaes_imixcol4s(word, word);
}

#endif
