// opt1: opt0 with look-ups by byte offset, and with the state in registers between rounds.

#ifndef AES_CIPHER_H
#define AES_CIPHER_H

#include "../common/byte_offsets.h"
#include "../common/looped_cipher.h"

// The S-box is the first byte of each entry for row 2. Loading only that byte saves the mask.
AES_INLINE uint32_t sub_byte(uint32_t column, int row) {
    return *entry_address(aes_encrypt_table[2], column, row);
}

#endif
