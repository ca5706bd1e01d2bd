// The look-up tables, which generate.py computes. The linker drops those that a program leaves
// unused.

#ifndef AES_TABLES_H
#define AES_TABLES_H

#include <stdint.h>

extern const uint8_t aes_sbox[256];
extern const uint8_t aes_inverse_sbox[256];

// The "T-tables": table[row][byte] is what a byte in that row adds to its column after SubBytes and
// MixColumns, or after their inverses. A column of the next state is the XOR of four entries.
typedef uint32_t aes_table[4][256];

extern const aes_table aes_encrypt_table;
extern const aes_table aes_decrypt_table;

#endif
