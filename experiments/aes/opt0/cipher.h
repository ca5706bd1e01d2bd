// opt0: T-tables as a textbook has them, indexed as arrays, with the rounds in a loop.

#ifndef AES_CIPHER_H
#define AES_CIPHER_H

#include "../common/looped_cipher.h"

AES_INLINE uint32_t look_up(const aes_table table, uint32_t column, int row) {
    return table[row][byte_in_row(column, row)];
}

// MixColumns multiplies by 1 in two places, so the S-box can be read from the encryption table.
AES_INLINE uint32_t sub_byte(uint32_t column, int row) {
    return aes_encrypt_table[2][byte_in_row(column, row)] & 0xff;
}

#endif
