// Table look-ups by byte offset, as opt1 and opt2 make them.
//
// Indexing an array of words costs a shift to fetch the byte, a mask, and a shift to scale it by
// four. Shifting two bits less in the first place saves the last, which GCC does not see by itself.

#ifndef AES_BYTE_OFFSETS_H
#define AES_BYTE_OFFSETS_H

#include "table_rounds.h"

// The address of entries[byte_in_row(column, row)].
AES_INLINE const uint8_t *entry_address(const uint32_t *entries, uint32_t column, int row) {
    uint32_t scaled = row == 0 ? column << 2 : column >> (8 * row - 2);
    return (const uint8_t *)entries + (scaled & 0x3fc);
}

AES_INLINE uint32_t look_up(const aes_table table, uint32_t column, int row) {
    return *(const uint32_t *)entry_address(table[row], column, row);
}

#endif
