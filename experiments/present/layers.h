// The S-box layer and the bit permutation: all that the extensions change.
//
// The permutation sends bit j of nibble n to bit 16j + n. Both versions first do that within each
// half of the state, so that byte j holds bit j of eight nibbles, and then interleave the bytes.
#pragma once

#include <stdint.h>

#define SBOX_NIBBLES UINT64_C(0x21748fe3da09b65c) // S(0) is the lowest

static inline uint64_t join(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

static inline uint64_t load_big_endian(const uint8_t bytes[8]) {
    uint64_t value = 0;
    for (int i = 0; i < 8; i++)
        value = value << 8 | bytes[i];
    return value;
}

#if defined(USE_ZBKB_ZBKX)

// Replaces each nibble of `indices` by that nibble of `table`, or by 0 if there is none.
static inline uint32_t xperm4(uint32_t table, uint32_t indices) {
    __asm__("xperm4 %0, %1, %2" : "=r"(indices) : "r"(table), "r"(indices));
    return indices;
}

// The same for bytes.
static inline uint32_t xperm8(uint32_t table, uint32_t indices) {
    __asm__("xperm8 %0, %1, %2" : "=r"(indices) : "r"(table), "r"(indices));
    return indices;
}

// Gathers the even bits in the low half and the odd bits in the high half.
static inline uint32_t unzip(uint32_t x) {
    __asm__("unzip %0, %1" : "=r"(x) : "r"(x));
    return x;
}

// A register holds half of the S-box. Flipping each index's top bit selects from the other half.
static inline uint32_t substitute(uint32_t x) {
    return xperm4((uint32_t)SBOX_NIBBLES, x) | xperm4(SBOX_NIBBLES >> 32, x ^ 0x88888888);
}

static inline uint32_t sbox(uint32_t nibble) {
    return substitute(nibble) & 0xf;
}

static inline uint32_t substitute_and_sort(uint32_t half) {
    return unzip(unzip(substitute(half)));
}

static inline uint64_t interleave_bytes(uint32_t odd, uint32_t even) {
    return join(xperm8(even, 0xff03ff02) | xperm8(odd, 0x03ff02ff),
                xperm8(even, 0xff01ff00) | xperm8(odd, 0x01ff00ff));
}

#else

// The compiler works out the table: for two nibbles, bit j of their S-boxes' outputs in byte j.
// Look-ups take constant time only because this chip has no cache.
#define SBOX(nibble) ((uint32_t)(SBOX_NIBBLES >> 4 * (nibble)) & 0xf)
#define SPREAD(x) (((x)&1) | ((x)&2) << 7 | ((x)&4) << 14 | ((x)&8) << 21)
#define ENTRY(byte) (SPREAD(SBOX((byte) % 16)) | SPREAD(SBOX((byte) / 16)) << 1)
#define ENTRIES_4(at) ENTRY(at), ENTRY(at + 1), ENTRY(at + 2), ENTRY(at + 3)
#define ENTRIES_16(at) ENTRIES_4(at), ENTRIES_4(at + 4), ENTRIES_4(at + 8), ENTRIES_4(at + 12)
#define ENTRIES_64(at) ENTRIES_16(at), ENTRIES_16(at + 16), ENTRIES_16(at + 32), ENTRIES_16(at + 48)

static const uint32_t sorted[256] = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128),
                                     ENTRIES_64(192)};

// A table, because a 64-bit shift by a secret distance would branch on it.
static inline uint32_t sbox(uint32_t nibble) {
    static const uint8_t table[16] = {SBOX(0),  SBOX(1),  SBOX(2),  SBOX(3), SBOX(4),  SBOX(5),
                                      SBOX(6),  SBOX(7),  SBOX(8),  SBOX(9), SBOX(10), SBOX(11),
                                      SBOX(12), SBOX(13), SBOX(14), SBOX(15)};
    return table[nibble];
}

static inline uint32_t substitute_and_sort(uint32_t half) {
    return sorted[half & 0xff] | sorted[half >> 8 & 0xff] << 2 | sorted[half >> 16 & 0xff] << 4 |
           sorted[half >> 24] << 6;
}

static inline uint64_t interleave_bytes(uint32_t odd, uint32_t even) {
    uint32_t pairs02 = (even & 0x00ff00ff) | (odd & 0x00ff00ff) << 8;
    uint32_t pairs13 = (even >> 8 & 0x00ff00ff) | (odd & 0xff00ff00);
    return join(pairs02 >> 16 | (pairs13 & 0xffff0000), (pairs02 & 0xffff) | pairs13 << 16);
}

#endif

static inline uint64_t substitute_and_permute(uint64_t state) {
    return interleave_bytes(substitute_and_sort((uint32_t)(state >> 32)),
                            substitute_and_sort((uint32_t)state));
}
