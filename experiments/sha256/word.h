// SHA-256's word and the functions on it: all that the extensions change.
#pragma once

#include <stdint.h>
#include <string.h>

#include "bits.h"

typedef uint32_t word;

INLINE word load_big_endian(const uint8_t *bytes) {
    word x;
    memcpy(&x, __builtin_assume_aligned(bytes, 4), sizeof x);
    return swap_bytes(x);
}

INLINE void store_big_endian(uint8_t *bytes, word x) {
    x = swap_bytes(x);
    memcpy(__builtin_assume_aligned(bytes, 4), &x, sizeof x);
}

// The standard writes sum0 and sum1 with a capital sigma.
#if defined(USE_ZKNH)

INLINE word sum0(word x) {
    __asm__("sha256sum0 %0, %1" : "=r"(x) : "r"(x));
    return x;
}

INLINE word sum1(word x) {
    __asm__("sha256sum1 %0, %1" : "=r"(x) : "r"(x));
    return x;
}

INLINE word sigma0(word x) {
    __asm__("sha256sig0 %0, %1" : "=r"(x) : "r"(x));
    return x;
}

INLINE word sigma1(word x) {
    __asm__("sha256sig1 %0, %1" : "=r"(x) : "r"(x));
    return x;
}

#else

INLINE word sum0(word x) {
    return rotate_right(x, 2) ^ rotate_right(x, 13) ^ rotate_right(x, 22);
}

INLINE word sum1(word x) {
    return rotate_right(x, 6) ^ rotate_right(x, 11) ^ rotate_right(x, 25);
}

INLINE word sigma0(word x) {
    return rotate_right(x, 7) ^ rotate_right(x, 18) ^ (x >> 3);
}

INLINE word sigma1(word x) {
    return rotate_right(x, 17) ^ rotate_right(x, 19) ^ (x >> 10);
}

#endif
