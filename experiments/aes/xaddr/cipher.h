// xaddr: opt2 with an instruction that gives the address of a table's entry.
//
// It takes the place of a shift, a mask and an addition, so a look-up needs four cycles, not six.

#ifndef AES_CIPHER_H
#define AES_CIPHER_H

#include "../common/unrolled_cipher.h"
#include "proact_extensions.h"

// The byte's number is part of the instruction, so each has its own, even without the optimiser.
#define ENTRY_ADDRESS(table, column, row)                                                          \
    ((row) == 0   ? xaddr(table, column, 0)                                                        \
     : (row) == 1 ? xaddr(table, column, 1)                                                        \
     : (row) == 2 ? xaddr(table, column, 2)                                                        \
                  : xaddr(table, column, 3))

// From the middle of the table, a load's offset reaches all four rows. So one register will do.
AES_INLINE uint32_t look_up(const aes_table table, uint32_t column, int row) {
    return ENTRY_ADDRESS(table[2], column, row)[256 * (row - 2)];
}

AES_INLINE uint32_t sub_byte(uint32_t column, int row) {
    return *ENTRY_ADDRESS(aes_sbox, column, row);
}

AES_INLINE uint32_t inverse_sub_byte(uint32_t column, int row) {
    return *ENTRY_ADDRESS(aes_inverse_sbox, column, row);
}

#endif
