// Rotations, words in buffers, and table look-ups by a byte of a word. With bits.h, this is where
// the extensions come in.
#pragma once

#include "bits.h"

// Unrolling makes indices constant, so that small arrays live in registers.
#define UNROLL _Pragma("GCC unroll 64")

INLINE uint32_t rotate_left(uint32_t x, unsigned bits) {
    return rotate_right(x, -bits % 32);
}

// For a secret distance, on which rotate_right might branch. Only its low five bits count.
INLINE uint32_t rotate_left_by_secret(uint32_t x, uint32_t bits) {
#if defined(USE_ZBKB)
    __asm__("rol %0, %1, %2" : "=r"(x) : "r"(x), "r"(bits));
    return x;
#else
    return x << bits % 32 | x >> -bits % 32;
#endif
}

typedef uint32_t __attribute__((may_alias)) buffer_word;

// Word number `index` of a buffer: little-endian, then big-endian.
INLINE uint32_t load_le(const uint8_t *bytes, int index) {
    return ((const buffer_word *)bytes)[index];
}

INLINE void store_le(uint8_t *bytes, int index, uint32_t word) {
    ((buffer_word *)bytes)[index] = word;
}

INLINE uint32_t load_be(const uint8_t *bytes, int index) {
    return swap_bytes(load_le(bytes, index));
}

INLINE void store_be(uint8_t *bytes, int index, uint32_t word) {
    store_le(bytes, index, swap_bytes(word));
}

// The 32 bits that start `offset` bits below the top of a 128-bit number, wrapping around.
INLINE uint32_t bits_at(const uint32_t number[4], unsigned offset) {
    uint32_t high = number[offset / 32 % 4], low = number[(offset / 32 + 1) % 4];
    return high << offset % 32 | low >> 1 >> (31 - offset % 32);
}

// LOOK_UP is table[that byte of word]. Byte 0 is the lowest, and its number must be a constant.
#if defined(USE_XADDR)

#include "proact_extensions.h"

#define LOOK_UP(table, word, byte) (*xaddr(table, word, byte))

#else

// One shift both selects the byte and scales it, which GCC does not find by itself.
INLINE uint32_t entry_offset(uint32_t word, int byte, uint32_t entry_bytes) {
    return (byte == 0 ? word * entry_bytes : word / ((1u << 8 * byte) / entry_bytes)) &
           0xff * entry_bytes;
}

#define LOOK_UP(table, word, byte)                                                                 \
    (*(__typeof__(&*(table)))((const char *)(table) + entry_offset(word, byte, sizeof *(table))))

#endif

// The XOR of an entry of each of four tables, from the highest byte to the lowest.
INLINE uint32_t xor_look_ups(uint32_t word, const uint32_t *for_byte3, const uint32_t *for_byte2,
                             const uint32_t *for_byte1, const uint32_t *for_byte0) {
    return LOOK_UP(for_byte3, word, 3) ^ LOOK_UP(for_byte2, word, 2) ^ LOOK_UP(for_byte1, word, 1) ^
           LOOK_UP(for_byte0, word, 0);
}
