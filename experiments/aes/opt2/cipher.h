// opt2: opt1 with all rounds unrolled, and with an S-box of its own.

#ifndef AES_CIPHER_H
#define AES_CIPHER_H

#include "../common/byte_offsets.h"
#include "../common/unrolled_cipher.h"

// An index into bytes needs no scaling, which saves an instruction in rows 0 and 3.
AES_INLINE uint32_t sub_byte(uint32_t column, int row) {
    return aes_sbox[byte_in_row(column, row)];
}

AES_INLINE uint32_t inverse_sub_byte(uint32_t column, int row) {
    return aes_inverse_sbox[byte_in_row(column, row)];
}

#endif
