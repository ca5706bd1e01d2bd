// SHA-512's word and the functions on it: all that the extensions change.
#pragma once

#include <stdint.h>
#include <string.h>

#include "bits.h"

typedef uint64_t word;

INLINE word load_big_endian(const uint8_t *bytes) {
    uint32_t high, low;
    memcpy(&high, __builtin_assume_aligned(bytes, 4), 4);
    memcpy(&low, __builtin_assume_aligned(bytes + 4, 4), 4);
    return (word)swap_bytes(high) << 32 | swap_bytes(low);
}

INLINE void store_big_endian(uint8_t *bytes, word x) {
    uint32_t high = swap_bytes((uint32_t)(x >> 32)), low = swap_bytes((uint32_t)x);
    memcpy(__builtin_assume_aligned(bytes, 4), &high, 4);
    memcpy(__builtin_assume_aligned(bytes + 4, 4), &low, 4);
}

// The standard writes sum0 and sum1 with a capital sigma.
#if defined(USE_ZKNH)

// Each instruction gives one half of the result. It takes that half of x first, then the other.
#define BY_HALVES(for_low, for_high, x)                                                            \
    __extension__({                                                                                \
        uint32_t low = (uint32_t)(x), high = (uint32_t)((x) >> 32), new_low, new_high;             \
        __asm__(for_low " %0, %1, %2" : "=r"(new_low) : "r"(low), "r"(high));                      \
        __asm__(for_high " %0, %1, %2" : "=r"(new_high) : "r"(high), "r"(low));                    \
        (word) new_high << 32 | new_low;                                                           \
    })

INLINE word sum0(word x) {
    return BY_HALVES("sha512sum0r", "sha512sum0r", x);
}

INLINE word sum1(word x) {
    return BY_HALVES("sha512sum1r", "sha512sum1r", x);
}

INLINE word sigma0(word x) {
    return BY_HALVES("sha512sig0l", "sha512sig0h", x);
}

INLINE word sigma1(word x) {
    return BY_HALVES("sha512sig1l", "sha512sig1h", x);
}

#else

INLINE word rotate_word(word x, unsigned bits) {
    return x >> bits | x << (64 - bits);
}

INLINE word sum0(word x) {
    return rotate_word(x, 28) ^ rotate_word(x, 34) ^ rotate_word(x, 39);
}

INLINE word sum1(word x) {
    return rotate_word(x, 14) ^ rotate_word(x, 18) ^ rotate_word(x, 41);
}

INLINE word sigma0(word x) {
    return rotate_word(x, 1) ^ rotate_word(x, 8) ^ (x >> 7);
}

INLINE word sigma1(word x) {
    return rotate_word(x, 19) ^ rotate_word(x, 61) ^ (x >> 6);
}

#endif
